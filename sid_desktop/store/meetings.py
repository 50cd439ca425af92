"""Logs of who spoke when. They refer to speakers by id, so they follow renames, merges and deletions."""

import builtins
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection

from sid_desktop.errors import SidError
from sid_desktop.store.database import Database
from sid_desktop.store.library import Library
from sid_desktop.store.names import LONGEST_NAME, printable
from sid_desktop.store.turn import Turn

_IF_STILL_ENROLLED = "(SELECT id FROM speakers WHERE id = ?)"


@dataclass(frozen=True)
class Meeting:
    id: int
    title: str
    started: datetime
    seconds: float  # to the end of the last turn
    turns: int


class MeetingLog:
    def __init__(self, database: Database, meeting_id: int) -> None:
        self._database, self.id = database, meeting_id

    def add(self, turn: Turn) -> None:
        """The turn is on disk when this returns. A meeting that has been deleted stays deleted."""
        with self._database.transaction() as sql:
            _insert(sql, self.id, [turn])


class Meetings:
    def __init__(self, library: Library) -> None:
        self._database = library.database

    def begin(self, title: str, turns: Iterable[Turn] = ()) -> MeetingLog:
        if len(title) > LONGEST_NAME:
            raise SidError(f"A meeting's title can have at most {LONGEST_NAME} characters.")
        with self._database.transaction() as sql:
            row = time.time(), printable(title)
            meeting_id = sql.execute("INSERT INTO meetings (started, title) VALUES (?, ?)", row).lastrowid
            assert meeting_id
            _insert(sql, meeting_id, turns)
        return MeetingLog(self._database, meeting_id)

    def list(self) -> builtins.list[Meeting]:
        """The newest first."""
        rows = self._database.rows(
            """SELECT meetings.id, title, started, coalesce(max(end), 0.0), count(start) FROM meetings
            LEFT JOIN turns ON meeting_id = meetings.id GROUP BY 1 ORDER BY 1 DESC"""
        )
        return [
            Meeting(number, title, datetime.fromtimestamp(started), seconds, turns)
            for number, title, started, seconds, turns in rows
        ]

    def turns(self, meeting_id: int) -> builtins.list[Turn]:
        rows = self._database.rows(
            """SELECT start, end, speaker_id, name, stranger FROM turns LEFT JOIN names USING (speaker_id)
            WHERE meeting_id = ? ORDER BY start""",
            meeting_id,
        )
        return [Turn(*row) for row in rows]

    def relabel(self, meeting_id: int, start: float, speaker_id: int | None) -> bool:
        """Says who spoke the turn that begins at `start`. False if there is no such turn."""
        with self._database.transaction() as sql:
            changed = sql.execute(
                f"UPDATE turns SET speaker_id = {_IF_STILL_ENROLLED} WHERE meeting_id = ? AND start = ?",
                (_plain(speaker_id), meeting_id, float(start)),
            ).rowcount
        return changed > 0

    def delete(self, meeting_id: int) -> None:
        with self._database.transaction() as sql:
            sql.execute("DELETE FROM meetings WHERE id = ?", (meeting_id,))


def _insert(sql: Connection, meeting_id: int, turns: Iterable[Turn]) -> None:
    sql.executemany(
        f"""INSERT INTO turns SELECT id, (SELECT count(*) + 1 FROM turns WHERE meeting_id = meetings.id),
        ?, ?, {_IF_STILL_ENROLLED}, ?, 0, 0 FROM meetings WHERE id = ?""",
        [(float(t.start), float(t.end), _plain(t.speaker_id), _plain(t.stranger), meeting_id) for t in turns],
    )


def _plain(number: int | None) -> int | None:
    """SQLite would store one of numpy's integers as bytes."""
    return None if number is None else int(number)
