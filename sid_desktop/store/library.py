"""The speakers, their recordings, and the models cached from those recordings."""

import hashlib
import os
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from sid_desktop.errors import SidError
from sid_desktop.store import erasure
from sid_desktop.store.colours import COLOURS
from sid_desktop.store.database import FILE_NAME, Database
from sid_desktop.store.erasure import Erased, Undo
from sid_desktop.store.names import LONGEST_NAME, clean_name, name_key, printable
from sid_desktop.store.schema import LAYOUT_KEY

if TYPE_CHECKING:
    from sid_desktop.arrays import Floats


@dataclass(frozen=True)
class Speaker:
    id: int
    name: str
    colour: int  # an index, to be taken modulo the palette's length
    present: bool
    recordings: int  # none for a guest, who has a name and no voiceprint
    speech_seconds: float


@dataclass(frozen=True)
class Recording:
    id: int
    speaker_id: int
    label: str
    seconds: float
    speech_seconds: float
    added: datetime


class RecordingKey(NamedTuple):
    """For slow work on a recording. If a backup is restored meanwhile, the id alone may mean another."""

    id: int
    digest: bytes


@dataclass(frozen=True)
class Take:
    """A recording on its way into the library."""

    audio: bytes = field(repr=False)  # from audio.lossless.encode
    seconds: float
    speech_seconds: float
    label: str = ""
    layout: bytes | None = field(default=None, repr=False)  # for `Library.layouts`


_SPEAKERS = """SELECT speakers.id, name, colour, present, count(speech_seconds), total(speech_seconds)
    FROM names JOIN speakers ON speakers.id = names.speaker_id
    LEFT JOIN recordings ON recordings.speaker_id = speakers.id WHERE {} GROUP BY key ORDER BY key"""
_SAME_RECORDING = "SELECT 1 FROM recordings WHERE speaker_id = ? AND digest = ?"


