"""The segmenter that needs no download."""

from scipy import special

from sid_desktop.arrays import Floats
from sid_desktop.features import Frames
from sid_desktop.segmentation.protocol import FRAMES_BEHIND, Pace
from sid_desktop.segmentation.speech import speech_features, speech_models


class VadSegmenter:
    """Puts all speech on one track. Its segments are short, so that clustering can find the changes."""

    tracks = 1
    live = Pace(window=300, step=10, latency=40, longest=150, early=FRAMES_BEHIND)
    offline = Pace(window=1000, step=500, latency=500, longest=150)

    def activity(self, window: Frames) -> Floats:
        return special.expit(speech_models().built_in.log_odds(speech_features(window)))[:, None]
