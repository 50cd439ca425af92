from collections.abc import Mapping, Sequence
from dataclasses import replace

from PySide6.QtGui import QColor, QIcon

from sid_desktop.engine.result import Result, Verdict
from sid_desktop.gui import theme
from sid_desktop.gui.widgets.avatar import avatar_icon
from sid_desktop.gui.wording import speaker_name
from sid_desktop.store.groups import Group
from sid_desktop.store.library import Speaker
from sid_desktop.store.names import name_key
from sid_desktop.store.turn import Turn


class Roster:
    """The library's people at one moment, so that drawing never waits for the disk."""

    def __init__(self, by_id: Mapping[int, Speaker] = {}, groups: Sequence[Group] = ()) -> None:
        """`by_id` has named guests too, and the ids of those who were merged away."""
        self.by_id, self.groups = by_id, groups
        self._by_key = {name_key(person.name): person for person in by_id.values()}
        self.people = list(self._by_key.values())
        self.speakers = [person for person in self.people if person.recordings]  # the enrolled
        self.present = {speaker.id for speaker in self.speakers if speaker.present}

    def find(self, name: str) -> Speaker | None:
        return self._by_key.get(name_key(name))

    def search(self, text: str) -> list[Speaker]:
        wanted = name_key(text)
        return [person for key, person in self._by_key.items() if wanted in key]

    def groups_of(self, person: Speaker) -> list[str]:
        return [group.name for group in self.groups if person.id in group.members]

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
        return self.colour(turn.speaker_id, turn.stranger)

    def turn_icon(self, turn: Turn) -> QIcon:
        if turn.name or turn.stranger:
            return avatar_icon(speaker_name(turn), self.turn_colour(turn))
        return avatar_icon("?", None)
