"""Joins each person's consecutive stretches into turns."""

from collections.abc import Iterable
from dataclasses import dataclass

from sid_desktop.diarization.names import Attribution
from sid_desktop.diarization.parameters import Parameters
from sid_desktop.engine.result import Result
from sid_desktop.store.turn import Turn

LONGEST_PAUSE_SECONDS = 1.0  # a longer one ends a turn
SHORTEST_TURN_SECONDS = 0.6  # a lone word is padded, so that it plays with its onset and decay
SLIVER_SECONDS = 0.3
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

    @property
    def padding(self) -> float:
        return max(SHORTEST_TURN_SECONDS - (self.end - self.start), 0) / 2

    def turn(self, duration: float) -> Turn:
        (speaker_id, stranger), name = _who(self.parts[0]), self.parts[0].result.speaker
        lengths = [part.stretch.end - part.stretch.start for part in self.parts]
        sure = sum(length * part.confidence for length, part in zip(lengths, self.parts, strict=True))
        doubtful = not (name or stranger) or sure < DOUBTFUL_BELOW * sum(lengths)
        start, end = (
            round(max(self.start - self.padding, 0), 2),
            round(min(self.end + self.padding, duration), 2),
        )
        return Turn(start, end, speaker_id, name, stranger, doubtful)


def join(attributions: Iterable[Attribution], parameters: Parameters) -> list[Run]:
    """By their starts. Slivers go first, lest they break a turn."""
    runs = _runs(part for part in attributions if _is_speech(part, parameters))
    runs = _runs(part for run in runs if not _is_sliver(run, parameters) for part in run.parts)
    return sorted(runs, key=lambda run: run.start - run.padding)


def _runs(attributions: Iterable[Attribution]) -> list[Run]:
    """A pause ends a turn if it is long, or if somebody else says something within it."""
    runs: list[Run] = []
    latest: dict[_Who, Run] = {}
    for part in sorted(attributions, key=lambda part: part.stretch.start):
        start, end = part.stretch.start, part.stretch.end
        if (run := latest.get(who := _who(part))) and (
            start < run.end + SHORTEST_TURN_SECONDS  # padding must not make them overlap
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


def _is_speech(part: Attribution, parameters: Parameters) -> bool:
    if part.result.speaker:
        return True
    return part.voice.is_person if part.voice else part.stretch.certainty >= parameters.least_certainty


def _is_sliver(run: Run, parameters: Parameters) -> bool:
    """So short a sound is a turn only if it is clearly speech, and someone's."""
    heard = any(part.stretch.certainty >= parameters.least_certainty for part in run.parts)
    return run.end - run.start < SLIVER_SECONDS and not (heard and any(_who(run.parts[0])))


def _who(part: Attribution) -> _Who:
    if part.result.speaker:
        return part.result.speaker_id, None
    return None, part.voice.stranger if part.voice else None
