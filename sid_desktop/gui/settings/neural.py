"""Better recognition on the first screen, in a banner and in the settings."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from sid_desktop.errors import Cancelled, SidError
from sid_desktop.gui import preferences
from sid_desktop.gui.jobs import run_with_progress
from sid_desktop.gui.widgets.banner import Banner
from sid_desktop.gui.widgets.buttons import button
from sid_desktop.gui.widgets.dialogs import choose_file, choose_folder, tell
from sid_desktop.gui.widgets.layout import STRETCH, column, row
from sid_desktop.gui.widgets.text import Paragraph
from sid_desktop.gui.workspace import Workspace
from sid_desktop.neural import switch
from sid_desktop.neural.catalogue import megabytes
from sid_desktop.neural.networks import chosen_networks
from sid_desktop.neural.runtime import NOT_INSTALLED, runtime_installed
from sid_desktop.progress import Progress
from sid_desktop.settings import load_settings

PITCH = "names far more people in real rooms. It comes from Hugging Face, and runs on this computer."


def change_recognition(
    parent: QWidget, workspace: Workspace, title: str, change: Callable[[Progress], object]
) -> None:
    """Saves a change and takes it up, as it does whatever arrived of a download that failed."""
    recognizer = workspace.recognizer

    def work(progress: Progress) -> str | None:
        failure = None
        try:
            change(progress)
        except SidError as error:
            failure = str(error)
        except Cancelled:
            failure = ""
        setting = load_settings().neural_model
        networks, problem = chosen_networks(setting)
        if failure is None or len(switch.missing(networks)) < len(switch.missing(recognizer.networks)):
            recognizer.settings = replace(recognizer.settings, neural_model=setting)
            recognizer.use_networks(networks, problem)
        return failure

    def done(failure: str | None) -> None:
        workspace.report(switch.describe(recognizer.networks) if failure is None else "")
        if failure:
            tell(parent, f"{title} did not work", failure)
        run_with_progress(parent, "Updating the voices", workspace.build_models)

    run_with_progress(parent, title, work, done)


def turn_on(parent: QWidget, workspace: Workspace) -> None:
    change_recognition(parent, workspace, "Downloading", switch.turn_on)


class BetterRecognition(QWidget):
    """Its state in a sentence, and the button that completes it."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.state = Paragraph()
        self.download = button("", lambda: turn_on(self, workspace))
        self.buttons = row(self.download, STRETCH, gap=6)
        self.setLayout(column(self.state, self.buttons))
        workspace.changed.connect(self._show_state)
        self._show_state()

    def _show_state(self) -> None:
        recognizer = self._workspace.recognizer
        missing = switch.missing(recognizer.networks)
        if not runtime_installed():
            self.state.say(NOT_INSTALLED, "muted")
        elif recognizer.neural_problem:
            self.state.say(recognizer.neural_problem, "bad")
        elif not missing:
            self.state.say("✓ On. It runs on this computer.", "good")
        else:
            self.state.say(
                switch.describe(recognizer.networks) if recognizer.neural_active else f"It {PITCH}", ""
            )
        self.download.setText(_offer(self._workspace))
        self.download.setHidden(not (missing and runtime_installed()))


class NeuralForm(QWidget):
    """Adds the other ways to turn it on, and the way to turn it off."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.summary = BetterRecognition(workspace)
        self.off = button(
            "Turn off",
            lambda: change_recognition(self, workspace, "Turning it off", lambda _: switch.turn_off()),
        )
        own = (
            button("Use a folder…", lambda: choose_folder(self, "Folder of models", self._use)),
            button("Use a file…", lambda: choose_file(self, "CAM++ speaker model", "*.onnx", self._use)),
        )
        for place, widget in enumerate((*own, self.off), start=1):
            self.summary.buttons.insertWidget(place, widget)
        self.setLayout(column(self.summary))
        workspace.changed.connect(self._show_state)
        self._show_state()

    def _use(self, path: Path) -> None:
        change_recognition(self, self._workspace, "Loading the models", lambda _: switch.use(path))

    def _show_state(self) -> None:
        recognizer = self._workspace.recognizer
        self.off.setHidden(not (recognizer.neural_active or recognizer.neural_problem))


class NeuralOffer(Banner):
    """Appears once, for someone who has people in their library and so does not see the first screen."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("notice", {_offer(workspace): self._accept, "No thanks": self.clear})
        self._workspace = workspace

    def watch(self) -> None:
        self._workspace.changed.connect(self._consider)
        self._consider()

    def _consider(self) -> None:
        if self._workspace.recognizer.neural_active or not runtime_installed():
            self.clear()
        elif self._workspace.roster.speakers and not preferences.recall("neural_offered"):
            preferences.remember("neural_offered", True)
            self.say(f"Better recognition {PITCH} It is also in Settings.")

    def _accept(self) -> None:
        turn_on(self, self._workspace)


def _offer(workspace: Workspace) -> str:
    size = switch.download_size(workspace.recognizer.networks)
    return f"Download ({megabytes(size)})" if size else "Turn on"
