"""The whole library as one file, and back."""

from pathlib import Path

import click

from sid_desktop.cli.console import confirm, progress_bar, say, warn
from sid_desktop.cli.invocation import Invocation
from sid_desktop.cli.options import FILE, force_option, yes_option
from sid_desktop.store import backup as backups


@click.command()
@click.argument("file", type=FILE, metavar="FILE.sidbackup")
@force_option
@click.pass_obj
def backup(invocation: Invocation, file: Path, force: bool) -> None:
    """Copy the whole library to one file, meetings included.

    The file is not encrypted. Meetings' sound is in files of your own, and is not copied.
    """
    invocation.check_output(file, force)
    with progress_bar("Backing up") as progress:
        backups.back_up(invocation.library(), file, progress)
    say(f"Backed up {backups.describe(file)} to {file}")


@click.command()
@click.argument("file", type=FILE, metavar="FILE.sidbackup")
@yes_option
@click.pass_obj
def restore(invocation: Invocation, file: Path, yes: bool) -> None:
    """Replace all that the library holds with a backup."""
    contents = backups.describe(file)
    confirm(f"Replace the whole library with the backup's {contents}?", yes)
    if aside := backups.set_aside_if_damaged(invocation.folder, file):
        warn(f"The library was damaged, and is now {aside}. Delete it when you no longer need it.")
    with progress_bar("Restoring") as progress:
        backups.restore(invocation.library(), file, progress)
    say(f"Restored {contents}.")
