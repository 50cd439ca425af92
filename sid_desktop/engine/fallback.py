"""Keeps listening from waiting for an index, which takes seconds to build in a large library."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from sid_desktop.engine.identifier import Identifier
from sid_desktop.errors import Cancelled
from sid_desktop.progress import Progress, silent
from sid_desktop.settings import SearchOptions


class FallbackIdentifier:
    """While the chosen method's index is built, the default search answers, since it needs none.

    The old index would not do, as it may know someone who has been deleted.
    """

    def __init__(self, identifier: Callable[[SearchOptions | None, Progress], Identifier]) -> None:
        self._identifier = identifier
        self._builder = ThreadPoolExecutor(1, thread_name_prefix="index")
        self._build: Future[Identifier] | None = None
        self._lock = threading.Lock()
        self._closed = False

    def identifier(self) -> Identifier:
        with self._lock:
            if (build := self._build) and build.done():
                self._build = None
                build.result()  # raises what went wrong
            if not self._build:
                try:
                    return self._identifier(None, _refuse_to_wait)
                except Cancelled:
                    self._build = self._builder.submit(self._identifier, None, self._until_closed)
        return self._identifier(SearchOptions(), silent)

    def close(self) -> None:
        self._closed = True
        self._builder.shutdown()

    def _until_closed(self, done: float, total: float) -> None:
        if self._closed:
            raise Cancelled


def _refuse_to_wait(done: float, total: float) -> None:
    """Only long work reports progress."""
    raise Cancelled
