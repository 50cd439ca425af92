"""Decides what of live speech to transcribe when, and which of its words are final.

Positions and lengths are in samples.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sid_desktop.audio import RATE
from sid_desktop.store.transcripts import fold
from sid_desktop.store.turn import Word
from sid_desktop.transcription.passage import MARGIN, WINDOW, Passage, Piece

ENDING_PAUSE = round(0.4 * RATE)
LONGEST_WAIT = 3 * RATE  # of speech without a pause or a change of speaker
UNSURE_END = RATE // 2  # where speech runs on, a word that ends this late may be half of one
AFTER_CHANGE = RATE  # a change of speaker is known only roughly
CONTEXT = 4 * RATE
LEAST_REPEATED = 3  # words; people do say one or two again


class Phrase(NamedTuple):
    passage: Passage
    known: tuple[Word, ...]  # the final words with which it begins
    start: int  # of the rest
    runs_on: bool


class Phrases:
    """Each `take` is followed by its `settle`.

    A phrase is heard after the speech before it, and an end that may be cut short is heard again with the
    next. So it can be taken at any moment, without harm to its words.
    """

    def __init__(self) -> None:
        self.now = 0
        self._held, self._lead_in = Passage(), Passage()  # the first has no final words yet
        self._context, self._known = Passage(), tuple[Word, ...]()
        self._speech_end = -ENDING_PAUSE
        self._taken_until = 0
        self._change: int | None = None
        self._paused = False

    def __len__(self) -> int:
        return len(self._held)

    @property
    def ready(self) -> bool:
        untaken = len(self._held) - self._held.offset_at(self._taken_until)
        changed = self._change is not None and self._change + AFTER_CHANGE <= self.now
        return bool(self._held) and (self._paused or changed or untaken >= LONGEST_WAIT)

    def push(self, piece: Piece, speaking: bool) -> None:
        if piece.start - self._speech_end >= ENDING_PAUSE:  # the source was away
            self.end_all()
        self.now = piece.end
        if speaking:
            lead_in = self._lead_in.since(piece.start - MARGIN)
            self._held = self._held.plus(*lead_in.pieces, piece)
            self._lead_in, self._speech_end = Passage(), piece.end
        else:
            tail = max(self._speech_end + MARGIN - piece.start, 0)
            self._held = self._held.plus(Piece(piece.start, piece.samples[:tail]))
            lead_in = self._lead_in.plus(Piece(piece.start + tail, piece.samples[tail:]))
            self._lead_in = lead_in.since(self.now - MARGIN)
        if self.now - self._speech_end >= ENDING_PAUSE:
            self.end_all()

    def end_at(self, position: int) -> None:
        """The speaker changed there, so the words before it need not wait for a pause."""
        before = self._held.offset_at(position)
        owed = before > 2 * MARGIN or min(before, self._held.offset_at(self._taken_until))  # not a lead-in
        if owed and position + AFTER_CHANGE > self._taken_until:
            self._change = min(position, self._change or position)

    def end_all(self) -> None:
        self._speech_end = min(self._speech_end, self.now - ENDING_PAUSE)
        self._paused = bool(self._held)

    def take(self) -> Phrase:
        """All that is held, up to a window. One call for many phrases is how a late worker catches up."""
        fresh, self._held = self._held.split(WINDOW - CONTEXT)
        start, self._taken_until = fresh.pieces[0].start, fresh.pieces[-1].end
        self._change, self._paused = None, self._paused and bool(self._held)
        known = tuple(word for word in self._known if word.start * RATE >= start - CONTEXT)
        context = self._context.since(round(known[0].start * RATE)) if known else Passage()
        runs_on = bool(self._held) or self.now - self._speech_end < ENDING_PAUSE
        return Phrase(context.plus(*fresh.pieces), known, start, runs_on)

    def settle(self, phrase: Phrase, words: Sequence[Word]) -> list[Word]:
        """Takes the words that follow the known ones, and returns those that are final."""
        passage, cut, earliest = phrase.passage, len(phrase.passage), round(phrase.start / RATE, 2)
        final = [
            Word(max(start, earliest), max(end, earliest), text)
            for start, end, text in words[_repeated(phrase.known, words) :]
        ]
        if phrase.runs_on:
            sure = len(passage) - UNSURE_END
            final = [word for word in final if passage.offset_at(round(word.end * RATE)) <= sure]
            cut = passage.offset_at(max([phrase.start, *(round(word.end * RATE) for word in final)]))
            cut = max(cut, len(passage) - LONGEST_WAIT)  # a sound without words is not heard for ever
        self._context, again = passage.split(cut)
        self._known, self._held = (*phrase.known, *final), again.plus(*self._held.pieces)
        if self.now - self._speech_end >= ENDING_PAUSE:
            self.end_all()
        return final

    def skip(self) -> None:
        """Leaves out the oldest window."""
        self._held = self._held.split(WINDOW)[1]


def _repeated(known: Sequence[Word], words: Sequence[Word]) -> int:
    """How many words only say the end of the known ones again, as Whisper may where it hears little new."""
    old, new = ([fold(word.text) for word in some] for some in (known, words))
    return next((n for n in range(len(old), LEAST_REPEATED - 1, -1) if old[-n:] == new[:n]), 0)
