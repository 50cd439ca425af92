"""SubRip and WebVTT. With words they are subtitles, and without, each cue is its speaker's name."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from sid_desktop.meetings.document import Document
from sid_desktop.meetings.formats.labels import caption
from sid_desktop.store.turn import Turn, Word, text_of

# The customary limits of broadcast subtitles, which have two lines at most.
LINE_COLUMNS = 42
SHORTEST_SECONDS, LONGEST_SECONDS = 1.0, 7.0
PAUSE_SECONDS = 1.0  # a cue does not wait through a longer one

_SENTENCE_ENDS = tuple(".?!…。？！؟")
_WORD_JOINER = "\u2060"  # has no width


class Cue(NamedTuple):
    start: float
    end: float
    speaker: str
    text: str


def as_srt(document: Document) -> str:
    # SRT has no escapes, so an invisible mark breaks up whatever a player would take for a tag or a time.
    return "".join(
        f"{number}\n{_span(cue, ',')}\n"
        + re.sub(r"([<{\\&]|--(?=>))", rf"\1{_WORD_JOINER}", cue.text)
        + "\n\n"
        for number, cue in enumerate(_cues(document), 1)
    )


def as_vtt(document: Document) -> str:
    return "WEBVTT\n" + "".join(
        f"\n{_span(cue, '.')}\n<v {html.escape(cue.speaker, False)}>{html.escape(cue.text, False)}</v>\n"
        for cue in _cues(document, naming=False)
    )


def _cues(document: Document, naming: bool = True) -> list[Cue]:
    """With `naming`, each turn's first cue begins with its speaker."""
    if not document.has_words:
        return [Cue(turn.start, turn.end, caption(turn), caption(turn)) for turn in document.turns]
    cues = sorted(cue for turn in document.turns if turn.words for cue in _spoken(turn, naming))
    following = [*(cue.start for cue in cues[1:]), inf]
    return [
        cue._replace(end=max(cue.end, min(cue.start + SHORTEST_SECONDS, max(limit, cue.start + 0.1))))
        for cue, limit in zip(cues, following, strict=False)
    ]


def _spoken(turn: Turn, naming: bool) -> Iterator[Cue]:
    first = turn.words[0]
    held = [Word(first.start, first.start, f"{caption(turn)}:"), first] if naming else [first]
    for word in turn.words[1:]:
        if _ends_before(held, word):
            yield _cue(turn, held)
            held = []
        held.append(word)
    yield _cue(turn, held)


def _ends_before(held: Sequence[Word], word: Word) -> bool:
    return (
        word.end - held[0].start > LONGEST_SECONDS
        or word.start - held[-1].end > PAUSE_SECONDS
        or (held[-1].text.endswith(_SENTENCE_ENDS) and held[-1].end - held[0].start >= SHORTEST_SECONDS)
        or max(map(_columns, _lines([*held, word]))) > LINE_COLUMNS
    )


def _cue(turn: Turn, words: Sequence[Word]) -> Cue:
    return Cue(max(words[0].start, 0), words[-1].end, caption(turn), "\n".join(_lines(words)))


def _lines(words: Sequence[Word]) -> list[str]:
    """One line, or two that are as even as can be."""
    if _columns(whole := text_of(words)) <= LINE_COLUMNS or len(words) == 1:
        return [whole]
    pairs = ([text_of(words[:cut]), text_of(words[cut:])] for cut in range(1, len(words)))
    return min(pairs, key=lambda lines: max(map(_columns, lines)))


def _columns(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _span(cue: Cue, decimal_mark: str) -> str:
    def clock(seconds: float) -> str:
        whole, millis = divmod(round(seconds * 1000), 1000)
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{decimal_mark}{millis:03}"

    return f"{clock(cue.start)} --> {clock(cue.end)}"
