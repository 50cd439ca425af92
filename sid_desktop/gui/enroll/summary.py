from typing import NamedTuple

from PySide6.QtWidgets import QDialog, QWidget

from sid_desktop.engine import FolderSummary
from sid_desktop.gui.widgets.buttons import button
from sid_desktop.gui.widgets.layout import STRETCH, card, column, row
from sid_desktop.gui.widgets.table import Column, Rows, Table
from sid_desktop.gui.widgets.text import Paragraph, heading
from sid_desktop.quantities import count

OUTCOMES = SKIPPED, WARNING, SAVED = "Skipped", "Warning", "Saved"


class Finding(NamedTuple):
    outcome: str
    name: str
    detail: str


COLUMNS = (
    Column("Outcome", lambda f: f.outcome, widest=WARNING, key=lambda f: OUTCOMES.index(f.outcome)),
    Column("Person", lambda f: f.name, widest="x" * 16),
    Column("Detail", lambda f: f.detail),
)


class SummaryDialog(QDialog):
    """What became of each person in a folder. The selected row is shown in full below the table."""

    def __init__(self, parent: QWidget, title: str, summary: FolderSummary, advice: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Enroll from files")
        enrolled = [enrollment for enrollment in summary.enrolled if enrollment.recording_ids]
        warnings = [Finding(WARNING, e.speaker.name, text) for e in enrolled for text in e.warnings]
        self.table = Table("Findings", Rows[Finding](COLUMNS))
        self.table.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.table.sort_by_header()
        self.table.rows.replace(
            [Finding(SKIPPED, "", text) for text in summary.skipped]
            + warnings
            + [Finding(SAVED, e.speaker.name, "") for e in enrolled if not e.warnings]
        )
        self.title, self.detail = heading(title), Paragraph()
        self.detail.setMinimumHeight(3 * self.fontMetrics().height())
        counts = f"{len(summary.skipped):,} skipped, {count(len(warnings), 'warning')}. {advice}"
        close = button("Close", self.accept, "primary")
        close.setDefault(True)
        findings = column(Paragraph(counts, "muted"), (card(self.table), 1), self.detail)
        self.setLayout(column(self.title, (findings, 1), row(STRETCH, close), margin=20))
        self.resize(660, 520)
        self.table.selectionModel().selectionChanged.connect(self._show_selected)
        self.table.selectRow(0)

    def _show_selected(self) -> None:
        self.detail.setText("".join(finding.detail for finding in self.table.selected()))
