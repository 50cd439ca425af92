"""What the pipeline finds in a recording or a meeting."""

from dataclasses import dataclass

from sid_desktop.arrays import Floats
from sid_desktop.engine.result import SILENCE, Candidate, Result
from sid_desktop.store.turn import Turn

Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class UnnamedVoice:
    """A numbered stranger, with what it takes to name and learn them."""

    stranger: int
    seconds: float  # of all their turns
    sample: Floats  # their best half minute, which stays in memory only
    spans: tuple[Span, ...]  # where the sample comes from
    candidates: tuple[Candidate, ...]  # the likeliest enrolled people

    @property
    def label(self) -> str:
        return Turn(0, 0, stranger=self.stranger).label


@dataclass(frozen=True)
class Timeline:
    turns: list[Turn]  # by their starts; those of different speakers may overlap
    duration: float
    results: list[Result]  # one for each turn
    warnings: tuple[str, ...] = ()  # about the file
    voices: tuple[UnnamedVoice, ...] = ()

    @property
    def speech(self) -> list[Span]:
        """The disjoint spans in which anyone speaks."""
        spans: list[Span] = []
        for turn in self.turns:
            if spans and turn.start <= spans[-1][1]:
                spans[-1] = spans[-1][0], max(spans[-1][1], turn.end)
            else:
                spans.append((turn.start, turn.end))
        return spans

    def result_at(self, seconds: float) -> Result:
        """Where two people speak, that of the one who began last."""
        latest_first = zip(reversed(self.turns), reversed(self.results), strict=True)
        return next((result for turn, result in latest_first if turn.start <= seconds < turn.end), SILENCE)
