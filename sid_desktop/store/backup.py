"""The whole library as one file, and back. A backup is itself a library's file, of any format."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from sid_desktop.errors import SidError
from sid_desktop.files import drafting
from sid_desktop.progress import Progress, silent
from sid_desktop.quantities import count, people
from sid_desktop.store.database import FILE_NAME, Damaged, Database, refuse_library_file
from sid_desktop.store.erasure import touch_meetings
from sid_desktop.store.library import Library

SUFFIX = ".sidbackup"

# Each comes after those that it refers to.
_TABLES = (
    *("background", "speakers", "names", "merges", "groups", "members"),
    *("meetings", "turns", "cleared", "sounds", "transcripts", "recordings", "audio", "models"),
)


def back_up(library: Library, path: Path, progress: Progress = silent) -> None:
    """Safe while others use the library. The copy is checked before it replaces an older one."""
    refuse_library_file(library.folder, path)
    with drafting(path) as draft:
        try:
            with closing(sqlite3.connect(draft)) as copy:
                copy.execute("PRAGMA journal_mode = OFF")
                library.database.copy_to(copy, progress)
        except sqlite3.Error as error:
            raise SidError(f"Cannot write {path}: {error}.") from error
        with closing(Database(draft, read_only=True)) as written:
            if not _is_sound(written):
                raise Damaged(f"The library {library.database.path} is damaged, so it was not backed up.")


def describe(path: Path) -> str:
    with _opened(path) as backup:
        [(names, meetings)] = backup.rows("SELECT (SELECT count(*) FROM names), count(*) FROM meetings")
    return f"{people(names)} and {count(meetings, 'meeting')}"


def restore(library: Library, path: Path, progress: Progress = silent) -> None:
    """Replaces all that the library holds, in one transaction. Running programs follow."""
    if os.path.realpath(path) == os.path.realpath(library.database.path):
        raise SidError(f"{path} is the library itself. Choose a backup.")
    with _checked(path) as backup, backup.snapshot() as source, library.changing() as sql:
        for table in reversed(_TABLES):
            sql.execute(f"DELETE FROM {table}")
        [recordings] = source.execute("SELECT count(*) FROM audio").fetchone()
        for table in _TABLES:
            for done, row in enumerate(source.execute(f"SELECT * FROM {table}")):
                if table == "audio":  # most of the bytes
                    progress(done, recordings)
                # Running programs know a model by its stamp, so each takes a new one.
                values = (None, *row[1:]) if table == "models" else row
                sql.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", values)
        sql.execute("UPDATE meetings SET revision = ?", (touch_meetings(sql),))


def set_aside_if_damaged(folder: Path, backup: Path) -> Path | None:
    """Makes room for a backup where the library is too damaged to take it. Returns where that went."""
    file = folder / FILE_NAME
    try:
        with closing(Database(file)) as database:
            if database.rows("PRAGMA quick_check") == [("ok",)]:
                return None
    except Damaged:
        pass
    with _checked(backup):
        aside = file.with_name(f"{FILE_NAME}.damaged-{datetime.now():%Y%m%d-%H%M%S}")
    return file.rename(aside)


@contextmanager
def _opened(path: Path) -> Iterator[Database]:
    if not path.is_file():
        raise SidError(f"Cannot restore {path}: there is no such file.")
    try:
        backup = Database(path, read_only=True)
    except Damaged as error:
        raise _not_a_backup(path) from error
    with closing(backup):
        yield backup


@contextmanager
def _checked(path: Path) -> Iterator[Database]:
    with _opened(path) as backup:
        if not _is_sound(backup):
            raise _not_a_backup(path)
        yield backup


def _not_a_backup(path: Path) -> SidError:
    return SidError(f"Cannot restore {path}: it is damaged, or is not a backup. Nothing was changed.")


def _is_sound(database: Database) -> bool:
    try:
        with database.snapshot() as sql:
            audio = sql.execute("SELECT flac, digest FROM recordings LEFT JOIN audio ON recording_id = id")
            return (
                sql.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
                and not sql.execute("PRAGMA foreign_key_check").fetchone()
                and all(isinstance(flac, bytes) and hashlib.sha256(flac).digest() == d for flac, d in audio)
            )
    except Damaged:
        return False
