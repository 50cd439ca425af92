"""Showing or saving the turns of a recording or a meeting."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from sid_desktop.cli.console import note, say, say_table
from sid_desktop.meetings.export import FORMATS, Document, format_for, render, save
from sid_desktop.meetings.formats.prose import share
from sid_desktop.meetings.voices import voices
from sid_desktop.quantities import clock, count
from sid_desktop.store.turn import Turn


def check_format(format: str | None, output: Path | None) -> None:
    """Called before the work, so that a mistake costs no long wait."""
    if output and not (format or format_for(output, has_words=False)):
        suffixes = ", ".join(dict.fromkeys(kind.suffix for kind in FORMATS.values()))
        raise click.UsageError(f"Give --format, or an output that ends in one of {suffixes}.")


def write(document: Document, format: str | None, output: Path | None) -> None:
    if output:
        save(document, format or format_for(output, document.has_words) or "", output)
    elif format:
        say_file(render(document, format))
    else:
        _say_turns(document.turns)


def say_file(text: str) -> None:
    """Redirected output is a file, so it is UTF-8 whatever the console's encoding."""
    if sys.stdout.isatty():
        say(text.removesuffix("\n"))
    else:
        click.echo(text.encode(), nl=False)


def say_talk_time(turns: Sequence[Turn]) -> None:
    if found := voices(turns):
        say("\nTalk time")
        say_table([(v.label, clock(v.seconds), count(v.turns, "turn"), share(v)) for v in found])


def _say_turns(turns: Sequence[Turn]) -> None:
    if not turns:
        note("No speech was found.")
    say_table([(clock(turn.start), clock(turn.end), turn.label, turn.text) for turn in turns])
    say_talk_time(turns)
