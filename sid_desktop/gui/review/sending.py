"""A meeting as something to send: a summary on the clipboard, a PDF, or any of the export formats."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QSizeF
from PySide6.QtGui import QPageLayout, QPageSize, QPdfWriter, QTextDocument
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from sid_desktop.files import replacing
from sid_desktop.gui.jobs import run_with_progress
from sid_desktop.gui.widgets.dialogs import choose_target
from sid_desktop.gui.workspace import Workspace
from sid_desktop.meetings.export import FORMATS, render
from sid_desktop.meetings.meeting import Meeting

PAGE_MARGIN_MM = 18
CSS_DOTS_AN_INCH = 96


class SendMenu(QMenu):
    def __init__(self, page: QWidget, workspace: Workspace, meeting: Meeting) -> None:
        super().__init__(page)
        self._page, self._workspace, self._meeting = page, workspace, meeting
        self.addAction("Copy the summary", partial(self._copy, "summary", "summary"))
        copy_words = self.addAction("Copy the transcript", partial(self._copy, "text", "transcript"))
        self.addSeparator()
        self.addAction(
            "Summary to print or attach (PDF)…", partial(self._save, ".pdf", partial(save_pdf, meeting))
        )
        for name, kind in FORMATS.items():
            if name != "summary":
                self.addAction(
                    f"{kind.title}…", partial(self._save, kind.suffix, partial(meeting.export, name))
                )
        self.aboutToShow.connect(lambda: copy_words.setVisible(meeting.has_words))

    def _copy(self, kind: str, what: str) -> None:
        def copy(text: str) -> None:
            QApplication.clipboard().setText(text)
            self._workspace.report(f"Copied the {what}. Paste it into a message.")

        run_with_progress(self._page, "Copying", lambda _: render(self._meeting.document(), kind), copy)

    def _save(self, suffix: str, write: Callable[[Path], object]) -> None:
        def save(path: Path) -> None:
            run_with_progress(
                self._page,
                "Saving",
                lambda _: write(path),
                lambda _: self._workspace.report(f"Saved {path}."),
            )

        choose_target(self._page, "Save for sending", self._meeting.document().title + suffix, save)


def save_pdf(meeting: Meeting, path: Path) -> None:
    """The summary's web page, printed. Qt allows this off the GUI thread, as no widget takes part."""
    meeting.check_target(path)
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(meeting.title)
    writer.setResolution(CSS_DOTS_AN_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(*[PAGE_MARGIN_MM] * 4), QPageLayout.Unit.Millimeter)
    document = QTextDocument()
    document.documentLayout().setPaintDevice(writer)
    document.setHtml(render(meeting.document(), "html"))
    document.setPageSize(QSizeF(writer.width(), writer.height()))
    document.print_(writer)
    with replacing(path) as file:
        file.write(buffer.data().data())
