"""Layouts written as expressions: `row(back, STRETCH, (name, 2))`. A number after a part is its stretch."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from sid_desktop.gui.widgets.text import Label, caption

STRETCH = None
GAP = 10
PAGE_MARGIN = 16

Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def row(*parts: Part, gap: int = GAP, margin: int = 0) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, gap, margin)


def column(*parts: Part, gap: int = GAP, margin: int = 0) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, gap, margin)


class Adaptive(QWidget):
    """A row that becomes a column when it is narrower than `below` pixels."""

    def __init__(self, *parts: Part, below: int, gap: int = GAP) -> None:
        super().__init__()
        self._below, self._box = below, row(*parts, gap=gap)
        self.setLayout(self._box)

    def minimumSizeHint(self) -> QSize:
        items = map(self._box.itemAt, range(self._box.count()))
        return QSize(
            max(item.minimumSize().width() for item in items if item), self._box.minimumSize().height()
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        way = QBoxLayout.Direction
        self._box.setDirection(way.TopToBottom if self.width() < self._below else way.LeftToRight)


def labelled(fields: Mapping[str, QWidget]) -> QFormLayout:
    form = QFormLayout()
    for text, field in fields.items():
        label = Label(text)
        label.setBuddy(field)
        label.setMinimumHeight(round(1.8 * label.sizeHint().height()))  # level with the field's own text
        form.addRow(label, field)
    return form


def frame(layout: QLayout, role: str = "") -> QFrame:
    widget = QFrame()
    widget.setProperty("role", role)
    widget.setLayout(layout)
    return widget


def card(*parts: Part) -> QFrame:
    return frame(column(*parts, gap=6, margin=12), "card")


def caption_card(title: str, *parts: Part) -> QFrame:
    return card(caption(title), *parts)


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidgetResizable(True)
    area.setWidget(content)
    return area


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], gap: int, margin: int) -> QBoxLayout:
    layout.setSpacing(gap)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout
