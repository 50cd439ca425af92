"""An open meeting's log in memory, and its way to and from the library."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import count

from sid_desktop.errors import SidError
from sid_desktop.store.library import Library, Speaker
from sid_desktop.store.logs import Log, Logs, Stored
from sid_desktop.store.names import name_key
from sid_desktop.store.turn import Turn


class Journal:
    """A disk that takes no writes stops nothing: what it refused is offered again with the next change."""

    def __init__(
        self, library: Library, log: Log, stored: Stored | None, first_saved: Callable[[], None]
    ) -> None:
        self.library, self._logs, self._first_saved = library, Logs(library), first_saved
        self.log, self.stored = log, stored
        self.problem: str | None = None
        self.people: dict[int, Speaker] = {}
        self.turns: tuple[Turn, ...] = ()  # by start, with names as they are now
        self._people_revision: int | None = None
        self._last_id = 0

    def change(self, log: Log) -> None:
        self.log, known = log, self.stored
        self._show()
        try:
            self.stored, self.problem = self._logs.write(log, self.stored), None
        except SidError as error:
            self.problem = f"The meeting is not being saved. {error}"
        if self.stored and not known:
            self._first_saved()

    def put(self, turns: Iterable[Turn]) -> None:
        """Adds turns, or replaces those with the same ids."""
        if changed := {turn.id: turn for turn in turns if turn is not self.log.turns.get(turn.id)}:
            self.change(replace(self.log, turns={**self.log.turns, **changed}))

    def numbered(self, turns: Iterable[Turn]) -> list[Turn]:
        """Gives ids to those that are new. None is given twice, as undoing may bring a turn back."""
        ids = count(max(self._last_id, *self.log.turns, 0) + 1)
        numbered = [turn if turn.id else replace(turn, id=next(ids)) for turn in turns]
        self._last_id = next(ids) - 1
        return numbered

    def catch_up(self) -> bool:
        """Follows the library. True if another writer has changed the turns."""
        rewritten = False
        with suppress(SidError):  # the next write reports it
            if self.stored:
                rewritten = self._reload(self.stored)
            self.follow_people()
        return rewritten

    def follow_people(self) -> None:
        if (revision := self.library.revision()) != self._people_revision:
            self.people, self._people_revision = self.library.current(), revision
            self._show()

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
        if not old.began_at(fresh.log.started.timestamp()):
            self._start_afresh()
            return True
        if old is not stored.log:  # it has changes that are not saved yet
            return False
        turns = dict(fresh.log.turns)
        pairs = [(old.turns[i], turns[i]) for i in turns.keys() & old.turns.keys()]
        if not (old.keeps_words or fresh.log.keeps_words):  # they are in memory alone
            erased = {new.id for held, new in pairs if held.speaker_id and not any(new.who)}
            turns |= {new.id: replace(new, words=held.words) for held, new in pairs if new.id not in erased}
        self.log = replace(fresh.log, turns=turns)
        self.stored = fresh._replace(log=self.log)
        self._show()
        return not sum(_alike(held, turns[held.id]) for held, _ in pairs) == len(turns) == len(old.turns)

    def _start_afresh(self) -> None:
        """Another library has been restored over this one, so people's ids have lost their meaning."""
        ids = {name_key(person.name): person.id for person in self.library.people()}
        turns = {t.id: replace(t, speaker_id=ids.get(name_key(t.name or "")), name=None) for t in self.turns}
        self.log, self.stored, self._people_revision = replace(self.log, turns=turns), None, None

    def _show(self) -> None:
        turns = tuple(
            sorted(map(self.current, self.log.turns.values()), key=lambda t: (t.start, t.end, t.id))
        )
        if turns != self.turns or any(a.id != b.id for a, b in zip(turns, self.turns, strict=True)):
            self.turns = turns


def _alike(one: Turn, other: Turn) -> bool:
    return (one.start, one.end, one.who, one.text) == (other.start, other.end, other.who, other.text)
