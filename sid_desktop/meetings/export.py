"""The formats in which a meeting can be sent round, or taken to other tools."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sid_desktop.errors import SidError
from sid_desktop.files import refuse_inputs, replacing
from sid_desktop.meetings.document import Document
from sid_desktop.meetings.formats import page, prose, subtitles, tables, tiers
from sid_desktop.meetings.formats.tables import spreadsheet_text
from sid_desktop.store.names import printable

__all__ = ["FORMATS", "Document", "format_for", "render", "save", "spreadsheet_text"]


class Format(NamedTuple):
    title: str
    suffix: str
    write: Callable[[Document], str]
    encoding: str = "utf-8"


# What most people want comes first.
FORMATS = {
    "html": Format("Summary as a web page", ".html", page.as_html),
    "summary": Format("Summary as text", ".txt", prose.as_summary),
    "text": Format("Transcript as text", ".txt", prose.as_text),
    "markdown": Format("Transcript as Markdown", ".md", prose.as_markdown),
    "srt": Format("Subtitles (SRT)", ".srt", subtitles.as_srt),
    "vtt": Format("Subtitles for the web (WebVTT)", ".vtt", subtitles.as_vtt),
    "csv": Format("Spreadsheet (CSV)", ".csv", tables.as_csv, "utf-8-sig"),  # Excel needs the byte order mark
    "audacity": Format("Labels for Audacity", ".txt", tables.as_audacity),
    "textgrid": Format("Tiers for Praat (TextGrid)", ".TextGrid", tiers.as_textgrid),
    "eaf": Format("Tiers for ELAN (EAF)", ".eaf", tiers.as_eaf),
    "rttm": Format("For scoring tools (RTTM)", ".rttm", tables.as_rttm),
    "json": Format("For programs (JSON)", ".json", tables.as_json),
}


def format_for(path: Path, has_words: bool) -> str | None:
    """By its suffix. A text file is a transcript if there are words, and otherwise Audacity's labels."""
    by_suffix = {kind.suffix.lower(): name for name, kind in FORMATS.items()}
    return (by_suffix | {".txt": "text" if has_words else "audacity"}).get(path.suffix.lower())


def render(document: Document, format: str) -> str:
    if format not in FORMATS:
        raise SidError(f"The format must be one of {', '.join(FORMATS)}, not {format!r}.")
    return FORMATS[format].write(replace(document, title=printable(document.title)))


def save(document: Document, format: str, path: Path, keep: Iterable[Path] = ()) -> None:
    """It replaces neither the meeting's sound nor the files to `keep`."""
    refuse_inputs(path, [*document.sources, *keep])
    text = render(document, format)
    with replacing(path) as file:
        file.write(text.encode(FORMATS[format].encoding))
