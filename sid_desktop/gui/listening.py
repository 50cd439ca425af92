"""The listener and its meetings, as signals on the GUI thread."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from sid_desktop.arrays import Floats
from sid_desktop.audio.chunk import Source
from sid_desktop.audio.recent import RECENT_SECONDS
from sid_desktop.gui import preferences
from sid_desktop.gui.jobs import Job, ignore, run_with_progress
from sid_desktop.gui.sound import Switch
from sid_desktop.gui.workspace import Workspace
from sid_desktop.live.listener import Listener
from sid_desktop.live.snapshot import Snapshot, State
from sid_desktop.meetings.meeting import Meeting
from sid_desktop.progress import Progress
from sid_desktop.store.turn import Turn
from sid_desktop.transcription.transcriber import Transcriber


class Listening(QObject):
    began = Signal(Meeting)
    updated = Signal(Snapshot)
    # A meeting at which someone spoke, and whether a fault or more listening has the user's attention.
    ended = Signal(Meeting, bool)

    def __init__(self, page: QWidget, workspace: Workspace) -> None:
        super().__init__(page)
        self._page, self._workspace = page, workspace
        self.listener: Listener | None = None
        self.meeting: Meeting | None = None
        self.snapshot = Snapshot(state=State.FINISHED)
        self._transcriber: Transcriber | None = None
        self._over = True  # `meeting` has been reported as ended
        self._restarting = False
        self.switch = Switch(self)
        self.switch.ticked.connect(self._pull)
        self.switch.stopped.connect(self._pull)
        self.switch.failed.connect(workspace.warned)
        self.sound_expiry = QTimer(self, singleShot=True, interval=1000 * RECENT_SECONDS)
        self.sound_expiry.timeout.connect(self._forget_sound)

    @property
    def keeps_words(self) -> bool:
        return bool(self._transcriber and self.meeting and self.meeting.live and self.meeting.keep_words)

    def start(self, source: Source) -> None:
        earlier, self._restarting = self.listener, True

        def prepare(progress: Progress) -> Meeting:
            if earlier:
                earlier.stop()  # waits, as it may still be finishing its meeting
            self._workspace.build_models(progress)
            return self._workspace.archive.begin()

        run_with_progress(self._page, "Preparing the voices", prepare, partial(self._listen, source))

    def stop(self) -> None:
        self.switch.stop()

    def transcribe_with(self, transcriber: Transcriber | None) -> None:
        self._transcriber = transcriber
        if self.listener:
            self.listener.transcribe_with(transcriber)

    def keep_words(self, keep: bool) -> None:
        if self.meeting:
            self._workspace.edit(partial(self.meeting.set_keep_words, keep))

    def record_to(self, path: Path | None) -> None:
        if listener := self.listener:
            Job(self, lambda _: listener.record_to(path), ignore, self._workspace.warned.emit)

    def recent_audio(self, start: float, end: float) -> Floats | None:
        return self.listener.recent_audio(start, end) if self.listener else None

    def shown(self, turns: Iterable[Turn]) -> list[Turn]:
        """The listener's turns, under the names that the user has given since."""
        return list(map(self.meeting.shown, turns)) if self.meeting else []

    def _listen(self, source: Source, meeting: Meeting) -> None:
        self._pull()  # the end of the meeting before
        archive, self._restarting = self._workspace.archive, False
        self.listener = Listener(
            self._workspace.recognizer.live_identifier,
            source,
            meeting,
            next_log=lambda started: archive.begin(started=started),
            break_seconds=60 * preferences.recall("break_minutes") or None,
        )
        self.listener.transcribe_with(self._transcriber)
        self.sound_expiry.stop()
        self.snapshot = Snapshot()
        self._begin(meeting)
        self.updated.emit(self.snapshot)
        self.switch.start(self.listener)

    def _begin(self, meeting: Meeting) -> None:
        self._drop_recent_sound()
        self.meeting, self._over = meeting, False
        self.began.emit(meeting)

    def _pull(self) -> None:
        if not self.listener or (snapshot := self.listener.snapshot()) is self.snapshot:
            return
        self.snapshot = snapshot
        if (live := snapshot.meeting) and isinstance(live.log, Meeting):
            if live.log is not self.meeting:
                self._end(moved_on=True)
                self._begin(live.log)
            live.log.sound.recent = live.recent_audio
        self.updated.emit(snapshot)
        if snapshot.ended:
            self.stop()
            self.sound_expiry.start()
        if snapshot.ended or snapshot.between_meetings:
            self._end(moved_on=self._restarting or snapshot.state is not State.FINISHED)

    def _end(self, moved_on: bool) -> None:
        if self.meeting and self.meeting.turns and not self._over:
            self.ended.emit(self.meeting, moved_on)
        self._over = True

    def _forget_sound(self) -> None:
        self.listener, self.snapshot = None, replace(self.snapshot, meeting=None)
        self._drop_recent_sound()

    def _drop_recent_sound(self) -> None:
        if self.meeting:
            self.meeting.sound.recent = None
