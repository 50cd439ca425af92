"""Mel cepstra of 25 ms frames, 10 ms apart."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import as_strided
from python_speech_features import get_filterbanks
from scipy import fft

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE

FRAME = 400
HOP = 160
FRAME_RATE = RATE // HOP
FFT_SIZE = 512
PRE_EMPHASIS = 0.975
# Of the default filters, 60 Hz to 7.3 kHz. What lies beyond depends on the sound card and the resampler.
VOICE_BAND = slice(2, 62)
_LEAST_ENERGY = np.float32(1e-14)
_WINDOW = np.hamming(FRAME).astype(np.float32)


@dataclass(frozen=True)
class MfccSettings:
    cepstra: int = 40
    filters: int = 64


@cache
def _transforms(settings: MfccSettings) -> tuple[Floats, Floats]:
    filterbank = get_filterbanks(settings.filters, FFT_SIZE, RATE) / FFT_SIZE
    cosines = fft.dct(np.eye(settings.filters), norm="ortho")[:, : settings.cepstra]
    return np.ascontiguousarray(filterbank.T, np.float32), cosines.astype(np.float32)


def frame_count(samples: int) -> int:
    return max(0, (samples - FRAME) // HOP + 1)


def mel_energies(samples: Floats, previous: float, settings: MfccSettings) -> Floats:
    """(T, filters) for each whole frame. `previous` is the sample before the first."""
    emphasised = samples.copy()
    emphasised[1:] -= PRE_EMPHASIS * samples[:-1]
    emphasised[:1] -= PRE_EMPHASIS * previous
    count, step = frame_count(len(samples)), emphasised.itemsize
    padded = np.zeros((count, FFT_SIZE), np.float32)
    np.multiply(as_strided(emphasised, (count, FRAME), (HOP * step, step)), _WINDOW, out=padded[:, :FRAME])
    power = np.abs(fft.rfft(padded))
    return np.maximum(np.square(power, out=power) @ _transforms(settings)[0], _LEAST_ENERGY)


def cepstra_of(energies: Floats, settings: MfccSettings) -> Floats:
    return np.log(energies) @ _transforms(settings)[1]


def deltas(cepstra: Floats) -> Floats:
    """The slope over five frames, with the first and last frames repeated outwards."""
    first, last = cepstra[:1], cepstra[-1:]
    padded = np.concatenate([first, first, cepstra, last, last])
    return 0.1 * (padded[3:-1] - padded[1:-3]) + 0.2 * (padded[4:] - padded[:-4])
