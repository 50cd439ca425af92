"""Simulated meetings: people who take turns, cut in and say a word meanwhile, heard by one microphone."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import ndimage, signal

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.degrade import Room, excerpt, pick
from sid_desktop.features.mfcc import HOP
from sid_desktop.training.sounds import clatter, music

TURN_SECONDS, REPLY_SECONDS = 2.8, 0.5  # medians
REPLIES_PER_SECOND = 0.1  # during someone else's turn
LONGEST_PAUSE = 80  # frames. Within a turn it counts as speech, as in the labels of real meetings
LEVEL = np.float32(0.03)


class SimulatedMeeting(NamedTuple):
    samples: Floats
    turns: list[tuple[float, float, str]]


def simulate(
    voices: Mapping[str, Floats],
    seconds: float,
    room: Room,
    sounds: Sequence[Floats],
    rng: np.random.Generator,
    spread_db: float = 4,  # among the people's loudness
) -> SimulatedMeeting:
    """Nothing is said twice, so the meeting ends early if the voices run out."""
    if rng.random() < 0.4:
        voices = _through_one_microphone(voices)
    turns, plan = [], _take_turns({name: len(speech) / RATE for name, speech in voices.items()}, seconds, rng)
    mix = np.zeros(round((max(end for _, end, _ in plan) + 0.5) * RATE), np.float32)
    for name, speech in voices.items():
        track, used = np.zeros_like(mix), 0
        for start, end, _ in (turn for turn in plan if turn[2] == name):
            said = _trimmed(speech[used : (used := used + int((end - start) * RATE))], speech[::7].std())
            if len(said) < 15 * HOP:
                continue
            turns.append((start, start + len(said) / RATE, name))
            fade = signal.windows.tukey(len(said), 2 * HOP / len(said))
            track[round(start * RATE) :][: len(said)] = (
                said * fade * _effort(len(said), rng) / speech[::7].std()
            )
        if track.any():
            heard = room.reverberate(track, rng)
            mix += heard * (_gain(spread_db, rng) * track.std() / heard.std())
    if rng.random() < 0.5:  # people shift and breathe
        rustle = clatter(len(mix), rng)
        mix += rustle * (0.04 * _gain(6, rng) / rustle.std())
    for _ in range(rng.poisson(len(mix) / RATE / 60)):
        sound, at = pick(sounds, rng)[: rng.integers(RATE // 2, 3 * RATE)], rng.integers(len(mix))
        mix[at : at + len(sound)] += sound[: len(mix) - at] * (0.2 * _gain(6, rng) / (sound.std() + 1e-4))
    mix += room.noise_gain * excerpt(room.noise, len(mix), rng)
    return SimulatedMeeting(LEVEL * mix, sorted(turns))


def with_interludes(
    meeting: SimulatedMeeting, room: Room, sounds: Sequence[Floats], rng: np.random.Generator
) -> SimulatedMeeting:
    """Some of its pauses are prolonged by the room's noise alone, or by music or other loud sounds."""
    samples, turns = meeting
    pauses = [end + 0.1 for _, end, _ in turns if not any(a < end + 0.2 and b > end for a, b, _ in turns)]
    for time in sorted(rng.permutation(pauses)[:4].tolist(), reverse=True):
        length = int(rng.integers(2 * RATE, 8 * RATE))
        heard = room.noise_gain * excerpt(room.noise, length, rng)
        if rng.random() < 0.65:
            sound = music(length, rng) if rng.random() < 0.4 else excerpt(pick(sounds, rng), length, rng)
            sound = room.reverberate(sound, rng)
            heard += sound * (0.5 * _gain(8, rng) / (sound.std() + 1e-9))
        samples = np.insert(samples, round(time * RATE), LEVEL * heard)
        turns = [(a + (a > time) * length / RATE, b + (a > time) * length / RATE, who) for a, b, who in turns]
    return SimulatedMeeting(samples, turns)


def chatter(voices: Sequence[Floats], rng: np.random.Generator) -> Floats:
    """Half a minute of several people who talk on the far side of a hall, to serve as a room's noise."""
    hall = replace(Room.random(rng), reverberation_seconds=rng.uniform(0.5, 1), echo_gain=10)
    talkers = (excerpt(pick(voices, rng), 30 * RATE, rng) for _ in range(rng.integers(3, 9)))
    return hall.record(np.sum(list(talkers), axis=0), rng)


