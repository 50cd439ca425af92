"""Streams of sample blocks. Time is the last axis."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.errors import SidError


def join(blocks: Iterable[Floats]) -> Floats:
    return np.concatenate(list(blocks) or [np.zeros(0, np.float32)], axis=-1)


def limited(blocks: Iterable[Floats], seconds: float) -> Iterator[Floats]:
    """Passes blocks on, and refuses the audio as soon as they exceed a length."""
    count = 0
    for block in blocks:
        count += block.shape[-1]
        if count > seconds * RATE:
            raise SidError(f"It is longer than the limit of {seconds / 60:g} minutes.")
        yield block


def in_pieces(blocks: Iterable[Floats], seconds: float) -> Iterator[Floats]:
    """The same samples in pieces of one length, except for the last."""
    size, rest = round(seconds * RATE), None
    for block in blocks:
        rest = block if rest is None else join([rest, block])
        while rest.shape[-1] >= size:
            yield rest[..., :size]
            rest = rest[..., size:]
    if rest is not None and rest.shape[-1]:
        yield rest


def side_by_side(
    streams: Sequence[Iterable[Floats]], rows: Sequence[int], seconds: float
) -> Iterator[Floats]:
    """Pieces that stack the streams, each of so many `rows`. One that has ended goes on as silence."""
    for pieces in zip_longest(*(in_pieces(stream, seconds) for stream in streams), fillvalue=join([])):
        stacked = np.zeros((sum(rows), max(piece.shape[-1] for piece in pieces)), np.float32)
        for piece, place in zip(pieces, np.split(stacked, np.cumsum(rows)[:-1]), strict=True):
            place[:, : piece.shape[-1]] = piece
        yield stacked
