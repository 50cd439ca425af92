"""Kills a forked writer at seeded points, and checks what it leaves. `test_kills.py` runs this."""

import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import sys
from collections import Counter
from contextlib import closing
from itertools import count
from pathlib import Path

from sid_desktop.store import database
from sid_desktop.store.database import FILE_NAME
from sid_desktop.store.exchange import export_speakers, import_speakers
from sid_desktop.store.library import Library
from sid_desktop.store.schema import MIGRATIONS
from tests.takes import bytes_on_disk, contents, opaque_take, spoken_take

RESIDENTS = ["Resident A", "Resident B", "Resident C"]
ARRIVALS = {f"Arrival {voice}": [spoken_take(voice, take) for take in range(2)] for voice in range(3)}


def model(name):
    return opaque_take(name, 20_000).audio


def enroll(library, scratch, finished):
    for name, takes in ARRIVALS.items():
        library.enroll(name, takes, models={"old": model(name)})
        finished()


def import_(library, scratch, finished):
    def progress(done, total):
        if done > total / 2:  # the first half only checks the file
            finished()

    import_speakers(library, scratch / "arrivals", progress)


def delete(library, scratch, finished):
    for name in RESIDENTS:
        library.delete(library.find(name).id)
        finished()


def rebuild(library, scratch, finished):
    for speaker in library.speakers():
        library.store_model(speaker.id, "new", model(speaker.name + "!"), library.layouts(speaker.id))
        finished()
    library.drop_models(keep=["new"])
    finished()


def state(library):
    ids = [speaker.id for speaker in library.speakers()]
    return contents(library), [dict(library.models(key, ids)) for key in ("old", "new")]


def fresh_copy(scratch):
    shutil.rmtree(scratch / "victim", ignore_errors=True)
    return shutil.copytree(scratch / "start", scratch / "victim")


def at_each_statement(connection, action):
    connection.execute("PRAGMA cache_size = 1")  # so that pages reach the file before the commit
    connection.set_trace_callback(lambda _: action())


def rehearse(work, scratch):
    """The states that an undisturbed run passes through, and its number of SQL statements."""
    with Library(fresh_copy(scratch)) as library:
        states, statements = [state(library)], count()
        at_each_statement(library.database._writer, statements.__next__)
        work(library, scratch, lambda: states.append(state(library)))
    return states, next(statements)


def die_at(connection, statement, byte_limit):
    """At a statement, or sooner in the middle of a write past the limit."""
    seen = count()
    at_each_statement(connection, lambda: next(seen) == statement and signal.raise_signal(signal.SIGKILL))
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (byte_limit, byte_limit))


def run_until_killed(work, scratch, statement, byte_limit):
    """Returns the steps finished."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            library = Library(scratch / "victim")
            die_at(library.database._writer, statement, byte_limit)
            work(library, scratch, lambda: os.write(writing, b"."))
        finally:
            os._exit(1)
    os.close(writing)
    with os.fdopen(reading, "rb") as reports:
        finished = len(reports.read())
    assert -os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) in (signal.SIGKILL, signal.SIGXFSZ)
    return finished


def dump(file):
    with closing(sqlite3.connect(file)) as sql:  # which rolls back what a killed writer left
        return sql.execute("PRAGMA user_version").fetchall(), list(sql.iterdump())


def kill_migrations(scratch):
    """At each statement, and in the middle of writes. Returns how many kills there were."""
    old = Path(__file__).parents[1] / "fixtures" / "format-1"
    Library(shutil.copytree(old, scratch / "migrated")).close()
    before, after = dump(old / FILE_NAME), dump(scratch / "migrated" / FILE_NAME)
    size = (scratch / "migrated" / FILE_NAME).stat().st_size
    points = [(statement, 2**30) for statement in range(len(MIGRATIONS[1]) + 5)]
    points += [(-1, byte_limit) for byte_limit in range(1000, size, size // 20)]
    for statement, byte_limit in points:
        shutil.rmtree(scratch / "victim", ignore_errors=True)
        file = shutil.copytree(old, scratch / "victim") / FILE_NAME
        if not (child := os.fork()):
            try:
                sql = database._connect(str(file))
                die_at(sql, statement, byte_limit)
                database._migrate(sql)
            finally:
                os._exit(1)
        assert -os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) in (signal.SIGKILL, signal.SIGXFSZ)
        assert dump(shutil.copytree(file.parent, scratch / f"{statement} {byte_limit}") / FILE_NAME) == before
        Library(file.parent).close()
        assert dump(file) == after
    return len(points)


def main(scratch):
    with Library(scratch / "source") as source:
        enroll(source, scratch, lambda: None)
        export_speakers(source, scratch / "arrivals")
    with Library(scratch / "start") as start:
        for name in RESIDENTS:
            start.enroll(
                name, [opaque_take(f"{name}{take}", 9000) for take in range(2)], models={"old": model(name)}
            )
    size = (scratch / "start" / FILE_NAME).stat().st_size
    rng, kills, torn = random.Random(0), Counter(), 0
    for work in (enroll, import_, delete, rebuild):
        states, statements = rehearse(work, scratch)
        for _ in range(50):
            file = fresh_copy(scratch) / FILE_NAME
            byte_limit = rng.choice([2**30, rng.randrange(size * 3 // 2)])
            finished = run_until_killed(work, scratch, rng.randrange(statements), byte_limit)
            as_left = file.read_bytes()
            with Library(file.parent) as library:
                assert state(library) == states[finished], (work.__name__, finished)
                assert library.database.rows("PRAGMA integrity_check") == [("ok",)]
                assert library.database.rows("PRAGMA foreign_key_check") == []
                torn += file.read_bytes() != as_left
                library.enroll("Afterwards", [opaque_take(0)])
                for name in set(RESIDENTS) - set(contents(library)):
                    assert name.encode() not in bytes_on_disk(file.parent)
            kills[work.__name__.rstrip("_")] += 1
    print(
        json.dumps(
            {"kills": kills, "left the file half written": torn, "migrations": kill_migrations(scratch)}
        )
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