class Library:
    """Safe in any thread and beside other processes. Each change is saved whole or not at all."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        self.database = Database(self.folder / FILE_NAME)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def revision(self) -> int:
        """Changes whenever any process changes people, recordings, groups or the background model."""
        return self.database.rows("SELECT revision FROM state")[0][0]

    def revision_unless_busy(self) -> int | None:
        rows = self.database.glance("SELECT revision FROM state")
        return rows[0][0] if rows else None

    # Speakers

    def people(self) -> list[Speaker]:
        """Everyone, guests too, in the order of their names."""
        return [_speaker(*row) for row in self.database.rows(_SPEAKERS.format("1"))]

    def speakers(self) -> list[Speaker]:
        """Those who are enrolled, in the order of their names."""
        return [person for person in self.people() if person.recordings]

    def current(self) -> dict[int, Speaker]:
        """Everyone by id, and also by the ids of those who were merged into them."""
        with self.database.snapshot() as sql:
            people = {row[0]: _speaker(*row) for row in sql.execute(_SPEAKERS.format("1"))}
            return people | {old: people[new] for old, new in sql.execute("SELECT * FROM merges")}

    def person(self, name: str) -> Speaker | None:
        """A speaker or a guest."""
        rows = self.database.rows(_SPEAKERS.format("key = ?"), name_key(name))
        return _speaker(*rows[0]) if rows else None

    def find(self, name: str) -> Speaker | None:
        """Only someone who is enrolled."""
        return person if (person := self.person(name)) and person.recordings else None

    def named(self, name: str) -> Speaker:
        if speaker := self.find(name):
            return speaker
        raise _nobody_called(name)

    def anyone(self, name: str) -> Speaker:
        """As `named`, but a guest will do."""
        return self.person(name) or self.named(name)

    def enroll(
        self,
        name: str,
        takes: Sequence[Take],
        add: bool = False,
        models: Mapping[str, bytes] | None = None,
        colour: int | None = None,
    ) -> tuple[Speaker, list[int]]:
        """Returns the speaker and the ids of their new recordings: takes that they have are skipped.

        A guest of that name becomes the speaker. `colour` is for someone new.
        """
        name = clean_name(name)
        if not takes:
            raise SidError(f"There is no recording to enroll {name} from.")
        with self.changing() as sql:
            holder = _holder(sql, name)
            existing = holder if holder and holder.recordings else None
            if add and not existing:
                raise _nobody_called(name)
            speaker_id = holder.id if holder else _insert_speaker(sql, name, colour)
            added = [new for take in takes if (new := _insert_take(sql, speaker_id, take))]
            if not existing:
                sql.execute("UPDATE speakers SET present = 1 WHERE id = ?", (speaker_id,))
                for key, data in (models or {}).items():
                    _insert_model(sql, speaker_id, key, data)
            elif added and not add:
                raise SidError(
                    f"{existing.name} is already enrolled. Use another name, or add the recordings to them "
                    "(in sid, with --add)."
                )
            elif added:
                erasure.forget_models(sql, speaker_id)
            return _require(sql, speaker_id), added

    def add_guest(self, name: str, colour: int | None = None) -> Speaker:
        """The person of this name. If there is none, a new one without a voiceprint."""
        name = clean_name(name)
        with self.changing() as sql:
            if holder := _holder(sql, name):
                return holder
            speaker_id = _insert_speaker(sql, name, colour)
            sql.execute("UPDATE speakers SET guest = 1 WHERE id = ?", (speaker_id,))
            return _require(sql, speaker_id)

    def rename(self, speaker_id: int, name: str) -> None:
        name = clean_name(name)
        with self.changing() as sql:
            _require(sql, speaker_id)
            if (holder := _holder(sql, name)) and holder.id != speaker_id:
                standing = "enrolled" if holder.recordings else "named in a meeting"
                raise SidError(f"{holder.name} is already {standing}. Merge the two, or use another name.")
            erasure.erase_name(sql, speaker_id)
            _insert_name(sql, speaker_id, name)

    def recolour(self, speaker_id: int, colour: int) -> None:
        with self.changing() as sql:
            _require(sql, speaker_id)
            sql.execute("UPDATE speakers SET colour = ? WHERE id = ?", (colour, speaker_id))

    def set_present(self, speaker_ids: Iterable[int] | None) -> None:
        """Narrows the search to these speakers, or with None widens it to everyone."""
        with self.changing() as sql:
            sql.execute("UPDATE speakers SET present = ?", (speaker_ids is None,))
            sql.executemany("UPDATE speakers SET present = 1 WHERE id = ?", zip(speaker_ids or ()))

    def merge(self, source_id: int, target_id: int) -> Undo:
        """Gives the source's recordings, turns and groups to the target, and deletes the source."""
        if source_id == target_id:
            raise SidError("A speaker cannot be merged with themselves.")
        with self.changing() as sql:
            _require(sql, source_id), _require(sql, target_id)
            return self.undoing(erasure.merge(sql, source_id, target_id))

    def delete(self, speaker_id: int) -> Undo:
        """Wipes the name, recordings, models and words from the file, and leaves the turns anonymous."""
        return self.delete_many([speaker_id])

    def delete_many(self, speaker_ids: Iterable[int]) -> Undo:
        erased = Erased()
        with self.changing() as sql:
            for speaker_id in dict.fromkeys(speaker_ids):
                erased.erase_speaker(sql, _require(sql, speaker_id).id)
        return self.undoing(erased)

    def undoing(self, erased: Erased) -> Undo:
        def undo() -> None:
            if erased:
                with self.changing() as sql:
                    erased.put_back(sql)
                erased.clear()

        return undo

    # Recordings

    def recordings(self, speaker_id: int) -> list[Recording]:
        rows = self.database.rows(
            """SELECT id, label, seconds, speech_seconds, added FROM recordings
            JOIN audio ON recording_id = id WHERE speaker_id = ? ORDER BY id""",
            speaker_id,
        )
        return [
            Recording(number, speaker_id, label, seconds, speech, datetime.fromtimestamp(added))
            for number, label, seconds, speech, added in rows
        ]

    def encoded_audio(self, speaker_id: int) -> dict[int, bytes]:
        rows = self.database.rows("SELECT id FROM recordings WHERE speaker_id = ? ORDER BY id", speaker_id)
        return {number: flac for (number,) in rows if (flac := self.flac(number)) is not None}

    def flac(self, recording_id: int, digest: bytes | None = None) -> bytes | None:
        """None if the recording is gone, or is no longer the one with this digest."""
        query = """SELECT name, digest, typeof(flac) FROM recordings JOIN audio ON recording_id = id
            JOIN names USING (speaker_id) WHERE id = ? AND digest = ifnull(?, digest)"""
        with self.database.snapshot() as sql:
            if not (row := sql.execute(query, (recording_id, digest)).fetchone()):
                return None
            name, digest, kind = row
            flac = b""
            if kind == "blob":
                with sql.blobopen("audio", "flac", recording_id, readonly=True) as blob:
                    flac = blob.read()  # a query would hold it twice
        if _digest(flac) != digest:
            raise SidError(
                f"Recording {recording_id} of {name} is damaged in {self.database.path}. "
                "Remove that recording, or restore a backup."
            )
        return flac

    def audio(self, recording_id: int) -> "Floats":
        from sid_desktop.audio.lossless import decode

        if flac := self.flac(recording_id):
            return decode(flac)
        raise SidError("That recording is no longer in the library.")

    def holds(self, speaker_id: int, take: Take) -> bool:
        return bool(self.database.rows(_SAME_RECORDING, speaker_id, _digest(take.audio)))

    def remove_recordings(self, recording_ids: Iterable[int]) -> None:
        with self.changing() as sql:
            for recording_id in recording_ids:
                row = sql.execute(
                    "SELECT speaker_id FROM recordings WHERE id = ?", (recording_id,)
                ).fetchone()
                if row is None:
                    continue
                speaker = _require(sql, row[0])
                if speaker.recordings == 1:
                    raise SidError(
                        f"{speaker.name} would have no recording left. Delete the speaker instead."
                    )
                sql.execute("DELETE FROM recordings WHERE id = ?", (recording_id,))
                erasure.forget_models(sql, speaker.id)

    def withdraw(self, recording_ids: Iterable[int], guest_ids: Iterable[int] = ()) -> Undo:
        """Takes recordings back, even someone's last.

        Whoever is left with none is erased, unless they are a guest who still has turns. So are those of
        `guest_ids` who have neither.
        """
        erased, affected = Erased(), set(guest_ids)
        with self.changing() as sql:
            for recording_id in recording_ids:
                affected.update(erased.erase_recording(sql, recording_id))
            erased.erase_unused(sql, affected)
        return self.undoing(erased)

    def mark_learned(self, recording_ids: Iterable[int], meeting_id: int) -> None:
        """Notes that the recordings are from a meeting, so that they go if the name is taken off there."""
        with self.database.transaction() as sql:
            for recording_id in recording_ids:
                sql.execute(
                    "UPDATE recordings SET meeting_id = (SELECT id FROM meetings WHERE id = ?) WHERE id = ?",
                    (meeting_id, recording_id),
                )
                owner = "SELECT speaker_id FROM recordings WHERE id = ?"
                sql.execute(f"UPDATE speakers SET guest = 1 WHERE id = ({owner})", (recording_id,))

    def learned_from(self, meeting_id: int, speaker_id: int) -> tuple[int, ...]:
        query = "SELECT id FROM recordings WHERE meeting_id = ? AND speaker_id = ?"
        return tuple(number for (number,) in self.database.rows(query, meeting_id, speaker_id))

    # The cache of models

    def model_stamps(self, key: str) -> dict[int, int]:
        """By speaker id, a number that is new each time their model is stored."""
        return dict(self.database.rows("SELECT speaker_id, stamp FROM models WHERE key = ?", key))

    def model_keys(self, speaker_id: int) -> set[str]:
        return {
            key for (key,) in self.database.rows("SELECT key FROM models WHERE speaker_id = ?", speaker_id)
        }

    def models(self, key: str, speaker_ids: Iterable[int]) -> Iterator[tuple[int, bytes]]:
        """Leaves out speakers who have no such model. No lock is held between items."""
        query = "SELECT speaker_id, data FROM models WHERE key = ? AND speaker_id IN ({})"
        ids = [int(speaker_id) for speaker_id in speaker_ids]
        for start in range(0, len(ids), 64):
            batch = ids[start : start + 64]
            found = dict(self.database.rows(query.format(",".join("?" * len(batch))), key, *batch))
            yield from ((speaker_id, found[speaker_id]) for speaker_id in batch if speaker_id in found)

    def store_model(self, speaker_id: int, key: str, data: bytes, built_from: Iterable[RecordingKey]) -> None:
        """Does nothing if the speaker's recordings have changed since the model was built from them."""
        with self.database.transaction() as sql:
            rows = sql.execute("SELECT id, digest FROM recordings WHERE speaker_id = ?", (speaker_id,))
            if (held := set(rows)) and held == set(built_from):
                _insert_model(sql, speaker_id, key, data)

    def store_shares(self, key: str, shares: Mapping[int, bytes]) -> None:
        """Something made from many speakers, by speaker id, so that each one's share is erased with them."""
        with self.database.transaction() as sql:
            for (speaker_id,) in sql.execute("SELECT id FROM speakers").fetchall():
                if speaker_id in shares:
                    _insert_model(sql, speaker_id, key, shares[speaker_id])

    def layouts(self, speaker_id: int) -> dict[RecordingKey, bytes | None]:
        """For each of their recordings, in order, any note of where its speech is."""
        query = f"""SELECT id, digest, data FROM recordings LEFT JOIN models
            ON models.speaker_id = recordings.speaker_id AND key = {LAYOUT_KEY}
            WHERE recordings.speaker_id = ? ORDER BY id"""
        return {RecordingKey(*key): data for *key, data in self.database.rows(query, speaker_id)}

    def store_layouts(self, layouts: Mapping[RecordingKey, bytes]) -> None:
        with self.database.transaction() as sql:
            for recording, layout in layouts.items():
                _insert_layout(sql, recording, layout)

    def drop_models(self, keep: Collection[str]) -> None:
        """Keeps the layouts too. A key such as `a/b` stays or goes with `a`."""
        for (key,) in self.database.rows("SELECT DISTINCT key FROM models"):
            if key.partition("/")[0] not in (*keep, "layout"):
                with self.database.transaction() as sql:
                    sql.execute("DELETE FROM models WHERE key = ?", (key,))

    def background(self) -> bytes | None:
        """The background model that the user trained, if any."""
        rows = self.database.rows("SELECT model FROM background")
        return rows[0][0] if rows else None

    def set_background(self, model: bytes | None) -> None:
        with self.changing() as sql:
            sql.execute("DELETE FROM background")
            if model is not None:
                sql.execute("INSERT INTO background VALUES (?)", (model,))

    @contextmanager
    def changing(self) -> Iterator[Connection]:
        """A transaction that moves `revision` if it changes anything."""
        with self.database.transaction() as sql:
            before = sql.total_changes
            yield sql
            if sql.total_changes != before:
                sql.execute("UPDATE state SET revision = revision + 1")


