"""One meeting after another: the listener, its log, and how long its sound is kept."""

from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from sid_desktop.arrays import Floats
from sid_desktop.audio.sources import Source
from sid_desktop.errors import SidError
from sid_desktop.gui.jobs import Job, ignore, run_with_progress
from sid_desktop.gui.sound import Switch
from sid_desktop.gui.workspace import Workspace
from sid_desktop.live.listener import RECENT_SECONDS, Listener
from sid_desktop.live.snapshot import Snapshot, State
from sid_desktop.meetings.conversation import Conversation
from sid_desktop.progress import Progress
from sid_desktop.store.meetings import MeetingLog


class Listening(QObject):
    began = Signal(Conversation)
    updated = Signal(Snapshot)

    def __init__(self, page: QWidget, workspace: Workspace) -> None:
        super().__init__(page)
        self._page, self._workspace = page, workspace
        self.listener: Listener | None = None
        self._log: MeetingLog | None = None
        self.snapshot = Snapshot(state=State.FINISHED)
        self.switch = Switch(self)
        self.switch.ticked.connect(self._pull)
        self.switch.stopped.connect(self._finish)
        self.switch.failed.connect(workspace.warned)
        self.sound_expiry = QTimer(self, singleShot=True, interval=1000 * RECENT_SECONDS)
        self.sound_expiry.timeout.connect(self._forget_sound)

    def start(self, source: Source) -> None:
        title = f"Meeting {datetime.now():%Y-%m-%d %H:%M}"

        def prepare(progress: Progress) -> MeetingLog | SidError:
            self._workspace.recognizer.prepare(progress)
            try:
                return self._workspace.meetings.begin(title)
            except SidError as error:  # a full or read-only disk must not stop the listening
                return error

        run_with_progress(self._page, "Preparing the voices", prepare, partial(self._begin, title, source))

    def stop(self) -> None:
        self.switch.stop()

    def record_to(self, path: Path | None) -> None:
        if listener := self.listener:
            Job(self, lambda _: listener.record_to(path), ignore, self._workspace.warned.emit)

    def recent_audio(self, start: float, end: float) -> Floats | None:
        return self.listener.recent_audio(start, end) if self.listener else None

    def _begin(self, title: str, source: Source, log: MeetingLog | SidError) -> None:
        conversation = Conversation(title, audio=self.recent_audio)
        if isinstance(log, SidError):
            self._log = None
            self._workspace.warned.emit(f"This meeting's log will not be saved. {log}")
        else:
            self._log = log
            conversation.save_label = partial(self._workspace.meetings.relabel, log.id)
        self.sound_expiry.stop()
        self.listener = Listener(self._workspace.recognizer.live_identifier, source, self._log)
        self.began.emit(conversation)
        self.switch.start(self.listener)

    def _pull(self) -> None:
        if self.listener and (snapshot := self.listener.snapshot()) is not self.snapshot:
            self.snapshot = snapshot
            self.updated.emit(snapshot)
            if snapshot.ended:
                self.stop()

    def _finish(self) -> None:
        self._pull()
        self.sound_expiry.start()
        if self._log and not self.snapshot.turns:
            empty = self._log.id
            Job(self, lambda _: self._workspace.meetings.delete(empty), ignore, ignore)

    def _forget_sound(self) -> None:
        self.listener = None
