"""The segmenter that needs no download."""

from collections.abc import Sequence

from sid_desktop.arrays import Floats
from sid_desktop.features import Frames
from sid_desktop.segmentation.protocol import Pace
from sid_desktop.segmentation.speech import speech_probabilities, vad_log_odds


class VadSegmenter:
    """Puts all speech on one track. Its segments are short, so that clustering can find the changes."""

    tracks = 1
    live = Pace(window=150, step=10, latency=40, longest=150)
    offline = Pace(window=1000, step=500, latency=500, longest=150)

    def __init__(self, speech_weights: Sequence[float]) -> None:
        self._speech_weights = speech_weights

    def activity(self, window: Frames) -> Floats:
        return speech_probabilities(window, vad_log_odds(window), self._speech_weights)[:, None]
