"""Verdicts in plain words."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtGui import QColor

from sid_desktop.engine.result import Result, Verdict
from sid_desktop.meetings.voices import plain_name
from sid_desktop.store.turn import Turn

CONFIDENCES = ((0.98, "Very sure"), (0.9, "Sure"), (0.0, "Fairly sure"))
NOT_ENROLLED = "Not a voice that the app knows"


class Face(NamedTuple):
    name: str
    colour: QColor


class Headline(NamedTuple):
    title: str
    detail: str
    verdict: Verdict | None = None
    colour: QColor | None = None  # if the title is somebody's name
    others: tuple[Face, ...] = ()  # who speak at the same time


def speaker_name(turn: Turn) -> str:
    return plain_name(turn.name, turn.stranger)


def headline(
    result: Result, speaking: Sequence[Turn], silence: Headline, colour_of: Callable[[Turn], QColor]
) -> Headline:
    """`speaking` holds the turns in progress, first the one that `result` is about."""
    turn = speaking[0] if speaking else Turn(0, 0)
    match result.verdict:
        case Verdict.KNOWN:
            best = result.candidates[0]
            turn = Turn(0, 0, best.speaker_id, best.name)
            detail = next(words for least, words in CONFIDENCES if best.probability >= least)
        case Verdict.UNSURE if result.candidates:
            detail = f"Perhaps {result.candidates[0].name}"
        case Verdict.UNKNOWN:
            detail = NOT_ENROLLED
        case Verdict.TOO_SHORT:
            return Headline(silence.title, "Someone is starting to speak")
        case _:
            return silence
    if not (turn.name or turn.stranger):
        title, colour = "Not sure yet" if result.verdict is Verdict.UNSURE else "Unknown", None
    else:
        title, colour = speaker_name(turn), colour_of(turn)
    others = tuple(Face(speaker_name(t), colour_of(t)) for t in speaking[1:] if speaker_name(t) != title)
    named_otherwise = turn.name and result.verdict is not Verdict.KNOWN
    return Headline(
        title, "As earlier in this meeting" if named_otherwise else detail, result.verdict, colour, others
    )
