from collections.abc import Mapping, Sequence
from dataclasses import replace
from zlib import crc32

from PySide6.QtGui import QColor, QIcon

from sid_desktop.engine.result import Result, Verdict
from sid_desktop.gui import theme
from sid_desktop.gui.widgets.avatar import avatar_icon
from sid_desktop.gui.wording import speaker_name
from sid_desktop.store.library import Speaker
from sid_desktop.store.names import name_key
from sid_desktop.store.turn import Turn


class Roster:
    """The library's speakers at one moment, so that drawing never waits for the disk."""

    def __init__(self, speakers: Sequence[Speaker] = (), merged: Mapping[int, int] = {}) -> None:
        self.speakers = speakers
        self.present = {speaker.id for speaker in speakers if speaker.present}
        self.by_id = {speaker.id: speaker for speaker in speakers}
        for source, target in reversed(list(merged.items())):  # the newest first, as merges can chain
            if target in self.by_id:
                self.by_id[source] = self.by_id[target]
        self._by_key = {name_key(speaker.name): speaker for speaker in speakers}

    def find(self, name: str) -> Speaker | None:
        return self._by_key.get(name_key(name))

    def search(self, text: str) -> list[Speaker]:
        wanted = name_key(text)
        return [speaker for key, speaker in self._by_key.items() if wanted in key]

    def renamed(self, result: Result) -> Result:
        """An older result with today's names, and without anyone who has been deleted since."""
        names = {
            c.speaker_id: self.by_id[c.speaker_id].name
            for c in result.candidates
            if c.speaker_id in self.by_id
        }
        kept = tuple(c._replace(name=names[c.speaker_id]) for c in result.candidates if c.speaker_id in names)
        lost_best = result.candidates and result.candidates[0].speaker_id not in names
        return replace(result, candidates=kept, verdict=Verdict.UNKNOWN if lost_best else result.verdict)

    def colour(self, speaker_id: int | None, stranger: int | None = None) -> QColor:
        if speaker_id == 0:  # someone who is being tried out, and is not saved yet
            return QColor(theme.current().accent)
        if speaker := self.by_id.get(speaker_id or 0):
            return theme.speaker_colour(speaker.colour)
        return theme.guest_colour(stranger) if stranger else theme.STRANGER_COLOUR

    def icon(self, speaker_id: int | None, stranger: int | None = None) -> QIcon:
        speaker = self.by_id.get(speaker_id or 0)
        return self.turn_icon(Turn(0, 0, speaker_id, speaker.name if speaker else None, stranger))

    def turn_colour(self, turn: Turn) -> QColor:
        """A guest who has a name but no number gets a colour from the name."""
        number = turn.stranger or (turn.name and 1 + crc32(turn.name.encode()) % 100)
        return self.colour(turn.speaker_id, number or None)

    def turn_icon(self, turn: Turn) -> QIcon:
        if turn.name or turn.stranger:
            return avatar_icon(speaker_name(turn), self.turn_colour(turn))
        return avatar_icon("?", None)
