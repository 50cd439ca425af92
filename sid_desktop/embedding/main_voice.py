"""Finds the speech of the one voice that a recording is of, where other people and sounds are heard too."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Flags, Floats
from sid_desktop.embedding.space import VoiceSpace
from sid_desktop.embedding.speech import MOST_PIECES, PIECE_SECONDS, SHORTEST_SECONDS, Speech, spread
from sid_desktop.features import FRAME_RATE, Frames, extract
from sid_desktop.models.compensation import unit

# A cell is half a piece. Its cosine with the main voice is taken as a share of the recording's usual one.
# Below the first share it is someone else's, and below the second too if it lies beside such a cell.
# Among the training speakers, this finds over 90% of an intruder and troubles 1 to 3% of clean recordings.
FOREIGN, SUSPECT = 0.35, 0.7
FEWEST_CELLS = 8
LIKELY_SHARE = 0.25  # of a recording; other sounds pass for speech only in moments


class MainVoice(NamedTuple):
    pieces: list[Floats]
    speech_seconds: float = 0.0
    foreign_seconds: float = 0.0  # of other people's speech
    foreign_from: float = 0.0  # where that is first heard
    noise_seconds: float = 0.0  # of other sounds that are about as loud


def main_voice(space: VoiceSpace, recording: Floats) -> MainVoice:
    """A long recording is sampled evenly."""
    frames = _with_benefit_of_doubt(extract(recording))
    if frames.speech_seconds < SHORTEST_SECONDS:
        return MainVoice([], frames.speech_seconds)
    near_speech, levels = frames.near_speech(), frames.energies.sum(axis=1)
    spoken = near_speech.nonzero()[0]
    spans = spread(
        np.array_split(spoken, max(1, round(len(spoken) / FRAME_RATE / PIECE_SECONDS))), MOST_PIECES
    )
    cells = [cell for span in spans for cell in np.array_split(span, 2)]
    foreign = np.zeros(len(cells), bool)
    if len(cells) >= FEWEST_CELLS:
        foreign = foreign_cells(np.array([space.embed_speech(Speech.of(frames[cell])) for cell in cells]))
    own = [cell for cell, left_out in zip(cells, foreign, strict=True) if not left_out]
    pieces = [frames[np.concatenate(own[i : i + 2])].samples for i in range(0, len(own), 2)]
    foreign_seconds = frames.speech_seconds * foreign.mean().item()
    noisy = np.count_nonzero(levels[~near_speech] > np.median(levels[frames.speech]) / 4)
    first = cells[foreign.argmax()][0].item() / FRAME_RATE
    return MainVoice(
        pieces, frames.speech_seconds - foreign_seconds, foreign_seconds, first, noisy / FRAME_RATE
    )


def _with_benefit_of_doubt(frames: Frames) -> Frames:
    """The VAD is never sure of some voices, such as small children's. Someone is known to speak here, so
    where it misses most of what it finds likely, even odds are enough.
    """
    likely = frames.log_odds > 0
    missed = likely.sum() > max(2 * frames.speech.sum(), LIKELY_SHARE * len(frames))
    return replace(frames, speech=likely) if missed else frames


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
