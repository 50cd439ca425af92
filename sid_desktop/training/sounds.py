"""Synthetic music and clatter, of which a speech corpus has next to none."""

import numpy as np
from scipy import fft

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE

_SCALE = np.array([0, 2, 4, 5, 7, 9, 11])
_CYCLE = 1024  # samples in a wavetable


def music(length: int, rng: np.random.Generator) -> Floats:
    """One to five parts in one key and tempo, and often drums."""
    beat, key = round(RATE * rng.uniform(0.12, 0.4)), rng.uniform(0, 12)
    parts = [_part(length, beat, key, rng) for _ in range(rng.integers(1, 6))]
    parts += [_strokes(length, beat * rng.choice([1, 2, 4]), rng) for _ in range(rng.choice([0, 0, 1, 2, 3]))]
    mixed = [part / (part.std() + 1e-9) * 10 ** rng.uniform(-0.7, 0) for part in parts]
    return np.sum(mixed, axis=0).astype(np.float32)


def clatter(length: int, rng: np.random.Generator) -> Floats:
    """Knocks, rustles, breaths, squeaks and beeps, at random moments."""
    track = np.zeros(length, np.float32)
    for _ in range(1 + rng.poisson(length / RATE * rng.uniform(0.3, 4))):
        size, start = round(RATE * 10 ** rng.uniform(-1.7, 0.2)), int(rng.integers(length))
        if rng.random() < 0.15:
            glide = np.exp(np.linspace(0, rng.normal(0, 0.3) * rng.integers(2), size))
            sound = _tone(10 ** rng.uniform(2, 3.5) * glide, _timbre(rng))
        else:
            sound = _coloured(rng.standard_normal(size), rng, depth=12)
            sound *= np.interp(np.linspace(0, 1, size), np.sort(rng.random(30)), rng.random(30) ** 2)
        _add(track, start, sound / sound.std() * _envelope(size, rng) * 10 ** rng.uniform(-1, 0))
    return track


def breaths(length: int, rng: np.random.Generator) -> Floats:
    """Someone breathes near the microphone, or its stand rumbles."""
    track, start = np.zeros(length, np.float32), int(rng.integers(RATE))
    centre = 10 ** rng.uniform(1.8, 3.4)
    while start < length:
        size = round(RATE * rng.uniform(0.2, 1.5))
        hertz = fft.rfftfreq(fast := fft.next_fast_len(size, real=True), 1 / RATE) + 1
        band = 1 / (1 + np.square(np.log2(hertz / centre) + rng.normal(0, 0.3)) ** 2)
        air = _coloured(fft.irfft(fft.rfft(rng.standard_normal(fast)) * band, fast)[:size], rng, depth=6)
        swell = np.sin(np.pi * np.linspace(0, 1, size) ** rng.uniform(0.3, 1.5))
        _add(track, start, air / air.std() * swell * rng.uniform(0.3, 1))
        start += size + round(RATE * rng.uniform(0.1, 2.5))
    return track


def beeps(length: int, rng: np.random.Generator) -> Floats:
    """One note, steady or in pulses, as of an alarm or a ring tone."""
    note = _tone(np.full(length, 10 ** rng.uniform(2, 3.4)), _timbre(rng)[: rng.choice([1, 1, 3, 60])])
    pulses = (np.arange(length) / RATE / rng.uniform(0.15, 1) + rng.random()) % 1 < rng.uniform(0.4, 1.1)
    return (note * pulses).astype(np.float32)


def _part(length: int, beat: int, key: float, rng: np.random.Generator) -> Floats:
    track, start, degree = np.zeros(length, np.float32), 0, rng.integers(0, 28)
    timbre, players, beats = _timbre(rng), rng.choice([1, 1, 3]), rng.choice([1, 2, 4])
    vibrato, sustain = rng.uniform(0, 0.015) * rng.integers(2), rng.uniform(0.7, 2)
    while start < length:
        step, degree = (
            beat * beats * rng.choice([1, 1, 1, 2, 3]),
            np.clip(degree + rng.integers(-3, 4), 0, 32),
        )
        seconds = np.arange(round(step * sustain)) / RATE
        hertz = 45 * 2 ** (degree // 7 + (key + _SCALE[degree % 7]) / 12)
        wobbles = np.sin(rng.uniform(28, 42, (players, 1)) * seconds) * vibrato + rng.normal(
            1, 0.003, (players, 1)
        )
        note = sum(_tone(hertz * wobble, timbre) for wobble in wobbles)
        _add(track, start, note * _envelope(len(seconds), rng) * (rng.random() < 0.9))
        start += step
    return _coloured(track, rng, depth=6)


def _strokes(length: int, step: int, rng: np.random.Generator) -> Floats:
    size = round(RATE * rng.uniform(0.05, 0.5))
    stroke = _coloured(rng.standard_normal(size), rng, depth=15) * np.exp(np.linspace(0, -6, size))
    track = np.zeros(length, np.float32)
    for start in range(rng.integers(step), length, step):
        _add(track, start, stroke * rng.uniform(0.3, 1))
    return track


def _timbre(rng: np.random.Generator) -> Floats:
    """The strengths of the harmonics."""
    return rng.lognormal(0, 0.7, 60) * np.arange(1, 61) ** -rng.uniform(0.5, 3.5)


def _tone(hertz: Floats, timbre: Floats) -> Floats:
    cycle = fft.irfft(np.r_[0, timbre[: max(int(RATE / 2 / hertz.max()), 1)]], _CYCLE)
    return cycle[(np.cumsum(hertz) * (_CYCLE / RATE)).astype(int) % _CYCLE]


def _envelope(size: int, rng: np.random.Generator) -> Floats:
    """Struck, or swelling and held."""
    ramp, attack = np.linspace(0, 1, size), 10 ** rng.uniform(-2.5, -0.4)
    return np.minimum(np.minimum(ramp / attack, (1 - ramp) * 10), 1) * np.exp(
        -ramp * rng.choice([0, 1, 3, 6])
    )


def _coloured(sound: Floats, rng: np.random.Generator, depth: float) -> Floats:
    """Through random resonances, of about `depth` decibels."""
    size = fft.next_fast_len(len(sound), real=True)
    knots = np.geomspace(50, RATE / 2, rng.integers(3, 25))
    decibels = np.interp(fft.rfftfreq(size, 1 / RATE), knots, rng.normal(0, depth, len(knots)))
    return fft.irfft(fft.rfft(sound, size) * 10 ** (decibels / 20), size)[: len(sound)]


def _add(track: Floats, start: int, sound: Floats) -> None:
    track[start : start + len(sound)] += sound[: len(track) - start]
