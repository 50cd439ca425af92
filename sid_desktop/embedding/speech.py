"""Speech in the form that the models take."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.features import FRAME_RATE, Frames, extract
from sid_desktop.features.views import mean_cepstrum, narrowness, view_features

SHORTEST_SECONDS = 0.5
LONGEST_SECONDS = 20  # more adds next to nothing, so longer speech is sampled
THINNED_FROM_SECONDS = 4.5  # frames overlap, so longer speech does without every fourth
PIECE_SECONDS = 3
MOST_PIECES = 60


@dataclass(frozen=True, eq=False)
class Speech:
    features: Floats  # (views, T, D)
    spectrum: Floats  # (D,)
    samples: Floats
    seconds: float  # in which the VAD heard speech
    narrowness: float

    @classmethod
    def of(cls, frames: Frames) -> "Speech":
        """There must be at least one frame."""
        seconds = frames.speech_seconds
        if seconds >= SHORTEST_SECONDS:
            frames = frames.without_silence()
        if len(frames) > LONGEST_SECONDS * FRAME_RATE:
            frames = Frames.join(spread(split(frames, 1), LONGEST_SECONDS))
        features = view_features(frames.energies)
        if len(frames) > THINNED_FROM_SECONDS * FRAME_RATE:
            features = features.mT.compress(np.arange(len(frames)) % 4 > 0, axis=-1).mT
        return cls(
            features, mean_cepstrum(frames.energies), frames.samples, seconds, narrowness(frames.energies)
        )

    @classmethod
    def of_samples(cls, samples: Floats) -> "Speech":
        return cls.of(extract(samples))


def split(frames: Frames, seconds: float) -> list[Frames]:
    """Equal parts of about this length."""
    count = max(1, round(len(frames) / FRAME_RATE / seconds))
    return [frames[start:stop] for start, stop in pairwise(np.linspace(0, len(frames), count + 1, dtype=int))]


def spread(items: Sequence, most: int) -> list:
    """At most so many, evenly spaced."""
    return [items[i] for i in np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]


def pieces_of(recordings: Iterable[Floats], most: int = MOST_PIECES) -> list[Floats]:
    """The speech in some recordings, in pieces as long as a typical query."""
    pieces = []
    for recording in recordings:
        frames = extract(recording)
        if frames.speech_seconds >= SHORTEST_SECONDS:
            parts = spread(split(frames.without_silence(), PIECE_SECONDS), most)
            pieces += [part.samples.copy() for part in parts]  # a view would keep the whole recording
    return spread(pieces, most)
