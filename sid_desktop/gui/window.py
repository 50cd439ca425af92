from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QMainWindow, QMenu, QSplitter, QStackedWidget, QWidget

from sid_desktop.audio.sources import Source
from sid_desktop.engine import Recognizer
from sid_desktop.gui import preferences
from sid_desktop.gui.compact import CompactView
from sid_desktop.gui.jobs import Job
from sid_desktop.gui.menus import Menus
from sid_desktop.gui.method_panel import MethodPanel
from sid_desktop.gui.notices import Notices
from sid_desktop.gui.pages.evaluation import EvaluationPage
from sid_desktop.gui.pages.listen import ListenPage
from sid_desktop.gui.pages.meetings import MeetingsPage
from sid_desktop.gui.pages.recording import RecordingPage
from sid_desktop.gui.pages.welcome import WelcomePage
from sid_desktop.gui.people.actions import PeopleActions
from sid_desktop.gui.people.page import PersonPage
from sid_desktop.gui.settings.neural import NeuralOffer
from sid_desktop.gui.sidebar import Sidebar
from sid_desktop.gui.sound import Switch
from sid_desktop.gui.status import StatusBar
from sid_desktop.gui.widgets.layout import PAGE_MARGIN, column, frame, scrolling
from sid_desktop.gui.wording import Headline
from sid_desktop.gui.workspace import Workspace
from sid_desktop.paths import APP
from sid_desktop.store.library import Speaker


class MainWindow(QMainWindow):
    """Holds the pages, and passes news between them."""

    demo_requested = Signal()

    def __init__(self, recognizer: Recognizer, source: Source | None = None) -> None:
        super().__init__()
        self.setWindowTitle(APP)
        self.setAcceptDrops(True)
        self.workspace = workspace = Workspace(recognizer, self)
        self.people = PeopleActions(self, workspace)
        self.add_menu = QMenu(self)
        self.sidebar = Sidebar(workspace, self.add_menu)
        self.neural_offer = NeuralOffer(workspace)
        self.welcome = WelcomePage(workspace, self.demo_requested.emit)
        self.listen = ListenPage(workspace, source)
        self.recording = RecordingPage(workspace)
        self.meetings = MeetingsPage(workspace)
        self.evaluation = EvaluationPage()
        self.person = PersonPage(workspace, self.people)
        self.method = MethodPanel(workspace)
        self.compact = CompactView()
        self.status = StatusBar("Playing the demo" if source else "Microphone on")
        self._lay_out()
        self.menus = Menus(self)
        self._connect()
        self._restore()
        self.sidebar.go("listen")
        workspace.changed.emit()
        if recognizer.neural_problem:
            workspace.warned.emit(recognizer.neural_problem)

    @property
    def page(self) -> QWidget:
        return next(page for page, area in self._areas.items() if area is self._pages.currentWidget())

    def toggle_listening(self) -> None:
        self.sidebar.go("listen")
        self.listen.toggle()

    def open_recording(self, path: Path) -> None:
        self.sidebar.go("recording")
        self.recording.open(path)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_file(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the sender may delete the file
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_file(event.mimeData()):
            self.open_recording(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        """Stopping logs the last turn. Nothing of ours runs once this returns."""
        preferences.remember("geometry", self.saveGeometry())
        preferences.remember("panels", self.saveState())
        preferences.remember("sidebar", self._splitter.saveState())
        self.compact.close()
        for dialog in self.findChildren(QDialog):
            dialog.hide()
        for switch in self.findChildren(Switch):
            switch.stop()
        for job in self.findChildren(Job):
            job.abandon()
        self.workspace.close()

    def _lay_out(self) -> None:
        pages = self.listen, self.welcome, self.recording, self.meetings, self.evaluation, self.person
        self._areas: dict[QWidget, QWidget] = {page: scrolling(page) for page in pages}
        self._pages = QStackedWidget()
        for area in self._areas.values():
            self._pages.addWidget(area)
        self._pages.setMinimumSize(self.listen.minimumSizeHint().width() + PAGE_MARGIN, 300)
        self.banners = column(self.neural_offer, gap=0)
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._splitter.addWidget(self.sidebar)
        self._splitter.addWidget(frame(column(self.banners, (self._pages, 1), gap=0), "pages"))
        self._splitter.setStretchFactor(1, 1)
        self._splitter.setSizes([220, 860])
        self.setCentralWidget(self._splitter)
        self.notices = Notices(self.workspace, self._splitter.widget(1))
        self.setStatusBar(self.status)
        self.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.method)
        self.method.hide()

    def _connect(self) -> None:
        self.sidebar.chosen.connect(self._go)
        self.sidebar.people.opened.connect(self._open_person)
        self.workspace.changed.connect(self._follow_library)
        self.listen.listening.updated.connect(self.status.show_snapshot)
        self.listen.listening.began.connect(self._follow_library)
        self.listen.now.headlined.connect(self._show_compact)
        for page in (self.listen, self.recording):
            page.now.answered.connect(partial(self.method.take, voice=page.recent_voice))
        self._show_compact(self.listen.now.line)

    def _restore(self) -> None:
        self.resize(1100, 720)
        self.restoreGeometry(preferences.recall("geometry"))
        self.restoreState(preferences.recall("panels"))
        self._splitter.restoreState(preferences.recall("sidebar"))

    def _go(self, place: str) -> None:
        unused = not self.workspace.roster.speakers and not self.listen.log.conversation.title
        self._show(self.welcome if place == "listen" and unused else getattr(self, place))

    def _show(self, page: QWidget) -> None:
        self._pages.setCurrentWidget(self._areas[page])

    def _open_person(self, speaker: Speaker) -> None:
        self.person.show_speaker(speaker)
        self._show(self.person)

    def _follow_library(self) -> None:
        if self.page in (self.listen, self.welcome):
            self._go("listen")
        elif self.page is self.person:
            if speaker := self.workspace.roster.by_id.get(self.person.speaker.id):
                self._open_person(speaker)
            else:
                self.sidebar.go("listen")

    def _show_compact(self, line: Headline) -> None:
        self.compact.plate.show_headline(line, self.workspace.roster)


def _dropped_file(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)
