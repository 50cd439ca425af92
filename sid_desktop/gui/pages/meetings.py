from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from sid_desktop.gui import theme
from sid_desktop.gui.charts.timeline import Lanes
from sid_desktop.gui.jobs import Latest
from sid_desktop.gui.turns.panel import TurnsPanel
from sid_desktop.gui.widgets.buttons import button
from sid_desktop.gui.widgets.dialogs import confirm
from sid_desktop.gui.widgets.empty_state import EmptyState
from sid_desktop.gui.widgets.layout import PAGE_MARGIN, card, column, frame, row
from sid_desktop.gui.widgets.table import Column, Rows, Table
from sid_desktop.gui.widgets.text import heading
from sid_desktop.gui.workspace import Workspace
from sid_desktop.meetings.conversation import Conversation
from sid_desktop.quantities import clock
from sid_desktop.store.meetings import Meeting
from sid_desktop.store.turn import Turn

COLUMNS = (
    Column("Meeting", lambda meeting: meeting.title),
    Column("Began", lambda meeting: f"{meeting.started:%a %Y-%m-%d %H:%M}", widest="Wed 2000-00-00 00:00"),
    Column("Length", lambda meeting: clock(meeting.seconds), widest="0:00:00"),
    Column("Turns", lambda meeting: f"{meeting.turns:,}", widest="0,000"),
)


class MeetingsPage(QStackedWidget):
    """The logs that listening has left."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._listing, self._opening = Latest(self), Latest(self)
        self._shown: Meeting | None = None
        self._drawn: Meeting | None = None  # follows `_shown`, once its turns have been read
        self._stale = False
        self.table = Table("Meetings", Rows[Meeting](COLUMNS))
        self.table.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.delete = button("Delete…", self._confirm_deletion)
        self.lanes = Lanes()
        self.lanes.playhead.hide()
        self.log = TurnsPanel(workspace)

        intro = "Each time you listen, the app keeps a log of who spoke when. It does not keep the sound."
        self.addWidget(EmptyState(theme.icon("meetings"), "No meetings yet", intro))
        header = row((heading("Meetings"), 1), self.delete)
        parts = (card(self.table), 3), (card(self.lanes), 3), (self.log, 4)
        self.addWidget(frame(column(header, *parts, margin=PAGE_MARGIN)))

        self.table.selectionModel().selectionChanged.connect(self._open_selected)
        self.log.changed.connect(lambda: self.lanes.show_turns(self.log.turns, workspace.roster))
        self.lanes.picked.connect(self._select_turn)
        workspace.changed.connect(self._reload)

    def showEvent(self, event: QShowEvent) -> None:
        self._reload()

    def _reload(self) -> None:
        if self.isVisible():
            self._stale = True  # another page may have corrected its turns, or undone that
            self._listing.run(
                lambda _: self._workspace.meetings.list(), self._list, self._workspace.warned.emit
            )

    def _list(self, meetings: list[Meeting]) -> None:
        held = [meeting for meeting in meetings if meeting.turns]
        shown = next((row for row, m in enumerate(held) if self._shown and m.id == self._shown.id), 0)
        self.table.rows.replace(held)
        self.table.selectRow(shown)
        self._open_selected()
        self.setCurrentIndex(1 if held else 0)

    def _open_selected(self) -> None:
        chosen = self.table.selected()
        self.delete.setEnabled(bool(chosen))
        if chosen and (self._stale or chosen[0] != self._shown):
            self._stale = False
            self._shown = meeting = chosen[0]
            turns = self._workspace.meetings.turns
            self._opening.run(
                lambda _: turns(meeting.id), partial(self._show, meeting), self._workspace.warned.emit
            )

    def _show(self, meeting: Meeting, turns: list[Turn]) -> None:
        save_label = partial(self._workspace.meetings.relabel, meeting.id)
        conversation = Conversation(meeting.title, turns, save_label=save_label)
        if meeting == self._drawn:  # the selection, the scrolling and the zoom stay
            self.log.conversation = conversation
            self.log.refresh()
        else:
            self._drawn = meeting
            self.lanes.reset(meeting.seconds)
            self.log.show_conversation(conversation)

    def _select_turn(self, seconds: float) -> None:
        self.lanes.move_playhead(seconds)
        if begun := sum(turn.start <= seconds for turn in self.log.turns):
            self.log.table.selectRow(begun - 1)

    def _confirm_deletion(self) -> None:
        [meeting] = self.table.selected()
        erase = partial(self._workspace.edit, partial(self._workspace.meetings.delete, meeting.id))
        confirm(
            self, f"Delete {meeting.title}?", "Its log is erased. This cannot be undone.", "Delete", erase
        )
