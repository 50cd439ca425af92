"""Rehearses the product on voices that the models have not met, to learn what its scores mean."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import soxr

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.degrade import Room, degrade
from sid_desktop.embedding.network import NeuralSpace, embed, enrollment_embeddings
from sid_desktop.embedding.space import VoiceSpace
from sid_desktop.embedding.speech import SHORTEST_SECONDS, Speech
from sid_desktop.engine.calibration import Conditions
from sid_desktop.engine.gallery import Gallery
from sid_desktop.features import extract
from sid_desktop.neural.network import Network
from sid_desktop.training.corpus import Voice

QUERY_SECONDS = (0.7, 1, 1.4, 2, 3, 3, 5, 8, 14)
QUERIES_SAME_DAY, QUERIES_OTHER_DAY = 8, 48
ENROLLED_PIECES = 10


class Trial(NamedTuple):
    """One query against a small library."""

    speaker: int | None  # None for noise
    conditions: Conditions
    scores: Floats
    neural_scores: Floats  # zeros without a network
    other_day: bool
    shared_room: bool


@dataclass(frozen=True, eq=False)
class Rehearsal:
    space: VoiceSpace
    noises: Sequence[Floats]
    neural: tuple[Network, NeuralSpace] | None

    def __call__(self, job: tuple[Sequence[Voice], np.random.Generator]) -> list[Trial]:
        """Once as recorded, and twice with everyone in one room, where only the voices differ."""
        voices, rng = job
        trials = list(self._trials(voices, None, rng))
        for room in (Room.random(rng, self.noises) for _ in range(2)):
            together = [
                [[room.record(piece, rng) for piece in pieces] for pieces in voice] for voice in voices
            ]
            trials += self._trials(together, room, rng)
        return trials

    def _trials(
        self, voices: Sequence[Voice], room: Room | None, rng: np.random.Generator
    ) -> Iterator[Trial]:
        enrolled, held = zip(*map(_divide, voices), strict=True)
        gallery = Gallery([self.space.voiceprint(pieces) for pieces in enrolled])
        if self.neural:
            network, space = self.neural
            prints = np.array([space.speaker_embedding(enrollment_embeddings(network, p)) for p in enrolled])
        queries: list[tuple[int | None, Floats]] = [(None, _excerpt([noise], rng)) for noise in self.noises]
        for speaker, pieces in enumerate(held):
            count = QUERIES_OTHER_DAY if len(voices[speaker]) > 1 else QUERIES_SAME_DAY
            excerpts = [_excerpt(pieces, rng) for _ in range(count // 4 if room else count)]
            queries += [(speaker, query if room else self._mishear(query, rng)) for query in excerpts]
        for owner, samples in queries:
            if (frames := extract(samples)).speech_seconds < SHORTEST_SECONDS:
                continue
            probe = self.space.probe(speech := Speech.of(frames))
            scores = gallery.rescore(probe, gallery.similarities(probe), np.arange(len(voices)))
            matches = (
                space.scores(space.project(embed(network, speech.samples)), prints)
                if self.neural
                else 0 * scores
            )
            other_day = owner is not None and len(voices[owner]) > 1
            yield Trial(owner, gallery.conditions(probe), scores, matches, other_day, room is not None)

    def _mishear(self, samples: Floats, rng: np.random.Generator) -> Floats:
        match rng.choice(["clean", "room", "telephone", "clipped"], p=[0.4, 0.5, 0.05, 0.05]):
            case "room":
                return degrade(samples, rng, self.noises)
            case "telephone":
                return soxr.resample(soxr.resample(samples, RATE, 8000), 8000, RATE)
            case "clipped":
                return samples.clip(-samples.std(), samples.std())
        return samples


def _divide(voice: Voice) -> tuple[list[Floats], list[Floats]]:
    """Pieces to enroll from, and pieces to query with: from other recordings where there are any."""
    pieces = [piece for recording in voice for piece in recording]
    first = len(voice[0]) if len(voice[0]) < len(pieces) and len(voice[0]) >= 5 else len(pieces) * 7 // 10
    return pieces[:first][:ENROLLED_PIECES], pieces[first:]


def _excerpt(pieces: Sequence[Floats], rng: np.random.Generator) -> Floats:
    speech = np.concatenate(pieces)
    length = min(round(rng.choice(QUERY_SECONDS) * RATE), len(speech))
    start = rng.integers(len(speech) - length + 1)
    return speech[start : start + length]