def _speaker(speaker_id: int, name: str, colour: int, present: int, *totals: Any) -> Speaker:
    return Speaker(speaker_id, name, colour, bool(present), *totals)


def _nobody_called(name: str) -> SidError:
    return SidError(f"Nobody called {printable(name)} is enrolled.")


def _holder(sql: Connection, name: str) -> Speaker | None:
    row = sql.execute(_SPEAKERS.format("key = ?"), (name_key(name),)).fetchone()
    return _speaker(*row) if row else None


def _require(sql: Connection, speaker_id: int) -> Speaker:
    if row := sql.execute(_SPEAKERS.format("speakers.id = ?"), (speaker_id,)).fetchone():
        return _speaker(*row)
    raise SidError("That speaker is no longer in the library.")


def _digest(audio: bytes) -> bytes:
    return hashlib.sha256(audio).digest()


def _insert_speaker(sql: Connection, name: str, colour: int | None) -> int:
    if colour is None:
        uses = Counter(used % len(COLOURS) for (used,) in sql.execute("SELECT colour FROM speakers"))
        colour = min(range(len(COLOURS)), key=uses.__getitem__)
    speaker_id = sql.execute("INSERT INTO speakers (colour) VALUES (?)", (colour,)).lastrowid
    assert speaker_id
    _insert_name(sql, speaker_id, name)
    return speaker_id


