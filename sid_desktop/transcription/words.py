"""Whisper's words made whole, and given to turns."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from sid_desktop.store.turn import Turn, Word

FARTHEST_SECONDS = 1.0  # a word this far from every turn is nobody's
TELLING_SECONDS = 0.3  # Whisper counts the pause before a word as a part of it, so its end decides
# In seconds of distance. The first only breaks ties, so that an interjection takes no words from the floor.
CHANGE_COST, MID_CLAUSE_COST = 0.001, 0.5


def whole_words(parts: Iterable[Word]) -> list[Word]:
    """Whisper puts a space before each word, and also breaks words at punctuation as in "2.5"."""
    words: list[Word] = []
    for part in (part for part in parts if part.text.strip()):
        if words and not (part.text[0].isspace() or part.text[0].isalnum()):
            words[-1] = Word(words[-1].start, part.end, words[-1].text + part.text.rstrip())
        else:
            words.append(part._replace(text=part.text.strip()))
    return words


def after(prefix: str, words: Iterable[Word]) -> Iterator[Word]:
    """Leaves out the words that Whisper was told to begin with, and any ending that it gave the last."""
    left = len("".join(prefix.split()))
    for word in words:
        if left <= 0:
            yield word
        left -= len("".join(word.text.split()))


def assign_words(turns: Sequence[Turn], words: Iterable[Word]) -> list[Turn]:
    """The turns, each with its words in place of those it had.

    The times of both are inexact, but speakers seldom change within a clause. So this is the Viterbi path
    through the turns, on which a word costs its distance from its turn, and such a change costs extra.
    """
    paths = [_Path(0.0, 0, Word(0, 0, ""), None)]
    for word, near in _with_near_turns(turns, words):
        paths = [min((_extended(path, word, row, turns) for path in paths), key=_cost) for row in near]
    said: list[list[Word]] = [[] for _ in turns]
    path = min(paths, key=_cost)
    while path.before:
        said[path.row].append(path.word)
        path = path.before
    return [replace(turn, words=tuple(own[::-1])) for turn, own in zip(turns, said, strict=True)]


class _Path(NamedTuple):
    """The cheapest way to give a word to the turn in this row."""

    cost: float
    row: int
    word: Word
    before: "_Path | None"


_cost = attrgetter("cost")


def _with_near_turns(turns: Sequence[Turn], words: Iterable[Word]) -> Iterator[tuple[Word, list[int]]]:
    """In order of time, and without the words that are nobody's."""
    order = sorted(range(len(turns)), key=lambda row: turns[row].start)
    starts = [turns[row].start for row in order]
    latest_ends = list(accumulate((turns[row].end for row in order), max))
    for word in sorted(words, key=lambda word: word.start):
        moment = _moment(word)
        first = bisect_left(latest_ends, moment - FARTHEST_SECONDS)
        rows = order[first : bisect_right(starts, moment + FARTHEST_SECONDS)]
        if near := [row for row in rows if turns[row].end >= moment - FARTHEST_SECONDS]:
            yield word, near


def _extended(path: _Path, word: Word, row: int, turns: Sequence[Turn]) -> _Path:
    turn, last, moment = turns[row], turns[path.row], _moment(word)
    cost = path.cost + max(turn.start - moment, moment - turn.end, 0)
    if path.before and row != path.row:
        trusted = turn.who == last.who or turn.corrected or last.corrected
        cost += CHANGE_COST if trusted or _ends_clause(path.word) else MID_CLAUSE_COST
    return _Path(cost, row, word, path)


def _moment(word: Word) -> float:
    return (max(word.start, word.end - TELLING_SECONDS) + word.end) / 2


def _ends_clause(word: Word) -> bool:
    return any(unicodedata.category(last).startswith("P") for last in word.text[-1:])
