"""Records a voice for enrollment, into memory."""

import threading
from contextlib import closing
from dataclasses import dataclass, field, replace

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import join
from sid_desktop.audio.chunk import CHUNK_SECONDS, Chunk, Source
from sid_desktop.audio.levels import SILENCE_DB, level_db
from sid_desktop.features import Frames, FrontEnd
from sid_desktop.live.failure import explain
from sid_desktop.live.soundcheck import CHECKED_SECONDS, find_flaw

MOST_SECONDS = 600


@dataclass(frozen=True, eq=False)
class RecorderStatus:
    level_db: float = SILENCE_DB
    speaking: bool = False
    waveform: Floats = field(default_factory=lambda: join([]))  # the samples of the last `CHECKED_SECONDS`
    seconds: float = 0.0
    speech_seconds: float = 0.0
    problem: str | None = None  # for the user: a `Flaw` of the sound, or a fault of the device


class Recorder:
    """Starting again adds to what was recorded, until `clear`."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._thread: threading.Thread | None = None
        self._stopping = False
        self._lock = threading.Lock()
        self.clear()

    @property
    def running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def start(self) -> None:
        self.stop()
        self._stopping = False
        self._thread = threading.Thread(target=self._record, name="recorder", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        if self._thread:
            self._thread.join()

    def clear(self) -> None:
        with self._lock:
            self._recorded: list[Frames] = []
            self._status = RecorderStatus()

    def status(self) -> RecorderStatus:
        return self._status

    def samples(self) -> Floats:
        with self._lock:
            return join(frames.samples for frames in self._recorded)

    def _record(self) -> None:
        front_end, problem = FrontEnd(), None
        try:
            with closing(self._source.chunks()) as chunks:
                for chunk in chunks:
                    if self._stopping:
                        break
                    if self._status.seconds >= MOST_SECONDS:
                        problem = f"Recording stopped at its limit of {MOST_SECONDS // 60} minutes."
                        break
                    self._add(chunk, front_end.push(chunk.samples))
        except Exception as error:
            problem = explain(error)
        with self._lock:
            self._status = replace(self._status, level_db=SILENCE_DB, speaking=False, problem=problem)

    def _add(self, chunk: Chunk, frames: Frames) -> None:
        with self._lock:
            if len(frames):
                self._recorded.append(frames)
            latest = Frames.join(self._recorded[-round(CHECKED_SECONDS / CHUNK_SECONDS) :] or [frames])
            self._status = RecorderStatus(
                level_db=level_db(frames.samples),
                speaking=bool(frames.speech.any()),
                waveform=latest.samples,
                seconds=self._status.seconds + len(frames.samples) / RATE,
                speech_seconds=self._status.speech_seconds + frames.speech_seconds,
                problem=chunk.problem or find_flaw(latest),
            )
