"""Logs of who spoke when. They refer to people by id, so they follow renames, merges and deletions."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from sid_desktop.errors import SidError
from sid_desktop.store import transcripts
from sid_desktop.store.erasure import Erased, Undo, current_ids, touch_meetings
from sid_desktop.store.library import Library
from sid_desktop.store.turn import Turn

Span = tuple[float, float]

_TURNS = """SELECT start, end, speaker_id, name, stranger, doubtful, corrected, id FROM turns
    LEFT JOIN names USING (speaker_id) WHERE meeting_id = ?"""


@dataclass(frozen=True)
class SoundFile:
    path: Path
    start: float = 0.0  # where its first sample lies on the meeting's clock
    tracks: tuple[int, ...] | None = None  # all, unless the user chose some
    fingerprint: bytes | None = field(default=None, repr=False)  # none while it is being recorded


@dataclass(frozen=True)
class Log:
    """All that is stored of one meeting."""

    title: str
    started: datetime
    seconds: float = 0.0  # of its sound
    keeps_words: bool = False
    sounds: tuple[SoundFile, ...] = ()
    turns: Mapping[int, Turn] = field(default_factory=dict)  # by id
    cleared: frozenset[Span] = frozenset()  # where the user took speech away

    def began_at(self, timestamp: float) -> bool:
        """Tells it from another meeting that a restored backup has put under its id."""
        return abs(self.started.timestamp() - timestamp) < 0.001


class Stored(NamedTuple):
    id: int
    revision: int
    log: Log


@dataclass(frozen=True)
class Listing:
    id: int
    title: str
    started: datetime
    seconds: float
    turns: int
    people: tuple[str, ...]  # whoever spoke longest first
    unnamed: int  # voices


class Logs:
    def __init__(self, library: Library) -> None:
        self._library, self._database = library, library.database

    def revision(self, meeting_id: int | None = None) -> int | None:
        """Changes whenever any process changes this meeting, or without one, any. None if it is gone."""
        if meeting_id is None:
            return self._database.rows("SELECT meetings_revision FROM state")[0][0]
        rows = self._database.rows("SELECT revision FROM meetings WHERE id = ?", meeting_id)
        return rows[0][0] if rows else None

    def listings(self) -> list[Listing]:
        """The last to be added first."""
        rows = self._database.rows(
            """SELECT meetings.id, title, started, seconds, name, stranger, ifnull(last, 0), ifnull(turns, 0)
            FROM meetings LEFT JOIN (
                SELECT meeting_id, speaker_id, stranger, max(end) AS last, count(*) AS turns,
                sum(end - start) AS talk FROM turns GROUP BY 1, 2, 3
            ) ON meeting_id = meetings.id LEFT JOIN names USING (speaker_id) ORDER BY 1 DESC, talk DESC"""
        )
        listings = []
        for (number, title, started, seconds), voices in groupby(rows, lambda row: row[:4]):
            names, strangers, ends, counts = zip(*(voice[4:] for voice in voices), strict=True)
            people, unnamed = tuple(filter(None, names)), sum(map(bool, strangers))
            when = datetime.fromtimestamp(started)
            listings.append(Listing(number, title, when, max(seconds, *ends), sum(counts), people, unnamed))
        return listings

    def with_sound(self, fingerprint: bytes) -> int | None:
        """The last meeting that has this sound."""
        return self._database.rows("SELECT max(meeting_id) FROM sounds WHERE fingerprint = ?", fingerprint)[
            0
        ][0]

    def saying(self, text: str, speaker_id: int | None = None) -> Iterator[tuple[int, Turn]]:
        """Each turn whose letters hold those of `text`, with its meeting's id.

        The last meeting comes first. No more is read than is asked for, and no lock is held in between.
        """
        query = """SELECT id FROM meetings
            WHERE ? IS NULL OR id IN (SELECT meeting_id FROM turns WHERE speaker_id = ?) ORDER BY id DESC"""
        for (meeting_id,) in self._database.rows(query, speaker_id, speaker_id):
            with self._database.snapshot() as sql:
                said = transcripts.containing(sql, meeting_id, text)
                rows = [row for i in said for row in sql.execute(f"{_TURNS} AND id = ?", (meeting_id, i))]
            for turn in sorted((_turn(row, said) for row in rows), key=lambda turn: turn.start):
                if speaker_id in (None, turn.speaker_id):
                    yield meeting_id, turn

    def read(self, meeting_id: int) -> Stored:
        key = (meeting_id if meeting_id.bit_length() < 63 else 0,)
        with self._database.snapshot() as sql:
            query = "SELECT revision, title, started, seconds, keeps_words FROM meetings WHERE id = ?"
            if not (row := sql.execute(query, key).fetchone()):
                raise SidError(f"There is no meeting {meeting_id}.")
            revision, title, started, seconds, keeps_words = row
            words = transcripts.read(sql, meeting_id)
            turns = {row[-1]: _turn(row, words) for row in sql.execute(_TURNS, key)}
            cleared = frozenset(sql.execute("SELECT start, end FROM cleared WHERE meeting_id = ?", key))
            query = "SELECT path, start, tracks, fingerprint FROM sounds WHERE meeting_id = ? ORDER BY start"
            sounds = tuple(
                SoundFile(Path(os.fsdecode(path)), start, tuple(json.loads(tracks)) or None, fingerprint)
                for path, start, tracks, fingerprint in sql.execute(query, key)
            )
        when = datetime.fromtimestamp(started)
        return Stored(
            meeting_id, revision, Log(title, when, seconds, bool(keeps_words), sounds, turns, cleared)
        )

    def write(self, log: Log, before: Stored | None = None) -> Stored:
        """Saves a new meeting, or what differs from `before`. One that has been deleted stays deleted."""
        with self._database.transaction() as sql:
            before = before or _begin(sql, log)
            meeting_id, old = before.id, before.log
            query = "SELECT revision, started FROM meetings WHERE id = ?"
            found = sql.execute(query, (meeting_id,)).fetchone()
            if not (found and log.began_at(found[1])):
                raise SidError("The meeting has been deleted.")
            sql.execute(
                "UPDATE meetings SET title = ?, seconds = ?, keeps_words = ? WHERE id = ?",
                (log.title, float(log.seconds), log.keeps_words, meeting_id),
            )
            _write_turns(sql, meeting_id, old, log)
            if log.cleared != old.cleared:
                sql.execute("DELETE FROM cleared WHERE meeting_id = ?", (meeting_id,))
                spans = [(meeting_id, float(start), float(end)) for start, end in log.cleared]
                sql.executemany("INSERT INTO cleared VALUES (?, ?, ?)", spans)
            if log.sounds != old.sounds:
                _write_sounds(sql, meeting_id, log.sounds)
            revision = touch_meetings(sql, meeting_id)
        # If another writer came in between, the old revision shows that `log` is not the whole truth.
        return Stored(meeting_id, revision if found[0] == before.revision else before.revision, log)

    def delete(self, meeting_ids: Iterable[int]) -> Undo:
        erased = Erased()
        with self._library.changing() as sql:  # guests may go too
            for meeting_id in meeting_ids:
                erased.erase_meeting(sql, meeting_id)
        return self._library.undoing(erased)


def _turn(row: tuple, words: Mapping[int, transcripts.Words]) -> Turn:
    start, end, speaker_id, name, stranger, doubtful, corrected, turn_id = row
    said = words.get(turn_id, ())
    return Turn(start, end, speaker_id, name, stranger, bool(doubtful), said, bool(corrected), turn_id)


def _begin(sql: Connection, log: Log) -> Stored:
    row = log.started.timestamp(), log.title
    meeting_id = sql.execute("INSERT INTO meetings (started, title) VALUES (?, ?)", row).lastrowid
    assert meeting_id
    return Stored(meeting_id, 0, Log(log.title, log.started))


def _write_turns(sql: Connection, meeting_id: int, old: Log, new: Log) -> None:
    gone = old.turns.keys() - new.turns.keys()
    changed = [turn for turn in new.turns.values() if turn is not old.turns.get(turn.id)]
    current = current_ids(sql)
    sql.executemany("DELETE FROM turns WHERE meeting_id = ? AND id = ?", [(meeting_id, i) for i in gone])
    # SQLite would store numpy's numbers as bytes.
    sql.executemany(
        "INSERT OR REPLACE INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (
                *(meeting_id, turn.id, float(turn.start), float(turn.end), current.get(turn.speaker_id)),
                *(int(turn.who.stranger or 0) or None, bool(turn.doubtful), turn.corrected),
            )
            for turn in changed
        ],
    )
    if not new.keeps_words:
        sql.execute("DELETE FROM transcripts WHERE meeting_id = ?", (meeting_id,))
        return
    words = {
        turn.id: turn.words if turn.speaker_id is None or turn.speaker_id in current else ()
        for turn in (changed if old.keeps_words else new.turns.values())
    }
    transcripts.write(sql, meeting_id, dict.fromkeys(gone, ()) | words)


def _write_sounds(sql: Connection, meeting_id: int, sounds: Iterable[SoundFile]) -> None:
    sql.execute("DELETE FROM sounds WHERE meeting_id = ?", (meeting_id,))
    sql.executemany(
        "INSERT OR REPLACE INTO sounds (meeting_id, start, fingerprint, tracks, path) VALUES (?, ?, ?, ?, ?)",
        [
            (meeting_id, float(s.start), s.fingerprint, json.dumps(s.tracks or ()), os.fsencode(s.path))
            for s in sounds
        ],
    )
