"""The sound tracks of a file, and their mix."""

from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats

_CHANCE_CORRELATION = 0.1  # unrelated sounds stay below this over a few seconds
_SWEEPS = 30


class Track(NamedTuple):
    number: int  # from 1
    title: str
    language: str
    channels: int

    @property
    def label(self) -> str:
        details = ", ".join(filter(None, [self.title, self.language]))
        return f"Track {self.number}" + (f" ({details})" if details else "")


def mix_tracks(tracks: Floats) -> Floats:
    """(tracks, n) -> the quietest mix that holds each track at its own level.

    Unrelated tracks are simply added. One that repeats another, or is a mix of others, adds nothing.
    """
    gram = (tracks @ tracks.T).astype(float)
    energies = gram.diagonal().copy()
    gram[np.abs(gram) < _CHANCE_CORRELATION * np.sqrt(np.outer(energies, energies))] = 0
    weights = np.zeros(len(tracks))
    # Coordinate descent on |mix|², under mix · track >= |track|². Loudest first, so a mix track is preferred.
    for _ in range(_SWEEPS):
        for track in np.argsort(-energies)[: np.count_nonzero(energies)]:
            missing = 1 - np.abs(gram[track]) @ weights / energies[track]
            weights[track] = min(max(weights[track] + missing, 0), 1)
    return weights.astype(np.float32) @ tracks
