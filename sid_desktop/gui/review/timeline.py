"""The waveform and a lane for each voice, and all that the mouse does there."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame, QToolTip, QWidget

from sid_desktop.gui import theme
from sid_desktop.gui.review.lane import Lane
from sid_desktop.gui.review.loudness import Loudness
from sid_desktop.gui.review.scene import ICON_PIXELS, REACH_PIXELS, Scene, paint_block
from sid_desktop.gui.widgets.text import tooltip
from sid_desktop.quantities import clock, count, length
from sid_desktop.store.turn import Turn

ZOOM = 1.6  # for each step
CLOSEST_SECONDS = 2.0
SHORTEST_TURN_SECONDS = 0.1
LEGIBLE_TURN_PIXELS = 12
WHEEL_NOTCH = 120


class _Grip(Enum):
    START = auto()
    END = auto()
    TURN = auto()
    VIEW = auto()


@dataclass
class _Drag:
    origin: QPointF
    moment: float  # under the pointer when it was pressed
    lane: int | None
    turn: Turn | None
    point: QPointF
    grip: _Grip | None = None  # settled once the pointer has really moved


class Timeline(QAbstractScrollArea):
    """The horizontal scroll bar holds the span in view, in milliseconds."""

    picked = Signal(
        float, object, bool
    )  # a moment, the turn there or None, and whether it joins the selection
    activated = Signal(float)
    resized = Signal(object, float, float)  # a turn, and its new start and end
    carried = Signal(object, object)  # a turn, and the lane that it was dropped on
    lane_picked = Signal(object)
    lane_activated = Signal(object)
    turn_menu_wanted = Signal(QPoint)
    lane_menu_wanted = Signal(object, QPoint)

    def __init__(self, duration: float) -> None:
        super().__init__()
        self.lanes: Sequence[Lane] = ()
        self.playhead = 0.0
        self._duration = max(duration, CLOSEST_SECONDS)
        self._loudness: Loudness | None = None
        self._selected: set[int] = set()
        self._drag: _Drag | None = None
        self._picture: QPixmap | None = None  # all but the playhead, which moves thirty times a second
        self._widest_name = 0
        self.setAccessibleName("Timeline of who spoke when")
        self.setAccessibleDescription("Left and right move the playhead. Plus and minus zoom.")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCornerWidget(QWidget())
        self.viewport().setMouseTracking(True)
        self.show_span(0, self._duration)

    @property
    def dragging(self) -> bool:
        return self._drag is not None

    @property
    def scene(self) -> Scene:
        bar, size, line = self.horizontalScrollBar(), self.viewport().size(), self.fontMetrics().height()
        names = min(self._widest_name + ICON_PIXELS + 4 * line, 0.36 * size.width())
        width, spare = max(size.width() - names, 1), size.height() - line - 4
        thinnest = line + 9
        waveform = (
            min(max(spare - len(self.lanes) * 2 * thinnest, 2.5 * line), 7 * line) if self._loudness else 0
        )
        top = round(line + 4 + waveform)
        return Scene(
            self.lanes,
            self._loudness,
            start=bar.value() / 1000,
            seconds=bar.pageStep() / 1000,
            ruler=QRectF(names, 0, width, line + 4),
            waveform=QRectF(names, line + 4, width, waveform),
            plot=QRectF(names, top, width, size.height() - top),
            lane_height=min(max((size.height() - top) // max(len(self.lanes), 1), thinnest), 2.4 * thinnest),
            scrolled=self.verticalScrollBar().value(),
        )

    def show_lanes(self, lanes: Sequence[Lane], duration: float) -> None:
        """A meeting grows while it is live, and a view of all of it grows along."""
        scene, whole = self.scene, not self.horizontalScrollBar().maximum()
        self.lanes, self._duration = lanes, max(duration, CLOSEST_SECONDS)
        self.show_span(scene.start, self._duration if whole else scene.seconds)
        self._widest_name = max(
            (self.fontMetrics().horizontalAdvance(lane.name) for lane in lanes), default=0
        )
        self._fit_lanes()

    def show_loudness(self, loudness: Loudness | None) -> None:
        self._loudness = loudness
        self._fit_lanes()

    def show_selection(self, turns: Collection[Turn]) -> None:
        self._selected = {turn.id for turn in turns}
        self.redraw()

    def show_span(self, start: float, seconds: float) -> None:
        bar, span = (
            self.horizontalScrollBar(),
            round(1000 * min(max(seconds, CLOSEST_SECONDS), self._duration)),
        )
        bar.setRange(0, round(1000 * self._duration) - span)
        bar.setPageStep(span)
        bar.setSingleStep(span // 10)
        bar.setValue(round(1000 * start))
        self.redraw()

    def reveal(self, turn: Turn, closely: bool = False) -> None:
        """Scroll to a turn. With `closely`, also zoom in if it is too thin to see."""
        scene, bar = self.scene, self.verticalScrollBar()
        legible = turn.seconds * scene.plot.width() / LEGIBLE_TURN_PIXELS
        seconds = min(scene.seconds, legible) if closely else scene.seconds
        if seconds < scene.seconds or turn.end < scene.start or turn.start > scene.start + seconds:
            self.show_span(turn.start - seconds / 4, seconds)
        for number, lane in enumerate(self.lanes):
            if lane.who == turn.who:
                top = round(number * scene.lane_height)
                bar.setValue(min(max(bar.value(), round(top + scene.lane_height - scene.plot.height())), top))

    def move_playhead(self, seconds: float) -> None:
        """The view turns the page when the playhead walks out of it."""
        scene = self.scene
        was_in_view, is_in_view = (0 <= at - scene.start <= scene.seconds for at in (self.playhead, seconds))
        if was_in_view and not is_in_view and not self._drag:
            self.show_span(seconds - scene.seconds / 20, scene.seconds)
        self.playhead = seconds
        self.viewport().update()

    def zoom(self, steps: float, around: float | None = None) -> None:
        scene = self.scene
        if around is None:
            in_view = 0 <= self.playhead - scene.start <= scene.seconds
            around = self.playhead if in_view else scene.start + scene.seconds / 2
        seconds = min(max(scene.seconds * ZOOM**-steps, CLOSEST_SECONDS), self._duration)
        self.show_span(around - (around - scene.start) * seconds / scene.seconds, seconds)

    def redraw(self) -> None:
        self._picture = None
        self.viewport().update()

    def minimumSizeHint(self) -> QSize:
        return QSize(240, 7 * self.fontMetrics().height())

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_lanes()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        self.redraw()  # the theme or the font may be new

    def paintEvent(self, event: QPaintEvent) -> None:
        scene, density = self.scene, self.devicePixelRatioF()
        if not self._picture or self._picture.devicePixelRatio() != density:
            self._picture = QPixmap(self.viewport().size() * density)
            self._picture.setDevicePixelRatio(density)
            self._picture.fill(QColor(theme.current().card))
            with QPainter(self._picture) as painter:
                scene.paint(painter, self._selected)
        with QPainter(self.viewport()) as painter:
            painter.drawPixmap(0, 0, self._picture)
            painter.setClipRect(QRectF(scene.plot.left() - 1, 0, scene.plot.width() + 1, scene.plot.bottom()))
            bottom = scene.band(len(self.lanes)).top()
            painter.fillRect(
                QRectF(scene.x_of(self.playhead) - 1, 0, 2, bottom), QColor(theme.current().text)
            )
            if self._drag:
                self._paint_drag(painter, self._drag)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            scene, point = self.scene, event.position()
            self._drag = _Drag(
                point, scene.time_at(point.x()), scene.lane_at(point), scene.turn_at(point), point
            )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if not (drag := self._drag):
            on_edge = self._edge_at(point) is not None
            self.viewport().setCursor(Qt.CursorShape.SizeHorCursor if on_edge else Qt.CursorShape.ArrowCursor)
            return
        drag.point = point
        drag.grip = drag.grip or self._grip(drag)
        if drag.grip is _Grip.VIEW:
            scene = self.scene
            self.show_span(scene.start + drag.moment - scene.time_at(point.x()), scene.seconds)
        self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        self.viewport().update()
        if not drag or drag.grip is _Grip.VIEW:
            return
        if drag.grip is _Grip.TURN:
            if (lane := self.scene.lane_at(drag.point)) not in (None, drag.lane):
                self.carried.emit(drag.turn, self.lanes[lane or 0])
        elif drag.grip and drag.turn:
            self.resized.emit(drag.turn, *self._dragged_span(drag, drag.turn))
        elif drag.origin.x() >= self.scene.plot.left():
            joining = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
            self.picked.emit(self._within(drag.moment), drag.turn, bool(event.modifiers() & joining))
        elif drag.lane is not None:
            self.lane_picked.emit(self.lanes[drag.lane])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        scene, point = self.scene, event.position()
        if point.x() >= scene.plot.left():
            self.activated.emit(self._within(scene.time_at(point.x())))
        elif (lane := scene.lane_at(point)) is not None:
            self.lane_activated.emit(self.lanes[lane])

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        scene, point = self.scene, QPointF(event.pos())
        turn, lane = scene.turn_at(point), scene.lane_at(point)
        if event.reason() != QContextMenuEvent.Reason.Mouse:
            self.turn_menu_wanted.emit(event.globalPos())
        elif turn:
            if turn.id not in self._selected or len(self._selected) == 1:
                self.picked.emit(self._within(scene.time_at(point.x())), turn, False)
            self.turn_menu_wanted.emit(event.globalPos())
        elif lane is not None:
            self.lane_menu_wanted.emit(self.lanes[lane], event.globalPos())

    def wheelEvent(self, event: QWheelEvent) -> None:
        """It zooms, except over lanes that have somewhere to scroll to."""
        scene, turned, held = self.scene, event.angleDelta(), event.modifiers()
        scrolls = self.verticalScrollBar().maximum() and event.position().y() >= scene.plot.top()
        if abs(turned.x()) > abs(turned.y()) or held & Qt.KeyboardModifier.ShiftModifier:
            notches = (turned.x() or turned.y()) / WHEEL_NOTCH
            self.show_span(scene.start - notches * scene.seconds / 10, scene.seconds)
        elif scrolls and not held & Qt.KeyboardModifier.ControlModifier:
            super().wheelEvent(event)
        else:
            self.zoom(turned.y() / WHEEL_NOTCH, scene.time_at(max(event.position().x(), scene.plot.left())))

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), tooltip(self._describe(QPointF(event.pos()))), self)
            return True
        return super().viewportEvent(event)

    def _describe(self, point: QPointF) -> str:
        scene = self.scene
        if (number := scene.lane_at(point)) is None:
            return ""
        lane = self.lanes[number]
        if turn := scene.turn_at(point):
            doubt = ". This may be someone else." if turn.doubtful else ""
            return f"{lane.name}, {length(turn.seconds)} from {clock(turn.start)}{doubt}"
        return f"{lane.name}: {count(len(lane.turns), 'turn')}" if point.x() < scene.plot.left() else ""

    def _fit_lanes(self) -> None:
        scene, bar = self.scene, self.verticalScrollBar()
        bar.setRange(0, max(round(len(self.lanes) * scene.lane_height - scene.plot.height()), 0))
        bar.setPageStep(round(scene.plot.height()))
        bar.setSingleStep(round(scene.lane_height))
        self.redraw()

    def _within(self, seconds: float) -> float:
        return min(max(seconds, 0.0), self._duration)

    def _edge_at(self, point: QPointF) -> _Grip | None:
        scene = self.scene
        if turn := scene.turn_at(point):
            left, right = scene.x_of(turn.start), scene.x_of(turn.end)
            distance, _, grip = min(
                (abs(point.x() - left), 0, _Grip.START), (abs(point.x() - right), 1, _Grip.END)
            )
            if distance <= REACH_PIXELS and right - left >= LEGIBLE_TURN_PIXELS:
                return grip
        return None

    def _grip(self, drag: _Drag) -> _Grip | None:
        moved, edge = drag.point - drag.origin, self._edge_at(drag.origin)
        if moved.manhattanLength() < (REACH_PIXELS if edge else QApplication.startDragDistance()):
            return None
        if drag.turn and abs(moved.y()) > abs(moved.x()):
            return _Grip.TURN
        return edge or _Grip.VIEW

    def _dragged_span(self, drag: _Drag, turn: Turn) -> tuple[float, float]:
        shift = self.scene.time_at(drag.point.x()) - drag.moment
        if drag.grip is _Grip.START:
            return min(self._within(turn.start + shift), turn.end - SHORTEST_TURN_SECONDS), turn.end
        if drag.grip is _Grip.END:
            return turn.start, max(self._within(turn.end + shift), turn.start + SHORTEST_TURN_SECONDS)
        return turn.start, turn.end

    def _paint_drag(self, painter: QPainter, drag: _Drag) -> None:
        """Where the turn would be, if the button were let go now."""
        lane = self.scene.lane_at(drag.point) if drag.grip is _Grip.TURN else drag.lane
        if drag.turn and drag.grip not in (None, _Grip.VIEW) and lane is not None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(theme.current().text))
            box = self.scene.block(lane, *self._dragged_span(drag, drag.turn))
            paint_block(painter, box, self.lanes[lane].colour, doubtful=True)
