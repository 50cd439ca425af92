"""The icon among the system's own, which bears a red dot while a microphone is open."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPen
from PySide6.QtWidgets import QMenu, QSystemTrayIcon, QWidget

from sid_desktop.gui import preferences, theme
from sid_desktop.gui.pages.listen import ListenPage
from sid_desktop.live.snapshot import Snapshot
from sid_desktop.paths import APP

PIXELS = 64


class Tray(QSystemTrayIcon):
    def __init__(self, window: QWidget, listen: ListenPage, compact: QAction) -> None:
        super().__init__(window)
        self._window, self._compact, self._problem = window, compact, ""
        menu = QMenu(window)
        toggle = menu.addAction("Start listening", listen.toggle)
        listen.listening.switch.toggled.connect(
            lambda on: toggle.setText("Stop listening" if on else "Start listening")
        )
        menu.addAction("Show the window", self.show_window)
        menu.addAction(compact)
        menu.addSeparator()
        menu.addAction(f"Quit {APP}", window.close)
        self.setContextMenu(menu)
        self.activated.connect(
            lambda how: self.show_window() if how == self.ActivationReason.Trigger else None
        )
        listen.listening.updated.connect(self._tell_of_faults)
        self.show_microphone(False)

    @property
    def available(self) -> bool:
        return self.isVisible() and self.isSystemTrayAvailable()

    def follow_preference(self) -> None:
        self.setVisible(preferences.recall("tray"))

    def show_microphone(self, is_open: bool) -> None:
        self.setIcon(_with_dot(theme.app_icon()) if is_open else theme.app_icon())
        self.setToolTip(f"{APP}: {'listening' if is_open else 'not listening'}")

    def show_window(self) -> None:
        self._window.setWindowState(self._window.windowState() & ~Qt.WindowState.WindowMinimized)
        self._window.show()
        self._window.raise_()
        self._window.activateWindow()

    def _tell_of_faults(self, snapshot: Snapshot) -> None:
        """With no window in sight, nothing else would."""
        before, self._problem = self._problem, snapshot.problem or ""
        in_sight = (self._window.isVisible() and not self._window.isMinimized()) or self._compact.isChecked()
        if self._problem and not before and not in_sight:
            self.showMessage(APP, self._problem, self.MessageIcon.Warning)


def _with_dot(icon: QIcon) -> QIcon:
    pixmap = icon.pixmap(PIXELS, PIXELS)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor("white"), PIXELS / 16))
        painter.setBrush(QColor(theme.current().alarm))
        painter.drawEllipse(QRectF(0.42 * PIXELS, 0.42 * PIXELS, 0.54 * PIXELS, 0.54 * PIXELS))
    return QIcon(pixmap)
