"""A person's disc: their colour and, since colour is never the only cue, their initials."""

from functools import lru_cache

from PySide6.QtCore import QRectF, Qt, QTextBoundaryFinder
from PySide6.QtGui import QColor, QFontMetricsF, QIcon, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from sid_desktop.gui import theme

TEXT_WIDTH = 0.66  # of the disc's


class Avatar(QWidget):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self._face: tuple[str, QColor | None] = ("", None)

    def show_person(self, name: str, colour: QColor | None) -> None:
        """Without a colour, the disc is a dashed outline: nobody, or nobody known."""
        if (name, colour) != self._face:
            self._face = (name, colour)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            _draw(painter, self.width(), initials(self._face[0]), self._face[1])


def avatar_icon(name: str, colour: QColor | None) -> QIcon:
    return _icon(initials(name), colour.name() if colour else None)


def initials(name: str) -> str:
    """Of the first and the last word. A short number stays whole, so that guest 12 is not guest 1."""
    first, *others = name.split() or [""]
    last = next((word for word in reversed(others) if word[0].isalnum()), "")
    return initial(first) + (last if last.isdecimal() and len(last) <= 2 else initial(last))


def initial(word: str) -> str:
    """The first whole character, with its accents."""
    length = QTextBoundaryFinder(QTextBoundaryFinder.BoundaryType.Grapheme, word).toNextBoundary()
    return word.encode("utf-16-le")[: 2 * length].decode("utf-16-le").upper()


@lru_cache(maxsize=512)
def _icon(letters: str, colour: str | None) -> QIcon:
    pixmap = QPixmap(66, 66)  # enough for a list on a screen of triple density
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        _draw(painter, pixmap.width(), letters, QColor(colour) if colour else None)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)  # or Qt would tint it
    return icon


def _draw(painter: QPainter, size: int, letters: str, colour: QColor | None) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    disc = QRectF(2, 2, size - 4, size - 4)
    if colour:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
    else:
        painter.setPen(QPen(theme.STRANGER_COLOUR, 2.5, Qt.PenStyle.DashLine))
    painter.drawEllipse(disc)
    font = theme.font(bold=True)
    font.setPixelSize(size // 2)
    needed = QFontMetricsF(font).horizontalAdvance(letters)
    font.setPixelSize(max(1, round(size // 2 * min(1, TEXT_WIDTH * size / max(needed, 1)))))
    painter.setFont(font)
    painter.setPen(theme.ink_on(colour) if colour else theme.STRANGER_COLOUR)
    painter.drawText(disc, Qt.AlignmentFlag.AlignCenter, letters)
