"""Questions and messages. None blocks: each opens over its window and calls back."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QTextEdit, QWidget

from sid_desktop.gui import preferences
from sid_desktop.gui.widgets.buttons import Action, button
from sid_desktop.gui.widgets.layout import STRETCH, Part, column, row
from sid_desktop.gui.widgets.text import set_role

AUDIO_FILES = (
    "Audio and video (*.wav *.flac *.mp3 *.m4a *.aac *.ogg *.opus *.webm *.mp4 *.mkv *.mov *.sph);;"
    "All files (*)"
)


def present(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


class Form(QDialog):
    """A dialog with Cancel and one button that accepts."""

    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(440)
        self.ok = button(verb, self.accept, "primary")
        self.ok.setDefault(True)

    def lay_out(self, *parts: Part, extra: Sequence[QWidget] = ()) -> None:
        buttons = row(*extra, STRETCH, button("Cancel", self.reject), self.ok)
        self.setLayout(column(*parts, STRETCH, buttons, margin=20))

    def showEvent(self, event: QShowEvent) -> None:
        # Qt's first guess at the height assumes that text wraps in a narrower dialog.
        self.resize(self.width(), max(self.heightForWidth(self.width()), self.minimumSizeHint().height()))
        super().showEvent(event)


def tell(parent: QWidget, title: str, text: str, details: Sequence[str] = ()) -> None:
    box = message_box(parent, title, text)
    box.setDetailedText("\n".join(details))
    if pane := box.findChild(QTextEdit):
        pane.setMinimumWidth(520)  # or it is only as wide as the short text above it
    box.addButton(QMessageBox.StandardButton.Ok)
    present(box)


def confirm(parent: QWidget, title: str, text: str, verb: str, then: Action) -> None:
    """Ask before something that cannot be undone. Enter cancels."""
    box = message_box(parent, title, text)
    go = box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole)
    set_role(go, "alarm")
    go.clicked.connect(lambda: then())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    present(box)


def ask(parent: QWidget, title: str, text: str, answers: Mapping[str, Action]) -> QMessageBox:
    """Offer some ways on, and Cancel. Enter takes the first."""
    box = message_box(parent, title, text)
    buttons = [box.addButton(verb, QMessageBox.ButtonRole.AcceptRole) for verb in answers]
    for answer, action in zip(buttons, answers.values(), strict=True):
        answer.clicked.connect(lambda _=False, action=action: action())
    box.setDefaultButton(buttons[0])
    set_role(buttons[0], "primary")
    box.addButton(QMessageBox.StandardButton.Cancel)
    present(box)
    return box


def choose_files(parent: QWidget, title: str, kinds: str, then: Callable[[list[Path]], object]) -> None:
    _choose(_file_dialog(parent, title, kinds), QFileDialog.FileMode.ExistingFiles, then)


def choose_file(parent: QWidget, title: str, kinds: str, then: Callable[[Path], object]) -> None:
    _choose(_file_dialog(parent, title, kinds), QFileDialog.FileMode.ExistingFile, lambda p: then(p[0]))


def choose_folder(parent: QWidget, title: str, then: Callable[[Path], object]) -> None:
    _choose(_file_dialog(parent, title), QFileDialog.FileMode.Directory, lambda paths: then(paths[0]))


def choose_target(parent: QWidget, title: str, suggestion: str, then: Callable[[Path], object]) -> None:
    """Ask where to save a file like `suggestion`. The dialog asks before it overwrites one."""
    suffix = Path(suggestion).suffix
    dialog = _file_dialog(parent, title, f"*{suffix}", saving=True)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(suggestion.translate(str.maketrans(dict.fromkeys('/\\:*?"<>|', "-"))))
    _choose(dialog, QFileDialog.FileMode.AnyFile, lambda paths: then(paths[0]))


def _choose(dialog: QFileDialog, mode: QFileDialog.FileMode, then: Callable[[list[Path]], object]) -> None:
    def chosen() -> None:
        paths = [Path(name) for name in dialog.selectedFiles()]
        preferences.remember(_folder_key(dialog), str(paths[0].parent))
        then(paths)

    dialog.setFileMode(mode)
    dialog.accepted.connect(chosen)
    present(dialog)


def _file_dialog(parent: QWidget, title: str, kinds: str = "", saving: bool = False) -> QFileDialog:
    """It begins in the folder where the last one of its kind ended."""
    dialog = QFileDialog(parent, title, filter=kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave if saving else QFileDialog.AcceptMode.AcceptOpen)
    folder = preferences.recall(_folder_key(dialog))
    dialog.setDirectory(folder if folder and Path(folder).is_dir() else str(Path.home()))
    return dialog


def _folder_key(dialog: QFileDialog) -> str:
    return "save_folder" if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave else "open_folder"


def message_box(parent: QWidget | None, title: str, text: str) -> QMessageBox:
    box = QMessageBox(parent and parent.window())
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setWindowTitle(title)
    box.setText(f"{title}\n\n{text}")  # macOS shows no title bar here
    return box
