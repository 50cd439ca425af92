"""A stretch's long-term spectrum.

An embedder learns to ignore it, since it changes with the room and the microphone. Within one meeting those
stay the same, and it tells people, and seats, apart.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from sid_desktop.arrayfile import unpack
from sid_desktop.arrays import Floats
from sid_desktop.features import Frames
from sid_desktop.paths import RESOURCES

FITTED = RESOURCES / "timbre.npz"
FLOOR = 0.003  # of each band's mean energy
LOUDNESS_POWER = 0.3  # loud frames count for more


@dataclass(frozen=True, eq=False)
class TimbreSpace:
    """The axes along which the people of one meeting differ most."""

    centre: Floats  # (2 * filters,)
    axes: Floats  # (2 * filters, few)


@cache
def fitted_space() -> TimbreSpace:
    return unpack(TimbreSpace, FITTED.read_bytes())


def spectrum_statistics(frames: Frames) -> Floats:
    """The mean of each band's log energy, without the loudness, and then each band's deviation."""
    logs = np.log(frames.energies + FLOOR * frames.energies.mean(axis=0))
    weights = frames.energies.sum(axis=1) ** LOUDNESS_POWER
    mean = np.average(logs, 0, weights)
    return np.r_[mean - mean.mean(), np.sqrt(np.average(np.square(logs - mean), 0, weights))]


def timbre_of(frames: Frames) -> Floats:
    space = fitted_space()
    return (spectrum_statistics(frames) - space.centre) @ space.axes
