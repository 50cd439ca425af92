"""Tells a muted microphone from one with a noise gate. Both give exact zeros."""

from collections import deque

from sid_desktop.arrays import Floats
from sid_desktop.audio.chunk import CHUNK_SECONDS
from sid_desktop.audio.levels import level_db

ONLY_ZEROS = (
    "The microphone gives only silence. If someone is speaking, check that it is not muted, "
    "and that this app may use it."
)
# Seconds of zeros before they are reported.
AT_FIRST = 10  # macOS gives zeros and no error when it refuses the permission
AFTER_A_NOISE_FLOOR = 2  # a microphone that has one never gives zeros in a pause
OTHERWISE = 120
_FLOOR_SECONDS, _FLOOR_RANGE_DB = 3, 8  # speech is never so steady for so long, nor a gate open without it


class MuteDetector:
    def __init__(self) -> None:
        self._levels = deque[float](maxlen=round(_FLOOR_SECONDS / CHUNK_SECONDS))
        self._has_floor = False
        self._patience = AT_FIRST
        self._zeros = 0

    def is_muted(self, samples: Floats) -> bool:
        """Takes each chunk in turn."""
        if not samples.any():
            self._levels.clear()
            self._zeros += 1
            return self._zeros * CHUNK_SECONDS >= self._patience
        if 0 < self._zeros * CHUNK_SECONDS < self._patience:  # they were only a pause, so there is a gate
            self._has_floor = False
        self._levels.append(level_db(samples))
        if len(self._levels) == self._levels.maxlen:
            self._has_floor |= max(self._levels) - min(self._levels) < _FLOOR_RANGE_DB
        self._zeros, self._patience = 0, AFTER_A_NOISE_FLOOR if self._has_floor else OTHERWISE
        return False
