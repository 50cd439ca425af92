"""The meeting on screen. It is changed off the GUI thread, in the order in which the user asked."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction

from sid_desktop.gui import theme
from sid_desktop.gui.jobs import Job, ignore
from sid_desktop.gui.review.lane import Lane, arrange
from sid_desktop.gui.roster import Roster
from sid_desktop.gui.workspace import Workspace
from sid_desktop.meetings.meeting import Meeting
from sid_desktop.store.turn import Turn

T = TypeVar("T")


class Editor(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, workspace: Workspace, meeting: Meeting) -> None:
        super().__init__(parent)
        self.workspace, self.meeting = workspace, meeting
        self.lanes: list[Lane] = []
        self._take(meeting.turns, workspace.roster)
        self._in_order = ThreadPoolExecutor(1, thread_name_prefix="gui-meeting")
        self._under_way = 0
        self._waiting: deque[Callable[[], object]] = deque()
        workspace.changed.connect(self.refresh)

    def apply(self, edit: Callable[[], T], then: Callable[[T], object] = ignore) -> None:
        def done(outcome: T) -> None:
            self.catch_up()
            then(outcome)
            self._go_on()

        def failed(why: str) -> None:
            self.catch_up()
            self.workspace.warned.emit(why)
            self._go_on()

        self._under_way += 1
        Job(self, lambda _: edit(), done, failed, self._in_order)

    def when_settled(self, command: Callable[[], object]) -> None:
        """A quick second key must act on what the first has made."""
        if self._under_way:
            self._waiting.append(command)
        else:
            command()

    def undo(self) -> None:
        self.apply(self.meeting.undo, lambda _: self.workspace.refresh())  # it may have unlearned a voice

    def redo(self) -> None:
        self.apply(self.meeting.redo, lambda _: self.workspace.refresh())

    def refresh(self) -> None:
        """Take in what has changed in the library, or in another program."""
        self.apply(self.meeting.refresh)

    def catch_up(self) -> None:
        turns, roster = self.meeting.turns, self.workspace.roster
        if turns is not self.turns or roster is not self._roster:
            self._take(turns, roster)
        self.changed.emit()

    def _go_on(self) -> None:
        self._under_way -= 1
        while self._waiting and not self._under_way:
            self._waiting.popleft()()

    def _take(self, turns: tuple[Turn, ...], roster: Roster) -> None:
        self.turns, self._roster, self.lanes = turns, roster, arrange(turns, roster, self.lanes)
        self.seconds, self.has_words = self.meeting.seconds, self.meeting.has_words
        self.doubtful = [turn for turn in turns if turn.doubtful]
        self.unnamed = [lane for lane in self.lanes if lane.who.stranger]


class History(QObject):
    """Undo and redo for whichever meeting is on screen."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.undo, self.redo = QAction(theme.icon("undo"), "", self), QAction(theme.icon("redo"), "", self)
        self._editor: Editor | None = None
        self.undo.triggered.connect(lambda: self._editor and self._editor.undo())
        self.redo.triggered.connect(lambda: self._editor and self._editor.redo())
        self.follow(None)

    def follow(self, editor: Editor | None) -> None:
        self._editor = editor
        labels = (editor.meeting.undo_label, editor.meeting.redo_label) if editor else ("", "")
        for action, verb, label in zip((self.undo, self.redo), ("Undo", "Redo"), labels, strict=True):
            action.setText(f"{verb} {label.lower()}".strip())
            action.setEnabled(bool(label))
