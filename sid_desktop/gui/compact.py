"""Who is speaking and what they say, small and above other windows."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QGuiApplication,
    QHideEvent,
    QKeySequence,
    QResizeEvent,
    QShortcut,
    QShowEvent,
)
from PySide6.QtWidgets import QWidget

from sid_desktop.gui import preferences
from sid_desktop.gui.captions import Captions
from sid_desktop.gui.now_speaking import NamePlate
from sid_desktop.gui.pages.listen import ListenPage
from sid_desktop.gui.widgets.banner import Banner
from sid_desktop.gui.widgets.buttons import MicrophoneButton
from sid_desktop.gui.widgets.layout import column, row
from sid_desktop.gui.widgets.level_meter import LevelMeter

SHORTCUT = "Ctrl+Shift+M"
USUAL = QSize(380, 260)  # at this size the text is at its usual scale
SMALLEST = QSize(260, 120)
NAME_SCALE, CAPTION_SCALE = 2.2, 1.15
ON_WAYLAND = "Wayland lets no app keep itself on top. Choose Always on Top in this window's title bar menu."


class CompactView(QWidget):
    """Mirrors the listening page. It has no parent, so it stays when the main window is minimised."""

    toggled = Signal(bool)

    def __init__(self, page: ListenPage) -> None:
        super().__init__(None, Qt.WindowType.Window | Qt.WindowType.WindowStaysOnTopHint)
        self.setWindowTitle("Now speaking")
        self._page = page
        self.plate = NamePlate(NAME_SCALE)
        self.problem = Banner("warning")
        self.on_top = Banner("notice", closable=True)
        self.captions = Captions()
        self.button = MicrophoneButton("Start", "Stop", page.toggle)
        self.meter = LevelMeter()
        self._box = column(
            self.plate,
            self.problem,
            self.on_top,
            (self.captions, 1),
            row(self.button, (self.meter, 1)),
            gap=6,
            margin=10,
        )
        self.setLayout(self._box)
        self.setMinimumSize(SMALLEST)
        self.resize(USUAL)
        for keys, action in (("Esc", self.close), (SHORTCUT, self.close), ("Ctrl+L", page.toggle)):
            QShortcut(QKeySequence(keys), self, action)

        self.on_top.dismissed.connect(lambda: preferences.remember("knows_of_wayland", True))
        page.shown.connect(self._follow)
        page.listening.switch.toggled.connect(self.button.show_open)
        page.listening.switch.toggled.connect(self.meter.rest)
        page.listening.switch.ticked.connect(self._show_level)
        page.destroyed.connect(self.deleteLater)

    def toggle(self) -> None:
        if self.isVisible():
            self.close()
        else:
            self.restoreGeometry(preferences.recall("compact_geometry"))
            self.show()

    def resume(self) -> None:
        if preferences.recall("compact_open") and not self.isVisible():
            self.toggle()

    def showEvent(self, event: QShowEvent) -> None:
        preferences.remember("compact_open", True)
        if QGuiApplication.platformName().startswith("wayland") and not preferences.recall(
            "knows_of_wayland"
        ):
            self.on_top.say(ON_WAYLAND)
        self._follow()
        self.toggled.emit(True)

    def hideEvent(self, event: QHideEvent) -> None:
        preferences.remember("compact_geometry", self.saveGeometry())
        self.toggled.emit(self.isVisible())

    def closeEvent(self, event: QCloseEvent) -> None:
        """Only the user closes it. When the app ends it is hidden, and so opens again with the app."""
        preferences.remember("compact_open", False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        zoom = max(0.75, min(self.width() / USUAL.width(), self.height() / USUAL.height()))
        self.plate.set_scale(zoom * NAME_SCALE)
        self.captions.set_scale(max(1.0, zoom * CAPTION_SCALE))
        self._make_room()

    def _follow(self) -> None:
        if self.isVisible():
            self.plate.show_headline(self._page.now.line)
            self.captions.show_lines(self._page.lines)
            problem = self._page.fault or ""  # mere advice would crowd out the captions
            if problem != self.problem.message.text():
                self.problem.say(problem)
                self._make_room()

    def _make_room(self) -> None:
        """A fault must be read in full, so the window grows for one if it has to."""
        needed = self._box.totalMinimumHeightForWidth(self.width())
        if self.height() < needed:
            self.resize(self.width(), needed)

    def _show_level(self) -> None:
        snapshot = self._page.listening.snapshot
        self.meter.show_level(snapshot.level_db, snapshot.speaking)
