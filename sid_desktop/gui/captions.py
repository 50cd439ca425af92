"""The last few speakers, each above their words if there are any."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QColor, QFont, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from sid_desktop.gui import theme
from sid_desktop.gui.roster import Roster
from sid_desktop.gui.widgets.text import isolated, reads_leftwards
from sid_desktop.gui.wording import speaker_name
from sid_desktop.store.turn import Turn

NAME_SCALE = 0.8  # of the words' size


class Caption(NamedTuple):
    name: str
    colour: QColor
    text: str


def caption_lines(turns: Sequence[Turn], roster: Roster) -> list[Caption]:
    """Each turn's words get the name again, so that it is never far.

    A turn without words shows only until a later one has some, and shares its line with the speaker's others.
    """
    lines, last_worded = [], max((row for row, turn in enumerate(turns) if turn.words), default=0)
    shown = (turn for row, turn in enumerate(turns) if turn.words or row >= last_worded)
    for who, run in groupby(shown, lambda turn: (speaker_name(turn), roster.turn_colour(turn))):
        lines += [Caption(*who, text) for text in [turn.text for turn in run if turn.words] or [""]]
    return lines


class Captions(QTextEdit):
    """It stays at the newest words, unless the user has scrolled back."""

    def __init__(self) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False, tabChangesFocus=True)
        self.setAccessibleName("Captions")
        self.setAcceptDrops(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.lines: Sequence[Caption] = []
        self._scale, self._at_end = 1.0, True
        bar = self.verticalScrollBar()
        bar.actionTriggered.connect(self._note_scrolling)
        bar.rangeChanged.connect(lambda least, most: bar.setValue(most) if self._at_end else None)

    def sizeHint(self) -> QSize:
        return QSize(0, 0)

    minimumSizeHint = sizeHint

    def set_scale(self, scale: float) -> None:
        self._scale = scale
        self._write()

    def show_lines(self, lines: Sequence[Caption]) -> None:
        if lines != self.lines:
            self.lines = lines
            self._write()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and "lines" in self.__dict__:
            self._write()

    def _note_scrolling(self) -> None:
        bar = self.verticalScrollBar()
        self._at_end = bar.sliderPosition() >= bar.maximum()

    def _write(self) -> None:
        bar, cursor = self.verticalScrollBar(), QTextCursor(self.document())
        position = bar.value()
        words, name = theme.font(self._scale), theme.font(max(1.0, NAME_SCALE * self._scale), bold=True)
        block, ways = QTextBlockFormat(), Qt.LayoutDirection
        block.setTopMargin(5 * self._scale)
        cursor.beginEditBlock()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.removeSelectedText()
        for line in self.lines:
            if cursor.position():
                cursor.insertBlock()
            block.setLayoutDirection(ways.RightToLeft if reads_leftwards(line.text) else ways.LeftToRight)
            cursor.setBlockFormat(block)
            cursor.insertText("● ", _ink(name, line.colour))
            cursor.insertText(isolated(line.name), _ink(name, QColor(theme.current().muted)))
            if line.text:
                cursor.insertText(f"\N{LINE SEPARATOR}{line.text}", _ink(words, QColor(theme.current().text)))
        cursor.endEditBlock()
        bar.setValue(bar.maximum() if self._at_end else position)


def _ink(font: QFont, colour: QColor) -> QTextCharFormat:
    ink = QTextCharFormat()
    ink.setFont(font)
    ink.setForeground(colour)
    return ink
