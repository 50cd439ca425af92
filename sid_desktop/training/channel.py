"""The whole way from a mouth to a file: a room, and the devices after it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio.degrade import Room
from sid_desktop.training.devices import Device, random_device


class Surroundings(NamedTuple):
    noises: Sequence[Floats] = ()
    responses: Sequence[Floats] = ()  # of measured rooms


@dataclass(frozen=True, eq=False)
class Channel:
    room: Room | None = None
    devices: tuple[Device, ...] = ()

    @classmethod
    def random(cls, rng: np.random.Generator, surroundings: Surroundings) -> "Channel":
        """Half are a room alone, as most listening is."""
        in_room, devices = ((True, 0), (True, 1), (False, 1), (False, 2))[
            rng.choice(4, p=[0.5, 0.12, 0.32, 0.06])
        ]
        room = Room.random(rng, *surroundings) if in_room else None
        return cls(room, tuple(random_device(rng) for _ in range(devices)))

    def record(self, samples: Floats, rng: np.random.Generator) -> Floats:
        heard = self.room.record(samples, rng) if self.room else samples
        for device in self.devices:
            heard = device(_at_level(heard, 1), rng)
        return np.rint(_at_level(heard, 10 ** rng.uniform(2.5, 3.5))) / 32768  # in 16 bits


def _at_level(samples: Floats, level: float) -> Floats:
    return (samples * (level / (samples.std() + 1e-9))).astype(np.float32)
