import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

# Thai, Lao, Tibetan, Burmese, Khmer, Chinese and Japanese put no spaces between words.
UNSPACED = "[\u0e00-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff9f]"
_NEEDLESS_SPACE = re.compile(f"(?<={UNSPACED}) (?={UNSPACED})")


class Word(NamedTuple):
    start: float
    end: float
    text: str


def text_of(words: Iterable[Word]) -> str:
    """On one line."""
    return _NEEDLESS_SPACE.sub("", " ".join(part for word in words for part in word.text.split()))


class Who(NamedTuple):
    """A person in the library, a numbered stranger, or with neither, speech that nobody could place."""

    speaker_id: int | None = None
    stranger: int | None = None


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
    corrected: bool = False  # by the user, so no later analysis changes it
    id: int = field(default=0, compare=False)  # within its meeting, from 1

    @property
    def label(self) -> str:
        return self.name or (f"unknown-{self.stranger}" if self.stranger else "unknown")

    @property
    def who(self) -> Who:
        return Who(self.speaker_id) if self.speaker_id else Who(None, self.stranger)

    @property
    def text(self) -> str:
        return text_of(self.words)

    @property
    def seconds(self) -> float:
        return self.end - self.start
