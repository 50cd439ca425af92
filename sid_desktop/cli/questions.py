import sys

import click

from sid_desktop.cli.console import readable


def agree(question: str, otherwise: str, yes: bool) -> None:
    """Asks for consent, which a script gives with --yes."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise click.UsageError(readable(f"{question}? Add --yes if so, {otherwise}."))
    click.confirm(readable(f"{question}?"), abort=True, err=True)


def offer(question: str) -> bool:
    """False without asking, where nobody is there to answer."""
    watched = sys.stdin.isatty() and sys.stdout.isatty()
    return watched and click.confirm(readable(question), err=True)
