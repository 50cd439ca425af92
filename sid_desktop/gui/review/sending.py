"""A meeting as something to send: a summary on the clipboard, a PDF, or any of the export formats."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QEventLoop, QMarginsF, QSizeF
from PySide6.QtGui import QPageLayout, QPageSize, QPdfWriter, QTextDocument
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from sid_desktop.files import replacing
from sid_desktop.gui.jobs import run_with_progress
from sid_desktop.gui.widgets.dialogs import choose_target
from sid_desktop.gui.workspace import Workspace
from sid_desktop.meetings.export import FORMATS, render
from sid_desktop.meetings.meeting import Meeting

FOR_PROGRAMS = ("audacity", "textgrid", "eaf", "rttm", "json")
PAGE_MARGIN_MM = 18
CSS_DOTS_AN_INCH = 96


class SendMenu(QMenu):
    def __init__(self, page: QWidget, workspace: Workspace, meeting: Meeting) -> None:
        super().__init__(page)
        self._page, self._workspace, self._meeting = page, workspace, meeting
        self.addAction("Copy the summary", partial(self._copy, "summary", "summary"))
        copy_words = self.addAction("Copy the transcript", partial(self._copy, "text", "transcript"))
        self.addSeparator()
        pdf = partial(self._ask_where, ".pdf", partial(save_pdf, meeting))
        self.addAction("Summary to print or attach (PDF)…", pdf)
        programs, entries = QMenu("For other programs", self), {}
        for name, kind in FORMATS.items():
            export = partial(meeting.export, name)
            menu = programs if name in FOR_PROGRAMS else self
            entries[name] = menu.addAction(f"{kind.title}…", partial(self._ask_where, kind.suffix, export))
        self.addSeparator()
        self.addMenu(programs)
        self._transcripts = copy_words, entries["text"], entries["markdown"]
        self.aboutToShow.connect(self._offer_transcripts)

    def _offer_transcripts(self) -> None:
        for action in self._transcripts:
            action.setVisible(self._meeting.has_words)

    def _copy(self, kind: str, what: str) -> None:
        def copy(text: str) -> None:
            QApplication.clipboard().setText(text)
            self._workspace.report(f"Copied the {what}. Paste it into a message.")

        run_with_progress(self._page, "Summing up", lambda _: render(self._meeting.document(), kind), copy)

    def _ask_where(self, suffix: str, write: Callable[[Path], object]) -> None:
        choose_target(
            self._page, "Save for sending", self._meeting.title + suffix, partial(self._save, write)
        )

    def _save(self, write: Callable[[Path], object], path: Path) -> None:
        report = self._workspace.report
        run_with_progress(self._page, "Saving", lambda _: write(path), lambda _: report(f"Saved {path}."))


def save_pdf(meeting: Meeting, path: Path) -> None:
    meeting.check_target(path)
    pdf = _as_pdf(render(meeting.document(), "html"), meeting.title)
    with replacing(path) as file:
        file.write(pdf)


def _as_pdf(html: str, title: str) -> bytes:
    """In any thread. Its Qt objects are born and die there."""
    QEventLoop()  # gives the thread an event dispatcher, without which a document's layout timers complain
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setResolution(CSS_DOTS_AN_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(*[PAGE_MARGIN_MM] * 4), QPageLayout.Unit.Millimeter)
    document = QTextDocument()
    document.documentLayout().setPaintDevice(writer)
    document.setHtml(html)
    document.setPageSize(QSizeF(writer.width(), writer.height()))
    document.print_(writer)
    return bytes(buffer.data().data())
