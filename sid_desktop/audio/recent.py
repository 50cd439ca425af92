"""The last minutes of audio, in memory only, so that the user can say who a turn was."""

import threading
from collections import deque

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE

RECENT_SECONDS = 300


class RecentAudio:
    def __init__(self) -> None:
        self._pieces = deque[tuple[int, Floats]]()  # with the position of their first sample
        self._lock = threading.Lock()

    def add(self, position: int, samples: Floats) -> None:
        with self._lock:
            if len(samples):
                self._pieces.append((position, samples))
            while self._pieces and self._pieces[0][0] < position + len(samples) - RECENT_SECONDS * RATE:
                self._pieces.popleft()

    def between(self, start: float, end: float) -> Floats | None:
        """Whatever is still held of this span."""
        first, last = round(start * RATE), round(end * RATE)
        with self._lock:
            held = [(at, piece) for at, piece in self._pieces if first < at + len(piece) and at < last]
        return np.concatenate([piece[max(first - at, 0) : last - at] for at, piece in held]) if held else None
