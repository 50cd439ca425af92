"""Makes new voices out of recorded ones, by moving their pitch and their formants separately."""

from dataclasses import dataclass

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, signal

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE

_SIZE, _HOP = 512, 256
_WINDOW = np.sqrt(signal.get_window("hann", _SIZE)).astype(np.float32)
_BINS = np.arange(_SIZE // 2 + 1)
_QUEFRENCIES = np.arange(28)  # of the envelope; the period of the highest voices is longer
_KNOTS = np.log([200, 600, 1500, 3000, 8000])  # hertz
_MOST_GAIN = 3.0  # nepers


@dataclass(frozen=True, eq=False)
class Morph:
    pitch: float = 1.0  # a factor, as are the formants' at each of some frequencies
    formants: tuple[float, ...] = (1.0,) * len(_KNOTS)

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Morph":
        """Higher voices tend to come from shorter throats."""
        pitch = np.clip(rng.normal(0.02, 0.16), -0.3, 0.45)
        formants = 0.4 * pitch + rng.normal(0, 0.05) + rng.normal(0, 0.025, len(_KNOTS))
        return cls(float(np.exp(pitch)), tuple(np.exp(formants)))

    def in_some_mood(self, rng: np.random.Generator) -> "Morph":
        """The same person, whose pitch is never quite the same, and rises with excitement."""
        change = rng.normal(0.15, 0.15) if rng.random() < 0.1 else rng.normal(0, 0.04)
        return Morph(self.pitch * float(np.exp(change)), self.formants)

    def __call__(self, samples: Floats) -> Floats:
        """Playing it faster raises both, and shortens it. A filter then puts the formants in their places."""
        played = soxr.resample(samples, RATE * self.pitch, RATE, "MQ")
        spectra = fft.rfft(sliding_window_view(np.pad(played, _SIZE), _SIZE)[::_HOP] * _WINDOW)
        magnitudes = np.abs(spectra)
        cepstra = fft.irfft(np.log(magnitudes + 1e-3 * magnitudes.mean() + 1e-9))[:, _QUEFRENCIES]
        factors = np.interp(np.log1p(_BINS * RATE / _SIZE), _KNOTS, self.formants)
        sources = np.minimum(_BINS * self.pitch / factors, 0.9 * min(self.pitch, 1) * _BINS[-1])
        gains = cepstra @ (_cosines(sources) - _cosines(np.minimum(_BINS, sources.max())))
        frames = fft.irfft(spectra * np.exp(gains.clip(-_MOST_GAIN, _MOST_GAIN))) * _WINDOW
        return (frames[1:, :_HOP] + frames[:-1, _HOP:]).ravel()[_HOP : _HOP + len(played)]


def _cosines(bins: Floats) -> Floats:
    return 2 * np.cos(2 * np.pi / _SIZE * np.outer(_QUEFRENCIES, bins), dtype=np.float32)
