"""Changes to a meeting's turns, in a form that can be taken back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from sid_desktop.meetings.edits import given_to, with_more_words
from sid_desktop.meetings.journal import Journal
from sid_desktop.store.erasure import Undo
from sid_desktop.store.logs import Log, Span
from sid_desktop.store.turn import Turn, Who


@dataclass(frozen=True, eq=False)
class Step:
    label: str
    removed: list[Turn] = field(default_factory=list)
    added: list[Turn] = field(default_factory=list)
    cleared: frozenset[Span] = frozenset()
    uncleared: frozenset[Span] = frozenset()
    renamed: tuple[Who, Who] | None = None  # a whole voice, whose turns still to come follow suit
    learned: tuple[int, ...] = ()  # the ids of recordings that come with it
    unlearned: tuple[int, ...] = ()
    put_back: Undo | None = None  # the recordings and guests that the opposite step erased

    def applied_to(self, log: Log) -> Log:
        turns, late = dict(log.turns), []
        for turn in self.removed:
            if (now := turns.pop(turn.id, turn)).words is not turn.words:  # live words trail their turn
                late += [word for word in now.words if word not in turn.words]
        turns |= {turn.id: turn for turn in (with_more_words(self.added, late) if late else self.added)}
        return replace(log, turns=turns, cleared=log.cleared - self.uncleared | self.cleared)

    def opposite(self, before: Log, after: Log, put_back: Undo | None) -> "Step":
        return replace(
            self,
            removed=[after.turns[turn.id] for turn in self.added],
            added=[before.turns[turn.id] for turn in self.removed if turn.id in before.turns],
            cleared=before.cleared - after.cleared,
            uncleared=after.cleared - before.cleared,
            learned=self.unlearned,
            unlearned=self.learned,
            put_back=put_back,
        )


class History:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self.undos: list[Step] = []
        self.redos: list[Step] = []

    def clear(self) -> None:
        self.undos, self.redos = [], []

    def do(self, step: Step, log: Log | None = None) -> None:
        """`log` has other changes that are saved with it, and that no undo takes back."""
        self.undos.append(self._take(step, log or self._journal.log))
        self.redos = []

    def undo(self) -> None:
        self._move(self.undos, self.redos)

    def redo(self) -> None:
        self._move(self.redos, self.undos)

    def renamed(self, turn: Turn) -> Turn:
        """A new turn, as it would be had it been there when its voice was named or merged."""
        return [turn, *(after for _, _, after in self._renamings(turn))][-1]

    def adopt(self, turn: Turn) -> Turn:
        """As `renamed`, and undoing those changes then takes in this turn too."""
        after = turn
        for undo, before, after in self._renamings(turn):
            undo.removed.append(after)
            undo.added.append(before)
        return after

    def _renamings(self, turn: Turn) -> Iterator[tuple[Step, Turn, Turn]]:
        for undo in self.undos:
            if undo.renamed and self._journal.current(turn).who == undo.renamed[0]:
                before, turn = turn, replace(given_to(turn, undo.renamed[1]), corrected=True)
                yield undo, before, turn

    def _move(self, source: list[Step], target: list[Step]) -> None:
        if source:
            target.append(self._take(source[-1], self._journal.log))
            source.pop()

    def _take(self, step: Step, log: Log) -> Step:
        """Returns the step that leads back."""
        journal, put_back = self._journal, None
        if step.put_back:
            step.put_back()
            journal.follow_people()
        journal.change(after := step.applied_to(log))
        guests = self._guests(step.removed) - self._guests(journal.turns)
        if (step.unlearned or guests) and not journal.problem:
            put_back = journal.library.withdraw(step.unlearned, guests)
        return step.opposite(log, after, put_back)

    def _guests(self, turns: Iterable[Turn]) -> set[int]:
        people = (self._journal.people.get(turn.speaker_id or 0) for turn in turns)
        return {person.id for person in people if person and not person.recordings}
