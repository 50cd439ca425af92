"""Keeps identifiers current as the library and the settings change."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

from sid_desktop.engine.enrollment import Source, read_takes
from sid_desktop.engine.identifier import Identifier, Roster
from sid_desktop.engine.learner import Learner
from sid_desktop.engine.models import ModelCache, Modeller
from sid_desktop.engine.pieces import stored_pieces
from sid_desktop.engine.population import Outdated, StoredPopulation
from sid_desktop.neural.networks import Networks
from sid_desktop.progress import Progress, silent
from sid_desktop.search.cosine import CosineSearch
from sid_desktop.search.methods import build_search
from sid_desktop.search.protocol import Search
from sid_desktop.settings import SearchOptions
from sid_desktop.store.library import Library
from sid_desktop.store.names import clean_name

KEPT_INDEXES = 3
MOST_AWAITED = 40  # a call waits while the speaker network learns up to this many people


class Setup(NamedTuple):
    networks: Networks
    search: SearchOptions
    sensitivity: str


class Identifiers:
    """While the speaker network has many people to learn, it does so in the background and is left out."""

    def __init__(self, library: Library) -> None:
        self._library, self._models = library, ModelCache(library)
        self.learning = False
        self._learner, self._lock = Learner(self._models), threading.RLock()
        # Building an index holds up only those who want the same one.
        self._building: dict[SearchOptions, threading.RLock] = defaultdict(threading.RLock)
        self._state: object = None
        self._made: dict[object, Identifier] = {}
        self._searches: dict[object, Search] = {}

    def modeller(self, networks: Networks) -> Modeller:
        return self._models.modeller(networks)

    def close(self) -> None:
        self._learner.close()

    @property
    def learned(self) -> int:
        """Changes when the learner finishes, which calls for new identifiers as a changed library does."""
        return self._learner.finished

    @property
    def saving_problem(self) -> str | None:
        return self._models.refusal

    def finish_learning(self, networks: Networks, progress: Progress) -> None:
        with _holding(self._lock, progress):
            self._refresh(networks, progress)
            if not self.learning:
                return
        self._learner.finish(self.modeller(networks), progress)  # unlocked, so that others need not wait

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
            with _holding(building, progress), suppress(Outdated):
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
        everyone, existing = self.everyone(networks), self._library.find(name)
        modeller = self.modeller(everyone.networks)
        takes = read_takes(modeller.background, sources)
        takes.require_enough(existing)
        speaker_id, name = (existing.id, existing.name) if existing else (0, clean_name(name))
        pieces = stored_pieces(self._library, modeller.background, speaker_id, new=takes.usable)
        newcomer = modeller.member(speaker_id, name, *modeller.build(pieces).values())
        members = [*(member for member in everyone.members if member.id != speaker_id), newcomer]
        return Identifier(
            Roster(modeller.background, modeller.networks, members), CosineSearch(), sensitivity
        )

    def _refresh(self, networks: Networks, progress: Progress) -> None:
        if (state := (self._library.revision(), self.learned, networks)) != self._state:
            speakers, modeller = self._library.speakers(), self.modeller(networks)
            learning = bool(networks.speaker) and len(self._learner.left(modeller)) > MOST_AWAITED
            ready = replace(networks, speaker=None) if learning else networks
            self._roster, self.learning = self._models.roster(ready, speakers, progress), learning
            if learning:
                self._learner.start(modeller)
            else:
                self._learner.stop()
            self._present = {speaker.id for speaker in speakers if speaker.present}
            self._state, self._made = state, {}

    def _search(self, roster: Roster, options: SearchOptions, progress: Progress) -> Search:
        """An index outlives the changes that leave its speakers' models alone, such as a new name."""
        key = options, tuple(member.stamp for member in roster.members)
        search = self._searches.get(key) or build_search(
            options, StoredPopulation(self._library, roster), progress
        )
        with self._lock:
            self._searches.pop(key, None)
            self._searches = dict([*self._searches.items(), (key, search)][-KEPT_INDEXES:])
        return search


@contextmanager
def _holding(lock: "threading.RLock", progress: Progress) -> Iterator[None]:
    while not lock.acquire(timeout=0.02):
        progress(0, 0)  # another thread is building, and this one may be cancelled meanwhile
    try:
        yield
    finally:
        lock.release()
