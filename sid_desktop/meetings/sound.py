"""A meeting's sound, on the meeting's clock: in files, or for a while in memory."""

import hashlib
import stat
from bisect import bisect_left
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from functools import lru_cache
from math import inf
from pathlib import Path

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import join
from sid_desktop.audio.files import read_audio, read_blocks
from sid_desktop.store.logs import SoundFile, Span
from sid_desktop.store.turn import Turn

_PROBES, _PROBE_BYTES = 64, 2**16


def fingerprint(path: Path) -> bytes | None:
    """Knows a file again under any name. It reads 4 MB at most, and gives None if it cannot."""
    try:
        status = path.stat()
        if stat.S_ISREG(status.st_mode):
            return _fingerprint(path, status.st_size, (status.st_mtime_ns, status.st_ctime_ns, status.st_ino))
    except OSError:
        pass
    return None


@lru_cache(64)
def _fingerprint(path: Path, size: int, version: object) -> bytes:
    digest = hashlib.sha256(str(size).encode())
    with path.open("rb") as file:
        for offset in range(0, size, max(size // _PROBES, _PROBE_BYTES)):
            file.seek(offset)
            digest.update(file.read(_PROBE_BYTES))
    return digest.digest()


def at_hand(file: SoundFile) -> bool:
    """Another recording that has taken its name does not count."""
    found = fingerprint(file.path)
    return found is not None and file.fingerprint in (found, None)


def _middle(turn: Turn) -> float:
    return (turn.start + turn.end) / 2


class Sound:
    def __init__(self, files: Callable[[], tuple[SoundFile, ...]]) -> None:
        self._files = files
        self._clips: list[tuple[float, Floats]] = []
        self.recent: Callable[[float, float], Floats | None] | None = None  # a listener's last minutes

    @property
    def files(self) -> tuple[SoundFile, ...]:
        """Several, if saving was stopped and started again while listening."""
        return self._files()

    @property
    def missing(self) -> SoundFile | None:
        return next((file for file in self.files if not at_hand(file)), None)

    def saved(self, turns: Sequence[Turn]) -> list[Turn]:
        """Those whose middles lie in a file. Its end is found by bisection, as headers can be wrong."""
        found: list[Turn] = []
        for file, until in self._stretches(0, inf):
            later = sorted((turn for turn in turns if file.start <= _middle(turn) < until), key=_middle)
            found += later[: bisect_left(later, True, key=self._past_the_end)]
        return found

    def remember(self, spans: Iterable[Span], samples: Floats) -> None:
        """Holds a voice's sample, which is these spans end to end, for as long as the meeting is open."""
        position = 0
        for start, end in spans:
            length = round((end - start) * RATE)
            self._clips.append((start, samples[position : position + length]))
            position += length

    def read(self, start: float, end: float) -> Floats | None:
        """Whatever is at hand of a span, without its gaps."""
        for source in (self._saved, self._recent, self._remembered):
            if len(samples := join(source(start, end))):
                return samples
        return None

    def blocks(self, start: float = 0) -> Generator[Floats, None, None]:
        """The files from `start` on, with silence wherever nothing was saved."""
        position = round(start * RATE)
        for file, until in self._stretches(start, inf):
            while (gap := round(file.start * RATE) - position) > 0:
                yield np.zeros(min(gap, RATE), np.float32)
                position += min(gap, RATE)
            offset = max(position / RATE - file.start, 0)
            with closing(read_blocks(file.path, start=offset, tracks=file.tracks)) as blocks:
                for block in blocks:
                    yield block
                    position += len(block)
                    if position >= until * RATE:
                        break

    def _stretches(self, start: float, end: float) -> list[tuple[SoundFile, float]]:
        """Each file that may hold a part of the span, and the start of the next."""
        files = self.files
        limits = zip(files, [*(file.start for file in files[1:]), inf], strict=False)
        return [
            (file, until) for file, until in limits if file.start < end and start < until and at_hand(file)
        ]

    def _past_the_end(self, turn: Turn) -> bool:
        return not len(join(self._saved(_middle(turn), _middle(turn) + 0.01)))

    def _saved(self, start: float, end: float) -> list[Floats]:
        return [
            read_audio(
                file.path, max(start - file.start, 0), min(end, until) - file.start, tracks=file.tracks
            )
            for file, until in self._stretches(start, end)
        ]

    def _recent(self, start: float, end: float) -> list[Floats]:
        samples = recent(start, end) if (recent := self.recent) else None
        return [] if samples is None else [samples]

    def _remembered(self, start: float, end: float) -> list[Floats]:
        return [
            samples[max(round((start - at) * RATE), 0) : round((end - at) * RATE)]
            for at, samples in self._clips
            if at < end
        ]
