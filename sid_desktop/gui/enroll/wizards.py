from enum import IntEnum
from functools import partial

from PySide6.QtWidgets import QWidget, QWizard

from sid_desktop.engine import Enrollment, FolderSummary, PartlyEnrolled
from sid_desktop.gui.enroll.file_pages import FilesReviewPage, FolderConsentPage, SourcePage
from sid_desktop.gui.enroll.page import Sources, WhoPage
from sid_desktop.gui.enroll.summary import SummaryDialog
from sid_desktop.gui.enroll.voice_pages import CheckPage, PlaybackPage, RecordPage, TryPage
from sid_desktop.gui.jobs import run_with_progress
from sid_desktop.gui.review.sightings import offer_to_look
from sid_desktop.gui.widgets.dialogs import present
from sid_desktop.gui.widgets.text import set_role
from sid_desktop.gui.workspace import Workspace
from sid_desktop.progress import Progress
from sid_desktop.quantities import people

Button = QWizard.WizardButton


def enroll_by_voice(parent: QWidget, workspace: Workspace, name: str = "") -> None:
    present(VoiceWizard(parent.window(), workspace, name))


def enroll_from_files(parent: QWidget, workspace: Workspace, name: str = "") -> None:
    present(FilesWizard(parent.window(), workspace, name))


class _Wizard(QWizard):
    sources: Sources

    def __init__(self, parent: QWidget, workspace: Workspace, title: str, name: str) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.who = WhoPage(workspace, name)
        self.setWindowTitle(title)
        self.setWizardStyle(QWizard.WizardStyle.ClassicStyle)
        self.setOptions(
            QWizard.WizardOption.NoBackButtonOnStartPage | QWizard.WizardOption.CancelButtonOnLeft
        )
        self.setButtonText(Button.BackButton, "&Back")
        for forward, text in ((Button.NextButton, "&Next"), (Button.FinishButton, "&Save")):
            self.setButtonText(forward, text)
            set_role(self.button(forward), "primary")
        self.resize(660, 560)

    def accept(self) -> None:
        """The wizard stays open until the saving has worked, so that a failure loses no recording."""
        recognizer, form = self.workspace.recognizer, self.who.form
        name, sources, adding = form.name, self.sources(), form.adding
        run_with_progress(
            self,
            "Saving",
            lambda progress: recognizer.enroll(name, sources, add=adding, progress=progress),
            self._saved,
        )

    def _saved(self, enrollment: Enrollment) -> None:
        name = enrollment.speaker.name
        if not enrollment.recording_ids:
            self.workspace.report(f"{name} already had those voice samples.")
        else:
            notice = (
                f"{name} is enrolled." if enrollment.created else f"Added to the voice samples of {name}."
            )
            self.workspace.report(notice, partial(self.workspace.recognizer.undo, enrollment))
            if enrollment.created:
                offer_to_look(self.parentWidget() or self, self.workspace, enrollment.speaker)
        super().accept()


class VoiceWizard(_Wizard):
    def __init__(self, parent: QWidget, workspace: Workspace, name: str = "") -> None:
        super().__init__(parent, workspace, "Enroll by voice", name)
        self.check = CheckPage()
        self.record = RecordPage(self.check.picker.microphone)
        self.sources = self.record.takes
        self.playback = PlaybackPage(workspace, self.who.form, self.record.takes, self._redo)
        self.trial = TryPage(workspace, self.who.form, self.record.takes, self.check.picker.microphone)
        pages = self.who, self.check, self.record, self.playback, self.trial
        for number, page in enumerate(pages, 1):
            page.step.setText(f"Step {number} of {len(pages)}")
            self.addPage(page)

    def _redo(self) -> None:
        self.record.start_over()
        self.back()


class _Step(IntEnum):
    SOURCE, WHO, REVIEW, FOLDER = range(4)


class FilesWizard(_Wizard):
    def __init__(self, parent: QWidget, workspace: Workspace, name: str = "") -> None:
        super().__init__(parent, workspace, "Enroll from files", name)
        self.source = SourcePage(offer_many=not name)
        self.sources = lambda: self.source.files
        self.review = FilesReviewPage(workspace, self.who.form, self.sources)
        self.folder = FolderConsentPage(workspace)
        for step, page in zip(_Step, (self.source, self.who, self.review, self.folder), strict=True):
            self.setPage(step, page)

    def nextId(self) -> int:
        if self.currentId() == _Step.SOURCE:
            return _Step.FOLDER if self.source.many.isChecked() else _Step.WHO
        return _Step.REVIEW if self.currentId() == _Step.WHO else -1

    def accept(self) -> None:
        folder, add = self.source.folder, self.folder.add.isChecked()
        if folder is None or self.currentId() != _Step.FOLDER:
            super().accept()
            return
        recognizer = self.workspace.recognizer

        def enroll(progress: Progress) -> tuple[FolderSummary, bool]:
            try:
                return recognizer.enroll_folder(folder, add=add, progress=progress), False
            except PartlyEnrolled as stop:
                return stop.summary, True

        run_with_progress(self, "Enrolling", enroll, lambda outcome: self._summarise(*outcome))

    def _summarise(self, summary: FolderSummary, cancelled: bool) -> None:
        enrolled = [enrollment for enrollment in summary.enrolled if enrollment.recording_ids]
        notice = f"{'Cancelled after enrolling' if cancelled else 'Enrolled'} {people(len(enrolled))}"
        self.workspace.report(f"{notice}.")
        if cancelled or summary.skipped or any(enrollment.warnings for enrollment in enrolled):
            advice = "Enroll the folder again to add the rest." if cancelled else ""
            present(SummaryDialog(self.parentWidget() or self, notice, summary, advice))
        QWizard.accept(self)
