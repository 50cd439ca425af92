from collections.abc import Callable
from functools import partial
from math import inf

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from sid_desktop.arrays import Floats
from sid_desktop.audio import recording
from sid_desktop.audio.chunk import Source
from sid_desktop.audio.sources import Switchable
from sid_desktop.engine.result import Verdict
from sid_desktop.gui import preferences
from sid_desktop.gui.caption_panel import CaptionPanel
from sid_desktop.gui.captions import Caption, caption_lines
from sid_desktop.gui.charts.timeline import Strip
from sid_desktop.gui.listening import Listening
from sid_desktop.gui.now_speaking import LISTENING, NOT_LISTENING, NowSpeaking
from sid_desktop.gui.settings.words import with_transcriber
from sid_desktop.gui.sources import SourcePicker
from sid_desktop.gui.turns.panel import TurnsPanel
from sid_desktop.gui.widgets.banner import Banner
from sid_desktop.gui.widgets.buttons import MicrophoneButton, button, toggle_button
from sid_desktop.gui.widgets.dialogs import choose_target
from sid_desktop.gui.widgets.layout import PAGE_MARGIN, STRETCH, Adaptive, card, column, row
from sid_desktop.gui.widgets.level_meter import LevelMeter
from sid_desktop.gui.wording import Headline
from sid_desktop.gui.workspace import Workspace
from sid_desktop.live.snapshot import Snapshot, State
from sid_desktop.meetings.meeting import Meeting
from sid_desktop.store.turn import Turn
from sid_desktop.transcription.transcriber import Transcriber

ADVICE_MS = 10_000  # long enough to read, and to bridge the turns of people who are heard well
CAPTIONED_TURNS = 30  # how far back the user can scroll
WAITING = Headline("Waiting…", "No sound is coming in")
DEAF = Headline("Cannot hear", "Speech is being missed", Verdict.ERROR)
FAILED = Headline("Stopped", "Something went wrong", Verdict.ERROR)
BETWEEN_MEETINGS = Headline("Listening…", "The next speech begins a new meeting")
NOBODY_HERE = "Nobody is ticked as here today, so nobody can be named. Tick people under People."


