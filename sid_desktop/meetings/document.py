from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

from sid_desktop.files import refuse_inputs
from sid_desktop.meetings.voices import Voice, voices
from sid_desktop.store.database import refuse_library_file
from sid_desktop.store.turn import Turn


@dataclass(frozen=True)
class Document:
    """What an export is made from: a meeting at one moment, or a timeline that was never saved."""

    title: str
    turns: Sequence[Turn]  # by start
    started: datetime | None = None
    seconds: float = 0.0
    colours: Mapping[int, int] = field(default_factory=dict)  # by speaker id
    media: Path | None = None  # a file on the same clock, for programs that play it
    sources: tuple[Path, ...] = ()  # files that an export must not replace
    transcribed: bool = False  # true even if no word was found

    @cached_property
    def voices(self) -> list[Voice]:
        return voices(self.turns, self.colours)

    @property
    def end(self) -> float:
        return max([self.seconds, *(turn.end for turn in self.turns)])

    @property
    def has_words(self) -> bool:
        return self.transcribed or any(turn.words for turn in self.turns)

    def check_target(self, path: Path, library_folder: Path) -> None:
        refuse_library_file(library_folder, path)
        refuse_inputs(path, self.sources)
