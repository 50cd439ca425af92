"""Labels that show users' text as it is. Qt's own would read a name like <b>x</b> as markup."""

import html
from unicodedata import bidirectional

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from sid_desktop.gui import theme

MENU_PIXELS = 360


def set_role(widget: QWidget, role: str) -> None:
    """Choose one of the stylesheet's variants."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def tooltip(text: str) -> str:
    """Tooltips have no plain mode, so this is markup that shows `text`."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def menu_text(text: str, pixels: int = MENU_PIXELS) -> str:
    """For menus and buttons, which would take an ampersand for the mark of a shortcut."""
    fitted = QFontMetrics(theme.font()).elidedText(text, Qt.TextElideMode.ElideMiddle, pixels)
    return fitted.replace("&", "&&")


def reads_leftwards(text: str) -> bool:
    return next((kind for kind in map(bidirectional, text) if kind in ("L", "R", "AL")), "L") != "L"


def isolated(text: str) -> str:
    """Gives `text` its own direction, so that a right-to-left name gets its ellipsis where it ends."""
    return f"\N{FIRST STRONG ISOLATE}{text}\N{POP DIRECTIONAL ISOLATE}"


def elided(text: str, metrics: QFontMetrics, width: int) -> str:
    fitted = metrics.elidedText(isolated(text), Qt.TextElideMode.ElideRight, width)
    # A chart replays its labels run by run, which loses the isolate.
    return fitted.replace("…", "…\N{RIGHT-TO-LEFT MARK}") if reads_leftwards(text) else fitted


class Label(QLabel):
    def __init__(self, text: str = "", role: str = "", scale: float = 1.0, bold: bool = False) -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setFont(theme.font(scale, bold))
        self.setProperty("role", role)

    def say(self, text: str, role: str) -> None:
        self.setText(text)
        set_role(self, role)


class Paragraph(Label):
    """Text that wraps."""

    def __init__(self, text: str = "", role: str = "", scale: float = 1.0) -> None:
        super().__init__(text, role, scale)
        self.setWordWrap(True)
        self.setMinimumWidth(80)  # or one long name or path would widen the window


class Line(Label):
    """One line that takes the room it is given, and ends in an ellipsis when that is too little."""

    def __init__(self, text: str = "", role: str = "", scale: float = 1.0, bold: bool = False) -> None:
        super().__init__(text, role, scale, bold)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        # The same for every script, so that the layout holds still when the name changes.
        return QSize(0, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._fit(painter)
            metrics = painter.fontMetrics()
            overhang = max(0, -metrics.boundingRect(self.text()[:1]).left())  # the hook of a J
            room = self.rect().adjusted(overhang, 0, 0, 0)
            text = elided(self.text(), metrics, room.width())
            painter.drawText(room, self.alignment() | Qt.AlignmentFlag.AlignAbsolute, text)

    def _fit(self, painter: QPainter) -> None:
        """A heading gives up to half of its size before it gives up letters."""
        font, needed = self.font(), self.fontMetrics().horizontalAdvance(self.text())
        if needed > self.width():
            shrunk = font.pointSizeF() * max(0.5, 0.97 * self.width() / needed)
            font.setPointSizeF(max(shrunk, min(font.pointSizeF(), theme.font().pointSizeF())))
            painter.setFont(font)


def heading(text: str = "") -> Line:
    return Line(text, scale=1.6, bold=True)


def caption(text: str) -> Label:
    return Label(text, "muted", bold=True)
