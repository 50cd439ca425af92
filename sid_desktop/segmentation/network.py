"""The segmenter that hears changes of speaker, and two people at once."""

from collections.abc import Sequence

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.features import Frames
from sid_desktop.features.mfcc import HOP
from sid_desktop.neural.segmentation import CLASSES, SPAN, STEP, SegmentationNetwork
from sid_desktop.segmentation.protocol import Pace
from sid_desktop.segmentation.speech import speech_probabilities

_TRACKS = 3
_POWERSET = np.array([[track in active for track in range(_TRACKS)] for active in CLASSES[1:]], np.float32)


class NetworkSegmenter:
    """The speech detector has a say too, as the network takes music and babies for speakers."""

    tracks = _TRACKS
    live = Pace(window=500, step=30, latency=90, longest=300)
    offline = Pace(window=1000, step=500, latency=500, longest=300)

    def __init__(self, network: SegmentationNetwork, speech_weights: Sequence[float]) -> None:
        self._network, self._speech_weights = network, speech_weights

    def activity(self, window: Frames) -> Floats:
        log_odds, speakers = local_speakers(self._network, window)
        return speakers * speech_probabilities(window, log_odds, self._speech_weights)[:, None]


def local_speakers(network: SegmentationNetwork, window: Frames) -> tuple[Floats, Floats]:
    """The log odds (frames,) that anyone speaks, and if so, each one's probability (frames, tracks)."""
    padding = max(RATE - len(window.samples), 0)
    classes = network(np.pad(window.samples, (padding, 0))[None])[0]
    centres = padding + HOP * (np.arange(len(window)) + 0.5)
    classes = classes[np.rint((centres - SPAN / 2) / STEP).astype(np.intp).clip(0, len(classes) - 1)]
    anyone = np.logaddexp.reduce(classes[:, 1:], axis=1)
    return anyone - classes[:, 0], np.exp(classes[:, 1:] - anyone[:, None]) @ _POWERSET
