"""The icon among the system's own, which bears a red dot while a microphone is open."""

from hashlib import sha256
from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPen
from PySide6.QtNetwork import QLocalServer, QLocalSocket
from PySide6.QtWidgets import QMenu, QSystemTrayIcon, QWidget

from sid_desktop.gui import preferences, theme
from sid_desktop.gui.pages.listen import ListenPage
from sid_desktop.live.snapshot import Snapshot
from sid_desktop.paths import APP

PIXELS = 64
CALL_MS = 500


class Tray(QSystemTrayIcon):
    def __init__(self, window: QWidget, listen: ListenPage, compact: QAction, library: Path) -> None:
        super().__init__(window)
        self._window, self._compact, self._problem = window, compact, ""
        self._library = library
        self._bell = QLocalServer(self)
        self._bell.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
        self._bell.newConnection.connect(self.show_window)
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

    def hide_window(self) -> None:
        """Starting the app again then brings it back, so that two of them never listen unseen."""
        self._bell.listen(_bell_name(self._library))
        self._window.hide()

    def show_window(self) -> None:
        self._bell.close()
        self._window.setWindowState(self._window.windowState() & ~Qt.WindowState.WindowMinimized)
        self._window.show()
        self._window.raise_()
        self._window.activateWindow()

    def _tell_of_faults(self, snapshot: Snapshot) -> None:
        """With no window in sight, nothing else would."""
        before, self._problem = self._problem, snapshot.problem or ""
        in_sight = (self._window.isVisible() and not self._window.isMinimized()) or self._compact.isChecked()
        if self._problem not in ("", before) and not in_sight:
            self.showMessage(APP, self._problem, self.MessageIcon.Warning)


def call_hidden_window(library: Path) -> bool:
    """True if the app is in the tray with this library, and now shows its window."""
    socket = QLocalSocket()
    socket.connectToServer(_bell_name(library))
    return socket.waitForConnected(CALL_MS)


def _bell_name(library: Path) -> str:
    return f"{APP}-{sha256(bytes(library.resolve())).hexdigest()[:16]}"


def _with_dot(icon: QIcon) -> QIcon:
    pixmap = icon.pixmap(PIXELS, PIXELS)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor("white"), PIXELS / 16))
        painter.setBrush(QColor(theme.current().alarm))
        painter.drawEllipse(QRectF(0.42 * PIXELS, 0.42 * PIXELS, 0.54 * PIXELS, 0.54 * PIXELS))
    return QIcon(pixmap)
