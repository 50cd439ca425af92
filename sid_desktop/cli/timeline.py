"""Who spoke when in recordings."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import click

from sid_desktop.cli.console import note, progress_bar, say, warn
from sid_desktop.cli.documents import check_format, say_file, write
from sid_desktop.cli.invocation import Invocation
from sid_desktop.cli.options import force_option, words_options
from sid_desktop.cli.settings import tuning_options
from sid_desktop.errors import SidError
from sid_desktop.meetings.export import FORMATS, Document
from sid_desktop.meetings.formats.tables import as_json
from sid_desktop.progress import Progress

_JOINABLE = (None, "rttm", "json", "summary", "text", "markdown")  # several can be printed in a row


@click.command()
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path), metavar="FILE..."
)
@click.option("--speakers", type=click.IntRange(1), metavar="N", help="How many people speak, if you know.")
@click.option(
    "--track",
    "tracks",
    type=click.IntRange(1),
    multiple=True,
    metavar="N",
    help="Hear only this track. Repeat it for more.",
)
@click.option("--save", is_flag=True, help="Keep each recording's turns in the library, as a meeting.")
@words_options
@click.option(
    "--format", type=click.Choice(list(FORMATS)), help="By default the output's suffix, or a table."
)
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    help="Write this file, or into this folder, instead of printing.",
)
@force_option
@tuning_options
@click.pass_obj
def timeline(
    invocation: Invocation,
    files: tuple[Path, ...],
    speakers: int | None,
    tracks: tuple[int, ...],
    save: bool,
    words: bool,
    language: str | None,
    format: str | None,
    output: Path | None,
    force: bool,
    **choices: Any,
) -> None:
    """Say who spoke when in recordings, or in folders of them.

    The exit status is 1 if a file could not be read. Saving a recording again continues its meeting, and
    keeps what you corrected.
    """
    from sid_desktop.meetings.archive import Archive
    from sid_desktop.meetings.recordings import Analysis, Batch, analyse, look_at, recordings_in

    if language and not words:
        raise click.UsageError("--language is the language of the words, so it needs --words.")
    if not (paths := recordings_in(files)):
        raise SidError(f"There is no recording in {', '.join(map(str, files))}.")
    several = len(files) > 1 or files[0].is_dir()
    outputs = _outputs(paths, several, format, output)
    for file in filter(None, outputs):
        invocation.check_output(file, force, paths)
    check_format(format, output)
    recognizer = invocation.identifying(choices)
    transcriber = invocation.transcriber(recognizer, language) if words else None
    analysis, archive = Analysis(speakers, tracks or None, words, language), Archive(recognizer.library)

    def examine(path: Path, progress: Progress) -> tuple[Document, Sequence[str]]:
        if not save:
            return look_at(recognizer, path, analysis, progress, transcriber)
        meeting = analyse(recognizer, archive, path, analysis, progress, transcriber)
        meeting.save()
        note(f"Saved {path} as meeting {meeting.id}.")
        return meeting.document(), meeting.warnings

    batch, failed = Batch(paths), False
    with progress_bar("Listening") as bar:
        for path, target in zip(paths, outputs, strict=True):
            try:
                document, warnings = examine(path, batch.progress(path, bar))
                for warning in warnings:
                    warn(warning)
                _write(replace(document, transcribed=words), format, target, path if several else None)
            except SidError as error:
                note(f"Error: {error}")
                failed = True
    if failed:
        raise click.exceptions.Exit(1)


def _outputs(
    paths: Sequence[Path], several: bool, format: str | None, output: Path | None
) -> list[Path | None]:
    if not output:
        if several and format not in _JOINABLE:
            raise click.UsageError(f"Each recording needs a {format} file of its own. Give -o FOLDER.")
        return [None] * len(paths)
    if not (several or output.is_dir()):
        return [output]
    if not format or output.is_file():
        raise click.UsageError("Each recording gets a file of its own. Give -o FOLDER and --format.")
    output.mkdir(exist_ok=True)
    names: dict[str, str] = {}  # by their folded forms, as some disks ignore case
    for path in paths:
        trials = (path.stem + (f" ({copy})" if copy > 1 else "") for copy in count(1))
        name = next(trial for trial in trials if trial.casefold() not in names)
        names[name.casefold()] = name
    return [output / (name + FORMATS[format].suffix) for name in names.values()]


def _write(document: Document, format: str | None, target: Path | None, among_several: Path | None) -> None:
    if target or not among_several:
        write(document, format, target)
    elif format == "json":
        say_file(as_json(document, indent=None))
    else:
        if not format:
            say(f"== {among_several} ==")
        write(document, format, None)
        if format != "rttm":
            say("")
