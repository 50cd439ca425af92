"""Multiplies the training speech: more channels for each voice, and more voices."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import soxr

from sid_desktop.arrays import Flags, Floats, Indices
from sid_desktop.audio import RATE
from sid_desktop.embedding.speech import spread
from sid_desktop.parallel import parallel_map
from sid_desktop.progress import Progress
from sid_desktop.training.channel import Channel, Surroundings
from sid_desktop.training.corpus import Voice


class Variant(NamedTuple):
    speed: float  # played faster or slower, a voice passes for another person's
    pieces: int
    copies: int  # each through another channel


@dataclass(frozen=True, eq=False)
class Examples:
    vectors: Floats  # (n, ...)
    voices: Indices  # (n,) whose speech each one is
    variants: Indices  # (n,)
    copies: Indices  # (n,) 0 for an original, which its degraded copies 1, 2... follow

    @property
    def classes(self) -> Indices:
        return np.unique(self.voices * (self.variants.max() + 1) + self.variants, return_inverse=True)[1]

    def __getitem__(self, chosen: Flags) -> "Examples":
        return Examples(self.vectors[chosen], self.voices[chosen], self.variants[chosen], self.copies[chosen])


def make_examples(
    encode: Callable[[Floats], Floats],
    voices: Sequence[Voice],
    surroundings: Surroundings,
    variants: Sequence[Variant],
    rng: np.random.Generator,
    progress: Progress,
) -> Examples:
    jobs = list(zip(voices, rng.spawn(len(voices)), strict=True))
    encoded = parallel_map(partial(_encode_voice, encode, surroundings, variants), jobs, progress)
    rows = [(vector, voice, *labels) for voice, own in enumerate(encoded) for vector, *labels in own]
    return Examples(*map(np.array, zip(*rows, strict=True)))


def _encode_voice(
    encode: Callable[[Floats], Floats],
    surroundings: Surroundings,
    variants: Sequence[Variant],
    job: tuple[Voice, np.random.Generator],
) -> list[tuple[Floats, int, int]]:
    voice, rng = job
    pieces = [piece for recording in voice for piece in recording]
    return [
        (encode(version), number, place % (variant.copies + 1))
        for number, variant in enumerate(variants)
        for place, version in enumerate(_versions(pieces, variant, surroundings, rng))
    ]


def _versions(
    pieces: Sequence[Floats], variant: Variant, surroundings: Surroundings, rng: np.random.Generator
) -> Iterator[Floats]:
    for piece in spread(pieces, variant.pieces):
        played = piece if variant.speed == 1 else soxr.resample(piece, RATE * variant.speed, RATE)
        yield played
        for _ in range(variant.copies):
            yield Channel.random(rng, surroundings).record(played, rng)
