from dataclasses import dataclass
from typing import NamedTuple


class Word(NamedTuple):
    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Turn:
    """One person's stretch of speech, short pauses included, in seconds from the start."""

    start: float
    end: float
    speaker_id: int | None = None
    name: str | None = None
    stranger: int | None = None  # tells recurring strangers apart, from 1
    doubtful: bool = False  # the speaker may well be someone else
    words: tuple[Word, ...] = ()

    @property
    def label(self) -> str:
        return self.name or (f"unknown-{self.stranger}" if self.stranger else "unknown")
