from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QRadioButton

from sid_desktop.audio.files import audio_files
from sid_desktop.gui.enroll.consent import WhoForm, storage_notice
from sid_desktop.gui.enroll.page import Page, ReviewPage, Sources
from sid_desktop.gui.jobs import run_with_progress
from sid_desktop.gui.widgets.buttons import button
from sid_desktop.gui.widgets.dialogs import AUDIO_FILES, choose_files, choose_folder
from sid_desktop.gui.widgets.layout import STRETCH, card, column, frame, row
from sid_desktop.gui.widgets.table import Column, Rows, Table
from sid_desktop.gui.widgets.text import Paragraph
from sid_desktop.gui.workspace import Workspace


class SourcePage(Page):
    def __init__(self, offer_many: bool) -> None:
        super().__init__()
        self.one = QRadioButton("One person, from audio or video files")
        self.one.setChecked(True)
        self.many = QRadioButton("Many people, from a folder with a subfolder for each")
        self.many.setVisible(offer_many)
        self.table = Table("Chosen files", Rows[Path]([Column("File", lambda path: path.name)]))
        self.table.horizontalHeader().hide()
        self.folder: Path | None = None
        self._folder_label = Paragraph("Each subfolder's name becomes a person's name.", "muted")
        file_buttons = row(
            button("Add files…", lambda: choose_files(self, "Add files", AUDIO_FILES, self.add_files)),
            button("Add a folder…", lambda: choose_folder(self, "Add a folder", self._add_folder)),
            STRETCH,
            button("Remove", self._remove_selected),
        )
        choose = button(
            "Choose the folder…", lambda: choose_folder(self, "Folder of people", self.set_folder)
        )
        self._for_one = frame(column((card(self.table), 1), file_buttons))
        self._for_many = frame(column(card(self._folder_label), row(choose, STRETCH), STRETCH))
        intro = "Twenty seconds or more of each person, speaking alone, works best."
        self.lay_out(
            "Choose voice samples", intro, self.one, self.many, (self._for_one, 1), (self._for_many, 1)
        )
        self.many.toggled.connect(self._show_choice)
        self._show_choice()

    @property
    def files(self) -> list[Path]:
        return self.table.rows.items

    def add_files(self, paths: list[Path]) -> None:
        self._set_files([*self.files, *paths])

    def set_folder(self, folder: Path) -> None:
        self.folder = folder
        self._folder_label.say(str(folder), "")
        self.completeChanged.emit()

    def isComplete(self) -> bool:
        return bool(self.folder if self.many.isChecked() else self.files)

    def _add_folder(self, folder: Path) -> None:
        run_with_progress(self, "Looking for files", lambda _: audio_files(folder), self.add_files)

    def _remove_selected(self) -> None:
        unwanted = set(self.table.selected())
        self.table.clearSelection()
        self._set_files([path for path in self.files if path not in unwanted])

    def _set_files(self, paths: list[Path]) -> None:
        self.table.rows.replace(list(dict.fromkeys(paths)))
        self.completeChanged.emit()

    def _show_choice(self) -> None:
        self._for_one.setVisible(not self.many.isChecked())
        self._for_many.setVisible(self.many.isChecked())
        self.completeChanged.emit()


class FilesReviewPage(ReviewPage):
    def __init__(self, workspace: Workspace, who: WhoForm, sources: Sources) -> None:
        super().__init__(workspace, who, sources)
        self.lay_out("Check and save", "Nothing is stored until you save.", self.findings, STRETCH)


class FolderConsentPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.add = QCheckBox("Add new voice samples to people who are already enrolled")
        self.consent = QCheckBox("Everyone in the folder agrees to have their voice stored")
        self.consent.toggled.connect(self.completeChanged)
        intro = "People are saved one by one. Files that cannot be used are skipped and listed."
        self.lay_out(
            "Enroll everyone",
            intro,
            storage_notice(workspace.library.folder),
            self.add,
            self.consent,
            STRETCH,
        )

    def isComplete(self) -> bool:
        return self.consent.isChecked()