class ListenPage(QWidget):
    shown = Signal()  # what it shows is new

    def __init__(self, workspace: Workspace, source: Source | None = None) -> None:
        """It listens to what the user picks, unless it is given the demo's `source`."""
        super().__init__()
        self._workspace, self.is_demo = workspace, source is not None
        self.listening = Listening(self, workspace)
        self.button = MicrophoneButton("Start listening", "Stop listening", self.toggle)
        self.picker = SourcePicker()
        self._source = Switchable(source or self.picker.source())
        self.show_captions = toggle_button("Captions", self._switch_captions, "captions")
        self.save_sound = button("Save the sound…", self._toggle_saving)
        self.save_sound.setToolTip("Record this meeting to a file, from now on")
        self.meter, self.problem = LevelMeter(), Banner("warning")
        self.now = NowSpeaking(self.problem, self.meter)
        self.strip = Strip()
        self.captions, self.log = CaptionPanel(), TurnsPanel(workspace)
        self.lines: list[Caption] = []
        self.fault: str | None = None
        self._captioned: list[Turn] = []
        self._transcribing: tuple[str, str] | None = None  # the model and the language
        self._advice, self._advice_timer = "", QTimer(self, singleShot=True, interval=ADVICE_MS)
        self._lay_out()

        self.picker.changed.connect(self._follow_picker)
        self.captions.keep.clicked.connect(self.listening.keep_words)
        self.listening.began.connect(self._show_meeting)
        self.listening.updated.connect(self._show)
        self.listening.switch.toggled.connect(self._show_switch)
        self.listening.switch.ticked.connect(self._show_level)
        self.log.changed.connect(self._show_strip)
        workspace.changed.connect(lambda: self._show(self.listening.snapshot))
        self._show_switch(False)

    def toggle(self) -> None:
        if self.listening.switch.on:
            self.listening.stop()
        else:
            self._follow_picker()
            self.listening.start(self._source)

    def resume_captions(self) -> None:
        """Turns them on if the user left them so, with the model and the language that are now chosen."""
        if preferences.recall("captions") and self._transcribing != self._word_settings():
            self._switch_captions(True)

    def recent_voice(self, seconds: float) -> Callable[[], Floats | None]:
        end = self.listening.snapshot.time
        return partial(self.listening.recent_audio, end - seconds, end)

    def _lay_out(self) -> None:
        self.tabs = QTabWidget(documentMode=True, tabBarAutoHide=True)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.setAccessibleName("Captions or turns")
        self.tabs.setProperty("role", "plain")
        self.tabs.addTab(self.log, "Turns")
        self.captions.setParent(self)
        self.captions.hide()
        what = row(self.button, STRETCH if self.is_demo else (self.picker, 1), gap=6)
        extras = row(self.show_captions, self.save_sound, gap=6)
        extras.setAlignment(Qt.AlignmentFlag.AlignLeft)
        pickers = 0 if self.is_demo else 2 * self.picker.kinds.sizeHint().width()
        wide = pickers + sum(
            part.sizeHint().width() for part in (self.button, self.show_captions, self.save_sound)
        )
        controls = Adaptive((what, 1), extras, below=wide + 2 * PAGE_MARGIN, gap=6)
        self.setLayout(column(controls, (self.now, 2), card(self.strip), (self.tabs, 3), margin=PAGE_MARGIN))

    def _follow_picker(self) -> None:
        if not self.is_demo:
            self._source.source = self.picker.source()

    def _word_settings(self) -> tuple[str, str]:
        settings = self._workspace.recognizer.settings
        return settings.words_model, settings.language

    def _switch_captions(self, on: bool) -> None:
        if on:  # the button stays up until the model is ready, since the user may decline to download it
            self.show_captions.setChecked(self._transcribing is not None)
            with_transcriber(self, self._workspace, self._transcribe_with)
        else:
            self._transcribe_with(None)

    def _transcribe_with(self, transcriber: Transcriber | None) -> None:
        self.listening.transcribe_with(transcriber)
        self._transcribing = self._word_settings() if transcriber else None
        self.show_captions.setChecked(transcriber is not None)
        if not self.is_demo:
            preferences.remember("captions", transcriber is not None)
        self.tabs.removeTab(self.tabs.indexOf(self.captions))
        if transcriber:
            self.tabs.setCurrentIndex(self.tabs.insertTab(0, self.captions, "Captions"))

    def _show_meeting(self, meeting: Meeting) -> None:
        self._captioned = []
        self.log.show_meeting(meeting)
        self.captions.keep.setChecked(meeting.keep_words)

    def _show(self, snapshot: Snapshot) -> None:
        roster, speaking = self._workspace.roster, self.listening.shown(snapshot.speaking_turns)
        self.now.show_result(snapshot.result, roster, _silence(snapshot), speaking)
        self.fault = self._fault(snapshot)
        self.problem.say(self.fault or self._lingering_advice(snapshot))
        self.save_sound.setText("Stop saving" if snapshot.recording else "Save the sound…")
        self._offer_saving()
        self.log.follow()
        self._show_captions(snapshot)
        self._show_strip()
        self.shown.emit()

    def _show_captions(self, snapshot: Snapshot) -> None:
        """The listener gives only its last few turns. Earlier ones stay as they were last seen."""
        since = min((turn.start for turn in snapshot.captions), default=inf)
        earlier = [
            turn
            for turn in self._captioned
            if turn.start < since and not any(_same(turn, new) for new in snapshot.captions)
        ]
        self._captioned = [*earlier, *snapshot.captions][-CAPTIONED_TURNS:]
        self.lines = caption_lines(self.listening.shown(self._captioned), self._workspace.roster)
        self.captions.text.show_lines(self.lines)
        self.captions.show_behind(snapshot.captions_behind)

    def _fault(self, snapshot: Snapshot) -> str | None:
        if snapshot.problem or snapshot.ended:
            return snapshot.problem
        roster = self._workspace.roster
        return NOBODY_HERE if roster.speakers and not roster.present else None

    def _lingering_advice(self, snapshot: Snapshot) -> str | None:
        if snapshot.result.advice:
            self._advice = snapshot.result.advice
            self._advice_timer.start()
        return self._advice if self._advice_timer.isActive() and not snapshot.ended else None

    def _show_strip(self) -> None:
        snapshot = self.listening.snapshot
        logged = {turn.start for turn in self.log.turns[-CAPTIONED_TURNS:]}
        unlogged = [turn for turn in snapshot.captions if turn.start not in logged and not snapshot.ended]
        turns = [*self.log.turns, *self.listening.shown(unlogged)]
        self.strip.show_turns(turns, self._workspace.roster, snapshot.time)

    def _show_level(self) -> None:
        self.meter.show_level(self.listening.snapshot.level_db, self.listening.snapshot.speaking)

    def _show_switch(self, on: bool) -> None:
        self.button.show_open(on)
        self._offer_saving()
        self.meter.rest()

    def _offer_saving(self) -> None:
        in_meeting = self.listening.switch.on and not self.listening.snapshot.between_meetings
        self.save_sound.setEnabled(in_meeting)
        self.captions.keep.setEnabled(in_meeting)

    def _toggle_saving(self) -> None:
        if self.listening.snapshot.recording:
            self.listening.record_to(None)
        elif meeting := self.listening.meeting:
            name = meeting.title + recording.SUFFIX
            choose_target(self, "Save the sound, if everyone agrees", name, self.listening.record_to)


def _same(old: Turn, new: Turn) -> bool:
    """The start of a turn may move as more of it is heard."""
    return old.who == new.who and new.start < old.end


def _silence(snapshot: Snapshot) -> Headline:
    """What the plate says while nobody is heard. A fault must never look like a quiet room."""
    if snapshot.ended:
        return FAILED if snapshot.state is State.FAILED else NOT_LISTENING
    if snapshot.deaf:
        return DEAF
    if snapshot.state is State.WAITING:
        return WAITING
    return BETWEEN_MEETINGS if snapshot.between_meetings else LISTENING
