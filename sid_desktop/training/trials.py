"""Runs the product on voices that its models have not met, to learn what the scores mean."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.degrade import Room, excerpt, pick
from sid_desktop.embedding.network import NetworkEmbedder
from sid_desktop.embedding.space import Probe, Voiceprint, VoiceSpace
from sid_desktop.embedding.speech import SHORTEST_SECONDS, Speech
from sid_desktop.engine.gallery import Comparison, Gallery
from sid_desktop.features import extract
from sid_desktop.training.channel import Channel, Surroundings
from sid_desktop.training.corpus import Voice
from sid_desktop.training.sounds import beeps, breaths, clatter, music

QUERY_SECONDS = (0.7, 1, 1.4, 2, 3, 3, 3, 5, 8, 14, 20)
ENROLLED_PIECES = 10
# People with recordings from several days are few, and tell most. These are for the others, and for them.
SHARED_CHANNELS = 3, 6
QUERIES_AS_RECORDED, QUERIES_SHARED = (4, 30), (2, 6)
ALARMS = 1200
LIBRARY_SIZES = (1, 3, 6, 12)
LARGE_LIBRARIES = (40, 200)

SoundMaker = Callable[[int, np.random.Generator], Floats]


class Enrolled(NamedTuple):
    voiceprint: Voiceprint
    speaker_embedding: Floats | None


class Query(NamedTuple):
    speaker: int | None  # None for a sound that is nobody's
    channel: int  # 0 is none that the others share
    probe: Probe
    embedding: Floats | None


class Group(NamedTuple):
    """Some people, each enrolled as recorded and through each channel that they all share."""

    enrolled: list[list[Enrolled]]  # by channel, then by person
    queries: list[Query]
    other_days: bool


class Trial(NamedTuple):
    """One query against one library, with a row for each member who was measured exactly."""

    features: Floats
    ratios: Floats
    speaker: int | None  # their row, or None where no name is right
    enrolled: bool  # the speaker is in the library, measured or not
    size: int
    shared: bool  # the query has a channel in common with a member
    other_day: bool
    neural: bool


@dataclass(frozen=True, eq=False)
class TrialGenerator:
    space: VoiceSpace
    surroundings: Surroundings
    embedder: NetworkEmbedder | None

    def group(self, voices: Sequence[Voice], rng: np.random.Generator) -> Group:
        other_days = len(voices[0]) > 1
        enrolled, held = zip(*map(_divide, voices), strict=True)
        group = Group([[self.enroll(pieces) for pieces in enrolled]], [], other_days)
        for speaker, pieces in enumerate(held):
            for _ in range(QUERIES_AS_RECORDED[len(voices[speaker]) > 1]):
                channel = Channel.random(rng, self.surroundings) if rng.random() < 0.6 else Channel()
                group.queries.extend(self._queries(speaker, 0, channel.record(_excerpt(pieces, rng), rng)))
        for number in range(1, 1 + SHARED_CHANNELS[other_days]):
            channel = Channel.random(rng, self.surroundings)
            group.enrolled.append([self.enroll([channel.record(p, rng) for p in own]) for own in enrolled])
            for speaker, pieces in enumerate(held):
                for _ in range(QUERIES_SHARED[len(voices[speaker]) > 1]):
                    group.queries.extend(
                        self._queries(speaker, number, channel.record(_excerpt(pieces, rng), rng))
                    )
        # The VAD lets a few other sounds pass, and those must get no name.
        noises = [
            excerpt(pick(self.surroundings.noises, rng), 2 * RATE, rng) for _ in self.surroundings.noises[:2]
        ]
        group.queries.extend(
            self._query(None, 0, Speech.of_piece(s)) for s in [*noises, music(2 * RATE, rng)]
        )
        return group

    def alarms(self, voices: Sequence[Voice], rng: np.random.Generator) -> Group:
        """Beeps, breaths and sneezes fit a few components closely, so their scores can be high by chance."""
        enrolled = [self.enroll(_divide(voice)[0]) for voice in voices]
        recorded: list[SoundMaker] = [partial(excerpt, noise) for noise in self.surroundings.noises]
        made: list[SoundMaker] = [beeps, beeps, breaths]
        kinds = (pick([*made, pick(recorded or [clatter], rng)], rng) for _ in range(ALARMS))
        sounds = (kind(round(rng.choice(QUERY_SECONDS[:-2]) * RATE), rng) for kind in kinds)
        heard = (_in_a_room(sound, Room.random(rng, *self.surroundings), rng) for sound in sounds)
        return Group([enrolled] * 2, [self._query(None, 0, Speech.of_piece(s)) for s in heard], False)

    def trials(self, group: Group, crowd: Sequence[Enrolled], rng: np.random.Generator) -> Iterator[Trial]:
        """Each query meets libraries with and without its speaker. `crowd` fills the large ones."""
        for query in group.queries:
            large = [pick(LARGE_LIBRARIES, rng)] if crowd and rng.random() < 0.5 else []
            for size, enrolled in product([*LIBRARY_SIZES, *large], (False, True)):
                if enrolled and query.speaker is None:
                    continue
                people = [p for p in rng.permutation(len(group.enrolled[0])) if p != query.speaker]
                if not (people := [*[query.speaker] * enrolled, *people][:size]):
                    continue
                channel = query.channel or rng.integers(1, len(group.enrolled))
                share = rng.choice([1, 1, 0.15, 0.15, 0] if query.channel else [0, 0, 0, 0.3])
                through = rng.permutation(len(people)) < share * len(people)
                members = [group.enrolled[channel * on][p] for p, on in zip(people, through, strict=True)]
                members += crowd[: size - len(members)]
                yield self._trial(query, members, enrolled, bool(query.channel and share), group.other_days)

    def _trial(
        self, query: Query, members: list[Enrolled], enrolled: bool, shared: bool, other_day: bool
    ) -> Trial:
        """The speaker, if enrolled, is the first member."""
        voiceprints, embeddings = zip(*members, strict=True)
        matches = None
        if self.embedder and query.embedding is not None:
            matches = self.embedder.space.scores(query.embedding, np.array(embeddings))
        comparison = Comparison(Gallery(voiceprints), query.probe, matches)
        rows = comparison.nearest
        speaker = 0 if enrolled and rows[0] == 0 else None
        features, ratios = comparison.features(rows), comparison.likelihood_ratios(rows)
        return Trial(
            features, ratios, speaker, enrolled, len(members), shared, other_day, matches is not None
        )

    def enroll(self, pieces: Sequence[Floats]) -> Enrolled:
        return Enrolled(
            self.space.voiceprint(pieces), self.embedder.speaker_embedding(pieces) if self.embedder else None
        )

    def _queries(self, speaker: int, channel: int, samples: Floats) -> Iterator[Query]:
        if (frames := extract(samples)).speech_seconds >= SHORTEST_SECONDS:
            yield self._query(speaker, channel, Speech.of(frames))

    def _query(self, speaker: int | None, channel: int, speech: Speech) -> Query:
        embedding = self.embedder.embed(speech) if self.embedder else None
        return Query(speaker, channel, self.space.probe(speech), embedding)


def _in_a_room(sound: Floats, room: Room, rng: np.random.Generator) -> Floats:
    """Half of the sounds are barely above the room's noise."""
    return replace(room, noise_gain=pick([room.noise_gain, rng.uniform(0.3, 2)], rng)).record(sound, rng)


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
