"""One fixed set of speakers, and the way from speech to a verdict about them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from time import perf_counter
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats, Indices
from sid_desktop.embedding.protocol import Embedder
from sid_desktop.embedding.space import Voiceprint, embedding_of
from sid_desktop.embedding.speech import SHORTEST_SECONDS, Speech
from sid_desktop.engine.background import Background
from sid_desktop.engine.calibration import Calibration, probabilities
from sid_desktop.engine.fusion import built_in_fusion, network_embedder
from sid_desktop.engine.gallery import Comparison, Gallery
from sid_desktop.engine.result import Candidate, Result, Timings, Verdict
from sid_desktop.features import FRAME_RATE, Frames, extract
from sid_desktop.features.vad import ONSET
from sid_desktop.neural.networks import Networks
from sid_desktop.neural.segmentation import HEARD_SECONDS
from sid_desktop.search.cosine import CosineSearch
from sid_desktop.search.protocol import Query, Search

CANDIDATES = 5
NAMED_FROM = {"cautious": 0.95, "balanced": 0.8, "eager": 0.6}
UNSURE_FROM = 0.3
POOR_SOUND = 1.0  # the degradation from which the sound may be why nobody is named
POOR_SOUND_ADVICE = (
    "Echo, noise or a thin line makes this voice hard to tell. "
    "Move closer to the microphone, or give the person a recording made the same way."
)
MURMUR_PENALTY = 2.0  # per unit of log odds by which the VAD, on average, stays below its onset
SAME_PERSON = 0.8  # a cosine. Of held-out voices, no two reach it, and most do with their own on another day


class Member(NamedTuple):
    id: int
    name: str
    voiceprint: Voiceprint
    speaker_embedding: Floats | None = None
    stamp: int = 0  # new whenever the voiceprint is


class Evidence(NamedTuple):
    """What some speech says about each member, by row."""

    llrs: Floats
    distances: Floats
    rescored: Indices
    seconds: float
    timings: Timings = Timings()
    degradation: float = 0.0


@dataclass(frozen=True, eq=False)
class Roster:
    """Members, with the models that they were enrolled on."""

    background: Background
    networks: Networks
    members: Sequence[Member]


class Identifier:
    def __init__(self, roster: Roster, search: Search, sensitivity: str) -> None:
        self.members, self._doubt = roster.members, 1 - NAMED_FROM[sensitivity]
        self._roster, self._search, self._sensitivity = roster, search, sensitivity
        self._background, self._neural = roster.background, network_embedder(roster.networks)
        self.space, self.networks = roster.background.space, roster.networks
        self.embedder: Embedder = self._neural or self.space
        self._gallery = Gallery([m.voiceprint for m in self.members]) if self.members else None
        self._speaker_embeddings = np.array(
            [m.speaker_embedding for m in self.members] if self._neural else []
        )

    def narrowed(self, names: Mapping[int, str]) -> "Identifier":
        """Of these members only, by id, and under these names. The default search needs no new index."""
        if all(names.get(member.id) == member.name for member in self.members):
            return self
        members = [member._replace(name=names[member.id]) for member in self.members if member.id in names]
        return Identifier(replace(self._roster, members=members), CosineSearch(), self._sensitivity)

    @cached_property
    def duplicates(self) -> list[tuple[int, int]]:
        """The ids of members who are as alike as one person's enrollments are, the most alike first."""
        vectors = np.array([embedding_of(member.voiceprint.sketch) for member in self.members])
        pairs = []
        for start in range(0, len(vectors), 500):  # in blocks, as the whole matrix may be large
            cosines = np.triu(vectors[start : start + 500] @ vectors[start:].T, 1)
            pairs += [(-cosines[*pair], *(start + pair)) for pair in np.argwhere(cosines > SAME_PERSON)]
        return [(self.members[one].id, self.members[other].id) for _, one, other in sorted(pairs)]

    def identify(self, samples: Floats, started: float | None = None) -> Result:
        """From 16 kHz samples. The features' time counts from `started`, if that is given.

        An unnamed sound is a voice only if the VAD and the segmentation network both hear one. For a name,
        either is enough. The VAD alone is trusted less with a murmur, which may be no more than noise.
        """
        started = started or perf_counter()
        frames = extract(samples)
        heard = frames if _is_enough(frames) else self._second_opinion(frames)
        if not _is_enough(heard):
            return replace(too_little(frames), timings=Timings(perf_counter() - started))
        speech = Speech.of(heard)
        evidence = self.score(speech, preparation=perf_counter() - started)
        if not self.networks.segmentation:
            doubt = max(ONSET - frames.log_odds[frames.speech].mean(), 0)
            evidence = evidence._replace(llrs=evidence.llrs - MURMUR_PENALTY * doubt)
        result = self.decide(evidence)
        if result.speaker:
            return result
        other = self._second_opinion(frames) if heard is frames else frames
        return result if _is_enough(other) else replace(too_little(other), timings=result.timings)

    def score(
        self, speech: Speech, neural: bool = True, preparation: float = 0.0, embedding: Floats | None = None
    ) -> Evidence:
        """`embedding` is the embedder's vector of this voice, or a mean of several. It spares the network."""
        started = perf_counter()
        if self._gallery is None:
            nobody = np.zeros(0, np.float32)
            return Evidence(nobody, nobody, np.zeros(0, np.intp), speech.seconds, Timings(preparation))
        matches, calibration = None, self._background.calibration
        if network := self._neural if neural else None:
            embedding = network.embed(speech) if embedding is None else embedding
            matches = network.space.scores(embedding, self._speaker_embeddings)
            calibration = built_in_fusion().calibration
        matched = perf_counter()

        probe = self.space.probe(speech)
        comparison = Comparison(self._gallery, probe, matches)
        llrs, gains = _calibrated(comparison, comparison.nearest, calibration)
        rows, distances = self._search.shortlist(Query([speech.features[0]], llrs))
        pruned = perf_counter()

        if not gains[rows].all():  # the search has chosen people who were not measured
            llrs, gains = _calibrated(comparison, np.union1d(comparison.nearest, rows), calibration)
        ratios = gains[rows] * comparison.likelihood_ratios(rows)
        final = llrs + min(ratios.min(), 0)  # those off the shortlist get the worst ratio on it, and no gain
        final[rows] = llrs[rows] + ratios
        ended = perf_counter()
        timings = Timings(preparation, ended - started, pruned - matched, ended - pruned, matched - started)
        return Evidence(final, distances, rows, speech.seconds, timings, probe.degradation)

    def decide(self, evidence: Evidence, doubt: float = 1.0) -> Result:
        """`doubt` scales how much of it the sensitivity allows in a name."""
        started = perf_counter()
        shares, stranger = probabilities(evidence.llrs)
        rescored = set(evidence.rescored.tolist())
        candidates = tuple(
            Candidate(
                self.members[row].id,
                self.members[row].name,
                shares.item(row),
                evidence.llrs.item(row),
                evidence.distances.item(row),
                row in rescored,
            )
            for row in _best_rows(evidence)
        )
        best = candidates[0].probability if candidates else 0
        if 1 - best <= doubt * self._doubt:
            verdict = Verdict.KNOWN
        else:
            verdict = Verdict.UNSURE if best >= UNSURE_FROM else Verdict.UNKNOWN
        timings = evidence.timings._replace(search=evidence.timings.search + perf_counter() - started)
        hindered = candidates and verdict != Verdict.KNOWN and evidence.degradation >= POOR_SOUND
        advice = POOR_SOUND_ADVICE if hindered else None
        return Result(verdict, candidates, evidence.seconds, stranger, len(rescored), timings, advice=advice)

    def _second_opinion(self, frames: Frames) -> Frames:
        """The likeliest seconds, with the speech that the segmentation network hears in them, if it is on."""
        if not (network := self.networks.segmentation) or len(frames) < SHORTEST_SECONDS * FRAME_RATE:
            return frames
        length, counts = min(HEARD_SECONDS * FRAME_RATE, len(frames)), np.r_[0, frames.speech.cumsum()]
        start = (counts[length:] - counts[:-length]).argmax()
        likeliest = frames[start : start + length]
        return replace(likeliest, speech=network.speech(likeliest.samples))


