"""Kaldi's log mel filterbanks with its default options, which the speaker network was trained on."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE

FILTERS = 80
FRAME, HOP, FFT_SIZE = 400, 160, 512
PRE_EMPHASIS = 0.97
LOWEST_HZ = 20


def _mel(hertz: Floats | float) -> Floats:
    return 1127 * np.log1p(np.asarray(hertz) / 700)


def _triangles() -> Floats:
    """(FFT_SIZE / 2 + 1, FILTERS), with straight sides on the mel scale."""
    edges, spacing = np.linspace(_mel(LOWEST_HZ), _mel(RATE / 2), FILTERS + 2, retstep=True)
    bins = _mel(np.fft.rfftfreq(FFT_SIZE, 1 / RATE))
    return np.maximum(0, 1 - np.abs(bins[:, None] - edges[1:-1]) / spacing).astype(np.float32)


_TRIANGLES = _triangles()
_POVEY_WINDOW = (np.hanning(FRAME) ** 0.85).astype(np.float32)


def filterbanks(samples: Floats) -> Floats:
    """(n,) -> (frames, FILTERS). Frame i covers the FRAME samples from i * HOP."""
    # At full scale, faint speech stays clear of Kaldi's floor under the logarithm.
    scaled = (samples / (np.abs(samples).max() + 1e-12)).astype(np.float32)
    frames = sliding_window_view(scaled, FRAME)[::HOP]
    frames = frames - frames.mean(axis=1, keepdims=True)
    frames[:, 1:] -= PRE_EMPHASIS * frames[:, :-1]  # the window is zero at the first sample
    spectra = rfft(frames * _POVEY_WINDOW, FFT_SIZE)
    energies = (spectra.real**2 + spectra.imag**2) @ _TRIANGLES
    return np.log(np.maximum(energies, np.finfo(np.float32).eps))
