"""The built-in speaker network. It is the project's own, was taught by CAM++, and runs in NumPy.

Shapes: T frames, C channels, E values in an embedding.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from sid_desktop.arrayfile import unpack
from sid_desktop.arrays import Floats
from sid_desktop.features.mfcc import VOICE_BAND
from sid_desktop.paths import RESOURCES

BUILT_IN = RESOURCES / "student.npz"
FLOOR = 1e-4  # of the mean energy; it masks the bands that a filter or a codec has emptied
LEAST_VARIANCE = 1e-3


class Layer(NamedTuple):
    """A convolution over time. Where its output has its input's shape, the two are added."""

    channels: int
    offsets: tuple[int, ...]  # of the frames that it hears
    stride: int = 1


LAYERS = (
    Layer(256, (-1, 0, 1, 2), stride=2),
    Layer(192, (-1, 0, 1), stride=2),
    Layer(192, (-1, 0, 1)),
    Layer(192, (-2, 0, 2)),
    Layer(192, (0,)),
    Layer(512, (0,)),
)


@dataclass(frozen=True, eq=False)
class Affine:
    weights: Floats  # (inputs, outputs)
    biases: Floats

    def __call__(self, inputs: Floats) -> Floats:
        outputs = inputs @ self.weights
        outputs += self.biases
        return outputs


@dataclass(frozen=True, eq=False)
class Student:
    """A time-delay network with statistics pooling, as for x-vectors."""

    kernels: tuple[Affine, ...]
    projection: Affine

    def embed(self, energies: Floats) -> Floats:
        """(T, filters) mel energies -> (E,)"""
        band = energies[:, VOICE_BAND]
        logs = np.log(band + FLOOR * band.mean())
        hidden = logs - logs.mean(axis=0)
        for layer, kernel in zip(LAYERS, self.kernels, strict=True):
            rows = np.arange(0, len(hidden), layer.stride)[:, None] + layer.offsets
            heard = hidden.take(rows, axis=0, mode="clip")
            found = kernel(heard.reshape(len(heard), -1))
            np.maximum(found, 0, out=found)
            hidden = found + hidden if found.shape == hidden.shape else found
        averaging = np.full(len(hidden), 1 / len(hidden), np.float32)
        mean = averaging @ hidden
        deviation = np.sqrt(averaging @ np.square(hidden - mean) + LEAST_VARIANCE)
        return self.projection(np.concatenate([mean, deviation]))


@cache
def built_in_student() -> Student:
    return unpack(Student, BUILT_IN.read_bytes())
