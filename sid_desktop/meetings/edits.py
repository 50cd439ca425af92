"""What each correction makes of some turns. A turn with the id 0 is a new one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise

from sid_desktop.errors import SidError
from sid_desktop.meetings.voices import voices
from sid_desktop.store.names import printable
from sid_desktop.store.turn import UNSPACED, Turn, Who, Word
from sid_desktop.transcription.words import assign_words

SHORTEST_SECONDS = 0.05


def given_to(turn: Turn, who: Who) -> Turn:
    return replace(turn, speaker_id=who.speaker_id, stranger=who.stranger, name=None)


def split(turn: Turn, at: float) -> list[Turn]:
    if not turn.start + SHORTEST_SECONDS <= at <= turn.end - SHORTEST_SECONDS:
        raise SidError("Choose a moment inside the turn to split it there.")
    early = tuple(word for word in turn.words if _middle(word) < at)
    late = tuple(word for word in turn.words if _middle(word) >= at)
    return [replace(turn, end=at, words=early), replace(turn, start=at, words=late, id=0)]


def merge(turns: Sequence[Turn]) -> Turn:
    """It goes to whoever spoke most of them."""
    if len(turns) < 2:
        raise SidError("Choose two turns or more to merge them.")
    words = tuple(word for turn in turns for word in turn.words)
    whole = replace(turns[0], end=max(turn.end for turn in turns), words=_in_order(words), doubtful=False)
    return given_to(whole, voices(turns)[0].who)


def resize(turn: Turn, start: float, end: float, others: Iterable[Turn]) -> list[Turn]:
    """The turn, and the neighbours with which it trades the words that now lie in the other alone."""
    if not (start >= 0 and SHORTEST_SECONDS <= end - start < float("inf")):
        raise SidError("A turn must begin within the meeting, and end after it begins.")
    resized, neighbours = replace(turn, start=start, end=end), []
    for other in others:
        if other.id != turn.id and other.words + resized.words:
            given, taken = _strays(resized, other), _strays(other, resized)
            if given or taken:
                resized = _traded(resized, given, taken)
                neighbours.append(_traded(other, taken, given))
    return [resized, *neighbours]


def retype(turn: Turn, text: str) -> Turn:
    """Words that stay keep their times. New ones share the time of those that they replace."""
    old, typed, words = turn.words, _split_words(printable(text), turn.words), list[Word]()
    matcher = SequenceMatcher(None, [word.text for word in old], typed, autojunk=False)
    for kind, first, last, new_first, new_last in matcher.get_opcodes():
        if kind == "equal":
            words += old[first:last]
        elif new := typed[new_first:new_last]:
            if first < last:
                start, end = old[first].start, old[last - 1].end
            else:
                start = old[first - 1].end if first else min([turn.start, *(w.start for w in old[:1])])
                end = old[first].start if first < len(old) else turn.end
            step = max(end - start, 0) / len(new)
            words += [Word(start + n * step, start + (n + 1) * step, word) for n, word in enumerate(new)]
    return replace(turn, words=tuple(words))


def with_more_words(turns: Sequence[Turn], words: Sequence[Word]) -> list[Turn]:
    """Each word joins the turn that its time gives. The turns that gain none are returned as they are."""
    return [
        replace(turn, words=_in_order(turn.words + gained.words)) if gained.words else turn
        for turn, gained in zip(turns, assign_words(turns, words), strict=True)
    ]


def holds(turn: Turn, word: Word) -> bool:
    return turn.start <= _middle(word) < turn.end


def _split_words(text: str, known: Sequence[Word]) -> list[str]:
    """In a script without spaces, the known words show where to cut."""
    edges = {0, len(text)}
    if unspaced := [word.text for word in known if re.match(UNSPACED, word.text)]:
        for found in re.finditer("|".join(map(re.escape, sorted(unspaced, key=len, reverse=True))), text):
            edges.update(at for at in found.span() if at and re.match(UNSPACED * 2, text[at - 1 :]))
    return [word for start, end in pairwise(sorted(edges)) for word in text[start:end].split()]


def _middle(word: Word) -> float:
    return (word.start + word.end) / 2


def _in_order(words: Iterable[Word]) -> tuple[Word, ...]:
    return tuple(sorted(words, key=lambda word: word.start))


def _strays(owner: Turn, other: Turn) -> list[Word]:
    if not owner.words or owner.words[0].start >= other.end or owner.words[-1].end < other.start:
        return []
    return [word for word in owner.words if holds(other, word) and not holds(owner, word)]


def _traded(turn: Turn, lost: Sequence[Word], gained: Sequence[Word]) -> Turn:
    return replace(turn, words=_in_order([*(word for word in turn.words if word not in lost), *gained]))
