"""The foot of the window: the state of the microphone, on every page."""

from PySide6.QtWidgets import QStatusBar

from sid_desktop.gui.widgets.text import Label, Line
from sid_desktop.live.listener import RECENT_SECONDS
from sid_desktop.live.snapshot import Snapshot, State

KEPT_IN_MEMORY = f"The last {RECENT_SECONDS // 60} minutes of sound are kept in memory only."


class StatusBar(QStatusBar):
    def __init__(self, live_text: str) -> None:
        super().__init__(sizeGripEnabled=False)
        self._live_text = live_text
        self.setContentsMargins(8, 2, 8, 2)
        self.microphone, self.saving = Label(), Label("● Saving the sound", "alarm")
        self.note, self.dropped = Line(role="muted"), Label(role="bad")
        for badge in (self.microphone, self.saving):
            badge.setContentsMargins(8, 1, 8, 1)
            self.addWidget(badge)
        self.addWidget(self.note, 1)
        self.addPermanentWidget(self.dropped)
        self.show_snapshot(Snapshot(state=State.FINISHED))

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if snapshot.ended:
            self.microphone.say("Not listening", "muted")
        else:
            waiting = snapshot.state is State.WAITING
            self.microphone.say(
                "○ Waiting for the microphone" if waiting else f"● {self._live_text}", "alarm"
            )
        self.saving.setHidden(not snapshot.recording)
        self.note.setText("" if snapshot.ended or snapshot.recording else KEPT_IN_MEMORY)
        lost = snapshot.dropped_seconds
        self.dropped.setText(f"{lost:.2f} s of sound dropped" if lost >= 0.01 else "")
