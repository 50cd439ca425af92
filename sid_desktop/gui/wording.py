"""Verdicts in plain words."""

from typing import NamedTuple

from sid_desktop.engine.result import Result, Verdict
from sid_desktop.store.turn import Turn

CONFIDENCES = ((0.98, "Very sure"), (0.9, "Sure"), (0.0, "Fairly sure"))


class Headline(NamedTuple):
    title: str
    detail: str
    verdict: Verdict | None = None
    speaker_id: int | None = None


def speaker_name(turn: Turn) -> str:
    return turn.name or (f"Guest {turn.stranger}" if turn.stranger else "Unknown")


def headline(result: Result, silence: Headline) -> Headline:
    match result.verdict:
        case Verdict.KNOWN:
            best = result.candidates[0]
            words = next(words for least, words in CONFIDENCES if best.probability >= least)
            return Headline(best.name, words, result.verdict, best.speaker_id)
        case Verdict.UNSURE if result.candidates:
            return Headline("Not sure yet", f"Perhaps {result.candidates[0].name}", result.verdict)
        case Verdict.UNKNOWN:
            return Headline("Unknown", "Not a voice that the app knows", result.verdict)
        case Verdict.TOO_SHORT:
            return Headline(silence.title, "Someone is starting to speak")
    return silence