def _insert_name(sql: Connection, speaker_id: int, name: str) -> None:
    sql.execute("INSERT INTO names VALUES (?, ?, ?)", (speaker_id, name, name_key(name)))


def _insert_take(sql: Connection, speaker_id: int, take: Take) -> int | None:
    digest = _digest(take.audio)
    identity = speaker_id, digest
    if sql.execute(_SAME_RECORDING, identity).fetchone():
        return None
    recording_id = sql.execute(
        "INSERT INTO recordings (speaker_id, digest, seconds, speech_seconds, added) VALUES (?, ?, ?, ?, ?)",
        (*identity, float(take.seconds), float(take.speech_seconds), time.time()),
    ).lastrowid
    assert recording_id
    row = recording_id, printable(take.label[-LONGEST_NAME:]), len(take.audio)
    sql.execute("INSERT INTO audio (recording_id, label, flac) VALUES (?, ?, zeroblob(?))", row)
    with sql.blobopen("audio", "flac", recording_id) as blob:
        blob.write(take.audio)  # as a parameter, it would be copied twice
    if take.layout:
        _insert_layout(sql, RecordingKey(recording_id, digest), take.layout)
    return recording_id


def _insert_layout(sql: Connection, recording: RecordingKey, layout: bytes) -> None:
    sql.execute(
        f"""INSERT OR REPLACE INTO models (speaker_id, key, data)
        SELECT speaker_id, {LAYOUT_KEY}, ? FROM recordings WHERE id = ? AND digest = ?""",
        (layout, *recording),
    )


def _insert_model(sql: Connection, speaker_id: int, key: str, data: bytes) -> None:
    sql.execute(
        "INSERT OR REPLACE INTO models (speaker_id, key, data) VALUES (?, ?, ?)", (speaker_id, key, data)
    )
