"""Arithmetic on stretches of time."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator

from sid_desktop.store.logs import Span
from sid_desktop.store.turn import Turn


class Spans:
    """The union of some spans."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans: list[Span] = []
        for start, end in sorted(spans):
            if self._spans and start <= self._spans[-1][1]:
                self._spans[-1] = self._spans[-1][0], max(end, self._spans[-1][1])
            else:
                self._spans.append((start, end))

    @classmethod
    def of(cls, turns: Iterable[Turn]) -> "Spans":
        return cls((turn.start, turn.end) for turn in turns)

    def __iter__(self) -> Iterator[Span]:
        return iter(self._spans)

    @property
    def seconds(self) -> float:
        return sum(end - start for start, end in self._spans)

    def within(self, start: float, end: float) -> list[Span]:
        """The parts of a span that these cover."""
        index, parts = bisect_right(self._spans, start, key=lambda span: span[1]), []
        while index < len(self._spans) and self._spans[index][0] < end:
            parts.append((max(start, self._spans[index][0]), min(end, self._spans[index][1])))
            index += 1
        return parts

    def gaps(self, start: float, end: float) -> list[Span]:
        """The parts of a span that these leave free."""
        edges = [start, *(edge for part in self.within(start, end) for edge in part), end]
        return [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]

    def shared_seconds(self, other: "Spans") -> float:
        return sum(end - start for span in other for start, end in self.within(*span))
