from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QMainWindow, QMessageBox, QWidget

from sid_desktop.audio.chunk import Source
from sid_desktop.engine import Recognizer
from sid_desktop.errors import SidError
from sid_desktop.gui import preferences
from sid_desktop.gui.compact import CompactView
from sid_desktop.gui.jobs import Job, run_with_progress
from sid_desktop.gui.menus import Menus
from sid_desktop.gui.method_panel import MethodPanel
from sid_desktop.gui.places import Places
from sid_desktop.gui.settings.neural import NeuralOffer
from sid_desktop.gui.sound import Switch
from sid_desktop.gui.status import StatusBar
from sid_desktop.gui.tray import Tray
from sid_desktop.gui.widgets.buttons import Action
from sid_desktop.gui.widgets.dialogs import ask
from sid_desktop.gui.workspace import Workspace
from sid_desktop.meetings.meeting import Meeting
from sid_desktop.paths import APP
from sid_desktop.progress import Progress

SMALLEST = QSize(560, 440)
USUAL = QSize(1100, 720)


class MainWindow(QMainWindow):
    """Puts the parts together, and ends their work when it closes."""

    demo_requested = Signal()
    closed = Signal()

    def __init__(self, recognizer: Recognizer, source: Source | None = None) -> None:
        super().__init__()
        self.setWindowTitle(APP)
        self.setAcceptDrops(True)
        self.asks_before_closing, self.is_closed = True, False
        self.workspace = workspace = Workspace(recognizer, self)
        self.places = places = Places(workspace, source, self.demo_requested.emit)
        self.listen, self.meetings, self.notices = places.listen, places.meetings, places.notices
        self.neural_offer = NeuralOffer(workspace)
        self.method = MethodPanel(workspace)
        self.compact = CompactView(self.listen)
        self.status = StatusBar(self.listen)
        self.menus = Menus(self.menuBar(), workspace, places, self.compact, self.method)
        self.tray = Tray(self, self.listen, self.menus.compact, recognizer.library.folder)
        self._lay_out()

        self.menus.demo_requested.connect(self.demo_requested)
        self.menus.quit_requested.connect(self.quit)
        self.status.microphone_toggled.connect(self.tray.show_microphone)
        self.listen.now.answered.connect(partial(self.method.take, voice=self.listen.recent_voice))
        workspace.changed.emit()
        if recognizer.neural_problem:
            workspace.warned.emit(recognizer.neural_problem)

    @property
    def page(self) -> QWidget:
        return self.places.page

    def quit(self) -> None:
        self.close()

    def close_without_asking(self) -> None:
        self.asks_before_closing = False
        self.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_files(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the sender may delete the file
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := _dropped_files(event.mimeData()):
            self.meetings.open_files(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.asks_before_closing and (self.places.busy_with or self.places.unsaved):
            event.ignore()
            self._ask_before_closing()
        elif not self.is_closed:
            self.is_closed = True
            self._shut_down()
            self.closed.emit()

    def _ask_before_closing(self) -> None:
        self.tray.show_window()
        if any(box.isVisible() for box in self.findChildren(QMessageBox, "closing")):
            return
        problems = [f"{meeting.title}: {meeting.problem}" for meeting in self.places.unsaved]
        answers: dict[str, Action]
        if doing := self.places.busy_with:
            title, answers = f"Stop {doing} and quit?", {"Stop and quit": self.close_without_asking}
            answers |= {"Go on in the tray": self.tray.hide_window} if self.tray.available else {}
        else:
            title = "Quit with a meeting that is not saved?"
            answers = {"Save and quit": self._save_and_close, "Quit anyway": self.close_without_asking}
        ask(self, title, "\n".join(problems) or "What is done so far is saved.", answers).setObjectName(
            "closing"
        )

    def _save_and_close(self) -> None:
        def save(unsaved: list[Meeting], progress: Progress) -> None:
            for meeting in unsaved:
                meeting.save()

        run_with_progress(self, "Saving", partial(save, self.places.unsaved), lambda _: self.close())

    def _shut_down(self) -> None:
        """Stopping logs the last turn. Nothing of ours runs once this returns."""
        preferences.remember("geometry", self.saveGeometry())
        preferences.remember("panels", self.saveState())
        self.hide()  # now, since the last words may take some seconds
        self.compact.hide()
        self.tray.hide()
        for dialog in self.findChildren(QDialog):
            dialog.hide()
        for switch in self.findChildren(Switch):
            switch.stop()
        for job in self.findChildren(Job):
            job.abandon()
        for meeting in self.places.unsaved:
            with suppress(SidError):  # a last try; nobody is left to ask
                meeting.save()
        self.workspace.close()

    def _lay_out(self) -> None:
        self.places.banners.addWidget(self.neural_offer)
        self.setCentralWidget(self.places)
        self.setStatusBar(self.status)
        self.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.method)
        self.method.hide()
        self.setMinimumSize(SMALLEST)
        self.resize(self.screen().availableSize().boundedTo(USUAL))
        self.restoreGeometry(preferences.recall("geometry"))
        self.restoreState(preferences.recall("panels"))


def _dropped_files(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
