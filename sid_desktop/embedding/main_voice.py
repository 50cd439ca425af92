"""Finds the speech of the one voice that a recording is of, where other people and sounds are heard too."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Flags, Floats, Indices
from sid_desktop.audio.lossless import Span, decode_stream, excerpts
from sid_desktop.embedding.space import VoiceSpace
from sid_desktop.embedding.speech import MOST_PIECES, PIECE_SECONDS, SHORTEST_SECONDS, Speech, spread
from sid_desktop.features import FRAME_RATE, HOP, FrontEnd
from sid_desktop.features.frontend import MARGIN_FRAMES
from sid_desktop.features.vad import widen
from sid_desktop.models.compensation import unit

# A cell is half a piece. Its cosine with the main voice is taken as a share of the recording's usual one.
# Below the first share it is someone else's, and below the second too if it lies beside such a cell.
# Among held-out voices, this finds 80% of an intruder from the same source, and troubles 4% of clean files.
FOREIGN, SUSPECT = 0.35, 0.7
FEWEST_CELLS = 8


class MainVoice(NamedTuple):
    pieces: list[list[Span]]  # where in the recording each lies
    speech_seconds: float = 0.0
    foreign_seconds: float = 0.0  # of other people's speech
    foreign_from: float = 0.0  # where that is first heard
    noise_seconds: float = 0.0  # of other sounds that are about as loud


def main_voice(space: VoiceSpace, flac: bytes) -> MainVoice:
    """A long recording is sampled evenly, and never held whole."""
    speech, levels = _listen(flac)
    if (seconds := int(np.count_nonzero(speech)) / FRAME_RATE) < SHORTEST_SECONDS:
        return MainVoice([], seconds)
    near_speech = widen(speech, MARGIN_FRAMES)
    spoken = near_speech.nonzero()[0]
    spans = spread(
        np.array_split(spoken, max(1, round(len(spoken) / FRAME_RATE / PIECE_SECONDS))), MOST_PIECES
    )
    cells = [cell for span in spans for cell in np.array_split(span, 2)]
    foreign = np.zeros(len(cells), bool)
    if len(cells) >= FEWEST_CELLS:
        sounds = excerpts(flac, list(map(_spans, cells)))
        foreign = foreign_cells(np.array([space.embed_speech(Speech.of_piece(sound)) for sound in sounds]))
    own = [cell for cell, left_out in zip(cells, foreign, strict=True) if not left_out]
    pieces = [_spans(np.concatenate(own[i : i + 2])) for i in range(0, len(own), 2)]
    foreign_seconds = seconds * foreign.mean().item()
    noisy = np.count_nonzero(levels[~near_speech] > np.median(levels[speech]) / 4)
    first = cells[foreign.argmax()][0].item() / FRAME_RATE
    return MainVoice(pieces, seconds - foreign_seconds, foreign_seconds, first, noisy / FRAME_RATE)


def _listen(flac: bytes) -> tuple[Flags, Floats]:
    """Which frames hold speech, and each one's energy."""
    heard = [
        (frames.speech, frames.energies.sum(axis=1))
        for frames in map(FrontEnd().push, chain(decode_stream(flac), [np.zeros(0, np.float32)]))
    ]
    speech, levels = map(np.concatenate, zip(*heard, strict=True))
    return speech, levels


def _spans(frames: Indices) -> list[Span]:
    runs = np.split(frames, np.flatnonzero(np.diff(frames) > 1) + 1)
    return [(HOP * run.item(0), HOP * (run.item(-1) + 1)) for run in runs]


def foreign_cells(embeddings: Floats) -> Flags:
    """Which of a recording's consecutive cells (n, E) are someone else's, wholly or in part."""
    core = np.ones(len(embeddings), bool)
    for _ in range(4):
        others = embeddings[core].sum(axis=0) - core[:, None] * embeddings  # no cell vouches for itself
        cosines = np.vecdot(embeddings, unit(others))
        core = cosines >= np.quantile(cosines, 0.4)
    usual = np.median(cosines[core])
    foreign = ~core & (cosines < FOREIGN * usual)
    return foreign | (np.convolve(foreign, [1, 0, 1], "same") > 0) & ~core & (cosines < SUSPECT * usual)
