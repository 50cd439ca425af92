"""The captions on the listening page, with their size and the choice to save them."""

from PySide6.QtWidgets import QCheckBox, QWidget

from sid_desktop.gui import preferences
from sid_desktop.gui.captions import Captions
from sid_desktop.gui.widgets.buttons import icon_button
from sid_desktop.gui.widgets.layout import card, column, row
from sid_desktop.gui.widgets.text import Line

SMALLEST, LARGEST, STEP = 1.0, 5.0, 1.2
BEHIND = "Captions are behind, and catching up"


class CaptionPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.text = Captions()
        self.text.setPlaceholderText("Words appear here as people speak.")
        self.text.setMinimumHeight(5 * self.fontMetrics().height())
        self.keep = QCheckBox("Save the words")
        self.keep.setToolTip("Store this meeting's words with its log. The choice is for this meeting alone.")
        self.state = Line(role="bad")
        self._smaller = icon_button("Smaller captions", lambda: self._zoom(1 / STEP), "zoom-out")
        self._larger = icon_button("Larger captions", lambda: self._zoom(STEP), "zoom-in")
        self.setLayout(
            column(card((self.text, 1), row(self.keep, (self.state, 1), self._smaller, self._larger)))
        )
        self.text.set_scale(preferences.recall("caption_scale"))

    def show_behind(self, behind: bool) -> None:
        self.state.setText(BEHIND if behind else "")

    def _zoom(self, factor: float) -> None:
        scale = min(max(factor * preferences.recall("caption_scale"), SMALLEST), LARGEST)
        preferences.remember("caption_scale", scale)
        self.text.set_scale(scale)
