"""Recordings that wait to be labelled or transcribed, one after another, while the window stays usable."""

from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from sid_desktop.gui.jobs import Job
from sid_desktop.gui.widgets.buttons import button
from sid_desktop.gui.widgets.layout import PAGE_MARGIN, card, column, row
from sid_desktop.gui.widgets.text import Line
from sid_desktop.meetings.meeting import Meeting
from sid_desktop.meetings.recordings import Batch
from sid_desktop.progress import Progress
from sid_desktop.quantities import time_left

BAR_STEPS = 1000


class Task(NamedTuple):
    doing: str
    path: Path
    work: Callable[[Progress], Meeting]


class Queue(QWidget):
    """It shows only while there is work."""

    finished = Signal(object, bool)  # a meeting, and whether it was the only task
    emptied = Signal(int, list)  # how many tasks went well, and why the others did not

    def __init__(self) -> None:
        super().__init__()
        self._tasks: deque[Task] = deque()  # the first is under way
        self._job: Job | None = None
        self._batch = Batch([])
        self._ended = self._ready = 0
        self._failures: list[str] = []
        self.doing, self.left = Line(bold=True), Line(role="muted")
        self.bar = QProgressBar(textVisible=False, maximum=BAR_STEPS)
        self.bar.setAccessibleName("Recordings labelled")
        self.skip, self.cancel = button("Skip this one", self._skip), button("Cancel", self._cancel)
        # The buttons are on the left, since notices float over the right.
        top = row(self.cancel, self.skip, (column(self.doing, self.left, gap=0), 1))
        self.setLayout(row(card(top, self.bar)))
        self.setContentsMargins(PAGE_MARGIN, 0, PAGE_MARGIN, PAGE_MARGIN)
        self.hide()

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    def add(self, tasks: Sequence[Task]) -> None:
        queued = {(task.doing, task.path) for task in self._tasks}
        fresh = [task for task in tasks if (task.doing, task.path) not in queued]
        idle = not self._tasks
        self._tasks.extend(fresh)
        if idle and fresh:
            self._batch = Batch([task.path for task in fresh])
            self._begin()
        elif fresh:
            self._batch.add([task.path for task in fresh])
            self._describe()

    def _begin(self) -> None:
        task, batch = self._tasks[0], self._batch
        self._job = Job(
            self,
            lambda progress: task.work(batch.progress(task.path, progress)),
            self._succeed,
            self._failures.append,
        )
        self._job.progressed.connect(self._advance)
        self._job.ended.connect(self._next, Qt.ConnectionType.QueuedConnection)  # after its outcome
        self._describe()
        self.show()

    def _describe(self) -> None:
        task, total = self._tasks[0], self._ended + len(self._tasks)
        self.doing.setText(f"{task.doing} {task.path.name}")
        self.skip.setVisible(len(self._tasks) > 1)
        self.cancel.setText("Cancel all" if len(self._tasks) > 1 else "Cancel")
        seconds = self._batch.seconds_left()
        parts = [f"{self._ended + 1:,} of {total:,}"] if total > 1 else []
        self.left.setText(" · ".join([*parts, "starting…" if seconds is None else time_left(seconds)]))

    def _advance(self, done: float, total: float) -> None:
        if total:
            self.bar.setValue(round(BAR_STEPS * done / total))
        self._describe()

    def _succeed(self, meeting: Meeting) -> None:
        if meeting.problem:  # it can still be looked at, and exported
            self._failures.append(f"{meeting.title}: {meeting.problem}")
        else:
            self._ready += 1
        self.finished.emit(meeting, self._ended + len(self._tasks) == 1)

    def _next(self) -> None:
        self._tasks.popleft()
        self._ended += 1
        if self._tasks:
            self._begin()
            return
        ready, failures = self._ready, self._failures
        self._job, self._ended, self._ready, self._failures = None, 0, 0, []
        self.bar.reset()
        self.hide()
        self.emptied.emit(ready, failures)

    def _skip(self) -> None:
        if self._job:
            self._job.cancel()

    def _cancel(self) -> None:
        self._tasks = deque([self._tasks[0]])
        self._skip()
