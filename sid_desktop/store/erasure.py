"""Erasing from the file at once, while a copy in memory lets the user undo it.

Nothing on disk waits to be erased, so a crash cannot break the promise of a deletion.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from sqlite3 import Connection, IntegrityError
from typing import Any, NamedTuple

from sid_desktop.errors import SidError
from sid_desktop.store import transcripts
from sid_desktop.store.schema import LAYOUT_KEY

Undo = Callable[[], None]
_Span = tuple[float, float]


class Erased(list[Callable[[Connection], object]]):
    """The steps that put back what was erased, in the order of erasing."""

    def put_back(self, sql: Connection) -> None:
        for step in reversed(self):
            step(sql)

    def erase_speaker(self, sql: Connection, speaker_id: int, heir: int | None = None) -> None:
        """Their recordings, groups and turns go to the heir. Without one the turns lose their words."""
        turns = defaultdict[int, dict[int, _Span]](dict)
        query = "SELECT meeting_id, id, start, end FROM turns WHERE speaker_id = ?"
        for meeting_id, turn_id, start, end in sql.execute(query, (speaker_id,)).fetchall():
            turns[meeting_id][turn_id] = start, end
        for meeting_id, spans in turns.items():
            words = {} if heir else transcripts.write(sql, meeting_id, dict.fromkeys(spans, ()))
            [last] = sql.execute("SELECT max(id) FROM turns WHERE meeting_id = ?", (meeting_id,)).fetchone()
            self.append(_Turns(meeting_id, spans, words, last, speaker_id, heir).give_back)
            if not heir:  # so that whoever has it open forgets the words too
                touch_meetings(sql, meeting_id)
        self._keep_recordings(sql, "speaker_id", speaker_id)
        for table in ("models", "members", "merges", "names"):
            self._keep(sql, table, "speaker_id", speaker_id)
        self._keep(sql, "speakers", "id", speaker_id)
        [name] = sql.execute("SELECT name, key FROM names WHERE speaker_id = ?", (speaker_id,))
        self.append(partial(_require_vacant, speaker_id, *name))
        if heir:
            # What both have goes with the source.
            for table in ("recordings", "models", "turns", "members", "merges"):
                move = f"UPDATE OR IGNORE {table} SET speaker_id = ? WHERE speaker_id = ?"
                sql.execute(move, (heir, speaker_id))
        sql.execute("DELETE FROM speakers WHERE id = ?", (speaker_id,))
        erase_name(sql, speaker_id)
        touch_meetings(sql)

    def erase_recording(self, sql: Connection, recording_id: int) -> list[int]:
        """Returns whose it was, if it was there."""
        owners = [
            row[0] for row in sql.execute("SELECT speaker_id FROM recordings WHERE id = ?", (recording_id,))
        ]
        for speaker_id in owners:
            self._keep_recordings(sql, "id", recording_id)
            sql.execute("DELETE FROM recordings WHERE id = ?", (recording_id,))
            forget_models(sql, speaker_id)
            self.append(partial(forget_models, speaker_id=speaker_id))
        return owners

    def erase_unused(self, sql: Connection, speaker_ids: Iterable[int]) -> None:
        """Those of these who have no recording, unless they are guests with turns."""
        query = """SELECT 1 FROM speakers WHERE id = :id
            AND NOT EXISTS (SELECT 1 FROM recordings WHERE speaker_id = :id)
            AND NOT (guest AND EXISTS (SELECT 1 FROM turns WHERE speaker_id = :id))"""
        for speaker_id in speaker_ids:
            if sql.execute(query, {"id": speaker_id}).fetchone():
                self.erase_speaker(sql, speaker_id)

    def erase_meeting(self, sql: Connection, meeting_id: int) -> None:
        """Also the guests who were named nowhere else. Voices that were learned from it stay."""
        named = sql.execute(
            "SELECT DISTINCT speaker_id FROM turns WHERE meeting_id = ? AND speaker_id", (meeting_id,)
        ).fetchall()
        learned = sql.execute("SELECT meeting_id, id FROM recordings WHERE meeting_id = ?", (meeting_id,))
        self.append(partial(_repeat, "UPDATE recordings SET meeting_id = ? WHERE id = ?", learned.fetchall()))
        turns = sql.execute("SELECT * FROM turns WHERE meeting_id = ?", (meeting_id,)).fetchall()
        self.append(partial(_put_back_turns, meeting_id, turns))
        for table in ("cleared", "sounds", "transcripts"):
            self._keep(sql, table, "meeting_id", meeting_id)
        self._keep(sql, "meetings", "id", meeting_id)
        sql.execute("DELETE FROM meetings WHERE id = ?", (meeting_id,))
        self.erase_unused(sql, [speaker_id for (speaker_id,) in named])
        touch_meetings(sql)

    def _keep(self, sql: Connection, table: str, column: str, value: int) -> None:
        rows = sql.execute(f"SELECT * FROM {table} WHERE {column} = ?", (value,)).fetchall()
        self.append(partial(_insert, table, rows))

    def _keep_recordings(self, sql: Connection, column: str, value: int) -> None:
        found = sql.execute(f"SELECT id, * FROM recordings WHERE {column} = ?", (value,)).fetchall()
        for recording_id, *row in found:
            self._keep(sql, "audio", "recording_id", recording_id)
            self.append(partial(_put_back_recording, row))


def merge(sql: Connection, source_id: int, target_id: int) -> Erased:
    erased = Erased()
    [target] = sql.execute("SELECT present, guest, id FROM speakers WHERE id = ?", (target_id,))
    joined = sql.execute(
        """SELECT group_id, :target FROM members WHERE speaker_id = :source
        EXCEPT SELECT group_id, speaker_id FROM members WHERE speaker_id = :target""",
        {"source": source_id, "target": target_id},
    ).fetchall()
    erased += [
        partial(_repeat, "UPDATE speakers SET present = ?, guest = ? WHERE id = ?", [target]),
        partial(_repeat, "DELETE FROM members WHERE group_id = ? AND speaker_id = ?", joined),
        partial(_repeat, "DELETE FROM merges WHERE source_id = ?", [(source_id,)]),
        partial(forget_models, speaker_id=target_id),
    ]
    sql.execute(
        """UPDATE speakers SET (present, guest) =
        (SELECT max(present), max(guest) FROM speakers WHERE id IN (:source, :target)) WHERE id = :target""",
        {"source": source_id, "target": target_id},
    )
    erased.erase_speaker(sql, source_id, heir=target_id)
    sql.execute("INSERT INTO merges VALUES (?, ?)", (source_id, target_id))
    forget_models(sql, target_id)
    return erased


def erase_name(sql: Connection, speaker_id: int) -> None:
    """Writes the whole table anew, which wipes stale copies too (see `schema`)."""
    others = sql.execute("SELECT * FROM names WHERE speaker_id != ?", (speaker_id,)).fetchall()
    sql.execute("DELETE FROM names")
    sql.executemany("INSERT INTO names VALUES (?, ?, ?)", others)


def forget_models(sql: Connection, speaker_id: int) -> None:
    """All but the layouts of the recordings that they still have."""
    sql.execute(
        f"""DELETE FROM models WHERE speaker_id = :id
        AND key NOT IN (SELECT {LAYOUT_KEY} FROM recordings WHERE speaker_id = :id)""",
        {"id": speaker_id},
    )


def touch_meetings(sql: Connection, meeting_id: int | None = None) -> int:
    """Tells running programs to read the list of meetings again, and this one if they have it open."""
    sql.execute("UPDATE state SET meetings_revision = meetings_revision + 1")
    [revision] = sql.execute("SELECT meetings_revision FROM state").fetchone()
    sql.execute("UPDATE meetings SET revision = ? WHERE id = ?", (revision, meeting_id))
    return revision


# The ways back. Each allows for whatever else has been deleted meanwhile.


def _require_vacant(speaker_id: int, name: str, key: str, sql: Connection) -> None:
    if sql.execute("SELECT 1 FROM names WHERE speaker_id = ? OR key = ?", (speaker_id, key)).fetchone():
        raise SidError(f"That cannot be undone, because the library has another {name} now.")


def _repeat(statement: str, rows: list[Any], sql: Connection) -> None:
    for row in rows:
        with suppress(IntegrityError):  # what the row belongs to is gone
            sql.execute(statement, row)


def _insert(table: str, rows: list[Any], sql: Connection) -> None:
    if rows:
        _repeat(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows, sql)


def _put_back_recording(row: list[Any], sql: Connection) -> None:
    values = "?, ?, ?, ?, ?, ?, (SELECT id FROM meetings WHERE id = ?)"
    _repeat(f"INSERT OR REPLACE INTO recordings VALUES ({values})", [row], sql)


class _Turns(NamedTuple):
    """A person's part in one meeting."""

    meeting_id: int
    spans: dict[int, _Span]  # by turn id
    words: dict[int, transcripts.Words]
    last_id: int  # of the whole meeting, then
    speaker_id: int
    heir: int | None

    def give_back(self, sql: Connection) -> None:
        """Turns that an edit or an analysis has made since are known by their times."""
        key = (self.meeting_id,)
        if not (meeting := sql.execute("SELECT keeps_words FROM meetings WHERE id = ?", key).fetchone()):
            raise SidError("One of their meetings has been deleted since. Undo that first.")
        free = sql.execute(
            """SELECT id, start, end FROM turns
            WHERE meeting_id = ? AND speaker_id IS ? AND NOT (corrected AND stranger IS NOT NULL)""",
            (self.meeting_id, self.heir),
        )
        given = {i: (start, end) for i, start, end in free if self._was_theirs(i, (start, end))}
        sql.executemany(
            "UPDATE turns SET speaker_id = ?, stranger = NULL WHERE meeting_id = ? AND id = ?",
            [(self.speaker_id, self.meeting_id, turn_id) for turn_id in given],
        )
        if meeting[0] and given:
            self._give_back_words(sql, given)
        touch_meetings(sql, self.meeting_id)

    def _was_theirs(self, turn_id: int, span: _Span) -> bool:
        if turn_id <= self.last_id:
            return turn_id in self.spans
        return sum(max(_overlap(span, own), 0) for own in self.spans.values()) > (span[1] - span[0]) / 2

    def _give_back_words(self, sql: Connection, given: dict[int, _Span]) -> None:
        returning = defaultdict(list)
        for former, words in self.words.items():
            near = [i for i in given if _overlap(given[i], self.spans[former]) > 0] or list(given)
            for word in words:
                returning[max(near, key=lambda i: _overlap(given[i], word[:2]))].append(word)
        held = transcripts.read(sql, self.meeting_id)  # a turn that was transcribed again keeps those
        missing = {
            i: tuple(sorted(own, key=lambda w: w.start)) for i, own in returning.items() if i not in held
        }
        transcripts.write(sql, self.meeting_id, missing)


def _overlap(one: _Span, other: _Span) -> float:
    return min(one[1], other[1]) - max(one[0], other[0])


def _put_back_turns(meeting_id: int, rows: list[Any], sql: Connection) -> None:
    current = current_ids(sql)
    _insert("turns", [(*row[:4], current.get(row[4]), *row[5:]) for row in rows], sql)
    transcripts.write(sql, meeting_id, {row[1]: () for row in rows if row[4] and row[4] not in current})
    touch_meetings(sql)


def current_ids(sql: Connection) -> dict[int | None, int]:
    """Each id that a turn may hold, and whom it means today. Deleted people are missing."""
    return dict(sql.execute("SELECT id, id FROM speakers UNION ALL SELECT * FROM merges").fetchall())
