"""A meeting's turns, by voice."""

from collections.abc import Sequence

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.gui.roster import Roster
from sid_desktop.meetings.voices import Voice, by_voice, voices
from sid_desktop.store.turn import Turn, Who


class Lane:
    """One voice's turns, in order, and how they are drawn."""

    def __init__(self, turns: Sequence[Turn], voice: Voice, roster: Roster) -> None:
        self.turns, first = turns, turns[0]
        self.who, self.name = voice.who, voice.title
        self.colour, self.icon = roster.turn_colour(first), roster.turn_icon(first)
        self.starts = np.array([turn.start for turn in turns])
        self.ends = np.array([turn.end for turn in turns])
        self.seconds, self.share = voice.seconds, voice.share

    def between(self, start: float, end: float) -> list[Turn]:
        found = np.flatnonzero((self.ends >= start) & (self.starts <= end))
        return [self.turns[index] for index in found.tolist()]

    def at(self, seconds: float) -> list[Turn]:
        return [turn for turn in self.between(seconds, seconds) if seconds < turn.end]

    def after(self, seconds: float) -> Turn | None:
        """The first turn that begins later."""
        index = int(self.starts.searchsorted(seconds, "right"))
        return self.turns[index] if index < len(self.turns) else None

    def spoken(self, edges: Floats) -> Floats:
        """The seconds of speech in each span between these times."""
        changes = np.concatenate([self.starts, self.ends])
        order = changes.argsort()
        speaking = np.where(order < len(self.starts), 1, -1).cumsum() > 0
        so_far = np.concatenate([[0], (np.diff(changes[order]) * speaking[:-1]).cumsum()])
        return np.diff(np.interp(edges, changes[order], so_far))


def arrange(turns: Sequence[Turn], roster: Roster, earlier: Sequence[Lane] = ()) -> list[Lane]:
    """Whoever talks most comes first. After an edit the lanes keep their order, and so their number keys."""
    own = by_voice(turns)
    places = {lane.who: place for place, lane in enumerate(earlier)}
    # A voice that has been named, or has lost its name, stays where its turns were.
    vacated = {t.id: places[lane.who] for lane in earlier if lane.who not in own for t in lane.turns}

    def order(lane: Lane) -> tuple[int, bool, float]:
        place = places.get(lane.who, vacated.get(lane.turns[0].id, len(earlier)))
        return place, lane.who == Who(), -lane.seconds

    return sorted((Lane(own[voice.who], voice, roster) for voice in voices(turns)), key=order)
