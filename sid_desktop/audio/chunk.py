"""What every live source gives."""

from collections.abc import Generator
from typing import NamedTuple, Protocol

from sid_desktop.arrays import Floats

CHUNK_SECONDS = 0.1


class Chunk(NamedTuple):
    samples: Floats  # none while there is no device
    dropped: float = 0  # seconds before the samples that were lost because the reader was late
    absent: float = 0  # seconds before the samples in which there was no device
    problem: str | None = None
    deaf: bool = False  # the problem is that a device is muted or away
    separate: Floats | None = None  # (channels, n), if the samples are a sum of different people's channels
    arrived: float = 0  # when a device gave the last sample, by `clock.now`


class Source(Protocol):
    def chunks(self) -> Generator[Chunk, None, None]:
        """About ten chunks a second, whether or not there is sound. Closing it frees the device."""
