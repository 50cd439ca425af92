from typing import NamedTuple, Protocol

from sid_desktop.arrays import Floats
from sid_desktop.features import Frames

FRAMES_BEHIND = 2  # a frame is longer than a hop, so a tenth of a second never completes its last two


class Pace(NamedTuple):
    """How a segmenter moves over the sound, in frames."""

    window: int
    step: int
    latency: int  # later windows may still change this much of the newest sound
    longest: int  # speech that runs on is cut into segments of at most this length
    early: int = 0  # windows end this much before the multiples of the step


class Segmenter(Protocol):
    tracks: int  # how many local speakers it tells apart
    live: Pace
    offline: Pace

    def activity(self, window: Frames) -> Floats:
        """(frames, tracks): the probability that each local speaker is active. Their order is arbitrary."""