def _calibrated(comparison: Comparison, rows: Indices, calibration: Calibration) -> tuple[Floats, Floats]:
    """Everyone's `Calibration.terms`. Those not measured fall in behind, by their sketches' scores."""
    measured, rough = calibration.terms(comparison.features(rows)), comparison.rough
    llrs, gains = np.minimum(rough - rough[rows].min(), 0) + measured[0].min(), np.zeros_like(rough)
    llrs[rows], gains[rows] = measured
    return llrs, gains


def _is_enough(frames: Frames) -> bool:
    return frames.speech_seconds >= SHORTEST_SECONDS


def too_little(frames: Frames) -> Result:
    verdict = Verdict.TOO_SHORT if frames.speech.any() else Verdict.NO_SPEECH
    return Result(verdict, speech_seconds=frames.speech_seconds)


def _best_rows(evidence: Evidence) -> list[int]:
    """The shortlist's winner and the runners-up. Anyone pruned cannot win, but still takes their share."""
    ratios = evidence.llrs
    if not len(ratios):
        return []
    costs = np.where(ratios > ratios[evidence.rescored].max(), np.inf, -ratios)
    best = costs.argpartition(min(CANDIDATES, len(costs)) - 1)[:CANDIDATES]
    return [
        row for cost, row in sorted(zip(costs[best].tolist(), best.tolist(), strict=True)) if cost < np.inf
    ]
