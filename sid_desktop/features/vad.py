"""A small learned detector of speech. It hears only the past, and ignores how loud the sound is."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from sid_desktop.arrayfile import unpack
from sid_desktop.arrays import Flags, Floats
from sid_desktop.features.mfcc import VOICE_BAND
from sid_desktop.paths import RESOURCES

BUILT_IN = RESOURCES / "vad.npz"
DILATIONS = (1, 2, 4, 8, 16, 32)  # three taps each, which reach 1.26 s back
PEAK_FRAMES = 256  # energies are measured against the loudest frame of this span
# Speech begins at these log odds and ends at those. This bridges short pauses, and finds half a second
# of speech in under 4% of the simulated scenes without any.
ONSET, OFFSET = 3.0, -1.25
_RANGE = 1e-8  # what is fainter than this share of the peak counts as nothing


@dataclass(frozen=True, eq=False)
class VadModel:
    """Residual causal convolutions over log mel energies. Shapes: F filters, L layers, W channels."""

    entry: Floats  # (F, W)
    entry_bias: Floats  # (W,)
    kernels: Floats  # (L, 3 * W, W), the oldest tap first
    biases: Floats  # (L, W)
    exit: Floats  # (W,)
    exit_bias: float


@cache
def built_in_vad() -> VadModel:
    return unpack(VadModel, BUILT_IN.read_bytes())


class VadInputs:
    def __init__(self) -> None:
        self._levels: Floats = np.zeros(PEAK_FRAMES - 1, np.float32)

    def push(self, energies: Floats) -> Floats:
        """(T, filters) -> (T, F), roughly between -2 and 2."""
        band = energies[:, VOICE_BAND]
        levels = np.concatenate([self._levels, band.sum(axis=1)])
        self._levels = levels[1 - PEAK_FRAMES :]
        return np.log(band / _running(np.maximum, levels, PEAK_FRAMES)[:, None] + _RANGE) / 4 + 2.3


class Vad:
    def __init__(self) -> None:
        self._model, self._inputs = built_in_vad(), VadInputs()
        self._pasts: list[Floats] = [np.zeros((2 * d, len(self._model.exit)), np.float32) for d in DILATIONS]
        self._speaking = False

    def decide(self, log_odds: Floats) -> Flags:
        """Which of the next frames hold speech, by hysteresis."""
        log_odds = np.append(np.inf if self._speaking else -np.inf, log_odds)
        decisive = (log_odds > ONSET) | (log_odds < OFFSET)
        speech = log_odds[np.maximum.accumulate(decisive * np.arange(len(decisive)))] > 0
        self._speaking = bool(speech[-1])
        return speech[1:]

    def log_odds(self, energies: Floats) -> Floats:
        """Of speech in the next frames (T,), from their mel energies (T, filters)."""
        model, count = self._model, len(energies)
        hidden = np.maximum(self._inputs.push(energies) @ model.entry + model.entry_bias, 0)
        for layer, dilation in enumerate(DILATIONS):
            heard = np.concatenate([self._pasts[layer], hidden])
            self._pasts[layer] = heard[count:]
            taps = np.concatenate([heard[:count], heard[dilation : dilation + count], hidden], axis=1)
            hidden += np.maximum(taps @ model.kernels[layer] + model.biases[layer], 0)
        return hidden @ model.exit + model.exit_bias


def widen(flags: Flags, margin: int) -> Flags:
    """Also flag the frames that lie within `margin`, a power of two, of a flagged one."""
    edge = np.zeros(margin, bool)
    return _running(np.logical_or, np.concatenate([edge, flags, edge]), 2 * margin)[1:]


def _running(combine: np.ufunc, values: np.ndarray, width: int) -> np.ndarray:
    """Combine each `width` neighbours, a power of two, by doubling. The result is `width - 1` shorter."""
    span = 1
    while span < width:
        values = combine(values[span:], values[:-span])
        span *= 2
    return values