def without_long_pauses(samples: Floats) -> Floats:
    """Of a clean recording."""
    frames = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
    levels = 10 * np.log10(ndimage.uniform_filter1d(frames.var(axis=1), 3).clip(1e-12))
    floor, peak = np.percentile(levels, [5, 95])
    loud = levels > max(peak - 30, (2 * floor + peak) / 3)
    return frames[ndimage.maximum_filter1d(loud, LONGEST_PAUSE)].ravel()


def _trimmed(said: Floats, usual_level: float) -> Floats:
    """A turn begins and ends with a sound."""
    loud = (said[: len(said) // HOP * HOP].reshape(-1, HOP).std(axis=1) > usual_level / 8).nonzero()[0]
    return said[max(loud[0] - 3, 0) * HOP : (loud[-1] + 6) * HOP] if len(loud) else said[:0]


def _effort(length: int, rng: np.random.Generator) -> Floats:
    """Gains over a turn. Unlike readers, people in a meeting mutter their short replies, and trail off."""
    decibels = (
        rng.normal(0, 2, 2 + length // RATE) + rng.normal(0, 2) + 8 * min(np.log10(length / RATE / 2), 0)
    )
    decibels[-1] -= rng.exponential(4)
    return np.interp(np.arange(length), np.linspace(0, length, len(decibels)), 10 ** (decibels / 20))


def _take_turns(
    left: dict[str, float], seconds: float, rng: np.random.Generator
) -> list[tuple[float, float, str]]:
    """Those who have more to say tend to talk more."""
    eagerness = {name: rng.gamma(2) * np.sqrt(length) for name, length in left.items()}
    turns: list[tuple[float, float, str]] = []
    free_from, liveliness = dict.fromkeys(left, 0.0), rng.uniform(0, 1.6)

    def someone(but: str | None) -> str | None:
        names = [name for name in left if name != but and left[name] > 0.3]
        weights = np.array([eagerness[name] for name in names])
        return str(rng.choice(names, p=weights / weights.sum())) if names else None

    def say(name: str, start: float, length: float) -> tuple[float, float]:
        start, length = max(start, free_from[name]), min(max(length, 0.25), 25, left[name])
        turns.append((start, start + length, name))
        left[name], free_from[name] = left[name] - length, start + length + 1
        return start, start + length

    time, speaker = rng.uniform(0, 1), someone(None)
    while speaker and time < seconds:
        start, end = say(speaker, time, TURN_SECONDS * rng.lognormal(0, 1))
        for at in np.sort(
            rng.uniform(start, end, rng.poisson(liveliness * REPLIES_PER_SECOND * (end - start)))
        ):
            if listener := someone(speaker):
                say(listener, at, REPLY_SECONDS * rng.lognormal(0, 0.7))
        follower = someone(speaker)
        if left[speaker] > 0.3 and (len(left) == 1 or (follower and rng.random() < 0.25)):
            time = end + 1 + rng.exponential(1)
        elif rng.random() < 0.4 * liveliness:
            time, speaker = end - min(rng.exponential(1), 0.8 * (end - start)), follower
        else:
            time, speaker = end + 0.5 * rng.lognormal(0, 1), follower
    return sorted(turns)


def _through_one_microphone(voices: Mapping[str, Floats]) -> dict[str, Floats]:
    """Evens out the long-term spectra, by which readers with a microphone each are too easily told apart."""
    spectra = {}
    for name, speech in voices.items():
        frames = speech[: len(speech) // 64 * 64].reshape(-1, 64) * np.hanning(64) / speech.std()
        spectra[name] = np.fft.rfft(frames).var(axis=0) + 1e-5
    common = np.exp(np.mean(np.log(list(spectra.values())), axis=0))
    filters = {name: np.fft.fftshift(np.fft.irfft(np.sqrt(common / own))) for name, own in spectra.items()}
    return {
        name: signal.oaconvolve(voices[name], filters[name], "same").astype(np.float32) for name in voices
    }


def _gain(decibels: float, rng: np.random.Generator) -> float:
    return 10 ** (rng.normal(0, decibels) / 20)
