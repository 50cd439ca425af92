"""What telephones, codecs and sound processing do to speech. Each function draws one such device."""

import io
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import soxr
from scipy import fft, ndimage, signal

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.degrade import excerpt, pick
from sid_desktop.training.sounds import music

Device = Callable[[Floats, np.random.Generator], Floats]
"""Takes speech of unit power, and keeps its length."""

TUNES = 100
CODECS = (  # FFmpeg's encoder, its sample rate, and bit rates in kbit/s
    ("libopus", 16000, (6, 7, 8, 10, 12, 16)),
    ("libopus", 16000, (6, 7, 8, 10, 12, 16)),
    ("libmp3lame", 16000, (8, 16, 16, 24, 32)),
    ("libmp3lame", 8000, (8, 16)),
    ("mp2", 16000, (16, 24, 32)),
    ("g726", 8000, (16, 24, 32)),
    ("g722", 16000, (64,)),
    ("pcm_mulaw", 8000, (64,)),
)


def random_device(rng: np.random.Generator) -> Device:
    kinds = (codec, codec, codec, band_limit, band_limit, gate, suppressor, hum, backdrop, notches, overdrive)
    return pick(kinds, rng)(rng)


def codec(rng: np.random.Generator) -> Device:
    name, rate, kilobits = pick(CODECS, rng)
    bit_rate = 1000 * pick(kilobits, rng)

    def transmit(samples: Floats, rng: np.random.Generator) -> Floats:
        import av

        file, quiet = io.BytesIO(), soxr.resample(samples, RATE, rate) * np.float32(0.05)
        with av.open(file, "w", "matroska" if name.startswith(("lib", "mp")) else "wav") as container:
            stream: Any = container.add_stream(
                name, rate, {"compression_level": "3"} if name == "libopus" else {}, layout="mono"
            )
            stream.bit_rate = bit_rate
            frame = av.AudioFrame.from_ndarray(quiet.clip(-1, 1)[None], "flt", "mono")
            frame.sample_rate, frame.pts = rate, 0
            container.mux([*stream.encode(frame), *stream.encode(None)])
        file.seek(0)
        with av.open(file, "r") as received:
            frames = list(received.decode(audio=0))
        decoded = np.concatenate([frame.to_ndarray()[0] for frame in frames], dtype=np.float32)
        return np.resize(soxr.resample(decoded, frames[0].sample_rate, RATE), len(samples))

    return transmit


def band_limit(rng: np.random.Generator) -> Device:
    low = rng.choice([1, 1, 150, 300, 400])
    high, order = (
        rng.uniform(3200, 4000) if rng.random() < 0.5 else rng.uniform(4000, 7400),
        pick((12, 80), rng),
    )
    return _filter(lambda hertz: ((1 + (low / hertz) ** 8) * (1 + (hertz / high) ** (2 * order))) ** -0.5)


def notches(rng: np.random.Generator) -> Device:
    centres = np.exp(rng.uniform(np.log(300), np.log(7000), (rng.integers(1, 5), 1)))
    width = rng.uniform(0.04, 0.2)
    return _filter(lambda hertz: np.where((np.abs(hertz / centres - 1) < width).any(axis=0), 0.003, 1.003))


def gate(rng: np.random.Generator) -> Device:
    window, threshold, leak = rng.integers(160, 1200), 10 ** rng.uniform(-2.8, -1.3), pick((0, 0, 0.02), rng)

    def close_in_pauses(samples: Floats, rng: np.random.Generator) -> Floats:
        power = ndimage.uniform_filter1d(np.square(samples), window)
        return samples * np.where(power > threshold * np.percentile(power[::40], 95), 1, leak)

    return close_in_pauses


def suppressor(rng: np.random.Generator) -> Device:
    size, strength, least = pick((256, 512), rng), rng.uniform(2, 9), 10 ** rng.uniform(-3, -1)
    noise_gain = 10 ** rng.uniform(-1.8, -0.8)

    def subtract_noise(samples: Floats, rng: np.random.Generator) -> Floats:
        noisy = samples + np.float32(noise_gain) * rng.standard_normal(len(samples), np.float32)
        spectrum = signal.stft(noisy, nperseg=size)[2]
        power = np.square(np.abs(spectrum)) + 1e-20
        gains = (1 - strength * np.percentile(power, 25, axis=1, keepdims=True) / power).clip(least)
        return signal.istft(spectrum * gains, nperseg=size)[1][: len(samples)]

    return subtract_noise


def hum(rng: np.random.Generator) -> Device:
    """Mains buzz, or the whine of a machine."""
    pitch = pick((50, 60, 100, 120, round(10 ** rng.uniform(1.8, 3.3))), rng)
    harmonics = np.arange(1, min(int(rng.integers(2, 120)), RATE // 2 // pitch))
    spectrum = np.zeros(RATE // 2 + 1, complex)
    spectrum[pitch * harmonics] = harmonics ** -rng.uniform(0.2, 1.3) * np.exp(
        7j * rng.random(len(harmonics))
    )
    return _mixer(fft.irfft(spectrum), rng)


def backdrop(rng: np.random.Generator) -> Device:
    return _mixer(_tune(int(rng.integers(TUNES))), rng)


@cache
def _tune(number: int) -> Floats:
    return music(4 * RATE, np.random.default_rng(number))


def overdrive(rng: np.random.Generator) -> Device:
    """Clipping, or a compressor that lifts the quiet parts."""
    ceiling, ratio = rng.uniform(1, 3), rng.uniform(0.2, 0.4)
    if rng.random() < 0.5:
        return lambda samples, rng: samples.clip(-ceiling, ceiling)
    return lambda samples, rng: samples * (ndimage.uniform_filter1d(np.square(samples), 800) + 1e-3) ** -ratio


def _filter(gains: Callable[[Floats], Floats]) -> Device:
    def apply(samples: Floats, rng: np.random.Generator) -> Floats:
        size = fft.next_fast_len(len(samples) + 1024, real=True)
        response = gains(fft.rfftfreq(size, 1 / RATE) + 1).astype(np.float32)
        return fft.irfft(fft.rfft(samples, size) * response, size)[: len(samples)]

    return apply


def _mixer(sound: Floats, rng: np.random.Generator) -> Device:
    gain = 10 ** (rng.uniform(-25, -8) / 20)
    return lambda samples, rng: samples + gain * excerpt(sound, len(samples), rng)
