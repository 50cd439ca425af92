"""The live strip: who spoke in the last minute."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import pyqtgraph as pg
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QRegion

from sid_desktop.gui import theme
from sid_desktop.gui.charts.plot import Plot
from sid_desktop.gui.roster import Roster
from sid_desktop.gui.widgets.avatar import initials
from sid_desktop.gui.wording import speaker_name
from sid_desktop.quantities import clock
from sid_desktop.store.turn import Turn

STRIP_SECONDS = 60
TICK_SECONDS = 10


class Strip(Plot):
    """The last minute, scrolling by. People who speak at once share its height."""

    def __init__(self) -> None:
        axes = {"bottom": _ClockAxis("bottom", maxTickLength=3)}
        super().__init__("Who spoke in the last minute", axisItems=axes)
        self.blocks = _Blocks()
        self.addItem(self.blocks)
        self.invertY()
        self.hideAxis("left")
        self.setFixedHeight(3 * self.fontMetrics().height() + 8)
        self.setYRange(0, 1, padding=0)
        self.show_turns([], Roster(), 0)

    def show_turns(self, turns: Sequence[Turn], roster: Roster, now: float) -> None:
        recent = sorted(
            (turn for turn in turns if turn.end > now - STRIP_SECONDS), key=lambda turn: turn.start
        )
        self.blocks.show_turns(recent, roster)
        self.setXRange(max(0, now - STRIP_SECONDS), max(now, STRIP_SECONDS), padding=0)


def shares(turn: Turn, turns: Sequence[Turn]) -> Iterator[QRectF]:
    """The turn's parts of a strip one unit high, as others join in and leave. The earliest is on top."""
    company = [other for other in turns if other.start < turn.end and turn.start < other.end]
    changes = {
        time for other in company for time in (other.start, other.end) if turn.start <= time <= turn.end
    }
    for start, end in pairwise(sorted(changes)):
        speaking = [other for other in company if other.start < end and start < other.end]
        yield QRectF(start, speaking.index(turn) / len(speaking), end - start, 1 / len(speaking))


class _ClockAxis(pg.AxisItem):
    def tickSpacing(self, start: float, end: float, pixels: float) -> list[tuple[float, float]]:
        return [(TICK_SECONDS, 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [clock(value) for value in values]


class _Blocks(pg.GraphicsObject):
    def __init__(self) -> None:
        super().__init__()
        self.show_turns([], Roster())

    def show_turns(self, turns: Sequence[Turn], roster: Roster) -> None:
        self.turns, self._roster = turns, roster
        self.update()

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *options: object) -> None:
        to_pixels = painter.transform()
        visible = to_pixels.mapRect(self.viewRect()).adjusted(0, 0, 0, -3)
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for turn in self.turns:
            if parts := [to_pixels.mapRect(part) & visible for part in shares(turn, self.turns)]:
                whole = to_pixels.mapRect(QRectF(turn.start, 0, turn.end - turn.start, 1)) & visible
                self._draw(painter, turn, whole, parts)

    def _draw(self, painter: QPainter, turn: Turn, whole: QRectF, parts: Sequence[QRectF]) -> None:
        colour, own = self._roster.turn_colour(turn), QRegion()
        for part in parts:
            own += QRect(part.topLeft().toPoint(), part.bottomRight().toPoint())
        painter.save()
        painter.setClipRegion(own)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRoundedRect(whole.adjusted(0.5, 0, -0.5, 0), 4, 4)
        painter.restore()
        room, name = max(parts, key=lambda part: part.width() * part.height()), speaker_name(turn)
        fitting = (
            text
            for text in (name, initials(name))
            if painter.fontMetrics().horizontalAdvance(text) + 6 < room.width()
        )
        painter.setPen(theme.ink_on(colour))
        painter.drawText(room, Qt.AlignmentFlag.AlignCenter, next(fitting, ""))
