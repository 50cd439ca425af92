"""The speakers of an index, whose parts the library caches.

Every part is stored as one person's model, so it goes when they are erased or their recordings change.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from sid_desktop.arrays import Floats, Indices
from sid_desktop.embedding.speech import Speech
from sid_desktop.engine.identifier import Roster
from sid_desktop.engine.pieces import stored_pieces
from sid_desktop.errors import SidError
from sid_desktop.progress import Progress
from sid_desktop.search.protocol import Population, Summarise
from sid_desktop.store.library import Library


class Outdated(Exception):
    """Someone was deleted while an index was being built."""


class StoredPopulation(Population):
    def __init__(self, library: Library, roster: Roster) -> None:
        self._library, self._background = library, roster.background
        self._ids = [member.id for member in roster.members]
        super().__init__(roster.background.space.view_ubm(0), len(self._ids), self._utterances)

    def summaries(self, name: str, summarise: Summarise, progress: Progress) -> Iterator[Floats]:
        library, key = self._library, f"{self._background.key}/{name}"
        for row, speaker_id in enumerate(self._ids):
            progress(row, self.size)
            if not (data := dict(library.models(key, [speaker_id])).get(speaker_id)):
                recordings = list(library.layouts(speaker_id))
                data = summarise(self.utterances(row)).astype("<f4").tobytes()
                with suppress(SidError):  # a read-only or full disk only costs time
                    library.store_model(speaker_id, key, data, recordings)
            yield np.frombuffer(data, "<f4").reshape(-1, self.ubm.means.shape[1])

    def grouping(self, name: str, basis: bytes, group: Callable[[], Indices]) -> Indices:
        key, digest = f"{self._background.key}/{name}", hashlib.sha256(basis).digest()
        shares = [data for _, data in self._library.models(key, self._ids) if data.startswith(digest)]
        if len(shares) == self.size:
            return np.array([np.frombuffer(share, "<i4", offset=len(digest)) for share in shares], np.intp)
        labels = group()
        shares = [digest + own.tobytes() for own in labels.astype("<i4")]
        with suppress(SidError):
            self._library.store_shares(key, dict(zip(self._ids, shares, strict=True)))
        return labels

    def _utterances(self, row: int) -> list[Floats]:
        if not (pieces := stored_pieces(self._library, self._background, self._ids[row])):
            raise Outdated
        return [Speech.of_piece(piece).features[0].copy() for piece in pieces]
