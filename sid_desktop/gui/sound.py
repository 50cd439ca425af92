"""The microphone and the loudspeaker, as widgets use them. Devices open and close off the GUI thread."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QApplication, QPushButton, QWidget

from sid_desktop.arrays import Floats
from sid_desktop.audio.playback import Player
from sid_desktop.gui import theme
from sid_desktop.gui.jobs import Job

FRAME_MS = 33

Playable = Floats | Path | Callable[[float], Iterator[Floats]]  # the last gives blocks from a moment on

# One thread, so that a device is closed before it is opened again.
_in_order = ThreadPoolExecutor(1, thread_name_prefix="gui-sound")


class Startable(Protocol):
    def start(self) -> None: ...

    def stop(self) -> None: ...


class Switch(QObject):
    """Starts and stops something that uses a device, and ticks meanwhile so that widgets can pull news."""

    toggled = Signal(bool)
    ticked = Signal()
    stopped = Signal()  # and the last of its news is in
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._running: Startable | None = None
        self._timer = QTimer(self, interval=FRAME_MS)
        self._timer.timeout.connect(self.ticked)
        self.destroyed.connect(lambda: self._running and _in_order.submit(self._running.stop))

    @property
    def on(self) -> bool:
        return self._running is not None

    def start(self, user: Startable) -> None:
        def started(_: None) -> None:
            if self._running is user:
                self._timer.start()

        def failed(why: str) -> None:
            if self._running is user:
                self.stop()
            self.failed.emit(why)

        self.stop()
        self._running = user
        Job(self, lambda _: user.start(), started, failed, _in_order)
        self.toggled.emit(True)

    def stop(self) -> None:
        if user := self._running:
            self._running = None
            self._timer.stop()
            Job(
                self,
                lambda _: user.stop(),
                self._report_stop,
                self.failed.emit,
                _in_order,
            )
            self.toggled.emit(False)

    def stop_if_hidden(self, widget: QWidget) -> None:
        """It looks a moment later, because QWizard hides its page briefly whenever it updates its buttons."""
        QTimer.singleShot(0, self, lambda: None if widget.isVisible() else self.stop())

    def _report_stop(self, _: None) -> None:
        if not self.on:
            self.stopped.emit()


class _Sound:
    def __init__(self, load: Callable[[], Playable], start: float) -> None:
        self._load, self._start = load, start
        self.player = Player()
        self.begun = False

    def start(self) -> None:
        self.player.play(self._load(), self._start)
        self.begun = True

    def stop(self) -> None:
        self.player.stop()


class PlayButton(QPushButton):
    """`choose` names the sound to play by giving a function that loads it, which runs in the background."""

    moved = Signal(float)
    failed = Signal(str)

    def __init__(self, choose: Callable[[], Callable[[], Playable]], resumes: bool = False) -> None:
        super().__init__()
        self.position = 0.0
        self._choose, self._resumes = choose, resumes
        self.switch = Switch(self)
        self.switch.toggled.connect(self._show_playing)
        self.switch.ticked.connect(self._follow)
        self.switch.failed.connect(self.failed)
        self.clicked.connect(lambda: self.stop() if self.switch.on else self.play(self.position * resumes))
        self.setAutoDefault(False)
        self._show_playing(False)

    def play(self, start: float = 0.0) -> None:
        for window in QApplication.topLevelWidgets():
            for other in window.findChildren(PlayButton):
                other.stop()
        self.position = start
        self._sound = _Sound(self._choose(), start)
        self.switch.start(self._sound)

    def stop(self) -> None:
        self.switch.stop()

    def hideEvent(self, event: QHideEvent) -> None:
        self.switch.stop_if_hidden(self)

    def _follow(self) -> None:
        if self._sound.player.playing:
            self.position = self._sound.player.position
            self.moved.emit(self.position)
        elif self._sound.begun:
            self.position = 0.0
            self.stop()

    def _show_playing(self, playing: bool) -> None:
        self.setText(("Pause" if self._resumes else "Stop") if playing else "Play")
        self.setIcon(theme.icon("pause" if playing else "play"))
