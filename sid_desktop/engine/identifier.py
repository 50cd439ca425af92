"""One fixed set of speakers, and the way from speech to a verdict about them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from time import perf_counter
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats, Indices
from sid_desktop.embedding.protocol import Embedder
from sid_desktop.embedding.space import Voiceprint
from sid_desktop.embedding.speech import SHORTEST_SECONDS, Speech
from sid_desktop.engine.background import Background
from sid_desktop.engine.calibration import probabilities
from sid_desktop.engine.fusion import NeuralStage
from sid_desktop.engine.gallery import Gallery
from sid_desktop.engine.result import Candidate, Result, Timings, Verdict
from sid_desktop.features import Frames, extract
from sid_desktop.search.protocol import Query, Search

CANDIDATES = 5
NEURAL_MATCHES = 2  # join the shortlist
NEURAL_SHARE = 0.8  # in a resemblance
NAMED_FROM = {"cautious": 0.95, "balanced": 0.8, "eager": 0.6}
UNSURE_FROM = 0.3


class Member(NamedTuple):
    id: int
    name: str
    voiceprint: Voiceprint
    neural_print: Floats | None = None
    stamp: int = 0  # new whenever the voiceprint is


class Evidence(NamedTuple):
    """What some speech says about each member, by row."""

    llrs: Floats
    scores: Floats
    distances: Floats
    rescored: Indices
    seconds: float
    timings: Timings = Timings()


@dataclass(frozen=True, eq=False)
class Roster:
    """Members, with the models that they were enrolled on."""

    background: Background
    neural: NeuralStage | None
    members: Sequence[Member]


class Identifier:
    def __init__(self, roster: Roster, search: Search, sensitivity: str) -> None:
        self.members, self._doubt = roster.members, 1 - NAMED_FROM[sensitivity]
        self._background, self._neural, self._search = roster.background, roster.neural, search
        self.space = roster.background.space
        self.embedder: Embedder = roster.neural or self.space
        self._gallery = Gallery([m.voiceprint for m in self.members]) if self.members else None
        self._neural_prints = np.array([m.neural_print for m in self.members] if self._neural else [])

    @property
    def has_network(self) -> bool:
        return self._neural is not None and bool(self.members)

    def identify(self, samples: Floats, started: float | None = None) -> Result:
        """From 16 kHz samples. The features' time counts from `started`, if that is given."""
        started = started or perf_counter()
        frames = extract(samples)
        if frames.speech_seconds < SHORTEST_SECONDS:
            return replace(too_little(frames), timings=Timings(perf_counter() - started))
        speech = Speech.of(frames)
        return self.decide(self.score(speech, preparation=perf_counter() - started))

    def score(
        self, speech: Speech, neural: bool = True, preparation: float = 0.0, embedding: Floats | None = None
    ) -> Evidence:
        """`embedding` is the embedder's vector of this voice, or a mean of several. It spares the network."""
        started = perf_counter()
        if self._gallery is None:
            nobody = np.zeros(0, np.float32)
            return Evidence(
                nobody, nobody, nobody, np.zeros(0, np.intp), speech.seconds, Timings(preparation)
            )
        probe = self.space.probe(speech)
        similarities = self._gallery.similarities(probe)
        rows, distances = self._search.shortlist(Query([speech.features[0]], similarities))
        pruned = perf_counter()

        if stage := self._neural if neural else None:
            embedding = stage.embed(speech) if embedding is None else embedding
            matches = stage.fusion.space.scores(embedding, self._neural_prints)
            rows = np.union1d(rows, matches.argsort()[-NEURAL_MATCHES:])
        checked = perf_counter()

        scores, conditions = self._gallery.rescore(probe, similarities, rows), self._gallery.conditions(probe)
        if stage:
            llrs = stage.fusion.calibration.llrs(conditions, scores, matches)
        else:
            llrs = self._background.calibration.llrs(conditions, scores)
        ended = perf_counter()
        timings = Timings(preparation, ended - started, pruned - started, ended - checked, checked - pruned)
        return Evidence(llrs, llrs if stage else scores, distances, rows, speech.seconds, timings)

    def affinity(self, speeches: Sequence[Speech], discount: float) -> Floats:
        """As `VoiceSpace.resemblance`, with the network's help where there is one."""
        pairs = self.space.affinity(speeches, discount)
        if self._neural is None:
            return pairs
        neural = self._neural.affinity([speech.samples for speech in speeches], discount)
        return NEURAL_SHARE * neural + (1 - NEURAL_SHARE) * pairs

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
                evidence.scores.item(row),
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
        return Result(verdict, candidates, evidence.seconds, stranger, len(rescored), timings)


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
