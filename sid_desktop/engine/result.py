"""What an identification answers."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple


class Verdict(StrEnum):
    KNOWN = "known"
    UNSURE = "unsure"
    UNKNOWN = "unknown"
    NO_SPEECH = "no_speech"
    TOO_SHORT = "too_short"
    ERROR = "error"


class Candidate(NamedTuple):
    speaker_id: int
    name: str
    probability: float
    score: float  # after rescoring; higher is more alike
    distance: float  # in the first stage, in the method's own unit; lower is more alike
    rescored: bool  # False for a runner-up who missed the shortlist


class Timings(NamedTuple):
    """Seconds spent. `search` includes the three stages after it."""

    features: float = 0.0
    search: float = 0.0
    pruning: float = 0.0
    rescoring: float = 0.0
    neural: float = 0.0


@dataclass(frozen=True)
class Result:
    verdict: Verdict
    candidates: tuple[Candidate, ...] = ()
    speech_seconds: float = 0.0
    stranger_probability: float = 0.0
    shortlisted: int = 0
    timings: Timings = Timings()  # noqa: RUF009
    error: str | None = None
    warnings: tuple[str, ...] = ()  # about the file
    advice: str | None = None  # where poor sound is why nobody is named, what helps

    @property
    def speaker(self) -> str | None:
        return self.candidates[0].name if self.verdict is Verdict.KNOWN else None

    @property
    def speaker_id(self) -> int | None:
        return self.candidates[0].speaker_id if self.verdict is Verdict.KNOWN else None

    def as_json(self) -> dict[str, Any]:
        candidates = [
            {"name": c.name, "probability": _floored(c.probability), "score": round(c.score, 3)}
            for c in self.candidates
        ]
        fields = {
            "verdict": self.verdict.value,
            "speaker": self.speaker,
            "candidates": candidates,
            "speech_seconds": round(self.speech_seconds, 2),
        }
        return fields | {key: text for key, text in (("error", self.error), ("advice", self.advice)) if text}


def _floored(probability: float) -> float:
    """Down, so that the sum stays below one, but not for an error in the last bit."""
    return int(probability * 1e4 + 1e-6) / 1e4


SILENCE = Result(Verdict.NO_SPEECH)
