from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from sid_desktop.gui import theme
from sid_desktop.gui.enroll.wizards import enroll_by_voice, enroll_from_files
from sid_desktop.gui.settings.neural import BetterRecognition
from sid_desktop.gui.widgets.buttons import Action, button
from sid_desktop.gui.widgets.layout import PAGE_MARGIN, STRETCH, Adaptive, card, column, frame, row
from sid_desktop.gui.widgets.text import Label, Paragraph, caption
from sid_desktop.gui.workspace import Workspace

WIDEST_LETTERS = 110
INTRO = "Names appear as people talk. Everything stays on this computer."
ENROLL_FIRST = "Each person talks for half a minute, and is named from their next words on."
MEET_FIRST = "Nobody has to enroll. Say afterwards who was there, and the app knows them next time."


class WelcomePage(QWidget):
    """Stands in for the listening page while the library is empty."""

    def __init__(
        self, workspace: Workspace, listen: Action, open_recording: Action, try_demo: Action
    ) -> None:
        super().__init__()
        picture = Label()
        picture.setPixmap(theme.app_icon().pixmap(56, 56))
        title = column(Label("See who is speaking", scale=1.7, bold=True), Paragraph(INTRO, "muted"), gap=2)
        self.better_recognition = BetterRecognition(workspace)
        enroll = _way(
            "Enroll people first",
            ENROLL_FIRST,
            button("Enroll by voice…", lambda: enroll_by_voice(self, workspace), "primary"),
            button("Use files…", lambda: enroll_from_files(self, workspace)),
        )
        meet = _way(
            "Start with a meeting",
            MEET_FIRST,
            button("Start listening", listen, "primary"),
            button("Open a recording…", open_recording),
        )
        steps = frame(
            column(
                row(picture, (title, 1), gap=14, margin=4),
                _step("1  Better recognition"),
                card(self.better_recognition),
                _step("2  Begin, either way"),
                Adaptive((enroll, 1), (meet, 1), below=2 * meet.minimumSizeHint().width() + PAGE_MARGIN),
                row(Label("Just looking?", "muted"), button("Try the demo", try_demo), STRETCH, margin=4),
                gap=8,
            )
        )
        steps.setMaximumWidth(WIDEST_LETTERS * self.fontMetrics().averageCharWidth())
        self.setLayout(
            column(STRETCH, row(STRETCH, (steps, 1000), STRETCH, gap=0), STRETCH, margin=PAGE_MARGIN)
        )


def _step(title: str) -> QWidget:
    label = caption(title)
    label.setContentsMargins(4, 8, 0, 0)
    return label


def _way(title: str, text: str, *buttons: QWidget) -> QWidget:
    about = Paragraph(text)
    about.setAlignment(Qt.AlignmentFlag.AlignTop)
    return card(Label(title, scale=1.15, bold=True), (about, 1), row(*buttons, STRETCH, gap=6))
