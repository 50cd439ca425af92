"""What the student learns from: the teacher hears a voice clean, and the student hears it degraded."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.features.mfcc import FRAME, HOP, VOICE_BAND, MfccSettings, mel_energies
from sid_desktop.neural.network import Network
from sid_desktop.training.channel import Channel, Surroundings
from sid_desktop.training.morphing import Morph

PIECES, FRAMES = 4, 250
TAUGHT_PIECES = 2  # the teacher takes most of the time
UNMORPHED_SHARE, CLEAN_SHARE = 0.2, 0.25
_LENGTH = FRAMES * HOP + FRAME - HOP


class Lesson(NamedTuple):
    """Of one voice."""

    taught: Floats  # (TAUGHT_PIECES, E): the teacher's embeddings
    heard: Floats  # (PIECES, FRAMES, bands): log mel energies, in half precision


@dataclass(frozen=True, eq=False)
class LessonMaker:
    voices: Sequence[Floats]  # each person's speech
    surroundings: Surroundings
    teacher: Network

    def __call__(self, rng: np.random.Generator) -> Lesson:
        """Those who say more are drawn more often, but not in proportion, as it is voices that are scarce."""
        weights = np.sqrt(list(map(len, self.voices)))
        speech = self.voices[rng.choice(len(weights), p=weights / weights.sum())]
        morph = Morph() if rng.random() < UNMORPHED_SHARE else Morph.random(rng)
        starts = rng.integers(len(speech)) + np.array([0, 2, 1, 3]) * len(speech) // PIECES
        pieces = [_piece(speech, start, morph.in_some_mood(rng)) for start in starts]
        taught = [self.teacher.embed(piece) for piece in pieces[:TAUGHT_PIECES]]
        return Lesson(np.array(taught), np.array([self._heard(piece, rng) for piece in pieces], np.float16))

    def _heard(self, piece: Floats, rng: np.random.Generator) -> Floats:
        channel = Channel() if rng.random() < CLEAN_SHARE else Channel.random(rng, self.surroundings)
        return np.log(mel_energies(channel.record(piece, rng), 0, MfccSettings())[:, VOICE_BAND])


def _piece(speech: Floats, start: int, morph: Morph) -> Floats:
    said = speech.take(np.arange(start, start + round(_LENGTH * morph.pitch) + HOP), mode="wrap")
    return morph(said)[:_LENGTH]
