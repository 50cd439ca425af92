"""Mutes the frames of a stream that hold only another stream's sound."""

import numpy as np

from sid_desktop.arrays import Flags, Floats
from sid_desktop.audio import RATE

FRAME = RATE // 50
_HANGOVER_FRAMES = 10  # bridges the faint sounds within a word


def framed(samples: Floats) -> Floats:
    """(..., n) -> (..., frames, FRAME), the last one padded with zeros."""
    padding = [(0, 0)] * (samples.ndim - 1) + [(0, -samples.shape[-1] % FRAME)]
    return np.pad(samples, padding).reshape(*samples.shape[:-1], -(-samples.shape[-1] // FRAME), FRAME)


class Gate:
    def __init__(self) -> None:
        self._since_own, self._gain = _HANGOVER_FRAMES, 1.0

    def apply(self, samples: Floats, own: Flags, foreign: Flags) -> Floats:
        """Closes on `foreign` frames, unless there was an `own` one just before. It fades over a frame."""
        gains = [self._gain]
        for is_own, is_foreign in zip(own.tolist(), foreign.tolist(), strict=True):
            self._since_own = 0 if is_own else self._since_own + 1
            gains.append(float(not is_foreign or self._since_own <= _HANGOVER_FRAMES))
        self._gain = gains[-1]
        if min(gains) == 1:
            return samples
        return samples * np.interp(np.arange(len(samples)) / FRAME, range(len(gains)), gains).astype(
            np.float32
        )
