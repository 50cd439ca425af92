"""The window's pages, and the ways between them."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from sid_desktop.audio.chunk import Source
from sid_desktop.gui.notices import Notices
from sid_desktop.gui.pages.evaluation import EvaluationPage
from sid_desktop.gui.pages.listen import ListenPage
from sid_desktop.gui.pages.people import PeoplePage
from sid_desktop.gui.pages.welcome import WelcomePage
from sid_desktop.gui.people.actions import PeopleActions
from sid_desktop.gui.people.person import PersonPage
from sid_desktop.gui.review.place import MeetingsPlace
from sid_desktop.gui.sidebar import Sidebar
from sid_desktop.gui.widgets.buttons import Action
from sid_desktop.gui.widgets.layout import column, frame, row, scrolling
from sid_desktop.gui.workspace import Workspace
from sid_desktop.meetings.meeting import Meeting
from sid_desktop.store.library import Speaker

FOLD_BELOW = 840  # pixels


class Places(QWidget):
    def __init__(self, workspace: Workspace, source: Source | None, try_demo: Action) -> None:
        super().__init__()
        self._workspace = workspace
        self.people_actions = PeopleActions(self, workspace)
        self.add_menu = QMenu(self)
        self.sidebar = Sidebar(workspace, self.people_actions, self.add_menu)
        self.meetings = MeetingsPlace(workspace)
        self.welcome = WelcomePage(workspace, self.toggle_listening, self.meetings.choose_files, try_demo)
        self.listen = ListenPage(workspace, source)
        self.people = PeoplePage(workspace, self.people_actions, self.add_menu)
        self.person = PersonPage(workspace, self.people_actions, partial(self.go, "people"))
        self.evaluation = EvaluationPage()

        pages = self.listen, self.welcome, self.people, self.person, self.evaluation
        self._areas: dict[QWidget, QWidget] = {page: scrolling(page) for page in pages}
        self._areas[self.meetings] = self.meetings  # it scrolls by itself
        self._stack = QStackedWidget()
        for area in self._areas.values():
            self._stack.addWidget(area)
        self.banners = column(gap=0)
        front = frame(column(self.banners, (self._stack, 1), gap=0), "pages")
        self.notices = Notices(workspace, front)
        self.setLayout(row(self.sidebar, (front, 1), gap=0))

        self.sidebar.chosen.connect(self.go)
        self.sidebar.people.opened.connect(self.open_person)
        self.people.opened.connect(self.open_person)
        self.people.duplicates.found.connect(self._point_to_duplicates)
        self.people.duplicates.settled.connect(self.notices.withdraw)
        workspace.changed.connect(self._follow_library)
        self.listen.listening.began.connect(self._follow_library)
        self.listen.listening.ended.connect(self._follow_ended)
        self.meetings.wanted.connect(partial(self.go, "meetings"))
        self.go("listen")

    @property
    def page(self) -> QWidget:
        return next(page for page, area in self._areas.items() if area is self._stack.currentWidget())

    @property
    def busy_with(self) -> str:
        """What would be cut short by closing, in words. Empty if nothing."""
        return (
            "listening"
            if self.listen.listening.switch.on
            else "working on recordings"
            if self.meetings.busy
            else ""
        )

    @property
    def unsaved(self) -> list[Meeting]:
        """The open meetings whose last changes are in memory alone."""
        reviewed = self.meetings.review.meeting if self.meetings.review else None
        return [m for m in dict.fromkeys((self.listen.listening.meeting, reviewed)) if m and m.problem]

    def go(self, place: str) -> None:
        unused = not self._workspace.roster.speakers and not self.listen.listening.meeting
        self.sidebar.mark(place)
        self._show(self.welcome if place == "listen" and unused else getattr(self, place))

    def toggle_listening(self) -> None:
        self.go("listen")
        self.listen.toggle()

    def open_person(self, speaker: Speaker) -> None:
        self.sidebar.mark_person()
        self.person.show_speaker(speaker)
        self._show(self.person)

    def search(self) -> None:
        if self.page is self.meetings:
            self.meetings.search()
        else:
            self.go("people")
            self.people.table.search.setFocus()

    def undo(self) -> None:
        """The last correction of the meeting on screen, or else what the latest notice offers."""
        if self.meetings.undo_action.isEnabled():
            self.meetings.undo_action.trigger()
        else:
            self.notices.undo_latest()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.sidebar.fold(self.width() < FOLD_BELOW)

    def _show(self, page: QWidget) -> None:
        self._stack.setCurrentWidget(self._areas[page])

    def _follow_ended(self, meeting: Meeting, moved_on: bool) -> None:
        """It opens by itself only for someone who was watching it."""
        if self.page is self.listen and self.isVisible() and not moved_on:
            self._review(meeting)
        else:
            self._workspace.offer(f"{meeting.title} has ended.", "Open", partial(self._review, meeting))

    def _review(self, meeting: Meeting) -> None:
        self.go("meetings")
        self.meetings.open_meeting(meeting)

    def _point_to_duplicates(self, text: str) -> None:
        if self.page is not self.people:
            self._workspace.offer(text, "Show", partial(self.go, "people"))

    def _follow_library(self) -> None:
        if self.page is self.person:
            if speaker := self._workspace.roster.by_id.get(self.person.speaker.id):
                self.open_person(speaker)
            else:
                self.go("people")
        elif self.page in (self.listen, self.welcome):
            self.go("listen")
