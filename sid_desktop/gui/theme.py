"""The light and dark colours, and the colours of speakers."""

from dataclasses import asdict, dataclass
from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPalette
from PySide6.QtWidgets import QApplication

from sid_desktop.gui.stylesheet import STYLESHEET
from sid_desktop.paths import RESOURCES
from sid_desktop.store.colours import COLOURS, SHADES, UNKNOWN_SHADE

APPEARANCES = ("system", "light", "dark")

SPEAKER_COLOURS = dict(zip(COLOURS, SHADES, strict=True))
STRANGER_COLOUR = QColor(UNKNOWN_SHADE)


@dataclass(frozen=True)
class Theme:
    window: str
    sidebar: str
    card: str
    line: str
    hover: str
    selection: str
    text: str
    muted: str
    disabled: str
    link: str
    good: str
    bad: str
    warning_fill: str
    accent: str = "#2563d0"
    accent_hover: str = "#1d53b3"
    alarm: str = "#c4362b"


LIGHT = Theme(
    window="#f5f6f8",
    sidebar="#ebedf1",
    card="#ffffff",
    line="#d8dce3",
    hover="#e2e5eb",
    selection="#d7e4fa",
    text="#1a1f29",
    muted="#5a6473",
    disabled="#a0a7b3",
    link="#2563d0",
    good="#0a7350",
    bad="#b3281e",
    warning_fill="#fcefcf",
)
DARK = Theme(
    window="#181b21",
    sidebar="#121419",
    card="#22262e",
    line="#363c47",
    hover="#2d323c",
    selection="#263b60",
    text="#e9ecf1",
    muted="#a0a9b8",
    disabled="#636b78",
    link="#7fb0ff",
    good="#55d0a0",
    bad="#ff8d82",
    warning_fill="#463918",
)


def current() -> Theme:
    return DARK if QApplication.palette().window().color() == QColor(DARK.window) else LIGHT


def apply(appearance: str) -> None:
    """Dress the whole application in one of `APPEARANCES`."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = DARK if appearance == "dark" or (appearance == "system" and system_is_dark) else LIGHT
    app.setPalette(_palette(theme))
    app.setStyleSheet(STYLESHEET.substitute(asdict(theme), icons=(RESOURCES / "icons").as_posix()))


def speaker_colour(index: int) -> QColor:
    return QColor(SHADES[index % len(SHADES)])


def guest_colour(number: int) -> QColor:
    """Paler than any enrolled person's. Steps of the golden angle keep each hue far from the earlier ones."""
    return QColor.fromHslF((0.35 + 0.382 * number) % 1, 0.5, 0.72).toRgb()


def ink_on(fill: QColor) -> QColor:
    """Dark or white, whichever reads better on `fill`."""
    brightness = 0.3 * fill.redF() + 0.59 * fill.greenF() + 0.11 * fill.blueF()
    return QColor(LIGHT.text if brightness > 0.52 else "white")


def font(scale: float = 1.0, bold: bool = False) -> QFont:
    """The system's font, so that its text size is respected."""
    scaled = QApplication.font()
    scaled.setPointSizeF(scaled.pointSizeF() * scale)
    scaled.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return scaled


@cache
def icon(name: str) -> QIcon:
    path = str(RESOURCES / "icons" / f"{name}.svg")
    drawing = QIcon(path)
    drawing.addFile(path, mode=QIcon.Mode.Selected)  # or Qt would tint it
    faint = drawing.pixmap(64)  # Qt's own disabled icon is brighter than the enabled one, in the dark
    with QPainter(faint) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationIn)
        painter.fillRect(faint.rect(), QColor(0, 0, 0, 90))
    drawing.addPixmap(faint, QIcon.Mode.Disabled)
    return drawing


def app_icon() -> QIcon:
    return QIcon(str(RESOURCES / "icon.svg"))


def _palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.card), QColor(theme.window))
    inks = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)
    colours = dict.fromkeys(inks, theme.text) | {
        role.Base: theme.card,
        role.ToolTipBase: theme.card,
        role.Highlight: theme.selection,
        role.Accent: theme.accent,
        role.Link: theme.link,
        role.PlaceholderText: theme.muted,
    }
    for part, colour in colours.items():
        palette.setColor(part, QColor(colour))
    for part in inks:
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor(theme.disabled))
    return palette
