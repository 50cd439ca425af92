"""What every way of finding candidates takes and gives."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

from sid_desktop.arrays import Floats, Indices
from sid_desktop.models.gmm import Gmm
from sid_desktop.progress import Progress

Summarise = Callable[[Sequence[Floats]], Floats]
"""From a speaker's utterances to the rows (n, D) that an index needs of them."""

Recall = Callable[[Callable[[], Indices]], Indices]
"""Gives the labels (S, n) that a slow grouping of the speakers would, perhaps without running it."""


def afresh(group: Callable[[], Indices]) -> Indices:
    return group()


class Population:
    """The speakers to search, by row. It never changes: a changed library gives a new one.

    A subclass may keep what `summaries` and `grouping` give, under the `name`.
    """

    def __init__(self, ubm: Gmm, size: int, utterances: Callable[[int], Sequence[Floats]]) -> None:
        self.ubm, self.size = ubm, size
        self.utterances = utterances  # a row's enrollment features, each (T, D); slow

    def summaries(self, name: str, summarise: Summarise, progress: Progress) -> Iterator[Floats]:
        for row in range(self.size):
            progress(row, self.size)
            yield summarise(self.utterances(row))

    def grouping(self, name: str, basis: bytes, group: Callable[[], Indices]) -> Indices:
        """`basis` is all that the grouping depends on."""
        return group()


class Query(NamedTuple):
    utterances: Sequence[Floats]  # features, each (T, D)
    similarities: Floats | None = None  # (S,) calibrated cosine scores, which the engine supplies


class Shortlist(NamedTuple):
    rows: Indices  # the speakers to rescore
    distances: Floats  # (S,) everyone's first-stage distance; lower is more alike


class Search(Protocol):
    def shortlist(self, query: Query) -> Shortlist: ...
