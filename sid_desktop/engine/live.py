"""Keeps listening from waiting while models or an index are built, which can take minutes."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from sid_desktop.engine.identifier import Identifier
from sid_desktop.engine.identifiers import Identifiers, Setup
from sid_desktop.errors import Cancelled
from sid_desktop.progress import silent
from sid_desktop.settings import SearchOptions
from sid_desktop.store.library import Library

_State = tuple[object, Setup]  # with the revision of the library and its models


class LiveIdentifiers:
    """While an index is built, the default search answers, since it needs none.

    While models are built, the last identifier answers, with today's names and without anyone who is deleted
    or absent by now. Before there is one, the built-in engine answers for the speaker network. The last
    one also answers while another program keeps the library busy.
    """

    def __init__(self, library: Library, identifiers: Identifiers) -> None:
        self._library, self._identifiers = library, identifiers
        self._models, self._index = _Builder(identifiers), _Builder(identifiers)
        self._last: Identifier | None = None
        self._narrowed_for: object = None
        self._lock = threading.Lock()

    def identifier(self, setup: Setup) -> Identifier:
        with self._lock:
            if (changes := self._library.revision_unless_busy()) is None and self._last:
                return self._last
            revision, default = (changes, self._identifiers.learned), setup._replace(search=SearchOptions())
            if self._last is None:
                self._last = _at_once(self._identifiers, default) or self._identifiers.get(
                    default._replace(networks=replace(setup.networks, speaker=None)), silent
                )
            if current := self._models.finished((revision, default)):
                self._last, self._narrowed_for = current, revision
                return current if setup == default else self._index.finished((revision, setup)) or current
            if revision != self._narrowed_for:
                names = {speaker.id: speaker.name for speaker in self._library.speakers() if speaker.present}
                self._last, self._narrowed_for = self._last.narrowed(names), revision
            return self._last

    def close(self) -> None:
        self._models.close()
        self._index.close()


class _Builder:
    def __init__(self, identifiers: Identifiers) -> None:
        self._identifiers = identifiers
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="models")
        self._running: Future[Identifier] | None = None
        self._finished: tuple[_State, Identifier] | None = None
        self._closed = False

    def finished(self, state: _State) -> Identifier | None:
        """The identifier for this state, or None while it is being built."""
        if self._finished and self._finished[0] == state:
            return self._finished[1]
        if running := self._running:
            if not running.done():
                return None
            self._running = None
            running.result()  # raises what went wrong
        if identifier := _at_once(self._identifiers, state[1]):
            self._finished = state, identifier
        else:
            self._running = self._thread.submit(self._identifiers.get, state[1], self._until_closed)
        return identifier

    def close(self) -> None:
        self._closed = True
        self._thread.shutdown()

    def _until_closed(self, done: float, total: float) -> None:
        if self._closed:
            raise Cancelled


def _at_once(identifiers: Identifiers, setup: Setup) -> Identifier | None:
    """None where it would take long work, which is the only kind that reports progress."""

    def refuse(done: float, total: float) -> None:
        raise Cancelled

    try:
        return identifiers.get(setup, refuse)
    except Cancelled:
        return None
