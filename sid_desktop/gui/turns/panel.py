"""The turns of the meeting that is going on, beside each person's talk time."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sid_desktop.gui.charts.bars import Bar, BarChart
from sid_desktop.gui.review.editor import Editor
from sid_desktop.gui.review.naming import ask_who
from sid_desktop.gui.widgets.buttons import button
from sid_desktop.gui.widgets.layout import STRETCH, Adaptive, caption_card, card, row, scrolling
from sid_desktop.gui.widgets.table import Column, Rows, Table
from sid_desktop.gui.widgets.text import caption
from sid_desktop.gui.wording import speaker_name
from sid_desktop.gui.workspace import Workspace
from sid_desktop.meetings.meeting import Meeting
from sid_desktop.quantities import clock, length
from sid_desktop.store.turn import Turn

SIDE_BY_SIDE_PIXELS = 560


class TurnsPanel(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._editor: Editor | None = None
        columns = (
            Column("Start", lambda turn: clock(turn.start), widest="0:00:00"),
            Column("Person", speaker_name, lambda turn: workspace.roster.turn_icon(turn)),
            Column("Length", lambda turn: length(turn.seconds), widest="00:00"),
        )
        self.table = Table("Turns", Rows[Turn](columns))
        self.table.setMinimumHeight(3 * self.table.verticalHeader().defaultSectionSize())
        self.ask = button("Who was this?", self._ask_who)
        self.ask.setToolTip("Name the selected turns, and let the app remember that voice")
        self.ask.setEnabled(False)
        self.talk_time = BarChart("Talk time", 3, widest_note="0:00:00")
        turns = card(row(caption("Turns"), STRETCH, self.ask), self.table)
        chart = caption_card("Talk time", (scrolling(self.talk_time), 1))
        self.setLayout(row(Adaptive((turns, 5), (chart, 4), below=SIDE_BY_SIDE_PIXELS)))
        self.table.selectionModel().selectionChanged.connect(
            lambda: self.ask.setEnabled(bool(self.table.selected()))
        )
        self.table.activated.connect(self._ask_who)

    @property
    def meeting(self) -> Meeting | None:
        return self._editor.meeting if self._editor else None

    @property
    def turns(self) -> list[Turn]:
        return self.table.rows.items

    def show_meeting(self, meeting: Meeting) -> None:
        if self._editor:
            self._editor.deleteLater()
        self._editor = Editor(self, self._workspace, meeting)
        self._editor.changed.connect(self._show)
        self.table.clearSelection()
        self._show()

    def follow(self) -> None:
        """Take in the turns that the listener has logged since."""
        if self._editor and self._editor.turns is not self._editor.meeting.turns:
            self._editor.catch_up()

    def _show(self) -> None:
        """The list stays at its end, unless the user has scrolled away."""
        assert self._editor
        bar, chosen = self.table.verticalScrollBar(), {turn.id for turn in self.table.selected()}
        at_end = bar.value() == bar.maximum()
        self.table.rows.replace(self._editor.turns)
        self.table.select(lambda turn: turn.id in chosen)
        if at_end:
            self.table.scrollToBottom()
        lanes = sorted(self._editor.lanes, key=lambda lane: -lane.seconds)
        most = max((lane.seconds for lane in lanes), default=0) or 1
        self.talk_time.show_bars(
            [
                Bar(lane.who, lane.name, lane.seconds / most, clock(lane.seconds), lane.colour)
                for lane in lanes
            ]
        )
        self.changed.emit()

    def _ask_who(self) -> None:
        if self._editor and (chosen := self.table.selected()):
            ask_who(self, self._editor, chosen, with_undo=True)
