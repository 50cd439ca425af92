"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from sid_desktop.meetings.export import FORMATS

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


class ListingGroup(click.Group):
    """A group that runs its `list` command when it is given no other."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names):
            args = ["list", *args]
        return super().parse_args(ctx, args)


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


id_argument = click.argument("number", type=int, metavar="ID")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object per line.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask for confirmation.")
force_option = click.option("--force", is_flag=True, help="Replace the output file if it exists.")

turn_options = together(
    click.option(
        "--format", type=click.Choice(list(FORMATS)), help="By default the output's suffix, or a table."
    ),
    click.option("--output", "-o", type=FILE, help="Write this file instead of printing."),
    force_option,
)

words_options = together(
    click.option("--words", is_flag=True, help="Also transcribe what is said. See: sid words"),
    click.option("--language", metavar="CODE|auto", help="The language of the words, such as en or de."),
)
