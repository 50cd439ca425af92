"""Speech with its silences cut out, which remembers when each part was said."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import join
from sid_desktop.store.turn import Word

WINDOW = 30 * RATE  # all that Whisper hears at once; a shorter passage costs it nearly as much
MARGIN = RATE // 4  # kept on both sides of speech, for soft beginnings and endings
PAUSE = RATE // 5  # longer than the silence within a word


class Piece(NamedTuple):
    start: int  # in samples, on the recording's clock
    samples: Floats

    @property
    def end(self) -> int:
        return self.start + len(self.samples)


@dataclass(frozen=True)
class Passage:
    """An offset counts samples of the passage, in which the pieces follow each other directly."""

    pieces: tuple[Piece, ...] = ()

    def __len__(self) -> int:
        return sum(len(piece.samples) for piece in self.pieces)

    def plus(self, *more: Piece) -> "Passage":
        pieces = list(self.pieces)
        for piece in more:
            if pieces and pieces[-1].end == piece.start:
                pieces[-1] = Piece(pieces[-1].start, join([pieces[-1].samples, piece.samples]))
            elif len(piece.samples):
                pieces.append(piece)
        return Passage(tuple(pieces))

    def samples(self) -> Floats:
        return join(piece.samples for piece in self.pieces)

    def offset_at(self, position: int) -> int:
        """How much of it was said before a position on the recording's clock."""
        return sum(min(max(position - piece.start, 0), len(piece.samples)) for piece in self.pieces)

    def split(self, offset: int) -> tuple["Passage", "Passage"]:
        before, after = Passage(), Passage()
        for start, samples in self.pieces:
            cut = max(offset - len(before), 0)
            before = before.plus(Piece(start, samples[:cut]))
            after = after.plus(Piece(start + cut, samples[cut:]))
        return before, after

    def since(self, position: int) -> "Passage":
        return self.split(self.offset_at(position))[1]

    def pause_between(self, earliest: int, latest: int) -> int:
        """The offset of the quietest moment, where a cut is least likely to halve a word."""
        energy = np.cumsum(self.samples()[earliest:latest].astype(float) ** 2)
        return earliest + int((energy[PAUSE:] - energy[:-PAUSE]).argmin()) + PAUSE // 2

    def next_window(self) -> tuple["Passage", "Passage"]:
        """As much as Whisper takes at once, and the rest."""
        return self.split(len(self) if len(self) <= WINDOW else self.pause_between(WINDOW * 4 // 5, WINDOW))

    def place(self, words: Iterable[Word]) -> list[Word]:
        """From seconds of the passage to the recording's clock. Each stays within the piece at its middle."""
        offsets = [0, *accumulate(len(piece.samples) / RATE for piece in self.pieces[:-1])]
        placed = []
        for word in words:
            row = bisect_right(offsets, (word.start + word.end) / 2) - 1
            piece = self.pieces[row]
            within = np.clip(np.array(word[:2]) - offsets[row], 0, len(piece.samples) / RATE)
            start, end = (within + piece.start / RATE).round(2).tolist()
            placed.append(Word(start, end, word.text))
        return placed
