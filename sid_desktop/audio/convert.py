"""Any sample type, rate and channel count to float32 mono at 16 kHz."""

import numpy as np
import soxr
from numpy.typing import ArrayLike, NDArray

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.errors import SidError

LEAST_RATE, MOST_RATE = 4_000, 768_000
MOST_CHANNELS = 64
_DEAD_CHANNEL = 1e-4  # of the strongest channel's energy
_INVERTED = -0.5  # correlation with the strongest channel


class Converter:
    """Converts one stream, block by block."""

    def __init__(self, rate: float, channels: int, downmix: bool = True) -> None:
        if not LEAST_RATE <= rate <= MOST_RATE:
            raise SidError(
                f"The audio claims a rate of {rate} Hz. Rates from {LEAST_RATE} to {MOST_RATE} Hz work."
            )
        if not 1 <= channels <= MOST_CHANNELS:
            raise SidError(f"The audio has {channels} channels. From 1 to {MOST_CHANNELS} work.")
        self._covariance = np.zeros((channels, channels))
        self._kept = () if downmix else (channels,)
        self._resampler = None if rate == RATE else soxr.ResampleStream(rate, RATE, *self._kept or [1])

    def push(self, block: NDArray) -> Floats:
        """(n, channels) -> the samples that are ready, shaped (n,), or (channels, n) without `downmix`."""
        floats = _as_floats(block)
        if not self._kept:
            floats = np.ascontiguousarray(floats[:, 0]) if floats.shape[1] == 1 else self._downmix(floats)
        return (self._resampler.resample_chunk(floats) if self._resampler else floats).T

    def flush(self) -> Floats:
        """The last samples, once the stream has ended."""
        nothing = np.zeros((0, *self._kept), np.float32)
        return (self._resampler.resample_chunk(nothing, last=True) if self._resampler else nothing).T

    def _downmix(self, block: Floats) -> Floats:
        """A plain mean would cancel inverted stereo, and bury one live channel among dead ones."""
        sums = np.ones(len(block), np.float32) @ block
        self._covariance += block.T @ block - np.outer(sums, sums / max(len(block), 1))
        energies = np.abs(self._covariance.diagonal())
        strongest = energies.argmax()
        inverted = self._covariance[strongest] < _INVERTED * np.sqrt(energies * energies[strongest])
        live = np.count_nonzero(energies >= _DEAD_CHANNEL * energies[strongest])
        return block @ (np.where(inverted, -1, 1) / live).astype(np.float32)


def to_mono_16k(samples: ArrayLike, rate: float) -> Floats:
    """Convert a whole recording, shaped (n,) or (n, channels)."""
    try:
        block = np.asarray(samples)
    except ValueError as error:
        raise SidError("Samples must be one array, with the rate given separately.") from error
    if block.ndim == 1 and rate == RATE:
        return _as_floats(block)
    if block.ndim not in (1, 2):
        raise SidError(f"Samples must be shaped (n,) or (n, channels), not {block.shape}.")
    block = block[:, None] if block.ndim == 1 else block
    converter = Converter(rate, block.shape[1])
    return np.concatenate([converter.push(block), converter.flush()])


def _as_floats(block: NDArray) -> Floats:
    if block.dtype.kind in "iu":
        if block.dtype.itemsize > 4:
            raise SidError(
                "64-bit integers do not say what full scale is. Give int16 or floats from -1 to 1."
            )
        half_range = 2.0 ** (8 * block.dtype.itemsize - 1)
        return block.astype(np.float32) / half_range - (1 if block.dtype.kind == "u" else 0)
    if block.dtype.kind != "f":
        raise SidError(f"Samples must be integers or floats, not {block.dtype}.")
    floats = block.astype(np.float32, copy=False)
    # One pass finds NaN, infinity, and values so large that a power spectrum would overflow.
    if not np.vdot(floats, floats) < 1e30:
        raise SidError("The audio is damaged: it holds NaN or infinite samples.")
    return floats
