"""The library's SQLite file: opening it safely, transactions, and failures in plain words."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from sid_desktop.errors import SidError
from sid_desktop.progress import Progress
from sid_desktop.store import schema

FILE_NAME = "library.sqlite"
BUSY_SECONDS = 30
GLANCE_SECONDS = 0.2  # outlasts an ordinary change

_DAMAGED = "is damaged, or is not a speaker library. It was left as it is: restore a backup, or move it away"
_PROBLEMS = {
    sqlite3.SQLITE_BUSY: "is being kept busy by another program. Try again when that has finished",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check its permissions, and that its disk is not read-only",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_FULL: "cannot be changed, because the disk is full. What it held before is safe",
    sqlite3.SQLITE_IOERR: "cannot be read or written. Its disk may be full, failing or unplugged",
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_READONLY: "cannot be changed, because it is read-only or has been moved",
}
_UNWRITABLE = {sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY}
# Without `fullfsync`, macOS leaves a commit in the drive's cache, where a power cut loses it.
_SETTINGS = ("foreign_keys = ON", "secure_delete = ON", "temp_store = MEMORY", "fullfsync = ON")


class Damaged(SidError):
    """The file is not a sound library."""


class Unwritable(SidError):
    """The library's disk is full or read-only."""


def refuse_library_file(folder: Path, destination: Path) -> None:
    """Keeps a file that is about to be written from taking the library's place."""
    if os.path.realpath(destination) == os.path.realpath(folder / FILE_NAME):
        raise SidError(f"{destination} is the library itself. Choose another file.")


class Database:
    """Safe in any thread. It uses a rollback journal rather than a write-ahead log, so that it can be read
    on a full or read-only disk and no log keeps what has been deleted."""

    def __init__(self, path: Path, read_only: bool = False) -> None:
        self.path = path.absolute()
        self._refusal = f"The library {self.path} is open for reading only." if read_only else None
        if not read_only:
            self._create_file()
        # Two connections, so that a writer who waits for another process holds up no reader.
        self._reading, self._writing = threading.Lock(), threading.Lock()
        address = self.path.as_uri() + "?mode=ro" if read_only else str(self.path)
        with self._explaining():
            self._reader, self._writer = _connect(address), _connect(address)
            self._glancing, self._glancer = threading.Lock(), _connect(address)
            self._glancer.execute(f"PRAGMA busy_timeout = {1000 * GLANCE_SECONDS:.0f}")
        try:
            if self._format() < schema.FORMAT_VERSION:
                self._upgrade()
        except BaseException:
            self.close()
            raise
        if not read_only:
            self._keep_private()

    def rows(self, query: str, *parameters: object) -> list[Any]:
        with self._reading:
            try:
                return self._reader.execute(query, parameters).fetchall()
            except sqlite3.Error as error:
                raise self._explained(error) from error

    def glance(self, query: str) -> list[Any] | None:
        """As `rows`, but None where that would wait for a long change, such as a restore."""
        with self._glancing, self._explaining():
            try:
                return self._glancer.execute(query).fetchall()
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
                    return None
                raise

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Everything done in the block is on disk when it ends, or nothing is."""
        if self._refusal:
            raise Unwritable(self._refusal)
        with self._writing, self._explaining(), self._writer:
            self._writer.execute("BEGIN IMMEDIATE")
            yield self._writer

    @contextmanager
    def snapshot(self) -> Iterator[sqlite3.Connection]:
        """All that is read in the block is of one moment."""
        with self._reading, self._explaining(), self._reader:
            self._reader.execute("BEGIN")
            yield self._reader

    def copy_to(self, copy: sqlite3.Connection, progress: Progress) -> None:
        """Errors are SQLite's own, since they may be the copy's."""
        with closing(_connect(self.path.as_uri() + "?mode=ro")) as source:  # its own, so that no reader waits
            source.backup(copy, pages=2048, progress=lambda _, left, all: progress(all - left, all))

    def close(self) -> None:
        with self._writing, self._reading, self._glancing:
            self._glancer.close()
            self._reader.close()
            self._writer.close()

    def _create_file(self) -> None:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Never opens an existing file: closing it would drop this process's SQLite locks.
            with suppress(FileExistsError):
                self.path.touch(mode=0o600, exist_ok=False)
        except FileExistsError as error:
            raise SidError(f"A library is a folder, and {self.path.parent} is a file.") from error
        except OSError as error:
            raise SidError(f"Cannot open a library in {self.path.parent}: {error.strerror}.") from error

    def _format(self) -> int:
        """0 for an empty file."""
        [(pages, application, version)] = self.rows(
            "SELECT * FROM pragma_page_count, pragma_application_id, pragma_user_version"
        )
        # SQLite also reports a file of one byte as empty.
        if not pages and self.path.stat().st_size != 1 and not self._refusal:
            return 0
        if application != schema.APPLICATION_ID or version < 1:
            raise Damaged(f"The library {self.path} {_DAMAGED}.")
        if version > schema.FORMAT_VERSION:
            raise SidError(
                f"The library {self.path} is from a newer release (format {version}; this release reads "
                f"format {schema.FORMAT_VERSION}). It was left as it is: update sid-desktop to open it."
            )
        return version

    def _upgrade(self) -> None:
        """Where the file takes no writes, a copy in memory is upgraded, so that it can still be read."""
        if not self._refusal:
            try:
                with self._explaining():
                    _migrate(self._writer)
                return
            except Unwritable as error:
                if not self._format():
                    raise
                self._refusal = str(error)
        with self._explaining():
            copy = _connect(":memory:")
            self._reader.backup(copy)
            self._reader.close()
            self._reader = copy
            _migrate(copy)

    def _keep_private(self) -> None:
        """A folder that also holds other things is the user's own, and keeps its permissions."""
        with suppress(OSError):  # a read-only disk can still be read
            self.path.chmod(self.path.stat().st_mode & 0o600)
            folder = self.path.parent
            if all(entry.name.startswith(FILE_NAME) for entry in folder.iterdir()):
                folder.chmod(folder.stat().st_mode & 0o700)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise self._explained(error) from error

    def _explained(self, error: sqlite3.Error) -> SidError:
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        problem = _PROBLEMS.get(primary_code, f"cannot be used: {str(error).rstrip('.')}")
        kind = Damaged if problem == _DAMAGED else Unwritable if primary_code in _UNWRITABLE else SidError
        return kind(f"The library {self.path} {problem}.")


def _connect(address: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        address, BUSY_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )
    for setting in _SETTINGS:
        connection.execute(f"PRAGMA {setting}")
    return connection


def _migrate(sql: sqlite3.Connection) -> None:
    sql.execute(f"PRAGMA page_size = {schema.PAGE_BYTES}")
    with sql:
        sql.execute("BEGIN IMMEDIATE")
        [version] = sql.execute("PRAGMA user_version").fetchone()  # another process may have been first
        for number, statements in enumerate(schema.MIGRATIONS[version:], version + 1):
            for statement in (*statements, f"PRAGMA user_version = {number}"):
                sql.execute(statement)
