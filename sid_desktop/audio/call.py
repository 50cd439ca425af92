"""The microphone and the computer's sound, as two channels on one clock."""

import threading
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from queue import SimpleQueue

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import join
from sid_desktop.audio.chunk import CHUNK_SECONDS, Chunk, Source
from sid_desktop.audio.echo import EchoGate

_CHUNK = round(CHUNK_SECONDS * RATE)
_MOST_SKEW_SECONDS = 0.04  # between the channels; two sound cards drift apart by that in some minutes
_MOST_PADDING_SECONDS = 2.0  # a longer gap is one in both channels, as when the computer slept
_TIMED_CHUNKS = 30


@dataclass(frozen=True)
class Call:
    """Goes on while either source works. The loudspeakers' echo is muted in the microphone's channel."""

    microphone: Source
    computer: Source

    def chunks(self) -> Generator[Chunk, None, None]:
        inbox, stopping = SimpleQueue[tuple[int, Chunk | Exception | None]](), threading.Event()

        def pull(channel: int, source: Source) -> None:
            try:
                with closing(source.chunks()) as chunks:
                    for chunk in chunks:
                        inbox.put((channel, chunk))
                        if stopping.is_set():
                            break
                inbox.put((channel, None))
            except Exception as error:
                inbox.put((channel, error))

        threads = [
            threading.Thread(target=pull, args=numbered, name="call", daemon=True)
            for numbered in enumerate((self.microphone, self.computer))
        ]
        aligner = Aligner()
        for thread in threads:
            thread.start()
        try:
            while True:
                channel, event = inbox.get()
                if isinstance(event, Exception):
                    raise event
                if event is None:
                    return
                yield from aligner.push(channel, event)
        finally:
            stopping.set()
            for thread in threads:
                thread.join()


class _Channel:
    def __init__(self) -> None:
        self.waiting: Floats = join([])
        self.away = False
        self.problem: str | None = None
        self.origins = deque[float](maxlen=_TIMED_CHUNKS)  # the time of position 0, by each recent chunk

    @property
    def origin(self) -> float:
        """The earliest estimate is the best, since a chunk can only arrive late."""
        return min(self.origins)

    def take(self) -> Floats:
        taken, self.waiting = self.waiting[:_CHUNK], self.waiting[_CHUNK:]
        return np.pad(taken, (0, _CHUNK - len(taken)))


class Aligner:
    """Puts two devices' chunks side by side, by when they arrived. It adds silence, and never drops sound."""

    def __init__(self) -> None:
        self._channels = _Channel(), _Channel()
        self._echo = EchoGate()
        self._position = 0  # of the first waiting sample
        self._accounted: float | None = None  # the time up to which chunks have been given

    def push(self, channel: int, chunk: Chunk) -> Iterator[Chunk]:
        own, other = self._channels[channel], self._channels[1 - channel]
        own.away, own.problem = not len(chunk.samples), chunk.problem
        if own.away:
            own.origins.clear()
        else:
            self._add(own, other, chunk)
        while present := [each for each in self._channels if not each.away]:
            if any(len(each.waiting) < _CHUNK for each in present):
                return
            yield self._take(min(each.origin for each in present) + self._position / RATE)
        if channel == 0:  # one of the two sets the pace of the waiting
            absent = chunk.absent if self._accounted is None else max(chunk.arrived - self._accounted, 0)
            self._accounted = chunk.arrived
            yield Chunk(join([]), absent=absent, problem=self._problem, deaf=True, arrived=chunk.arrived)

    @property
    def _problem(self) -> str | None:
        return " ".join(dict.fromkeys(each.problem for each in self._channels if each.problem)) or None

    def _add(self, own: _Channel, other: _Channel, chunk: Chunk) -> None:
        padding = round(chunk.dropped * RATE)
        end = self._position + len(own.waiting) + padding + len(chunk.samples)
        origin = chunk.arrived - end / RATE
        if own.origins and origin - own.origin > _MOST_PADDING_SECONDS:
            own.origins.clear()
        own.origins.append(origin)
        skew = own.origin - other.origin if other.origins else 0
        if _MOST_SKEW_SECONDS < skew < _MOST_PADDING_SECONDS:
            padding += round(skew * RATE)
            own.origins = deque((each - skew for each in own.origins), _TIMED_CHUNKS)
        own.waiting = join([own.waiting, np.zeros(padding, np.float32), chunk.samples])

    def _take(self, start: float) -> Chunk:
        microphone, computer = (each.take() for each in self._channels)
        separate = np.stack([self._echo.apply(microphone, computer), computer])
        gap = 0 if self._accounted is None else start - self._accounted
        self._position, self._accounted = self._position + _CHUNK, start + CHUNK_SECONDS
        absent = gap if gap > _MOST_SKEW_SECONDS else 0
        problem = self._problem
        return Chunk(separate.sum(axis=0), 0, absent, problem, bool(problem), separate, self._accounted)
