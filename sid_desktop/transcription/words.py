"""Whose words they are."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from sid_desktop.store.turn import Turn, Word, text_of

__all__ = ["assign_words", "text_of"]

FARTHEST_SECONDS = 1.0  # a word this far from every turn is nobody's


def assign_words(turns: Sequence[Turn], words: Iterable[Word]) -> list[Turn]:
    """The turns, each with the words that overlap it most or lie nearest to it, in place of those it had.

    Where two people talk at once, a word stays with the speaker of the word before it.
    """
    order = sorted(range(len(turns)), key=lambda row: turns[row].start)
    starts = [turns[row].start for row in order]
    latest_ends = list(accumulate((turns[row].end for row in order), max))
    said: list[list[Word]] = [[] for _ in turns]
    previous = None
    for word in sorted(words, key=lambda word: word.start):
        first = bisect_left(latest_ends, word.start - FARTHEST_SECONDS)
        near = order[first : bisect_right(starts, word.end + FARTHEST_SECONDS)]
        if ranks := [(_overlap(turns[row], word), row == previous, -row) for row in near]:
            previous = -max(ranks)[2]
            said[previous].append(word)
    return [replace(turn, words=tuple(own)) for turn, own in zip(turns, said, strict=True)]


def _overlap(turn: Turn, word: Word) -> float:
    """Negative for the gap between them."""
    return min(turn.end, word.end) - max(turn.start, word.start)
