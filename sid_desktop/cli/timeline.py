"""Who spoke when in recordings."""

from pathlib import Path
from typing import Any

import click

from sid_desktop.cli.console import progress_bar, warn
from sid_desktop.cli.invocation import Invocation
from sid_desktop.cli.options import turn_options
from sid_desktop.cli.settings import tuning_options
from sid_desktop.cli.turns import turn_writer


@click.command()
@click.argument("file", type=click.Path(readable=False, path_type=Path))
@turn_options
@tuning_options
@click.pass_obj
def timeline(
    invocation: Invocation, file: Path, format: str | None, output: Path | None, force: bool, **choices: Any
) -> None:
    """Say who spoke when in a recording."""
    from sid_desktop.live.timeline import timeline as find_turns

    write = turn_writer(invocation, format, output, force)
    recognizer = invocation.identifying(choices)
    with progress_bar("Listening") as progress:
        found = find_turns(recognizer, file, progress)
    for warning in found.warnings:
        warn(warning)
    write(found.turns, file.stem)
