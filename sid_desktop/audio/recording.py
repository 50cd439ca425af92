"""A meeting's audio on disk, when the user asks for that."""

import os
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.files import AnyPath
from sid_desktop.audio.lossless import FlacWriter
from sid_desktop.errors import SidError

SUFFIX = ".flac"
LONGEST_GAP_SECONDS = 600


class AudioRecorder:
    """Writes nothing until it is started. A failed write ends the recording, and never the listening."""

    def __init__(self) -> None:
        self.problem: str | None = None
        self.began: tuple[Path, int] | None = None  # the file, and the position of its first sample
        self._path = Path()
        self._position: int | None = None  # of the next sample
        self._writer: FlacWriter | None = None
        self._open = ExitStack()
        self._lock = threading.RLock()

    @property
    def running(self) -> bool:
        return self._writer is not None

    def start(self, path: AnyPath) -> None:
        with self._lock:
            self.stop()
            self.problem, self._path, self._position = None, Path(path).absolute(), None
            try:
                file = self._open.enter_context(open(path, "xb", buffering=0, opener=_owner_only))  # noqa: SIM115
                self._writer = FlacWriter(file)
                self._open.callback(self._writer.close)
            except FileExistsError as error:
                raise SidError(f"{path} exists already. Choose another name for the recording.") from error
            except OSError as error:
                self.stop()
                raise SidError(f"Cannot record to {path}: {error.strerror}.") from error

    def write(self, samples: Floats, position: int) -> None:
        """Silence stands in for samples that were lost before `position`, so that times stay true."""
        with self._lock:
            if not self._writer or not len(samples):
                return
            if self._position is None:
                self.began, self._position = (self._path, position), position
            gap, self._position = position - self._position, position + len(samples)
            if gap > LONGEST_GAP_SECONDS * RATE:
                self.problem = (
                    "The recording ended when listening was interrupted. What came before is saved."
                )
                self.stop()
                return
            try:
                for left in range(gap, 0, -RATE):
                    self._writer.write(np.zeros(min(left, RATE), np.float32))
                self._writer.write(samples)
            except OSError as error:
                self.problem = f"The recording stopped: {error.strerror}. What came before is saved."
                self.stop()

    def stop(self) -> None:
        with self._lock, suppress(OSError):  # FLAC plays without its last frame and its final header
            self._writer = None
            self._open.close()


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
