from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from sid_desktop.arrays import Floats
from sid_desktop.audio import recording
from sid_desktop.audio.sources import Source, Switchable
from sid_desktop.gui.charts.timeline import Strip
from sid_desktop.gui.listening import Listening
from sid_desktop.gui.now_speaking import LISTENING, NOT_LISTENING, NowSpeaking
from sid_desktop.gui.sound import MicrophonePicker
from sid_desktop.gui.turns.panel import TurnsPanel
from sid_desktop.gui.widgets.banner import Banner
from sid_desktop.gui.widgets.buttons import MicrophoneButton, button
from sid_desktop.gui.widgets.dialogs import choose_target
from sid_desktop.gui.widgets.layout import PAGE_MARGIN, card, column, row
from sid_desktop.gui.widgets.level_meter import LevelMeter
from sid_desktop.gui.wording import Headline
from sid_desktop.gui.workspace import Workspace
from sid_desktop.live.snapshot import Snapshot, State

WAITING = Headline("Waiting…", "No sound is coming in")
NOBODY_HERE = "Nobody is ticked as here today, so every voice is unknown. Tick people in the list."


class ListenPage(QWidget):
    def __init__(self, workspace: Workspace, source: Source | None = None) -> None:
        """It listens to the chosen microphone, unless it is given a `source`."""
        super().__init__()
        self._workspace, self._source = workspace, source
        self.listening = Listening(self, workspace)
        self.button = MicrophoneButton("Start listening", "Stop listening", self.toggle)
        self.picker = MicrophonePicker()
        self._microphone = Switchable(self.picker.microphone())
        self.meter = LevelMeter()
        self.save_sound = button("Save the sound…", self._toggle_saving)
        self.save_sound.setToolTip("Record this meeting to a file, from now on")
        self.problem = Banner("warning")
        self.now = NowSpeaking()
        self.strip = Strip()
        self.log = TurnsPanel(workspace)
        controls = row(self.button, (self.picker, 1), (self.meter, 1), self.save_sound)
        self.setLayout(
            column(controls, self.problem, (self.now, 2), card(self.strip), (self.log, 3), margin=PAGE_MARGIN)
        )
        self.picker.setHidden(source is not None)

        self.picker.activated.connect(self._follow_picker)
        self.listening.began.connect(self.log.show_conversation)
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
            self.listening.start(self._source or self._microphone)

    def recent_voice(self, seconds: float) -> Callable[[], Floats | None]:
        end = self.listening.snapshot.time
        return partial(self.listening.recent_audio, end - seconds, end)

    def _follow_picker(self) -> None:
        self._microphone.source = self.picker.microphone()

    def _show(self, snapshot: Snapshot) -> None:
        roster = self._workspace.roster
        silence = {State.LISTENING: LISTENING, State.WAITING: WAITING}.get(snapshot.state, NOT_LISTENING)
        self.now.show_result(snapshot.result, roster, silence)
        nobody_here = roster.speakers and not roster.present and not snapshot.ended
        self.problem.say(snapshot.problem or (NOBODY_HERE if nobody_here else None))
        self.save_sound.setText("Stop saving" if snapshot.recording else "Save the sound…")
        self.log.follow(snapshot.turns)
        self._show_strip()

    def _show_strip(self) -> None:
        snapshot, roster = self.listening.snapshot, self._workspace.roster
        current = [snapshot.current] if snapshot.current else []
        self.strip.show_turns(self.log.turns + current, roster, snapshot.time)

    def _show_level(self) -> None:
        self.meter.show_level(self.listening.snapshot.level_db, self.listening.snapshot.speaking)

    def _show_switch(self, on: bool) -> None:
        self.button.show_open(on)
        self.save_sound.setEnabled(on)
        self.meter.rest()

    def _toggle_saving(self) -> None:
        if self.listening.snapshot.recording:
            self.listening.record_to(None)
        else:
            name = self.log.conversation.title + recording.SUFFIX
            choose_target(self, "Save the sound, if everyone agrees", name, self.listening.record_to)
