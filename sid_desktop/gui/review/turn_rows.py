"""How a turn is drawn in the list: who and when, and beneath that the words."""

from bisect import bisect_right
from itertools import accumulate
from math import ceil

from PySide6.QtCore import QAbstractItemModel, QEvent, QObject, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtWidgets import QPlainTextEdit, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from sid_desktop.gui import theme
from sid_desktop.gui.widgets.table import Index, Table
from sid_desktop.gui.widgets.text import elided
from sid_desktop.gui.wording import speaker_name
from sid_desktop.gui.workspace import Workspace
from sid_desktop.quantities import clock, length
from sid_desktop.store.turn import Turn, Word

MARGIN, ICON_PIXELS, INDENT = 8, 20, 36
DOUBTFUL = "Not sure"
_MIDDLE = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignAbsolute


class Paragraph:
    """A turn's words, wrapped to a width."""

    def __init__(self, turn: Turn, width: int) -> None:
        self._words, self._text = turn.words, turn.text
        self._layout = QTextLayout(self._text, theme.font())
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self._layout.setTextOption(option)
        self.height = 0.0
        self._layout.beginLayout()
        while (line := self._layout.createLine()).isValid():
            line.setLineWidth(width)
            line.setPosition(QPointF(0, self.height))
            self.height += line.height() + 2
        self._layout.endLayout()

    def word_at(self, point: QPointF) -> Word | None:
        for line in map(self._layout.lineAt, range(self._layout.lineCount())):
            if line.naturalTextRect().adjusted(0, 0, 0, 2).contains(point):
                position = line.xToCursor(point.x(), line.CursorPosition.CursorOnCharacter)
                return self._words[max(bisect_right(self._spans(), position, key=lambda s: s[0]) - 1, 0)]
        return None

    def bottom_of(self, word: Word) -> float:
        start, _ = self._spans()[self._words.index(word)]
        return self._layout.lineForTextPosition(start).rect().bottom()

    def paint(self, painter: QPainter, corner: QPointF, spoken: Word | None) -> None:
        marks = []
        if spoken:
            mark, style = QTextLayout.FormatRange(), QTextCharFormat()
            style.setBackground(QColor(theme.current().accent))
            style.setForeground(QColor("white"))
            mark.start, mark.length = self._spans()[self._words.index(spoken)]
            mark.format = style
            marks.append(mark)
        self._layout.draw(painter, corner, marks)

    def _spans(self) -> list[tuple[int, int]]:
        """Each word's start and length in the text. Qt counts in UTF-16, where an emoji takes two places."""
        units = [0, *accumulate(1 + (ord(character) > 0xFFFF) for character in self._text)]
        spans, end = [], 0
        for word in self._words:
            start = max(self._text.find(word.text, end), end)
            end = min(start + len(word.text), len(self._text))
            spans.append((units[start], units[end] - units[start]))
        return spans


def word_spoken(turn: Turn, seconds: float) -> Word | None:
    begun = bisect_right(turn.words, seconds, key=lambda word: word.start)
    return turn.words[begun - 1] if begun and seconds < turn.end else None


