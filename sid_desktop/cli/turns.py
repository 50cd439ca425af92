"""Showing or saving the turns of a recording or a meeting."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import click

from sid_desktop.cli.console import note, say, say_table
from sid_desktop.cli.invocation import Invocation
from sid_desktop.meetings.export import FORMATS, export_turns, save_turns, talk_time
from sid_desktop.quantities import clock, count
from sid_desktop.store.turn import Turn


def turn_writer(
    invocation: Invocation, format: str | None, output: Path | None, force: bool
) -> Callable[[Sequence[Turn], str], None]:
    """Checks `turn_options` at once, so that a mistake in them costs no long wait."""
    if output:
        invocation.check_output(output, force)
        by_suffix = {kind.suffix: name for name, kind in FORMATS.items()}
        if not (format := format or by_suffix.get(output.suffix.lower())):
            raise click.UsageError(f"Give --format, or an output that ends in one of {', '.join(by_suffix)}.")

    def write(turns: Sequence[Turn], title: str) -> None:
        if format is None:
            _say_turns(turns)
        elif output:
            save_turns(turns, format, title, output)
        else:
            text = export_turns(turns, format, title)
            # Redirected output is a file of that format, so it is UTF-8 whatever the console's encoding.
            click.echo(text if sys.stdout.isatty() else text.encode(), nl=False)

    return write


def say_talk_time(turns: Sequence[Turn]) -> None:
    if totals := talk_time(turns):
        say("\nTalk time")
        say_table([(total.label, clock(total.seconds), count(total.turns, "turn")) for total in totals])


def _say_turns(turns: Sequence[Turn]) -> None:
    if not turns:
        note("No speech was found.")
    say_table([(clock(turn.start), clock(turn.end), turn.label) for turn in turns])
    say_talk_time(turns)
