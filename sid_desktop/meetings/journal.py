"""An open meeting's log in memory, and its way to and from the library."""

from contextlib import suppress
from dataclasses import replace

from sid_desktop.errors import SidError
from sid_desktop.store.library import Library, Speaker
from sid_desktop.store.logs import Log, Logs, Stored
from sid_desktop.store.turn import Turn


class Journal:
    """A disk that takes no writes stops nothing: what it refused is offered again with the next change."""

    def __init__(self, library: Library, log: Log, stored: Stored | None) -> None:
        self._library, self._logs = library, Logs(library)
        self.log, self.stored = log, stored
        self.problem: str | None = None
        self.people: dict[int, Speaker] = {}
        self.turns: tuple[Turn, ...] = ()  # by start, with names as they are now
        self._people_revision: int | None = None

    def change(self, log: Log) -> None:
        self.log = log
        self._show()
        try:
            self.stored, self.problem = self._logs.write(log, self.stored), None
        except SidError as error:
            self.problem = f"The meeting is not being saved. {error}"

    def catch_up(self) -> bool:
        """Follows the library. True if another writer has changed the turns."""
        rewritten = False
        with suppress(SidError):  # the next write reports it
            if self.stored and self.log is self.stored.log:
                rewritten = self._reload(self.stored)
            if (revision := self._library.revision()) != self._people_revision:
                self.people, self._people_revision = self._library.current(), revision
                self._show()
        return rewritten

    def erase(self) -> None:
        if self.stored:
            with suppress(SidError):
                self._logs.delete([self.stored.id])
        self.stored = self.problem = None

    def current(self, turn: Turn) -> Turn:
        """With today's name. A deleted person's turn has neither name nor words."""
        if turn.speaker_id is None:
            return turn
        if not (person := self.people.get(turn.speaker_id)):
            return replace(turn, speaker_id=None, name=None, stranger=None, words=())
        if (turn.speaker_id, turn.name) == (person.id, person.name):
            return turn
        return replace(turn, speaker_id=person.id, name=person.name)

    def _reload(self, stored: Stored) -> bool:
        if self._logs.revision(stored.id) in (stored.revision, None):
            return False
        old, fresh = self.log, self._logs.read(stored.id)
        turns = dict(fresh.log.turns)
        same = {i: old.turns[i] for i in turns.keys() & old.turns.keys() if _alike(old.turns[i], turns[i])}
        if not fresh.log.keeps_words:  # they are in memory alone
            turns |= {i: replace(turns[i], words=old.turns[i].words) for i in turns.keys() & old.turns.keys()}
        self.log = replace(fresh.log, turns=turns)
        self.stored = fresh._replace(log=self.log)
        self._show()
        return not len(same) == len(turns) == len(old.turns)

    def _show(self) -> None:
        turns = tuple(
            sorted(map(self.current, self.log.turns.values()), key=lambda t: (t.start, t.end, t.id))
        )
        if turns != self.turns or any(a.id != b.id for a, b in zip(turns, self.turns, strict=True)):
            self.turns = turns


def _alike(one: Turn, other: Turn) -> bool:
    return (one.start, one.end, one.who) == (other.start, other.end, other.who)
