"""What every way of finding candidates takes and gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from sid_desktop.arrays import Floats, Indices
from sid_desktop.models.gmm import Gmm


@dataclass(frozen=True)
class Population:
    """The speakers to search, by row. It never changes: a changed library gives a new one."""

    ubm: Gmm
    size: int
    utterances: Callable[[int], Sequence[Floats]]  # a row's enrollment features, each (T, D); slow


class Query(NamedTuple):
    utterances: Sequence[Floats]  # features, each (T, D)
    similarities: Floats | None = None  # (S,) calibrated cosine scores, which the engine supplies


class Shortlist(NamedTuple):
    rows: Indices  # the speakers to rescore
    distances: Floats  # (S,) everyone's first-stage distance; lower is more alike


class Search(Protocol):
    def shortlist(self, query: Query) -> Shortlist: ...
