"""The open library, as the widgets see it."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from sid_desktop.engine import Recognizer
from sid_desktop.gui.jobs import Job
from sid_desktop.gui.roster import Roster
from sid_desktop.gui.widgets.buttons import Action
from sid_desktop.meetings.archive import Archive
from sid_desktop.progress import Progress
from sid_desktop.settings import SearchOptions
from sid_desktop.store.groups import Groups

T = TypeVar("T")
WATCH_MS = 1000  # how soon a change by another program shows


class Workspace(QObject):
    changed = Signal()  # the roster is new
    noticed = Signal(str, object)  # what happened, and a function that undoes it or None
    offered = Signal(str, str, object)  # the arguments of `offer`
    warned = Signal(str)

    def __init__(self, recognizer: Recognizer, parent: QObject) -> None:
        super().__init__(parent)
        self.recognizer = recognizer
        self.library = recognizer.library
        self.archive, self.groups = Archive(self.library), Groups(self.library)
        self.roster = self._read()
        self._trouble = ""
        self._in_order = ThreadPoolExecutor(1, thread_name_prefix="gui-library")
        self._watcher = QTimer(self, interval=WATCH_MS, singleShot=True)
        self._watcher.timeout.connect(self.refresh)
        self._watcher.start()

    def refresh(self, force: bool = False) -> None:
        def read(progress: Progress) -> Roster | None:
            return self._read() if force or self.library.revision() != self._revision else None

        Job(self, read, self._adopt, self._cannot_read, self._in_order)

    def edit(self, change: Callable[[], object], notice: str = "") -> None:
        """Make a quick change to the library in the background. Changes keep their order."""

        def failed(why: str) -> None:
            self.warned.emit(why)
            self.refresh(force=True)

        Job(self, lambda progress: change(), lambda _: self.report(notice), failed, self._in_order)

    def set_present(self, speaker_ids: Iterable[int] | None) -> None:
        chosen = None if speaker_ids is None else list(speaker_ids)
        self.edit(lambda: self.library.set_present(chosen))

    def build_models(self, progress: Progress) -> None:
        """Only those that an answer needs, so the speaker network may go on learning in the background."""
        self.recognizer.identifier(progress=progress)

    def with_models(self, work: Callable[[], T]) -> Callable[[Progress], T]:
        """`work` as a job. It would build any missing models unseen, so that is done first, with progress."""

        def job(progress: Progress) -> T:
            self.recognizer.identifier(SearchOptions(), progress)
            return work()

        return job

    def report(self, notice: str, undo: Action | None = None) -> None:
        """Show a change that has been made."""
        self.refresh(force=True)
        self.noticed.emit(notice, undo)

    def offer(self, text: str, verb: str, action: Action) -> None:
        """Show a notice with a button, until the user takes or dismisses it."""
        self.offered.emit(text, verb, action)

    def close(self) -> None:
        self._watcher.stop()
        self._in_order.shutdown()

    def _read(self) -> Roster:
        revision = self.library.revision()  # first, so that a change in between is noticed next time
        roster = Roster(self.library.current(), self.groups.list())
        self._revision = revision
        return roster

    def _adopt(self, roster: Roster | None) -> None:
        self._trouble = ""
        self._watcher.start()
        while self.recognizer.notices:
            self.warned.emit(self.recognizer.notices.pop(0))
        if roster:
            self.roster = roster
            self.changed.emit()

    def _cannot_read(self, why: str) -> None:
        self._watcher.start()
        if why != self._trouble:
            self._trouble = why
            self.warned.emit(why)
