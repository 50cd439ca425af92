"""The list of turns, which is also the transcript."""

from collections.abc import Sequence
from math import inf

from PySide6.QtCore import QItemSelectionModel, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QResizeEvent

from sid_desktop.gui.review.turn_rows import DOUBTFUL, TurnRows, word_spoken
from sid_desktop.gui.widgets.table import Column, Index, Rows, Table
from sid_desktop.gui.wording import speaker_name
from sid_desktop.gui.workspace import Workspace
from sid_desktop.quantities import clock
from sid_desktop.store.turn import Turn, Word

ROWS_AHEAD = 8  # measured above the view, so that scrolling up does not jump


def _read_aloud(turn: Turn) -> str:
    return ", ".join(
        filter(None, [speaker_name(turn), clock(turn.start), DOUBTFUL * turn.doubtful, turn.text])
    )


class _Turns(Rows[Turn]):
    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable


class TurnList(Table[Turn]):
    picked = Signal(object)  # the user has selected this one turn
    word_clicked = Signal(float)
    word_pointed_at = Signal(float)  # by a right click
    menu_wanted = Signal(QPoint)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Turns", _Turns([Column("Turn", _read_aloud)]))
        self.painter = TurnRows(self, workspace)
        self._numbers: dict[int, int] = {}
        self._fitting = False
        self.setItemDelegate(self.painter)
        self.horizontalHeader().hide()
        self.setMouseTracking(True)
        self.setEditTriggers(Table.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(Table.ScrollMode.ScrollPerPixel)
        self.verticalScrollBar().setSingleStep(self.painter.heading)
        self.verticalScrollBar().valueChanged.connect(self._fit_rows)
        self.setMinimumHeight(3 * self.painter.heading)

    @property
    def correcting(self) -> bool:
        return self.state() == Table.State.EditingState

    def show_turns(self, turns: Sequence[Turn]) -> None:
        """The selection stays with its turns, wherever they have moved to."""
        chosen = self.selected()
        self.rows.replace(turns)
        self._numbers = {turn.id: number for number, turn in enumerate(turns)}
        self.choose(chosen)
        self._fit_rows()

    def choose(self, turns: Sequence[Turn]) -> None:
        numbers = [self._numbers[turn.id] for turn in turns if turn.id in self._numbers]
        if len(numbers) == 1:
            how = QItemSelectionModel.SelectionFlag.ClearAndSelect
            self.selectionModel().select(self.rows.index(numbers[0], 0), how)
        else:
            ids = {turn.id for turn in turns}
            self.select(lambda turn: turn.id in ids)
        if numbers and not self.correcting:
            self.setAutoScroll(False)
            how = QItemSelectionModel.SelectionFlag.NoUpdate
            self.selectionModel().setCurrentIndex(self.rows.index(numbers[0], 0), how)
            self.setAutoScroll(True)

    def in_view(self, turn: Turn) -> bool:
        return self.visualRect(self._index(turn)).intersects(self.viewport().rect())

    def reveal(self, turn: Turn) -> None:
        """With a little of what came before."""
        index = self._index(turn)
        if index.isValid() and not self.viewport().rect().contains(self.visualRect(index)):
            self.scrollTo(index, Table.ScrollHint.PositionAtTop)
            bar, row = self.verticalScrollBar(), self.visualRect(index)
            lead = min(self.viewport().height() // 4, self.viewport().height() - row.height())
            bar.setValue(bar.value() - max(lead - row.top(), 0))
            self._keep_up_with(turn, reach=inf)

    def mark_heard(self, turns: Sequence[Turn], seconds: float) -> None:
        heard = {turn.id: word_spoken(turn, seconds) for turn in turns}
        if heard != self.painter.heard:
            self.painter.heard = heard
            for turn in turns:
                self._keep_up_with(turn, reach=self.painter.heading)
            self.viewport().update()

    def correct(self, turn: Turn) -> None:
        self.reveal(turn)
        self.edit(self._index(turn))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_rows()

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex().row()
        super().keyPressEvent(event)
        if self.currentIndex().row() != before:
            self._report_pick()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        over_word = self._word_at(event.position()) is not None
        self.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if over_word else Qt.CursorShape.ArrowCursor
        )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() != Qt.MouseButton.LeftButton or self.correcting:
            return
        if not event.modifiers() and len(self.selected()) == 1 and (word := self._word_at(event.position())):
            self.word_clicked.emit(word.start)
        else:
            self._report_pick()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse and (word := self._word_at(QPointF(event.pos()))):
            self.word_pointed_at.emit(word.start)
        self.menu_wanted.emit(event.globalPos())

    def _keep_up_with(self, turn: Turn, reach: float) -> None:
        """Scrolls on when the spoken word has left the foot of the view by no more than `reach`."""
        bottom, height = (
            self.painter.bottom_of_spoken(turn, self.visualRect(self._index(turn))),
            self.viewport().height(),
        )
        if bottom is not None and 0 < bottom - height <= reach:
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() + bottom - height // 3)

    def _report_pick(self) -> None:
        if len(chosen := self.selected()) == 1:
            self.picked.emit(chosen[0])

    def _index(self, turn: Turn) -> Index:
        return self.rows.index(self._numbers.get(turn.id, -1), 0)

    def _word_at(self, point: QPointF) -> Word | None:
        index = self.indexAt(point.toPoint())
        if not index.isValid():
            return None
        return self.painter.word_at(self.rows.items[index.row()], self.visualRect(index), point)

    def _fit_rows(self) -> None:
        """Only the rows in view are measured, since wrapping hours of words would stall the window."""
        if self._fitting or (top := self.rowAt(0)) < 0:
            return
        self._fitting, bar, width = True, self.verticalScrollBar(), self.viewport().width()
        at_end, grown = 0 < bar.value() == bar.maximum(), 0
        for number in range(max(top - ROWS_AHEAD, 0), len(self.rows.items)):
            if number > top and self.rowViewportPosition(number) - grown > 2 * self.viewport().height():
                break
            change = self.painter.height(self.rows.items[number], width) - self.rowHeight(number)
            self.setRowHeight(number, self.rowHeight(number) + change)
            grown += change if number < top else 0
        self.updateGeometries()
        bar.setValue(bar.maximum() if at_end else bar.value() + grown)
        self._fitting = False
