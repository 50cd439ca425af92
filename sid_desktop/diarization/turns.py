"""Joins each person's consecutive stretches into turns."""

from collections.abc import Iterable
from dataclasses import dataclass

from sid_desktop.diarization.names import Attribution
from sid_desktop.engine.result import Result
from sid_desktop.store.turn import Turn

LONGEST_PAUSE_SECONDS = 1.0  # a longer one ends a turn
DOUBTFUL_BELOW = 0.8  # a turn's mean confidence

_Who = tuple[int | None, int | None]  # a speaker's id, and a stranger's number


@dataclass(eq=False)
class Run:
    """The stretches of one turn."""

    parts: list[Attribution]
    start: float
    end: float

    @property
    def result(self) -> Result:
        """The one that rests on the most speech."""
        return max((part.result for part in self.parts), key=lambda result: result.speech_seconds)

    def turn(self) -> Turn:
        (speaker_id, stranger), name = _who(self.parts[0]), self.parts[0].result.speaker
        lengths = [part.stretch.end - part.stretch.start for part in self.parts]
        sure = sum(length * part.confidence for length, part in zip(lengths, self.parts, strict=True))
        doubtful = not (name or stranger) or sure < DOUBTFUL_BELOW * sum(lengths)
        return Turn(self.start, self.end, speaker_id, name, stranger, doubtful)


def join(attributions: Iterable[Attribution]) -> list[Run]:
    """By their starts. A pause ends a turn if it is long, or if somebody else says something within it."""
    runs: list[Run] = []
    latest: dict[_Who, Run] = {}
    for part in sorted(attributions, key=lambda part: part.stretch.start):
        start, end = part.stretch.start, part.stretch.end
        if (run := latest.get(who := _who(part))) and (
            start < run.end
            or (
                start - run.end <= LONGEST_PAUSE_SECONDS
                and not run.end <= runs[-1].start <= runs[-1].end <= start
                and (any(who) or part.voice is run.parts[-1].voice)  # two unknown people share no turn
            )
        ):
            run.parts.append(part)
            run.end = max(run.end, end)
        else:
            runs.append(run := Run([part], start, end))
            latest[who] = run
    return runs


def _who(part: Attribution) -> _Who:
    if part.result.speaker:
        return part.result.speaker_id, None
    return None, part.voice.stranger if part.voice else None
