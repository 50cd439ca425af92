from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from sid_desktop.arrays import Floats
from sid_desktop.audio.files import read_audio
from sid_desktop.gui import theme
from sid_desktop.gui.charts.timeline import Lanes
from sid_desktop.gui.jobs import run_with_progress
from sid_desktop.gui.now_speaking import NowSpeaking
from sid_desktop.gui.sound import PlayButton
from sid_desktop.gui.turns.panel import TurnsPanel
from sid_desktop.gui.widgets.buttons import button, icon_button
from sid_desktop.gui.widgets.dialogs import AUDIO_FILES, choose_file
from sid_desktop.gui.widgets.empty_state import EmptyState
from sid_desktop.gui.widgets.layout import PAGE_MARGIN, card, column, frame, row
from sid_desktop.gui.widgets.text import Label, Line, heading
from sid_desktop.gui.wording import Headline
from sid_desktop.gui.workspace import Workspace
from sid_desktop.live.timeline import Timeline, timeline
from sid_desktop.meetings.conversation import Conversation, FileLog
from sid_desktop.progress import Progress
from sid_desktop.quantities import clock

PAUSE = Headline("Nobody", "Click the timeline to play from there")
KEPT = "Corrected turns are saved under Meetings."


class RecordingPage(QStackedWidget):
    """Who spoke when in a file."""

    _path: Path
    _timeline: Timeline
    _saved: FileLog

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.title, self.time = heading(), Label(role="muted")
        self.kept = Line(role="muted")
        self.kept.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.play = PlayButton(lambda: lambda: self._path, resumes=True)
        self.lanes = Lanes()
        self.now = NowSpeaking(scale=2.4)
        self.log = TurnsPanel(workspace)

        again = button("Analyse again", lambda: self.open(self._path))
        again.setToolTip("Use what the app has learned since")
        header = row((self.title, 1), again, button("Open…", self.choose), gap=6)
        zoom_out = icon_button("Zoom out", lambda: self.lanes.zoom(-1), "zoom-out")
        zoom_in = icon_button("Zoom in", lambda: self.lanes.zoom(1), "zoom-in")
        player = card(row(self.play, self.time, (self.kept, 1), zoom_out, zoom_in), (self.lanes, 1))
        intro = "Drop an audio or video file here, and get a timeline that you can play, correct and export."
        begin = button("Open a recording…", self.choose, "primary")
        self.addWidget(EmptyState(theme.icon("recording"), "Who spoke when?", intro, begin))
        self.addWidget(frame(column(header, (player, 3), (self.now, 2), (self.log, 4), margin=PAGE_MARGIN)))

        self.lanes.picked.connect(self._play_from)
        self.log.table.activated.connect(lambda index: self._play_from(self.log.turns[index.row()].start))
        self.log.changed.connect(self._redraw)
        self.play.moved.connect(self._show_moment)
        self.play.failed.connect(workspace.warned)

    def choose(self) -> None:
        choose_file(self, "Open a recording", AUDIO_FILES, self.open)

    def open(self, path: Path) -> None:
        def analyse(progress: Progress) -> Timeline:
            self._workspace.recognizer.prepare(progress)
            return timeline(self._workspace.recognizer, path, progress)

        self.play.stop()
        run_with_progress(self, "Analysing the recording", analyse, lambda found: self._show(path, found))

    def recent_voice(self, seconds: float) -> Callable[[], Floats | None]:
        path, end = self._path, self.play.position
        return lambda: read_audio(path, max(end - seconds, 0), end)

    def _show(self, path: Path, found: Timeline) -> None:
        self._path, self._timeline = path, found
        self.title.setText(path.name)
        self.lanes.reset(found.duration)
        self.play.position = 0.0
        workspace, conversation = (
            self._workspace,
            Conversation(path.stem, found.turns, partial(read_audio, path)),
        )
        self._saved = FileLog(
            workspace.meetings, path.name, lambda: conversation.turns(workspace.roster.by_id)
        )
        conversation.save_label = self._saved.save_label
        self.log.show_conversation(conversation)
        self.setCurrentIndex(1)
        silence = () if found.turns else (f"No speech was found in {path.name}.",)
        if warnings := found.warnings + silence:
            workspace.warned.emit(" ".join(warnings))

    def _redraw(self) -> None:
        if self.log.conversation.title:
            self.kept.setText(KEPT if self._saved.meeting_id else "")
            self.lanes.show_turns(self.log.turns, self._workspace.roster)
            self._show_moment(self.lanes.playhead.value())

    def _play_from(self, seconds: float) -> None:
        self.play.play(seconds)
        self._show_moment(seconds)

    def _show_moment(self, seconds: float) -> None:
        self.lanes.move_playhead(seconds)
        self.time.setText(f"{clock(seconds)} / {clock(self._timeline.duration)}")
        roster = self._workspace.roster
        self.now.show_result(roster.renamed(self._timeline.result_at(seconds)), roster, PAUSE)
