"""The feature thread: from a source's chunks to frames that wait for the worker."""

import threading
from collections import deque
from collections.abc import Generator
from contextlib import closing
from typing import NamedTuple

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.chunk import CHUNK_SECONDS, Source
from sid_desktop.audio.recent import RecentAudio
from sid_desktop.audio.recording import AudioRecorder
from sid_desktop.features import HOP, Frames, FrontEnd

BACKLOG_SECONDS = 5  # a worker that is later than this loses the oldest audio


class FeatureBlock(NamedTuple):
    """Positions count samples since the start, lost ones included. Frames lag a little behind samples."""

    channels: tuple[Frames, ...]
    first_frame: int
    samples: Floats
    start: int
    problem: str | None
    deaf: bool

    @property
    def end(self) -> int:
        return self.start + len(self.samples)

    @property
    def speaking(self) -> bool:
        return any(frames.speech.any() for frames in self.channels)


class FeatureWorker:
    def __init__(self, source: Source) -> None:
        self.recent, self.recorder = RecentAudio(), AudioRecorder()
        self.dropped = 0  # samples that were lost because a reader was late
        self._source = source
        self._stopping = False

    def stop(self) -> None:
        self._stopping = True

    def blocks(self) -> Generator[FeatureBlock, None, None]:
        """One for each chunk, in the caller's thread."""
        if self._stopping:
            return
        front_ends: list[FrontEnd] = []
        position = frame = 0
        with closing(self._source.chunks()) as chunks:
            for chunk in chunks:
                if self._stopping:
                    return
                self.dropped += round(chunk.dropped * RATE)
                gap = round(chunk.absent * RATE) + round(chunk.dropped * RATE)
                position += gap
                rows = [chunk.samples] if chunk.separate is None else list(chunk.separate)
                if len(rows) != len(front_ends):
                    front_ends, frame = [FrontEnd() for _ in rows], position // HOP
                else:
                    frame += position // HOP - (position - gap) // HOP
                channels = tuple(front_end.push(row) for front_end, row in zip(front_ends, rows, strict=True))
                self.recent.add(position, chunk.samples)
                self.recorder.write(chunk.samples, position)
                yield FeatureBlock(channels, frame, chunk.samples, position, chunk.problem, chunk.deaf)
                position, frame = position + len(chunk.samples), frame + len(channels[0])

    def backlogs(self) -> Generator[list[FeatureBlock], None, None]:
        """Each is all that a thread of its own has heard since the last, so the source never has to wait."""
        backlog = deque[FeatureBlock](maxlen=round(BACKLOG_SECONDS / CHUNK_SECONDS))
        changed, ending = threading.Condition(), list[Exception | None]()

        def hear() -> None:
            failure = None
            try:
                for block in self.blocks():
                    with changed:
                        if len(backlog) == backlog.maxlen:
                            self.dropped += len(backlog[0].samples)
                        backlog.append(block)
                        changed.notify()
            except Exception as error:
                failure = error
            with changed:
                ending.append(failure)
                changed.notify()

        thread = threading.Thread(target=hear, name="features", daemon=True)
        thread.start()
        try:
            while True:
                with changed:
                    changed.wait_for(lambda: backlog or ending)
                    blocks = list(backlog)
                    backlog.clear()
                if not blocks:
                    break
                yield blocks
        finally:
            self.stop()
            thread.join()
        if ending[0]:
            raise ending[0]
