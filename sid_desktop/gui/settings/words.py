"""The model and the language of transcripts and captions."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QComboBox, QWidget

from sid_desktop.errors import SidError
from sid_desktop.gui.jobs import run_with_progress
from sid_desktop.gui.widgets.buttons import Action, button
from sid_desktop.gui.widgets.dialogs import Form, choose_folder, present, tell
from sid_desktop.gui.widgets.layout import STRETCH, column, labelled, row
from sid_desktop.gui.widgets.text import Paragraph
from sid_desktop.gui.workspace import Workspace
from sid_desktop.languages import LANGUAGES
from sid_desktop.neural.catalogue import WHISPER, megabytes
from sid_desktop.progress import Progress
from sid_desktop.settings import AUTO, load_settings, save_settings
from sid_desktop.transcription.models import download_whisper, find_whisper, is_downloaded
from sid_desktop.transcription.transcriber import (
    NOT_INSTALLED,
    Transcriber,
    open_transcriber,
    use_whisper,
    whisper_installed,
)

PITCH = "Words need a speech model, Whisper. It comes from Hugging Face, and runs on this computer."


def with_transcriber(parent: QWidget, workspace: Workspace, then: Callable[[Transcriber], object]) -> None:
    """Offers the model's download if that is needed first."""
    recognizer = workspace.recognizer

    def load(progress: Progress) -> Transcriber:
        return open_transcriber(recognizer.networks, recognizer.settings)

    with_model(
        parent, workspace, lambda: run_with_progress(parent, "Loading the model for words", load, then)
    )


def with_model(parent: QWidget, workspace: Workspace, then: Action) -> None:
    if not whisper_installed():
        tell(parent, "Words are not available", NOT_INSTALLED)
    elif find_whisper(workspace.recognizer.networks, workspace.recognizer.settings):
        then()
    else:
        present(WordsOffer(parent, workspace, then))


class WordsOffer(Form):
    def __init__(self, parent: QWidget, workspace: Workspace, then: Action) -> None:
        size = workspace.recognizer.settings.words_model
        super().__init__(parent, "Get the model for words", _offer(size))

        def use_folder() -> None:
            self.reject()
            _choose_model(parent, workspace, then)

        more = Paragraph("Settings has other sizes, and the language.", "muted")
        self.lay_out(Paragraph(PITCH), more, extra=[button("Use a folder…", use_folder)])
        self.accepted.connect(lambda: _download(parent, workspace, size, then))


class WordsForm(QWidget):
    """Each choice is saved as it is made."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.model, self.language, self.about = QComboBox(), QComboBox(), Paragraph()
        self.language.addItem("Detect it", AUTO)
        for name, code in sorted((_language_name(code), code) for code in LANGUAGES):
            self.language.addItem(name, code)
        self.download = button(
            "", lambda: _download(self, workspace, self.model.currentData(), self._show_state)
        )
        folder = button("Use a folder…", lambda: _choose_model(self, workspace, self._show_state))
        fields = labelled({"Language": self.language, "Model": self.model})
        self.setLayout(
            column(Paragraph(PITCH), fields, self.about, row(self.download, folder, STRETCH, gap=6))
        )
        self.model.activated.connect(lambda: self._save(words_model=self.model.currentData()))
        self.language.activated.connect(lambda: self._save(language=self.language.currentData()))
        self._show_state()

    def _save(self, **choice: str) -> None:
        try:
            save_settings(replace(load_settings(), **choice))  # type: ignore[arg-type]
            _take_up_choices(self._workspace)
        except SidError as error:
            tell(self, "The choice was not saved", str(error))
        self._show_state()

    def _show_state(self) -> None:
        networks, settings = self._workspace.recognizer.networks, self._workspace.recognizer.settings
        choice = str(networks.whisper or settings.words_model)
        self.model.clear()
        for size, model in WHISPER.items():
            self.model.addItem(
                f"{size.title()} ({'downloaded' if is_downloaded(size) else megabytes(model.size)})", size
            )
        if choice not in WHISPER:
            self.model.addItem("Your own", choice)
        self.model.setCurrentIndex(self.model.findData(choice))
        self.model.setEnabled(networks.whisper is None)
        self.language.setCurrentIndex(self.language.findData(settings.language))
        about = WHISPER[choice].merit if choice in WHISPER else f"The model is in {choice}."
        self.about.say(about if whisper_installed() else NOT_INSTALLED, "muted")
        needed = whisper_installed() and find_whisper(networks, settings) is None
        self.download.setText(_offer(choice) if needed else "")
        self.download.setHidden(not needed)


def _offer(size: str) -> str:
    return f"Download ({megabytes(WHISPER[size].size)})"


def _language_name(code: str) -> str:
    language = QLocale.codeToLanguage({"jw": "jv"}.get(code, code))  # Whisper's code for Javanese is its own
    return QLocale.languageToString(language)


def _download(parent: QWidget, workspace: Workspace, size: str, then: Action) -> None:
    _change(parent, workspace, "Downloading", lambda progress: download_whisper(size, progress), then)


def _choose_model(parent: QWidget, workspace: Workspace, then: Action) -> None:
    def use(folder: Path) -> None:
        _change(parent, workspace, "Checking the model", lambda _: use_whisper(folder), then)

    choose_folder(parent, "Folder of a faster-whisper model", use)


def _change(
    parent: QWidget, workspace: Workspace, title: str, change: Callable[[Progress], object], then: Action
) -> None:
    def work(progress: Progress) -> None:
        change(progress)
        _take_up_choices(workspace)

    run_with_progress(parent, title, work, lambda _: then())


def _take_up_choices(workspace: Workspace) -> None:
    recognizer, saved = workspace.recognizer, load_settings()
    recognizer.settings = replace(recognizer.settings, words_model=saved.words_model, language=saved.language)
