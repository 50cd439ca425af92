"""Keeps listening from waiting while models or an index are built, which can take minutes."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from sid_desktop.engine.identifier import Identifier
from sid_desktop.engine.identifiers import Identifiers, Setup
from sid_desktop.errors import Cancelled
from sid_desktop.progress import silent
from sid_desktop.settings import SearchOptions
from sid_desktop.store.library import Library

_State = tuple[int, Setup]  # with the library's revision


class LiveIdentifiers:
    """Builds each new identifier in a thread of its own.

    Meanwhile the last one answers, with today's names and without anyone who is deleted or absent by now.
    """

    def __init__(self, library: Library, identifiers: Identifiers, setup: Callable[[], Setup]) -> None:
        self._library, self._identifiers, self._setup = library, identifiers, setup
        self._builder = ThreadPoolExecutor(1, thread_name_prefix="models")
        self._build: tuple[_State, Future[Identifier]] | None = None
        self._latest: Identifier | None = None
        self._built_for: _State | None = None
        self._narrowed_for: _State | None = None
        self._lock = threading.Lock()
        self._closed = False

    def identifier(self) -> Identifier:
        with self._lock:
            state = self._library.revision(), self._setup()
            if self._build and self._build[1].done():
                (built_for, build), self._build = self._build, None
                self._latest = build.result()  # raises what went wrong
                self._built_for = self._narrowed_for = built_for
            if state != self._built_for and not self._build:
                self._latest = self._renew(state)
            assert self._latest
            if state not in (self._built_for, self._narrowed_for):
                names = {speaker.id: speaker.name for speaker in self._library.speakers() if speaker.present}
                self._latest, self._narrowed_for = self._latest.narrowed(names), state
                self._built_for = None
            return self._latest

    def close(self) -> None:
        self._closed = True
        self._builder.shutdown()

    def _renew(self, state: _State) -> Identifier:
        """The new identifier if it takes no building, and otherwise one to go on with."""
        setup = state[1]
        try:
            identifier, self._built_for = self._identifiers.get(setup, _refuse_to_wait), state
        except Cancelled:
            quickest = setup._replace(networks=replace(setup.networks, speaker=None), search=SearchOptions())
            identifier = self._latest or self._identifiers.get(quickest, silent)
            self._build = state, self._builder.submit(self._identifiers.get, setup, self._until_closed)
        return identifier

    def _until_closed(self, done: float, total: float) -> None:
        if self._closed:
            raise Cancelled


def _refuse_to_wait(done: float, total: float) -> None:
    """Only long work reports progress."""
    raise Cancelled
