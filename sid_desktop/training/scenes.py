"""Simulated scenes of speech and other sounds, in which it is known when someone speaks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import soxr
from scipy import signal

from sid_desktop.arrays import Flags, Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.degrade import Room, excerpt, hiss, pick
from sid_desktop.features import FRAME_RATE, HOP
from sid_desktop.features.mfcc import FRAME, MfccSettings, mel_energies
from sid_desktop.features.vad import VadInputs, widen
from sid_desktop.neural.segmentation import HEARD_SECONDS, SegmentationNetwork
from sid_desktop.training.channel import Channel, Surroundings
from sid_desktop.training.devices import random_device
from sid_desktop.training.morphing import Morph
from sid_desktop.training.sounds import beeps, breaths, clatter, music

SCENE_FRAMES = 6 * FRAME_RATE
OTHER_SOUNDS = {  # and their shares
    "recorded": 0.31,
    "music": 0.16,
    "clatter": 0.16,
    "pause": 0.14,
    "breaths": 0.1,
    "babble": 0.08,
    "beeps": 0.03,
    "hiss": 0.02,
}
_LENGTH = SCENE_FRAMES * HOP + FRAME - HOP


class Labelled(NamedTuple):
    samples: Floats
    speech: Flags  # for each frame


def label(teacher: SegmentationNetwork, samples: Floats) -> Labelled:
    """Where the segmentation network hears anybody at the start of a clean recording."""
    samples = samples[: min(len(samples), HEARD_SECONDS * RATE) // HOP * HOP]
    return Labelled(samples, teacher.speech(samples))


@dataclass(frozen=True, eq=False)
class SceneMaker:
    utterances: Sequence[Labelled]
    surroundings: Surroundings

    def __call__(self, rng: np.random.Generator) -> tuple[Floats, Flags]:
        """The VAD's inputs in half precision, and the right answers."""
        samples, speech = self.scene(rng)
        return VadInputs().push(mel_energies(samples, 0, MfccSettings())).astype(np.float16), speech

    def scene(self, rng: np.random.Generator) -> Labelled:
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
        if rng.random() < 0.25:  # as from across the room, or into somebody else's headset
            talk = signal.sosfilt(signal.butter(2, rng.uniform(400, 2000), fs=RATE, output="sos"), talk)
            talk = talk.astype(np.float32)
        talk += excerpt(room.noise, _LENGTH, rng) * faintest * 10 ** (rng.uniform(-50, -3) / 20)
        if rng.random() < 0.3:
            talk = Channel(None, (random_device(rng),)).record(talk, rng)
        return Labelled(talk, speech)

    def _talk(self, faintest: float, rng: np.random.Generator) -> Labelled:
        """Sentences and single words, near and far, which may overlap."""
        scene, start = _silence(), int(rng.choice([0, int(rng.integers(400))]))
        while start < SCENE_FRAMES:
            samples, speech = pick(self.utterances, rng)
            if rng.random() < 0.4:
                samples, speech = _morphed(Labelled(samples, speech), Morph.random(rng))
            wanted = int(rng.integers(25, 70) if rng.random() < 0.3 else rng.integers(100, 700))
            first = int(speech.argmax()) if rng.random() < 0.6 else int(rng.choice(speech.nonzero()[0]))
            count = min(wanted, len(speech) - first, SCENE_FRAMES - start)
            part = samples[first * HOP : (first + count) * HOP] / samples.std()
            if rng.random() < 0.3:  # people trail off
                part *= 10 ** -(rng.uniform(0.3, 1) * np.linspace(0, 1, len(part), dtype=np.float32) ** 4)
            part[-HOP:] *= np.linspace(1, 0, HOP)
            scene.samples[start * HOP : (start + count) * HOP] += part * rng.choice([1, faintest])
            scene.speech[start : start + count] |= speech[first : first + count]
            start += max(count + int(rng.integers(-30, 250)), 20)
        return scene

    def _other_sound(self, rng: np.random.Generator) -> Floats:
        match rng.choice(list(OTHER_SOUNDS), p=list(OTHER_SOUNDS.values())):
            case "recorded":
                speed = 1.5 ** rng.uniform(-1, 1)
                sound = excerpt(pick(self.surroundings.noises, rng), round(_LENGTH * speed), rng)
                return np.resize(soxr.resample(sound, RATE * speed, RATE, "LQ"), _LENGTH)
            case "music":
                sound = music(_LENGTH, rng)
            case "clatter":
                sound = clatter(_LENGTH, rng)
            case "breaths":
                sound = breaths(_LENGTH, rng)
            case "beeps":
                sound = beeps(_LENGTH, rng)
            case "babble":  # a crowd, in which no one voice stands out
                talkers = (pick(self.utterances, rng) for _ in range(rng.integers(8, 24)))
                crowd = sum(excerpt(samples, _LENGTH, rng) for samples, _ in talkers)
                sound = Room.random(rng, *self.surroundings).reverberate(np.asarray(crowd), rng)
            case "pause":  # people's own rooms, breaths and clicks
                samples, speech = pick(self.utterances, rng)
                pauses = samples.reshape(-1, HOP)[~widen(speech, 16)].ravel()
                sound = excerpt(pauses if len(pauses) > RATE // 4 else hiss(rng), _LENGTH, rng)
            case _:
                sound = np.resize(hiss(rng), _LENGTH) * (np.arange(_LENGTH) > rng.integers(_LENGTH))
        return sound / (sound.std() + 1e-9)


def _morphed(utterance: Labelled, morph: Morph) -> Labelled:
    count = len(samples := morph(utterance.samples)) // HOP
    speech = utterance.speech[(np.arange(count) * morph.pitch).astype(int)]
    return Labelled(samples[: count * HOP], speech) if speech.any() else utterance


def _silence() -> Labelled:
    return Labelled(np.zeros(_LENGTH, np.float32), np.zeros(SCENE_FRAMES, bool))
