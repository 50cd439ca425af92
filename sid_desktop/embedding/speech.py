"""Speech in the form that the models take."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.embedding.student import built_in_student
from sid_desktop.features import FRAME_RATE, Frames
from sid_desktop.features.mfcc import MfccSettings, mel_energies
from sid_desktop.features.views import channel_profile, view_features

SHORTEST_SECONDS = 0.5
LONGEST_SECONDS = 20  # more adds next to nothing, so longer speech is sampled
THINNED_FROM_SECONDS = 4.5  # frames overlap, so longer speech does without every fourth
PIECE_SECONDS = 3
MOST_PIECES = 60


@dataclass(frozen=True, eq=False)
class Speech:
    features: Floats  # (views, T, D)
    profile: Floats  # (2, P), of the channel
    embedding: Floats  # (E,), the student's
    samples: Floats
    seconds: float  # in which the VAD heard speech

    @classmethod
    def of(cls, frames: Frames) -> "Speech":
        """There must be at least one frame."""
        seconds = frames.speech_seconds
        if seconds >= SHORTEST_SECONDS:
            frames = frames.without_silence()
        if len(frames) > LONGEST_SECONDS * FRAME_RATE:
            frames = Frames.join(spread(split(frames, 1), LONGEST_SECONDS))
        return cls._of(frames.energies, frames.samples, seconds)

    @classmethod
    def of_piece(cls, samples: Floats) -> "Speech":
        """Of samples that are known to be speech, so that no noise can hide them from the VAD."""
        return cls._of(mel_energies(samples, 0, MfccSettings()), samples, len(samples) / RATE)

    @classmethod
    def _of(cls, energies: Floats, samples: Floats, seconds: float) -> "Speech":
        features = view_features(energies)
        if len(energies) > THINNED_FROM_SECONDS * FRAME_RATE:
            features = features.mT.compress(np.arange(len(energies)) % 4 > 0, axis=-1).mT
        return cls(features, channel_profile(energies), built_in_student().embed(energies), samples, seconds)


def split(frames: Frames, seconds: float) -> list[Frames]:
    """Equal parts of about this length."""
    count = max(1, round(len(frames) / FRAME_RATE / seconds))
    return [frames[start:stop] for start, stop in pairwise(np.linspace(0, len(frames), count + 1, dtype=int))]


def spread(items: Sequence, most: int) -> list:
    """At most so many, evenly spaced."""
    return [items[i] for i in np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)]
