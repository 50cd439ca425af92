"""A change to a meeting's turns, in a form that can be taken back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sid_desktop.meetings.edits import with_more_words
from sid_desktop.store.erasure import Undo
from sid_desktop.store.logs import Log, Span
from sid_desktop.store.turn import Turn, Who


@dataclass(frozen=True)
class Step:
    label: str
    removed: Sequence[Turn]
    added: Sequence[Turn]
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
