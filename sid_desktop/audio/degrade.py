"""Simulated rooms, microphones and noise, so that models learn what to ignore."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy import fft

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE

Item = TypeVar("Item")

_RESPONSE = 8192
_LEAD = 64  # the microphone's filter rings this many samples ahead of the sound
_HERTZ = np.maximum(fft.rfftfreq(_RESPONSE, 1 / RATE), 1)


@dataclass(frozen=True, eq=False)
class Room:
    """A place and its microphone. The echoes and the noise differ each time, as they do from seat to seat."""

    reverberation_seconds: float
    echo_gain: float
    microphone: Floats
    noise: Floats
    noise_gain: float
    measured: Floats | None = None  # an impulse response, in place of simulated echoes

    @classmethod
    def random(
        cls, rng: np.random.Generator, noises: Sequence[Floats] = (), responses: Sequence[Floats] = ()
    ) -> "Room":
        echo_gain = 10 ** (rng.uniform(-12, 4) / 20) if rng.random() < 0.75 else 0
        noise = pick(noises, rng) if noises and rng.random() < 0.5 else hiss(rng)
        seconds, microphone, noise_db = rng.uniform(0.15, 0.7), _microphone(rng), rng.uniform(-35, -10)
        measured = pick(responses, rng) if responses and rng.random() < 0.6 else None
        return cls(seconds, echo_gain, microphone, noise, 10 ** (noise_db / 20), measured)

    def record(self, samples: Floats, rng: np.random.Generator) -> Floats:
        heard = self.reverberate(samples, rng)
        return heard + excerpt(self.noise, len(samples), rng) * np.float32(self.noise_gain * heard.std())

    def reverberate(self, samples: Floats, rng: np.random.Generator) -> Floats:
        """Without the noise."""
        if self.measured is None:
            echoes = self._echoes(rng)
        else:
            echoes = self.measured[max(np.abs(self.measured).argmax() - 16, 0) :][: _RESPONSE - 4 * _LEAD]
        response = fft.irfft(fft.rfft(echoes, _RESPONSE) * self.microphone)
        return _convolve(samples, np.roll(response, _LEAD))[_LEAD : _LEAD + len(samples)]

    def _echoes(self, rng: np.random.Generator) -> Floats:
        """The direct sound, then a diffuse tail that falls by 60 dB in the reverberation time."""
        seconds = np.arange(_RESPONSE - 4 * _LEAD) / RATE
        tail = rng.standard_normal(len(seconds)) * 10 ** (-3 * seconds / self.reverberation_seconds)
        tail[: rng.integers(16, 160)] = 0
        tail *= self.echo_gain / np.linalg.norm(tail)
        tail[0] = 1
        return tail


def degrade(samples: Floats, rng: np.random.Generator, noises: Sequence[Floats] = ()) -> Floats:
    """The same speech in a random room, through a random microphone, with some noise."""
    return Room.random(rng, noises).record(samples, rng)


def pick(items: Sequence[Item], rng: np.random.Generator) -> Item:
    return items[int(rng.integers(len(items)))]


def excerpt(sound: Floats, length: int, rng: np.random.Generator) -> Floats:
    """From anywhere in a sound that loops, and scaled so that the whole sound has unit power."""
    start = int(rng.integers(len(sound)))
    return sound.take(np.arange(start, start + length), mode="wrap") / np.float32(sound[::7].std() + 1e-9)


def _convolve(samples: Floats, response: Floats) -> Floats:
    size = fft.next_fast_len(len(samples) + len(response), real=True)
    return fft.irfft(fft.rfft(samples, size) * fft.rfft(response.astype(np.float32), size), size)


def _microphone(rng: np.random.Generator) -> Floats:
    """Gains by frequency: a smooth ripple between a low and a high roll-off."""
    position = np.log1p(_HERTZ / 300) / np.log1p(_HERTZ[-1] / 300)
    orders = np.arange(1, 9)
    ripple_db = (rng.normal(0, 4, len(orders)) / orders**0.7) @ np.cos(np.pi * np.outer(orders, position))
    low, high = np.exp(rng.uniform(np.log(30), np.log(300))), rng.uniform(4000, 14000)
    return 10 ** (ripple_db / 20) / np.sqrt((1 + (low / _HERTZ) ** 4) * (1 + (_HERTZ / high) ** 8))


def hiss(rng: np.random.Generator) -> Floats:
    """Between white and brown."""
    spectrum = fft.rfft(rng.standard_normal(4 * _RESPONSE, np.float32))
    return fft.irfft(spectrum * (np.arange(len(spectrum), dtype=np.float32) + 100) ** -rng.uniform(0, 1))
