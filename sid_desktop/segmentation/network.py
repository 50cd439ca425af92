"""The segmenter that hears changes of speaker, and two people at once."""

import numpy as np
from scipy import special

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.features import Frames
from sid_desktop.features.mfcc import HOP
from sid_desktop.neural.segmentation import CLASSES, SPAN, STEP, SegmentationNetwork
from sid_desktop.segmentation.built_in import VadSegmenter
from sid_desktop.segmentation.protocol import FRAMES_BEHIND, Pace
from sid_desktop.segmentation.speech import SUREST, speech_features, speech_models

SILENT_BELOW = 0.2  # a window in which the built-in segmenter finds speech less likely is spared the network
_TRACKS = 3
_POWERSET = np.array([[track in active for track in range(_TRACKS)] for active in CLASSES], np.float32)
_NOBODY, _ONE, _TWO = (_POWERSET.sum(axis=1) == count for count in range(3))


class NetworkSegmenter:
    tracks = _TRACKS
    live = Pace(window=300, step=20, latency=80, longest=300, early=FRAMES_BEHIND)
    offline = Pace(window=1000, step=500, latency=500, longest=300)

    def __init__(self, network: SegmentationNetwork) -> None:
        self._network = network

    def activity(self, window: Frames) -> Floats:
        if VadSegmenter().activity(window).max() < SILENT_BELOW:
            return np.zeros((len(window), _TRACKS), np.float32)
        classes = self._classes(window)
        anyone, two = _log_odds(classes)
        fitted = speech_models().network.log_odds(speech_features(window, anyone, two))
        # The network has heard real meetings and the fitted model simulated ones, so each has half the say.
        speech = special.expit((anyone.clip(-SUREST, SUREST) + fitted) / 2)
        return speech[:, None] * (special.softmax(classes[:, ~_NOBODY], axis=1) @ _POWERSET[~_NOBODY])

    def features(self, window: Frames) -> Floats:
        """What the speech model is fitted on."""
        return speech_features(window, *_log_odds(self._classes(window)))

    def _classes(self, window: Frames) -> Floats:
        """(frames, len(CLASSES)) log-probabilities."""
        padding = max(RATE - len(window.samples), 0)
        classes = self._network(np.pad(window.samples, (padding, 0))[None])[0]
        centres = padding + HOP * (np.arange(len(window)) + 0.5)
        return classes[np.rint((centres - SPAN / 2) / STEP).astype(np.intp).clip(0, len(classes) - 1)]


def _log_odds(classes: Floats) -> tuple[Floats, Floats]:
    """That anyone speaks, and that two do rather than one."""
    nobody, one, two = (np.logaddexp.reduce(classes[:, kind], axis=1) for kind in (_NOBODY, _ONE, _TWO))
    return np.logaddexp(one, two) - nobody, two - one
