"""Writes a report as HTML, as JSON, and as one CSV file per table and plot."""

import csv
import io
import json
import tempfile
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from sid_desktop.errors import SidError
from sid_desktop.evaluation.page import page
from sid_desktop.evaluation.report import Cell, Report
from sid_desktop.files import replacing
from sid_desktop.meetings.export import FORMATS, spreadsheet_text


def prepare_folder(folder: Path) -> None:
    """Finds out before the long work, and not after it, that the results could not be saved."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise SidError(f"Cannot write the report in {folder}: {error.strerror}.") from error


def write_report(report: Report) -> None:
    folder = report.html.parent
    for table in report.tables:
        _write_csv(folder / f"{table.key}.csv", [table.columns, *table.rows])
    for plot in report.plots:
        points = [(line.name, *point) for line in plot.series for point in zip(line.x, line.y, strict=True)]
        _write_csv(folder / f"{plot.key}.csv", [("Series", plot.x.label, plot.y.label), *points])
    fields = asdict(report) | {"html": report.html.name}
    _write(report.html.with_suffix(".json"), json.dumps(fields, indent=1) + "\n")
    _write(report.html, page(report))


def _write_csv(path: Path, rows: Iterable[Iterable[Cell]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(
        [spreadsheet_text(c) if isinstance(c, str) else c for c in row] for row in rows
    )
    _write(path, text.getvalue(), FORMATS["csv"].encoding)


def _write(path: Path, text: str, encoding: str = "utf-8") -> None:
    with replacing(path) as file:
        file.write(text.encode(encoding, "backslashreplace"))  # a file's name need not be Unicode
