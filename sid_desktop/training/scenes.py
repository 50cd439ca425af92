"""Simulated scenes of speech and other sounds, in which it is known when someone speaks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import soxr

from sid_desktop.arrays import Flags, Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.degrade import Room, excerpt, hiss, pick
from sid_desktop.features import FRAME_RATE, HOP
from sid_desktop.features.mfcc import FRAME
from sid_desktop.features.vad import widen
from sid_desktop.neural.segmentation import SPAN, STEP, SegmentationNetwork
from sid_desktop.training.channel import Channel, Surroundings
from sid_desktop.training.devices import random_device
from sid_desktop.training.sounds import clatter, music

SCENE_FRAMES = 6 * FRAME_RATE
_LENGTH = SCENE_FRAMES * HOP + FRAME - HOP


class Labelled(NamedTuple):
    samples: Floats
    speech: Flags  # for each frame


def label(teacher: SegmentationNetwork, samples: Floats) -> Labelled:
    """Where the segmentation network hears anybody in up to ten seconds of a clean recording."""
    samples = samples[: min(len(samples), 10 * RATE) // HOP * HOP]
    nobody = np.exp(teacher(samples[None])[0, :, 0])
    centres = np.arange(len(samples) // HOP) * HOP + FRAME / 2
    return Labelled(samples, np.interp(centres, np.arange(len(nobody)) * STEP + SPAN / 2, nobody) < 0.5)


@dataclass(frozen=True, eq=False)
class SceneMaker:
    utterances: Sequence[Labelled]
    surroundings: Surroundings

    def __call__(self, rng: np.random.Generator) -> Labelled:
        """A third of the scenes hold no speech. In the rest, other sounds are loud only in its pauses."""
        faintest = 10 ** min(rng.uniform(-1.2, 0.6), 0)  # a voice's gain, which noise must not drown
        talk, speech = self._talk(faintest, rng) if rng.random() < 0.67 else _silence()
        in_pauses = np.convolve(~speech, np.full(21, 1 / 21), "same") * rng.choice([0, rng.uniform(0, 1.5)])
        for _ in range(rng.choice([0, 1, 1, 2]) if speech.any() else rng.choice([0, 1, 1, 1, 1, 1, 2, 2])):
            gains = faintest * 10 ** (rng.uniform(-30, -3) / 20 + in_pauses)
            talk += self._other_sound(rng) * np.resize(np.repeat(gains, HOP), _LENGTH)
        room = Room.random(rng, *self.surroundings)
        if rng.random() < 0.7:
            loudness = talk.std()
            talk = room.reverberate(talk, rng)
            talk *= loudness / (talk.std() + 1e-9)
        talk += excerpt(room.noise, _LENGTH, rng) * faintest * 10 ** (rng.uniform(-50, -3) / 20)
        if rng.random() < 0.3:
            talk = Channel(None, (random_device(rng),)).record(talk, rng)
        return Labelled(talk, speech)

    def _talk(self, faintest: float, rng: np.random.Generator) -> Labelled:
        """Sentences and single words, near and far, which may overlap."""
        scene, start = _silence(), int(rng.choice([0, int(rng.integers(400))]))
        while start < SCENE_FRAMES:
            samples, speech = _at_speed(pick(self.utterances, rng), rng.choice([1, 1, 0.85, 1.15, 1.3]))
            wanted = int(rng.integers(25, 70) if rng.random() < 0.3 else rng.integers(100, 700))
            first = int(speech.argmax()) if rng.random() < 0.6 else int(rng.choice(speech.nonzero()[0]))
            count = min(wanted, len(speech) - first, SCENE_FRAMES - start)
            part = samples[first * HOP : (first + count) * HOP] / samples.std()
            part[-HOP:] *= np.linspace(1, 0, HOP)
            scene.samples[start * HOP : (start + count) * HOP] += part * rng.choice([1, faintest])
            scene.speech[start : start + count] |= speech[first : first + count]
            start += max(count + int(rng.integers(-30, 250)), 20)
        return scene

    def _other_sound(self, rng: np.random.Generator) -> Floats:
        match rng.choice(["recorded", "music", "clatter", "pause", "hiss"], p=[0.38, 0.22, 0.22, 0.15, 0.03]):
            case "recorded":
                speed = 1.5 ** rng.uniform(-1, 1)
                sound = excerpt(pick(self.surroundings.noises, rng), round(_LENGTH * speed), rng)
                return np.resize(soxr.resample(sound, RATE * speed, RATE, "LQ"), _LENGTH)
            case "music":
                sound = music(_LENGTH, rng)
            case "clatter":
                sound = clatter(_LENGTH, rng)
            case "pause":  # people's own rooms, breaths and clicks
                samples, speech = pick(self.utterances, rng)
                pauses = samples.reshape(-1, HOP)[~widen(speech, 16)].ravel()
                sound = excerpt(pauses if len(pauses) > RATE // 4 else hiss(rng), _LENGTH, rng)
            case _:
                sound = np.resize(hiss(rng), _LENGTH) * (np.arange(_LENGTH) > rng.integers(_LENGTH))
        return sound / (sound.std() + 1e-9)


def _at_speed(utterance: Labelled, speed: float) -> Labelled:
    if speed == 1:
        return utterance
    samples = soxr.resample(utterance.samples, RATE * speed, RATE, "QQ")
    count = len(samples) // HOP
    return Labelled(samples[: count * HOP], utterance.speech[(np.arange(count) * speed).astype(int)])


def _silence() -> Labelled:
    return Labelled(np.zeros(_LENGTH, np.float32), np.zeros(SCENE_FRAMES, bool))
