"""Who was at a meeting, and how much each of them spoke."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sid_desktop.meetings.spans import Spans
from sid_desktop.store.colours import COLOURS
from sid_desktop.store.turn import Turn, Who

INTERRUPTS_BY_SECONDS = 0.5  # people often begin a little before the other has finished


@dataclass(frozen=True)
class Voice:
    who: Who
    label: str
    colour: int | None  # an index of the palette; none for speech that nobody could place
    seconds: float
    share: float  # of everyone's talk time
    turns: int
    interruptions: int  # how often they cut in on someone

    @property
    def named(self) -> bool:
        return self.who.speaker_id is not None

    @property
    def title(self) -> str:
        return plain_name(self.label if self.named else None, self.who.stranger)


def plain_name(name: str | None, stranger: int | None) -> str:
    """What a voice is called for people to read. Programs get `Turn.label`."""
    return name or (f"Guest {stranger}" if stranger else "Unknown")


def by_voice(turns: Iterable[Turn]) -> dict[Who, list[Turn]]:
    grouped = defaultdict(list)
    for turn in turns:
        grouped[turn.who].append(turn)
    return dict(grouped)


def voices(turns: Sequence[Turn], colours: Mapping[int, int] = {}) -> list[Voice]:
    """Whoever spoke longest first. `colours` are people's own, by id."""
    grouped = by_voice(turns)
    seconds = {who: Spans.of(own).seconds for who, own in grouped.items()}
    total, cut_in, colour = sum(seconds.values()) or 1, _interruptions(turns), _colours(grouped, colours)
    found = (
        Voice(who, own[0].label, colour.get(who), seconds[who], seconds[who] / total, len(own), cut_in[who])
        for who, own in grouped.items()
    )
    return sorted(found, key=lambda voice: -voice.seconds)


def _interruptions(turns: Sequence[Turn]) -> Counter[Who]:
    """Taking the floor from someone who is still speaking. A "yes" that they talk through is none."""
    counts, floor = Counter[Who](), None
    for turn in sorted(turns, key=lambda turn: (turn.start, -turn.end)):
        if floor is None or turn.end > floor.end:
            if floor and floor.who != turn.who and floor.end - turn.start >= INTERRUPTS_BY_SECONDS:
                counts[turn.who] += 1
            floor = turn
    return counts


def _colours(present: Iterable[Who], own: Mapping[int, int]) -> dict[Who, int]:
    """Strangers take the palette from its end, and pass over colours in use while any is free."""
    size, present = len(COLOURS), list(present)
    chosen = {who: own.get(who.speaker_id, who.speaker_id - 1) % size for who in present if who.speaker_id}
    for number in sorted(who.stranger for who in present if who.stranger):
        choices = [-(number + step) % size for step in range(size)]
        chosen[Who(None, number)] = next((c for c in choices if c not in chosen.values()), choices[0])
    return chosen
