"""Backing the whole library up, and restoring it."""

from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from sid_desktop.errors import SidError
from sid_desktop.gui.jobs import run_with_progress
from sid_desktop.gui.widgets.buttons import Action
from sid_desktop.gui.widgets.dialogs import choose_file, choose_target, confirm, message_box
from sid_desktop.gui.workspace import Workspace
from sid_desktop.paths import APP
from sid_desktop.store import backup
from sid_desktop.store.library import Library

BACKUPS = f"Backups (*{backup.SUFFIX});;All files (*)"
SAVED = "It holds everyone's voice samples, so keep it private. The meetings' sound files are not in it."


def back_up(parent: QWidget, workspace: Workspace) -> None:
    def save(path: Path) -> None:
        run_with_progress(
            parent,
            "Backing up",
            partial(backup.back_up, workspace.library, path),
            lambda _: workspace.report(f"Backed up to {path.name}. {SAVED}"),
        )

    choose_target(parent, "Back up everything", f"{APP} {date.today()}{backup.SUFFIX}", save)


def restore(parent: QWidget, workspace: Workspace, restored: Action) -> None:
    def look(path: Path) -> None:
        run_with_progress(parent, "Reading the backup", lambda _: backup.describe(path), partial(ask, path))

    def ask(path: Path, contents: str) -> None:
        text = f"Its {contents} replace all the people and meetings that are here now. This cannot be undone."
        confirm(parent, f"Restore {path.name}?", text, "Replace everything", partial(replace, path, contents))

    def replace(path: Path, contents: str) -> None:
        work = partial(backup.restore, workspace.library, path)
        run_with_progress(parent, "Restoring", work, lambda _: finish(contents))

    def finish(contents: str) -> None:
        restored()
        workspace.report(f"Restored {contents}.")

    choose_file(parent, "Restore a backup", BACKUPS, look)


def offer_rescue(folder: Path, why: str) -> bool:
    """For a library too damaged to open, before there is a window. True once a backup has taken its place."""
    box = message_box(
        None, f"{APP} cannot start", f"{why}\n\nA backup can take its place. The damaged file is kept."
    )
    wanted = box.addButton("Restore a backup…", QMessageBox.ButtonRole.AcceptRole)
    box.addButton("Quit", QMessageBox.ButtonRole.RejectRole)
    box.exec()
    if box.clickedButton() is not wanted:
        return False
    name, _ = QFileDialog.getOpenFileName(None, "Restore a backup", str(Path.home()), BACKUPS)
    if not name:
        return False
    try:
        backup.set_aside_if_damaged(folder, Path(name))
        with Library(folder) as library:
            backup.restore(library, Path(name))
    except (SidError, OSError) as error:
        return offer_rescue(folder, str(error))
    return True
