"""Whisper's words made whole, and given to turns."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from sid_desktop.store.turn import Turn, Word

FARTHEST_SECONDS = 1.0  # a word this far from every turn is nobody's
TELLING_SECONDS = 0.3  # Whisper counts the pause before a word as a part of it, so its end decides


def whole_words(parts: Iterable[Word]) -> list[Word]:
    """Whisper puts a space before each word, and also breaks words at punctuation as in "2.5"."""
    words: list[Word] = []
    for part in (part for part in parts if part.text.strip()):
        if words and not (part.text[0].isspace() or part.text[0].isalnum()):
            words[-1] = Word(words[-1].start, part.end, words[-1].text + part.text.rstrip())
        else:
            words.append(part._replace(text=part.text.strip()))
    return words


def assign_words(turns: Sequence[Turn], words: Iterable[Word]) -> list[Turn]:
    """The turns, each with the words whose ends overlap it most or lie nearest, in place of those it had.

    Where two people talk at once, a word stays with the speaker of the word before it.
    """
    order = sorted(range(len(turns)), key=lambda row: turns[row].start)
    starts = [turns[row].start for row in order]
    latest_ends = list(accumulate((turns[row].end for row in order), max))
    said: list[list[Word]] = [[] for _ in turns]
    previous = None
    for word in sorted(words, key=lambda word: word.start):
        start = max(word.start, word.end - TELLING_SECONDS)
        first = bisect_left(latest_ends, start - FARTHEST_SECONDS)
        near = order[first : bisect_right(starts, word.end + FARTHEST_SECONDS)]
        if ranks := [(_overlap(turns[row], start, word.end), row == previous, -row) for row in near]:
            previous = -max(ranks)[2]
            said[previous].append(word)
    return [replace(turn, words=tuple(own)) for turn, own in zip(turns, said, strict=True)]


def _overlap(turn: Turn, start: float, end: float) -> float:
    """Negative for the gap between them."""
    return min(turn.end, end) - max(turn.start, start)
