from PySide6.QtWidgets import QCheckBox, QFormLayout, QRadioButton, QSpinBox, QTabWidget, QWidget

from sid_desktop import autostart
from sid_desktop.gui import preferences, theme
from sid_desktop.gui.jobs import run_with_progress
from sid_desktop.gui.settings.neural import NeuralForm
from sid_desktop.gui.settings.saving import adopt
from sid_desktop.gui.settings.search import choice
from sid_desktop.gui.settings.words import WordsForm
from sid_desktop.gui.widgets.dialogs import Form
from sid_desktop.gui.widgets.layout import GAP, STRETCH, Part, caption_card, column, frame, labelled
from sid_desktop.gui.widgets.text import Paragraph
from sid_desktop.gui.workspace import Workspace
from sid_desktop.progress import Progress
from sid_desktop.settings import SENSITIVITIES

TICKS = {
    "listen_on_launch": "Listen as soon as the app starts",
    "tray": "Show an icon in the tray, with a red dot while listening",
    "announce": "Tell screen readers each change of speaker",
}


class SettingsDialog(Form):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Settings", "Save")
        self._recognizer = workspace.recognizer
        self.sensitivities = {name: QRadioButton(name.capitalize()) for name in SENSITIVITIES}
        self.neural, self.words = NeuralForm(workspace), WordsForm(workspace)
        self.appearance = choice(
            theme.APPEARANCES, preferences.recall("appearance"), {"system": "As the system"}
        )
        self.at_login = QCheckBox("Start the app when I log in")
        self.at_login.setChecked(autostart.enabled())
        self.ticks = {key: QCheckBox(text) for key, text in TICKS.items()}
        for key, tick in self.ticks.items():
            tick.setChecked(preferences.recall(key))
        self.break_minutes = QSpinBox(maximum=240, suffix=" min of silence")
        self.break_minutes.setSpecialValueText("Never")
        self.break_minutes.setValue(preferences.recall("break_minutes"))

        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setDrawBase(False)
        self.tabs.setAccessibleName("Settings")
        self._add_tab(
            "Recognition", self._sensitivity_card(), caption_card("Better recognition", self.neural)
        )
        self._add_tab("Words", caption_card("Captions and transcripts", self.words))
        self._add_tab(
            "All day",
            self.at_login,
            self.ticks["listen_on_launch"],
            self.ticks["tray"],
            labelled({"End a meeting after": self.break_minutes}),
            Paragraph("The app listens on, and the next speech begins a new meeting.", "muted"),
        )
        self._add_tab("Display", labelled({"Colours": self.appearance}), self.ticks["announce"])
        self.lay_out((self.tabs, 100))
        self.setMinimumWidth(600)

    def accept(self) -> None:
        sensitivity = next(name for name, option in self.sensitivities.items() if option.isChecked())
        at_login = self.at_login.isChecked()

        def save(progress: Progress) -> None:
            adopt(self._recognizer, progress, sensitivity=sensitivity)
            if at_login != autostart.enabled():
                autostart.enable(at_login)

        run_with_progress(self, "Applying the settings", save, self._saved)

    def _saved(self, _: None) -> None:
        for key, tick in self.ticks.items():
            preferences.remember(key, tick.isChecked())
        preferences.remember("break_minutes", self.break_minutes.value())
        if self.appearance.currentData() != preferences.recall("appearance"):
            preferences.remember("appearance", self.appearance.currentData())
            theme.apply(self.appearance.currentData())
        super().accept()

    def _add_tab(self, title: str, *parts: Part) -> None:
        layout = column(*parts, STRETCH)
        layout.setContentsMargins(0, 2 * GAP, 0, 0)
        self.tabs.addTab(frame(layout), title)

    def _sensitivity_card(self) -> QWidget:
        options = QFormLayout(horizontalSpacing=14)
        for name, option in self.sensitivities.items():
            option.setAccessibleDescription(SENSITIVITIES[name])
            option.setChecked(name == self._recognizer.settings.sensitivity)
            options.addRow(option, Paragraph(SENSITIVITIES[name], "muted"))
        return caption_card("How readily to name someone", options)