class TurnRows(QStyledItemDelegate):
    corrected = Signal(object, str)  # a turn, and its new text

    def __init__(self, table: Table[Turn], workspace: Workspace) -> None:
        super().__init__(table)
        self._table, self._workspace = table, workspace
        self.heard: dict[int, Word | None] = {}  # the turns under the playhead, each with its word
        self.heading = table.fontMetrics().height() + 11

    def height(self, turn: Turn, width: int) -> int:
        return self.heading + (ceil(self._paragraph(turn, width).height) + 4 if turn.words else 0)

    def word_at(self, turn: Turn, row: QRect, point: QPointF) -> Word | None:
        return self._paragraph(turn, row.width()).word_at(point - self._corner(row)) if turn.words else None

    def bottom_of_spoken(self, turn: Turn, row: QRect) -> int | None:
        if (word := self.heard.get(turn.id)) and word in turn.words:
            return round(self._corner(row).y() + self._paragraph(turn, row.width()).bottom_of(word))
        return None

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        turn, row = self._table.rows.items[index.row()], option.rect
        colours, roster = theme.current(), self._workspace.roster
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(row)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.fillRect(row, QColor(colours.card))
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setBrush(QColor(colours.selection))
            painter.drawRoundedRect(row.adjusted(0, 1, 0, -1), 6, 6)
        if turn.id in self.heard:
            painter.setBrush(roster.turn_colour(turn))
            painter.drawRoundedRect(QRectF(row.left() + 1, row.top() + 5, 3, row.height() - 10), 1.5, 1.5)
        top = row.top() + (self.heading - ICON_PIXELS) // 2
        roster.turn_icon(turn).paint(painter, QRect(row.left() + MARGIN, top, ICON_PIXELS, ICON_PIXELS))
        self._paint_heading(
            painter, turn, QRect(row.left() + INDENT, row.top(), self._room(row.width()), self.heading)
        )
        if turn.words:
            painter.setPen(QColor(colours.text))
            self._paragraph(turn, row.width()).paint(painter, self._corner(row), self.heard.get(turn.id))
        painter.restore()

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        turn = self._table.rows.items[index.row()]
        field = _Correction(parent, turn)
        field.setAccessibleName(f"What {speaker_name(turn)} said")
        return field

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Nothing, or a refresh of the list would wipe what is being typed."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, _Correction)
        if editor.document().isModified():
            editor.document().setModified(False)
            self.corrected.emit(editor.turn, editor.toPlainText())

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        box = option.rect.adjusted(INDENT - 6, self.heading - 8, 0, self.heading)
        box.setHeight(max(box.height(), 3 * self.heading))
        view = self._table.viewport().rect()
        box.moveBottom(min(box.bottom(), view.bottom()))
        editor.setGeometry(box & view)

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        """Enter ends the correction, as a turn has no line breaks."""
        pressed = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key()
        if pressed in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.commitData.emit(editor)
            self.closeEditor.emit(editor)
            return True
        return super().eventFilter(editor, event)

    def _paint_heading(self, painter: QPainter, turn: Turn, room: QRect) -> None:
        colours = theme.current()
        painter.setFont(theme.font(0.9))
        metrics = painter.fontMetrics()
        painter.setPen(QColor(colours.muted))
        for text, widest in ((length(turn.seconds), "00.0 s"), (clock(turn.start), "")):
            painter.drawText(room, _MIDDLE | Qt.AlignmentFlag.AlignRight, text)
            room.setRight(room.right() - max(map(metrics.horizontalAdvance, (text, widest))) - MARGIN)
        if turn.doubtful:
            width = metrics.horizontalAdvance(DOUBTFUL) + 12
            badge = QRect(room.right() - width, room.top() + 5, width, room.height() - 10)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.warning_fill))
            painter.drawRoundedRect(badge, 6, 6)
            painter.setPen(QColor(colours.text))
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, DOUBTFUL)
            room.setRight(badge.left() - 4)
        painter.setFont(theme.font(bold=bool(turn.words)))
        painter.setPen(QColor(colours.text))
        painter.drawText(room, _MIDDLE, elided(speaker_name(turn), painter.fontMetrics(), room.width()))

    def _room(self, width: int) -> int:
        return width - INDENT - MARGIN

    def _paragraph(self, turn: Turn, width: int) -> Paragraph:
        return Paragraph(turn, self._room(width))

    def _corner(self, row: QRect) -> QPointF:
        return QPointF(row.left() + INDENT, row.top() + self.heading - 3)


class _Correction(QPlainTextEdit):
    def __init__(self, parent: QWidget, turn: Turn) -> None:
        super().__init__(parent, tabChangesFocus=True)
        self.turn = turn
        self.setPlainText(turn.text)
        self.moveCursor(self.textCursor().MoveOperation.End)
