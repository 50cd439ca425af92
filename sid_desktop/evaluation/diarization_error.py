"""How well found turns agree with true ones."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from sid_desktop.arrays import Flags, Floats
from sid_desktop.store.turn import Turn

NAME_COLLAR_SECONDS = 0.25

Labelled = tuple[float, float, str]
"""A start, an end and a speaker."""


class Errors(NamedTuple):
    """In seconds of one speaker's speech."""

    speech: float
    missed: float
    false_alarm: float
    confusion: float

    @property
    def rate(self) -> float:
        return (self.missed + self.false_alarm + self.confusion) / (self.speech or 1)

    @classmethod
    def total(cls, parts: Iterable["Errors"]) -> "Errors":
        return cls(*np.sum([(0.0,) * 4, *parts], axis=0).tolist())


class Naming(NamedTuple):
    """In seconds in which one person speaks alone."""

    enrolled: float
    named: float
    misnamed: float
    guests: float
    guests_named: float

    @property
    def percentages(self) -> tuple[float, float, float]:
        """Enrolled people's time named, and misnamed, and guests' time named."""
        enrolled, guests = self.enrolled or 1, self.guests or 1
        return 100 * self.named / enrolled, 100 * self.misnamed / enrolled, 100 * self.guests_named / guests

    @classmethod
    def total(cls, parts: Iterable["Naming"]) -> "Naming":
        return cls(*np.sum([(0.0,) * 5, *parts], axis=0).tolist())


def labelled(turns: Iterable[Turn]) -> list[Labelled]:
    return [(turn.start, turn.end, turn.label) for turn in turns]


def diarization_errors(truth: Sequence[Labelled], found: Sequence[Labelled]) -> Errors:
    """As papers give them: under the best pairing of labels, with overlaps counted, and with no collar."""
    edges = _edges(truth, found)
    lengths, true, said = np.diff(edges), _activity(truth, edges), _activity(found, edges)
    shared = true * lengths @ said.T
    right = shared[linear_sum_assignment(shared, maximize=True)].sum()
    speaking, heard = true.sum(axis=0), said.sum(axis=0)
    both = np.minimum(speaking, heard) @ lengths
    speech = speaking @ lengths
    return Errors(*map(float, (speech, speech - both, heard @ lengths - both, max(both - right, 0))))


def naming(truth: Sequence[Labelled], found: Sequence[Labelled], members: Collection[str]) -> Naming:
    """A name is wrong further than `NAME_COLLAR_SECONDS` from its owner's speech."""
    found = [turn for turn in found if turn[2] in members]
    near = [(start - NAME_COLLAR_SECONDS, end + NAME_COLLAR_SECONDS, name) for start, end, name in truth]
    edges, names = _edges(truth, found, near), list({turn[2] for turn in (*truth, *found)})
    true, said, allowed = (_activity(turns, edges, names) for turns in (truth, found, near))
    alone = np.diff(edges) * (true.sum(axis=0) == 1)
    enrolled = alone * true[np.array([name in members for name in names], bool)].any(axis=0)
    right, wrong, guests = (true & said).any(axis=0), (said & ~allowed).any(axis=0), alone - enrolled
    return Naming(
        *map(float, (enrolled.sum(), enrolled @ right, enrolled @ wrong, guests.sum(), guests @ wrong))
    )


def people_in(turns: Iterable[Labelled]) -> int:
    """Turns that are just "unknown" count as nobody's."""
    return len({turn[2] for turn in turns} - {Turn(0, 0).label})


def miscount(truth: Sequence[Labelled], found: Sequence[Labelled]) -> int:
    return abs(people_in(truth) - people_in(found))


def _edges(*sides: Sequence[Labelled]) -> Floats:
    return np.unique([time for turns in sides for start, end, _ in turns for time in (start, end)])


def _activity(turns: Sequence[Labelled], edges: Floats, labels: Sequence[str] = ()) -> Flags:
    """(speakers, spans between the edges)"""
    rows = {label: row for row, label in enumerate(labels or dict.fromkeys(turn[2] for turn in turns))}
    active = np.zeros((len(rows), max(len(edges) - 1, 0)), bool)
    spans = edges.searchsorted([turn[:2] for turn in turns]).tolist()
    for (first, last), (*_, label) in zip(spans, turns, strict=True):
        active[rows[label], first:last] = True
    return active
