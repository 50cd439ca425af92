"""Keeps identifiers current as the library and the settings change."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

from sid_desktop.arrays import Floats
from sid_desktop.embedding.speech import Speech
from sid_desktop.engine.enrollment import Source, read_takes
from sid_desktop.engine.identifier import Identifier, Roster
from sid_desktop.engine.models import ModelCache, Modeller, stored_pieces
from sid_desktop.neural.networks import Networks
from sid_desktop.progress import Progress, silent
from sid_desktop.search.cosine import CosineSearch
from sid_desktop.search.methods import build_search
from sid_desktop.search.protocol import Population, Search
from sid_desktop.settings import SearchOptions
from sid_desktop.store.library import Library
from sid_desktop.store.names import clean_name

KEPT_INDEXES = 3


class Setup(NamedTuple):
    networks: Networks
    search: SearchOptions
    sensitivity: str


class _Outdated(Exception):
    """Someone was deleted while an index was being built."""


class Identifiers:
    def __init__(self, library: Library) -> None:
        self._library, self._models = library, ModelCache(library)
        self._lock = threading.RLock()
        # Building an index holds up only those who want the same one.
        self._building: dict[SearchOptions, threading.RLock] = defaultdict(threading.RLock)
        self._state: object = None
        self._made: dict[object, Identifier] = {}
        self._searches: dict[object, Search] = {}

    def modeller(self, networks: Networks) -> Modeller:
        return self._models.modeller(networks)

    def get(self, setup: Setup, progress: Progress) -> Identifier:
        """Of the speakers who are present."""
        networks, options, sensitivity = setup
        while True:
            with _holding(self._lock, progress):
                self._refresh(networks, progress)
                made = self._made  # of this state of the library, which may pass while an index is built
                if (key := (options, sensitivity)) in made:
                    return made[key]
                present = [member for member in self._roster.members if member.id in self._present]
                roster, building = replace(self._roster, members=present), self._building[options]
            with _holding(building, progress), suppress(_Outdated):
                identifier = Identifier(roster, self._search(roster, options, progress), sensitivity)
                with self._lock:
                    for old in list(made)[:-KEPT_INDEXES]:
                        del made[old]
                    return made.setdefault(key, identifier)

    def everyone(self, networks: Networks) -> Identifier:
        with self._lock:
            self._refresh(networks, silent)
            if "everyone" not in self._made:
                self._made["everyone"] = Identifier(self._roster, CosineSearch(6), "balanced")
            return self._made["everyone"]

    def preview(
        self, networks: Networks, sensitivity: str, name: str, sources: Sequence[Source]
    ) -> Identifier:
        modeller, existing = self.modeller(networks), self._library.find(name)
        takes = read_takes(space := modeller.background.space, sources)
        takes.require_enough(existing)
        speaker_id, name = (existing.id, existing.name) if existing else (0, clean_name(name))
        audio = [*self._library.encoded_audio(speaker_id).values(), *(take.audio for take in takes.usable)]
        newcomer = modeller.member(speaker_id, name, *modeller.build(stored_pieces(space, audio)).values())
        others = [member for member in self.everyone(networks).members if member.id != speaker_id]
        return Identifier(
            Roster(modeller.background, networks, [*others, newcomer]), CosineSearch(), sensitivity
        )

    def _refresh(self, networks: Networks, progress: Progress) -> None:
        if (state := (self._library.revision(), networks)) != self._state:
            speakers = self._library.speakers()
            self._roster = self._models.roster(networks, speakers, progress)
            self._present = {speaker.id for speaker in speakers if speaker.present}
            self._state, self._made = state, {}

    def _search(self, roster: Roster, options: SearchOptions, progress: Progress) -> Search:
        """An index outlives the changes that leave its speakers' models alone, such as a new name."""
        key = options, tuple(member.stamp for member in roster.members)
        search = self._searches.get(key) or build_search(options, self._population(roster), progress)
        with self._lock:
            self._searches.pop(key, None)
            self._searches = dict([*self._searches.items(), (key, search)][-KEPT_INDEXES:])
        return search

    def _population(self, roster: Roster) -> Population:
        def utterances(row: int) -> list[Floats]:
            pieces = stored_pieces(
                roster.background.space, self._library.encoded_audio(roster.members[row].id).values()
            )
            if not pieces:
                raise _Outdated
            return [Speech.of_piece(piece).features[0].copy() for piece in pieces]

        return Population(roster.background.space.view_ubm(0), len(roster.members), utterances)


@contextmanager
def _holding(lock: "threading.RLock", progress: Progress) -> Iterator[None]:
    while not lock.acquire(timeout=0.02):
        progress(0, 0)  # another thread is building, and this one may be cancelled meanwhile
    try:
        yield
    finally:
        lock.release()
