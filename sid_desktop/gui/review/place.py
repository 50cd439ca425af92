"""Meetings: their list, the one under review, and the recordings that are on their way."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QMenu, QStackedWidget, QWidget

from sid_desktop.errors import SidError
from sid_desktop.gui.jobs import Job, Latest, ignore, run_with_progress
from sid_desktop.gui.review.editor import History
from sid_desktop.gui.review.listing import MeetingList
from sid_desktop.gui.review.options import ask_options
from sid_desktop.gui.review.page import ReviewPage
from sid_desktop.gui.review.queue import Queue, Task
from sid_desktop.gui.settings.words import with_model
from sid_desktop.gui.widgets.buttons import Action
from sid_desktop.gui.widgets.dialogs import AUDIO_FILES, choose_files, choose_folder, tell
from sid_desktop.gui.widgets.layout import column
from sid_desktop.gui.workspace import WATCH_MS, Workspace
from sid_desktop.meetings.meeting import Meeting
from sid_desktop.meetings.recordings import Analysis, analyse, recordings_in, transcribe
from sid_desktop.progress import Progress
from sid_desktop.quantities import count
from sid_desktop.store.logs import Listing


class MeetingsPlace(QWidget):
    wanted = Signal()  # the window should show this place

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._archive = workspace, workspace.archive
        self._history = History(self)
        self.undo_action, self.redo_action = self._history.undo, self._history.redo
        other_ways = QMenu(self)
        other_ways.addAction("Open a folder…", self.choose_folder)
        other_ways.addAction("Open with options…", self.choose_with_options)
        self.list = MeetingList(workspace, self.choose_files, other_ways)
        self.review: ReviewPage | None = None
        self.queue = Queue()
        self._opening, self._watching = Latest(self), Latest(self)
        self._revision: object = None
        self._watcher = QTimer(self, interval=WATCH_MS)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.list)
        self.setLayout(column((self._pages, 1), self.queue, gap=0))

        self._watcher.timeout.connect(self._watch)
        self._pages.currentChanged.connect(self._follow_history)
        self.list.opened.connect(self._open_listed)
        self.list.deletion_wanted.connect(self._delete)
        self.queue.finished.connect(self._take_finished)
        self.queue.emptied.connect(self._report_queue)

    @property
    def busy(self) -> bool:
        return self.queue.busy

    def choose_files(self) -> None:
        choose_files(self, "Open recordings", AUDIO_FILES, self.open_files)

    def choose_folder(self) -> None:
        choose_folder(self, "Open a folder of recordings", lambda folder: self.open_files([folder]))

    def choose_with_options(self) -> None:
        def ask(paths: list[Path]) -> None:
            ask_options(self, self._workspace, paths, partial(self.open_files, paths))

        choose_files(self, "Open recordings", AUDIO_FILES, ask)

    def open_files(self, paths: Sequence[Path], analysis: Analysis | None = None) -> None:
        """A file that has been labelled before is only reopened, unless there is a new way to label it."""

        def queue(recordings: list[Path]) -> None:
            if not recordings:
                self._workspace.warned.emit(f"There are no recordings in {', '.join(map(str, paths))}.")
            self.queue.add(
                [Task("Labelling", path, partial(self._label, path, analysis)) for path in recordings]
            )

        self.wanted.emit()
        if analysis is None:
            self.show_list()
        Job(self, lambda _: recordings_in(paths), queue, self._workspace.warned.emit)

    def open_meeting(self, meeting: Meeting, moment: float | None = None) -> None:
        if not (self.review and self.review.meeting is meeting):
            self._close_review()
            self.review = page = ReviewPage(self._workspace, meeting, self._history)
            self._pages.addWidget(page)
            page.editor.changed.connect(self._follow_history)
            page.left.connect(self.show_list)
            page.deletion_wanted.connect(lambda: self._delete([meeting]))
            page.analysis_wanted.connect(partial(self._label_again, meeting))
            page.transcript_wanted.connect(partial(self._transcribe, meeting))
        self._pages.setCurrentWidget(self.review)
        self.review.editor.catch_up()
        self.review.setFocus()
        if moment is not None:
            self.review.player.look_at(moment)

    def show_list(self) -> None:
        self._opening.forget()
        self._pages.setCurrentWidget(self.list)

    def search(self) -> None:
        self.show_list()
        self.list.search.setFocus()
        self.list.search.selectAll()

    def showEvent(self, event: QShowEvent) -> None:
        self._watcher.start()
        self._follow_history()

    def hideEvent(self, event: QHideEvent) -> None:
        self._watcher.stop()
        self._history.follow(None)

    def _reviewing(self) -> ReviewPage | None:
        return self.review if self.isVisible() and self._pages.currentWidget() is self.review else None

    def _follow_history(self) -> None:
        page = self._reviewing()
        self._history.follow(page.editor if page else None)

    def _watch(self) -> None:
        """Listening, the queue and other programs all change meetings."""

        def compare(revision: object) -> None:
            if revision != self._revision:
                self._revision = revision
                self.list.reload()
                if page := self._reviewing():
                    page.editor.refresh()

        self._watching.run(lambda _: self._archive.revision(), compare, ignore)

    def _close_review(self) -> None:
        if page := self.review:
            self.review = None
            self._pages.removeWidget(page)
            page.deleteLater()

    def _open_listed(self, meeting_id: int, moment: float | None) -> None:
        opening = partial(self.open_meeting, moment=moment)
        self._opening.run(lambda _: self._archive.open(meeting_id), opening, self._workspace.warned.emit)

    def _delete(self, meetings: Sequence[Listing | Meeting]) -> None:
        ids = [meeting.id for meeting in meetings if meeting.id]
        what = meetings[0].title if len(meetings) == 1 else count(len(meetings), "meeting")

        def deleted(undo: Action) -> None:
            if self.review and self.review.meeting.id in (*ids, None):
                self._close_review()
            self._workspace.report(f"Deleted {what}.", undo)

        def delete(progress: Progress) -> Action:
            if live := [meeting for meeting in map(self._archive.open, ids) if meeting.live]:
                raise SidError(f"{live[0].title} is still going on. Stop listening first.")
            return self._archive.delete(ids)

        run_with_progress(self, "Deleting", delete, deleted)

    def _label(self, path: Path, analysis: Analysis | None, progress: Progress) -> Meeting:
        if analysis is None and (known := self._archive.find(path)):
            return known
        return analyse(self._workspace.recognizer, self._archive, path, analysis or Analysis(), progress)

    def _label_again(self, meeting: Meeting) -> None:
        [file] = meeting.sound.files
        ask_options(self, self._workspace, [file.path], partial(self.open_files, [file.path]), file.tracks)

    def _transcribe(self, meeting: Meeting) -> None:
        def work(progress: Progress) -> Meeting:
            transcribe(self._workspace.recognizer, meeting, None, progress)
            return meeting

        task = Task("Transcribing", meeting.sound.files[0].path, work)
        with_model(self, self._workspace, lambda: self.queue.add([task]))

    def _take_finished(self, meeting: Meeting, alone: bool) -> None:
        """It opens by itself only for someone who is waiting for it."""
        for warning in meeting.warnings:
            self._workspace.warned.emit(warning)
        page = self._reviewing()
        if page and page.meeting is meeting:
            page.editor.catch_up()
        elif not alone:
            self.list.reload()
        elif self.list.isVisible() and not QApplication.activeModalWidget():
            self.open_meeting(meeting)
        else:
            self._workspace.offer(
                f"{meeting.title} is {'not saved' if meeting.problem else 'ready'}.",
                "Open",
                partial(self._go_to, meeting),
            )

    def _go_to(self, meeting: Meeting) -> None:
        self.wanted.emit()
        self.open_meeting(meeting)

    def _report_queue(self, ready: int, failures: list[str]) -> None:
        if len(failures) == 1:
            self._workspace.warned.emit(failures[0])
        elif failures:
            title = f"{count(len(failures), 'file')} could not be labelled or saved"
            self._workspace.offer(
                f"{title}.", "See why", partial(tell, self, title, "The details say why.", failures)
            )
        if ready > 1:
            self._workspace.report(f"{ready:,} meetings are ready.")
