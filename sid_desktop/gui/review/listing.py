"""All meetings, and the search through their titles, people, dates and words."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit, QMenu, QStackedWidget, QWidget

from sid_desktop.gui import theme
from sid_desktop.gui.jobs import Latest
from sid_desktop.gui.review.title import ask_title
from sid_desktop.gui.widgets.buttons import Action, button, icon_button
from sid_desktop.gui.widgets.empty_state import EmptyState
from sid_desktop.gui.widgets.layout import PAGE_MARGIN, STRETCH, card, column, frame, row
from sid_desktop.gui.widgets.table import Column, Rows, Table
from sid_desktop.gui.widgets.text import Paragraph, caption, heading
from sid_desktop.gui.wording import speaker_name
from sid_desktop.gui.workspace import Workspace
from sid_desktop.meetings.archive import Hit
from sid_desktop.quantities import clock, count
from sid_desktop.store.logs import Listing

INTRO = (
    "Each time you listen, the meeting is kept here. Drop sound or video files on the window, "
    "or a whole folder, to see who spoke when in them."
)
NARROW_PIXELS = 680
MOST_HITS = 500


def _people(entry: Listing) -> str:
    return ", ".join([*entry.people, *([count(entry.unnamed, "guest")] if entry.unnamed else [])])


COLUMNS = (
    Column("Meeting", lambda entry: entry.title),
    Column("People", _people),
    Column(
        "Date",
        lambda entry: f"{entry.started:%Y-%m-%d %H:%M}",
        widest="2000-00-00 00:00",
        key=lambda entry: (entry.started, entry.id),
    ),
    Column("Length", lambda entry: clock(entry.seconds), widest="0:00:00", key=lambda entry: entry.seconds),
)


class MeetingList(QStackedWidget):
    opened = Signal(int, object)  # a meeting's id, and the moment to show or None
    deletion_wanted = Signal(list)

    def __init__(self, workspace: Workspace, choose_files: Action, other_ways: QMenu) -> None:
        super().__init__()
        self._workspace, self._listing = workspace, Latest(self)
        self.search = QLineEdit(
            placeholderText="Search titles, people, dates and words", clearButtonEnabled=True
        )
        self.search.setAccessibleName("Search meetings")
        self.search.addAction(theme.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.table = Table("Meetings", Rows[Listing](COLUMNS))
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 20)
        self.table.sort_by_header(2, descending=True)
        self.nothing = Paragraph("No meeting matches, and none has these words in its transcript.", "muted")
        self.nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.said_by = QComboBox(
            sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon,
            minimumContentsLength=16,
        )
        self.said_by.setAccessibleName("Said by")
        hit_columns = (
            Column(
                "Who",
                lambda hit: speaker_name(hit.turn),
                lambda hit: workspace.roster.turn_icon(hit.turn),
                "Firstname Lastname 00",
            ),
            Column("Said", lambda hit: hit.snippet),
            Column("Meeting", lambda hit: hit.title, widest="Meeting 2000-00-00"),
            Column("At", lambda hit: clock(hit.time), widest="0:00:00"),
        )
        self.hits = Table("Words found", Rows[Hit](hit_columns))
        self._meetings_card = card(self.table)
        self.hits_title = caption("")
        self._hits_card = card(row(self.hits_title, STRETCH, self.said_by), self.hits)

        def openers() -> list[QWidget]:
            more = icon_button("Other ways to open", lambda: None, "more")
            more.setMenu(other_ways)
            return [button("Open recordings…", choose_files, "primary"), more]

        header = row((heading("Meetings"), 1), *openers(), gap=4)
        parts = (self._meetings_card, 1), (self._hits_card, 2), (self.nothing, 1)
        self.addWidget(EmptyState(theme.icon("meetings"), "Who spoke when?", INTRO, *openers()))
        self.addWidget(frame(column(header, self.search, *parts, margin=PAGE_MARGIN)))
        self._add_actions()

        self.search.textChanged.connect(self._search_anew)
        self.said_by.activated.connect(self.reload)
        for table in (self.table, self.hits):
            table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
            table.clicked.connect(self._open_unless_selecting)
            table.activated.connect(self._open)
        workspace.changed.connect(self._list_people)
        self._list_people()

    def reload(self) -> None:
        if not self.isVisible():
            return
        archive, text, speaker_id = (
            self._workspace.archive,
            self.search.text().strip(),
            self.said_by.currentData(),
        )

        def read(progress: object) -> tuple[Sequence[Listing], Sequence[Hit]]:
            return archive.list(text), archive.search_words(text, speaker_id, MOST_HITS)

        self._listing.run(read, lambda found: self._show(*found), self._workspace.warned.emit)

    def showEvent(self, event: QShowEvent) -> None:
        self.reload()

    def resizeEvent(self, event: QResizeEvent) -> None:
        narrow = self.width() < NARROW_PIXELS
        self.table.setColumnHidden(3, narrow)
        self.hits.setColumnHidden(2, narrow)

    def _add_actions(self) -> None:
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        commands = (
            ("Rename…", "F2", self._rename),
            ("Delete", "Del", lambda: self.deletion_wanted.emit(self.table.selected())),
        )
        for text, key, command in commands:
            action = QAction(
                text, self, shortcut=QKeySequence(key), shortcutContext=Qt.ShortcutContext.WidgetShortcut
            )
            action.triggered.connect(
                lambda checked=False, command=command: self.table.selected() and command()
            )
            self.table.addAction(action)

    def _list_people(self) -> None:
        chosen, roster = self.said_by.currentData(), self._workspace.roster
        self.said_by.clear()
        self.said_by.addItem("Said by anyone", None)
        people = {person.id: person.name for person in roster.by_id.values()}
        for speaker_id, name in sorted(people.items(), key=lambda person: person[1].casefold()):
            self.said_by.addItem(f"Said by {name}", speaker_id)
        self.said_by.setCurrentIndex(max(self.said_by.findData(chosen), 0))
        self.reload()

    def _search_anew(self, text: str) -> None:
        if not text:
            self.said_by.setCurrentIndex(0)
        self.reload()

    def _show(self, meetings: Sequence[Listing], hits: Sequence[Hit]) -> None:
        chosen = {entry.id for entry in self.table.selected()}
        self.table.rows.replace(meetings)
        self.table.select(lambda entry: entry.id in chosen)
        self.hits.rows.replace(hits)
        self.hits_title.setText(
            "In transcripts" + (f": the first {MOST_HITS}" if len(hits) == MOST_HITS else "")
        )
        searching_words = bool(hits or self.said_by.currentData())
        self._meetings_card.setVisible(bool(meetings))
        self._hits_card.setVisible(searching_words)
        self.nothing.setVisible(not (meetings or searching_words))
        self.setCurrentIndex(1 if meetings or self.search.text() else 0)

    def _open_unless_selecting(self, index: QModelIndex) -> None:
        if not QApplication.keyboardModifiers():
            self._open(index)

    def _open(self, index: QModelIndex) -> None:
        if index.model() is self.table.rows:
            self.opened.emit(self.table.rows.items[index.row()].id, None)
        else:
            hit = self.hits.rows.items[index.row()]
            self.opened.emit(hit.meeting_id, hit.time)

    def _rename(self) -> None:
        entry, workspace = self.table.selected()[0], self._workspace
        ask_title(
            self,
            entry.title,
            lambda title: workspace.edit(lambda: workspace.archive.open(entry.id).rename(title)),
        )
