"""Building everyone's models: at the user's word, or in a process that outlives the command."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

import sid_desktop
from sid_desktop.cli.console import note, progress_bar, say
from sid_desktop.errors import Cancelled, SidError
from sid_desktop.store.database import FILE_NAME

if TYPE_CHECKING:
    from sid_desktop.cli.invocation import Invocation
    from sid_desktop.engine import Recognizer

LOCK_NAME = f"{FILE_NAME}-preparing"
_PACKAGE_PARENT = Path(sid_desktop.__file__).parents[1]
if sys.platform == "win32":
    _UNSEEN = subprocess.CREATE_NO_WINDOW | subprocess.BELOW_NORMAL_PRIORITY_CLASS
else:
    _UNSEEN = 0


@click.command()
@click.option("--unattended", is_flag=True, hidden=True)
@click.pass_obj
def prepare(invocation: "Invocation", unattended: bool) -> None:
    """Build all missing models and indexes now.

    When Better recognition is turned on for many people, other commands do not wait for this.
    """
    if unattended:
        _prepare_alone(invocation)
        return
    recognizer = invocation.recognizer()
    with progress_bar("Building models") as progress:
        recognizer.prepare(progress)
    if problem := recognizer.saving_problem:
        raise SidError(f"The models could not be saved. {problem}")
    say("All models are built.")


def hand_over_learning(recognizer: "Recognizer", neural: object) -> None:
    """When this command ends, whoever the speaker network has yet to learn goes to a process of its own."""
    context = click.get_current_context()
    if context.command is not prepare:  # which, if it failed or was interrupted, would only start again
        context.call_on_close(partial(_start_unattended, recognizer, neural))


def _start_unattended(recognizer: "Recognizer", neural: object) -> None:
    if not recognizer.learning:
        return
    note("To wait for Better recognition to learn everyone: sid prepare")
    program = [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-m", "sid_desktop.cli"]
    networks = ["--neural", str(neural.absolute())] if isinstance(neural, Path) else []
    library = ["--library", str(recognizer.library.folder.absolute())]
    with suppress(OSError):  # the command itself has succeeded, and the next one tries again
        subprocess.Popen(
            [*program, *library, *networks, "prepare", "--unattended"],
            cwd=_PACKAGE_PARENT,  # `-m` imports from the working folder, which must not be the user's
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=_UNSEEN,
        )


def _prepare_alone(invocation: "Invocation") -> None:
    """At low priority, one process to a library. It ends if its lock file goes, or its work is not saved."""
    lock = invocation.folder / LOCK_NAME

    def go_on(recognizer: "Recognizer", done: float, total: float) -> None:
        if not lock.exists() or recognizer.saving_problem:
            raise Cancelled

    if sys.platform != "win32":
        os.nice(10)
    # SQLite's locks work on every system, and end with their process.
    with suppress(sqlite3.Error), closing(sqlite3.connect(lock, timeout=0)) as held:
        held.execute("PRAGMA journal_mode = OFF")
        held.execute("BEGIN EXCLUSIVE")
        try:
            recognizer = invocation.recognizer()
            recognizer.prepare(partial(go_on, recognizer))
        finally:
            held.close()
            lock.unlink(missing_ok=True)
