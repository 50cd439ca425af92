import sys

import click

from sid_desktop.cli.console import readable
from sid_desktop.store.names import clean_name


def agree_to_learning(name: str, otherwise: str, yes: bool) -> None:
    """Asks for consent, which a script gives with --yes."""
    question = f"Has {clean_name(name)} agreed to having their voice kept?"
    if yes:
        return
    if not sys.stdin.isatty():
        raise click.UsageError(readable(f"{question} Add --yes if so, {otherwise}."))
    click.confirm(readable(question), abort=True, err=True)


def offer(question: str) -> bool:
    """False without asking, where nobody is there to answer."""
    watched = sys.stdin.isatty() and sys.stdout.isatty()
    return watched and click.confirm(readable(question), err=True)
