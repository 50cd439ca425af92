"""The outline of a meeting's sound, small enough to keep for hours of it."""

from collections.abc import Iterable

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import in_pieces

STEPS_A_SECOND = 100
_STEP = RATE // STEPS_A_SECOND
_PIECE_SECONDS = 2


class Loudness:
    """A worker measures the sound while the window draws as much as is known."""

    def __init__(self, seconds: float) -> None:
        self._power = np.zeros(int(seconds * STEPS_A_SECOND) + 1, np.float32)
        self._known = self._loud_until = 0
        self._loud = 0.0

    def measure(self, blocks: Iterable[Floats]) -> None:
        for piece in in_pieces(blocks, _PIECE_SECONDS):
            steps = min(len(piece) // _STEP, len(self._power) - self._known)
            power = np.square(piece[: steps * _STEP]).reshape(steps, _STEP).mean(axis=1)
            self._power[self._known : self._known + steps] = power
            self._known += steps

    def heights(self, edges: Floats) -> Floats:
        """From 0 to 1, for each span between these times. A quiet recording is as tall as a loud one."""
        steps = np.clip(edges * STEPS_A_SECOND, 0, len(self._power) - 1).astype(int)
        power = np.add.reduceat(self._power[: steps[-1] + 1], steps)[:-1] / np.diff(steps).clip(1)
        loud = self._loud_power()
        return np.minimum(power / loud, 1) ** 0.35 if loud else np.zeros(len(power))

    def _loud_power(self) -> float:
        known = self._known
        if known != self._loud_until:
            heard = self._power[:known]
            self._loud = float(np.quantile(heard[:: len(heard) // 10_000 + 1], 0.99)) or float(heard.max())
            self._loud_until = known
        return self._loud
