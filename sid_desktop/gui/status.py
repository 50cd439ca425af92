"""The foot of the window. On every page it says whether a microphone is open, and what is being saved."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QStatusBar

from sid_desktop.audio.devices import microphone_is_open
from sid_desktop.audio.recent import RECENT_SECONDS
from sid_desktop.audio.sources import Hear
from sid_desktop.gui.pages.listen import ListenPage
from sid_desktop.gui.widgets.text import Label, Line

WATCH_MS = 100
KEPT_IN_MEMORY = (
    f"Sound is kept in memory only: the last {RECENT_SECONDS // 60} minutes, and a sample of each guest."
)
HEARING = {
    Hear.MICROPHONE: "● Microphone on",
    Hear.COMPUTER: "● Computer's sound on",
    Hear.BOTH: "● Microphone and computer on",
}


class StatusBar(QStatusBar):
    microphone_toggled = Signal(bool)

    def __init__(self, page: ListenPage) -> None:
        super().__init__(sizeGripEnabled=False)
        self._page, self._open = page, False
        self.setContentsMargins(8, 2, 8, 2)
        self.microphone, self.saving = Label(), Label(role="alarm")
        self.note, self.dropped = Line(role="muted"), Label(role="bad")
        for badge in (self.microphone, self.saving):
            badge.setContentsMargins(8, 1, 8, 1)
            self.addWidget(badge)
        self.addWidget(self.note, 1)
        self.addPermanentWidget(self.dropped)
        self._watcher = QTimer(self, interval=WATCH_MS)
        self._watcher.timeout.connect(self._refresh)
        self._watcher.start()
        page.listening.switch.stopped.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        """It asks the devices themselves, so it is right whichever part of the app has opened one."""
        if self._open != microphone_is_open():
            self._open = not self._open
            self.microphone_toggled.emit(self._open)
        listening = self._page.listening
        on, snapshot = listening.switch.on, listening.snapshot
        self.microphone.say(*self._badge(on))
        kinds = {"the sound": snapshot.recording, "the words": listening.keeps_words}
        saved = " and ".join(kind for kind, saving in kinds.items() if on and saving)
        self.saving.setText(f"● Saving {saved}")
        self.saving.setVisible(bool(saved))
        self.note.setText(KEPT_IN_MEMORY if on and not snapshot.recording else "")
        lost = snapshot.dropped_seconds
        self.dropped.setText(f"{lost:.2f} s of sound dropped" if lost >= 0.01 else "")

    def _badge(self, listening: bool) -> tuple[str, str]:
        if self._open:
            return HEARING[self._page.picker.kind if listening else Hear.MICROPHONE], "alarm"
        if listening:
            return "● Playing the demo" if self._page.is_demo else "○ Waiting for sound", "alarm"
        return "Not listening", "muted"
