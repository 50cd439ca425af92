"""Where the parts of the timeline lie, and how they are painted."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from math import ceil, floor

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from sid_desktop.gui import theme
from sid_desktop.gui.review.lane import Lane
from sid_desktop.gui.review.loudness import Loudness
from sid_desktop.gui.widgets.text import elided
from sid_desktop.quantities import clock
from sid_desktop.store.turn import Turn

TICK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 28800)
NUMBER_KEYS = 9
STROKE_PIXELS = 3  # from one stroke of the waveform to the next
ROUNDED_FROM_PIXELS = 5
REACH_PIXELS = 4  # how near the pointer must come to a thin block, or to an edge
ICON_PIXELS = 20
_MIDDLE = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignAbsolute


@dataclass(frozen=True)
class Scene:
    """The ruler and the waveform stay on top. The lanes scroll beneath them, with names at the left."""

    lanes: Sequence[Lane]
    loudness: Loudness | None
    start: float
    seconds: float
    ruler: QRectF
    waveform: QRectF
    plot: QRectF
    lane_height: float
    scrolled: float

    def x_of(self, seconds: float) -> float:
        return self.plot.left() + (seconds - self.start) / self.seconds * self.plot.width()

    def time_at(self, x: float) -> float:
        return self.start + (x - self.plot.left()) / self.plot.width() * self.seconds

    def band(self, number: int) -> QRectF:
        """A lane with its name."""
        top = self.plot.top() + number * self.lane_height - self.scrolled
        return QRectF(0, top, self.plot.right(), self.lane_height)

    def block(self, number: int, start: float, end: float) -> QRectF:
        band, inset = self.band(number), self.lane_height / 6
        left, right = max(self.x_of(start), 0), min(self.x_of(end), 2 * self.plot.right())
        width = max(right - left, 0)  # under a pixel it is widened, but not so much that hours of turns fuse
        return QRectF(left, band.top() + inset, max(width, width**0.35), band.height() - 2 * inset)

    def lane_at(self, point: QPointF) -> int | None:
        number = floor((point.y() - self.plot.top() + self.scrolled) / self.lane_height)
        return number if point.y() >= self.plot.top() and number < len(self.lanes) else None

    def turn_at(self, point: QPointF) -> Turn | None:
        if (number := self.lane_at(point)) is None or point.x() < self.plot.left():
            return None
        x, moment = point.x(), self.time_at(point.x())
        near = self.lanes[number].between(self.time_at(x - REACH_PIXELS), self.time_at(x + REACH_PIXELS))
        return min(near, key=lambda turn: max(turn.start - moment, moment - turn.end), default=None)

    def paint(self, painter: QPainter, selected: Collection[int]) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_ruler(painter)
        if self.loudness:
            self._paint_waveform(painter, self.loudness)
        for number in self._lanes_in_view():
            painter.setClipRect(QRectF(0, self.plot.top(), self.plot.right(), self.plot.height()))
            self._paint_name(painter, number)
            painter.setClipRect(self.plot)
            self._paint_turns(painter, number, selected)

    def _lanes_in_view(self) -> range:
        last = ceil((self.scrolled + self.plot.height()) / self.lane_height)
        return range(floor(self.scrolled / self.lane_height), min(last, len(self.lanes)))

    def _ticks(self, label_width: float) -> Iterator[int]:
        least = label_width * self.seconds / self.plot.width()
        step = next((step for step in TICK_SECONDS if step >= least), TICK_SECONDS[-1])
        yield from range(ceil(self.start / step) * step, floor(self.start + self.seconds) + 1, step)

    def _paint_ruler(self, painter: QPainter) -> None:
        colours = theme.current()
        painter.setFont(theme.font(0.85))
        width = painter.fontMetrics().horizontalAdvance(clock(self.start + self.seconds)) + 6
        bottom = min(self.plot.bottom(), self.band(len(self.lanes)).top())
        for tick in self._ticks(width + 20):
            x = round(self.x_of(tick))
            painter.fillRect(QRectF(x, self.ruler.top(), 1, bottom - self.ruler.top()), QColor(colours.hover))
            if x + width <= self.ruler.right():
                painter.setPen(QColor(colours.muted))
                painter.drawText(
                    QRectF(x + 4, self.ruler.top(), width, self.ruler.height()), _MIDDLE, clock(tick)
                )

    def _paint_waveform(self, painter: QPainter, loudness: Loudness) -> None:
        """Each stroke has the colour of whoever speaks most in it."""
        step = STROKE_PIXELS * self.seconds / self.plot.width()
        # The strokes are tied to the clock and not to the screen, or they would flicker as the view moves.
        edges = step * np.arange(ceil(self.start / step), floor((self.start + self.seconds) / step) + 1)
        if len(edges) < 2:
            return
        spoken = np.array([np.zeros(len(edges) - 1), *(lane.spoken(edges) for lane in self.lanes)])
        colours = [QColor(theme.current().disabled), *(lane.colour for lane in self.lanes)]
        heights = np.maximum(loudness.heights(edges) * (self.waveform.height() - 8), 1)
        left, middle = round(self.x_of(edges[0])), self.waveform.center().y()
        for number, (height, voice) in enumerate(zip(heights.tolist(), spoken.argmax(axis=0), strict=True)):
            stroke = QRectF(left + number * STROKE_PIXELS, middle - height / 2, STROKE_PIXELS - 1, height)
            painter.fillRect(stroke, colours[voice])

    def _paint_name(self, painter: QPainter, number: int) -> None:
        lane, band, colours = self.lanes[number], self.band(number), theme.current()
        painter.fillRect(QRectF(0, round(band.top()), band.width(), 1), QColor(colours.hover))
        room = QRectF(2, band.top(), self.plot.left() - 10, band.height())
        painter.setFont(theme.font(0.85))
        painter.setPen(QColor(colours.muted))
        digit, share = (painter.fontMetrics().horizontalAdvance(text) + 4 for text in ("9", "99%"))
        if number < NUMBER_KEYS:
            painter.drawText(room, _MIDDLE, str(number + 1))
        painter.drawText(room, _MIDDLE | Qt.AlignmentFlag.AlignRight, f"{lane.share:.0%}")
        icon = QRect(
            round(room.left() + digit), round(band.center().y() - ICON_PIXELS / 2), *[ICON_PIXELS] * 2
        )
        lane.icon.paint(painter, icon)
        room.adjust(digit + ICON_PIXELS + 5, 0, -share, 0)
        painter.setFont(theme.font())
        painter.setPen(QColor(colours.text))
        name = elided(lane.name, painter.fontMetrics(), int(room.width()))
        painter.drawText(room, _MIDDLE, name)

    def _paint_turns(self, painter: QPainter, number: int, selected: Collection[int]) -> None:
        lane = self.lanes[number]
        outlined = []
        painter.setPen(Qt.PenStyle.NoPen)
        for turn in lane.between(self.start, self.start + self.seconds):
            box = self.block(number, turn.start, turn.end)
            paint_block(painter, box, lane.colour, turn.doubtful)
            if turn.id in selected:
                outlined.append(box)
        painter.setPen(QPen(QColor(theme.current().text), 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for box in outlined:
            painter.drawRoundedRect(box, 3, 3)


def paint_block(painter: QPainter, box: QRectF, colour: QColor, doubtful: bool) -> None:
    """A doubtful turn is pale and hatched."""
    fill = QColor(colour)
    fill.setAlpha(110 if doubtful else 255)
    if box.width() < ROUNDED_FROM_PIXELS:
        painter.fillRect(box, fill)
        return
    for brush in [QBrush(fill), *([QBrush(colour, Qt.BrushStyle.BDiagPattern)] if doubtful else [])]:
        painter.setBrush(brush)
        painter.drawRoundedRect(box.adjusted(0.5, 0, -0.5, 0), 3, 3)
