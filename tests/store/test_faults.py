import random
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest

from sid_desktop import SidError
from sid_desktop.store import database
from sid_desktop.store.database import FILE_NAME
from sid_desktop.store.library import Library
from tests.takes import contents, opaque_take

ADA = opaque_take("Ada", 50_000)


@pytest.fixture
def file(library):
    library.enroll("Ada", [ADA])
    library.close()
    return library.folder / FILE_NAME


def execute(file, statement):
    with closing(sqlite3.connect(file)) as connection:
        connection.execute(statement)


def foreign_database(file):
    file.unlink()
    execute(file, "CREATE TABLE recipes (text)")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file: file.write_text("my notes\n" * 100), "damaged"),
        (lambda file: file.write_text("x"), "damaged"),
        (lambda file: file.write_bytes(file.read_bytes()[:-20_000]), "damaged"),
        (lambda file: file.write_bytes(bytes(4096) + file.read_bytes()[4096:]), "damaged"),
        (foreign_database, "not a speaker library"),
        (lambda file: execute(file, "PRAGMA user_version = 99"), r"newer release \(format 99"),
    ],
    ids=["text", "one byte", "truncated", "no header", "foreign", "newer"],
)
def test_a_file_that_cannot_be_used_is_named_and_left_alone(file, spoil, message):
    spoil(file)
    before = file.read_bytes()
    with pytest.raises(SidError, match=message) as refusal:
        Library(file.parent)
    assert str(file) in str(refusal.value)
    assert file.read_bytes() == before and list(file.parent.iterdir()) == [file]


def test_a_flipped_bit_in_a_recording_is_noticed(file):
    data = bytearray(file.read_bytes())
    data[data.index(ADA.audio[20_000:20_016])] ^= 1
    file.write_bytes(data)
    with Library(file.parent) as library, pytest.raises(SidError, match="Recording 1 of Ada is damaged"):
        contents(library)


def test_damage_to_any_page_gives_a_message_or_the_right_answer(file):
    whole, refusals = file.read_bytes(), 0
    for start in range(0, len(whole), 4096):
        damaged = whole[:start] + random.Random(start).randbytes(4096) + whole[start + 4096 :]
        file.write_bytes(damaged)
        try:
            with Library(file.parent) as library:
                assert contents(library) == {"Ada": {ADA.audio}}
        except SidError:
            refusals += 1
        assert file.read_bytes() == damaged
    assert refusals > 10


def test_commits_ask_the_drive_itself_to_flush(library):
    with library.database.transaction() as sql:
        assert sql.execute("SELECT * FROM pragma_fullfsync, pragma_synchronous").fetchall() == [(1, 2)]


def test_a_file_is_not_taken_for_a_folder(file):
    with pytest.raises(SidError, match="is a file"):
        Library(file)


ON_A_BAD_DISK = """
import sys
from sid_desktop import SidError
from sid_desktop.store.library import Library, Take
try:
    library = Library(sys.argv[1])
    print(*(speaker.name for speaker in library.speakers()))
    library.enroll("Bob", [Take(bytes(500_000), 1, 1)])
except SidError as error:
    print(error)
"""


def on_a_small_disk(tmp_path, file, spoil, folder="library"):
    """Copies the library to a real file system with 300 kB to spare, which only these processes see."""
    private = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    size = 300_000 + sum(entry.stat().st_size for entry in file.parent.iterdir())
    mount = f"mkdir -p disk; mount -t tmpfs -o size={size} none disk"
    if not shutil.which("unshare") or subprocess.run([*private, mount], cwd=tmp_path).returncode:
        pytest.skip("needs a private mount namespace")
    script = (
        f'{mount}; cp -r "$1" disk/library; {spoil}; "$2" -c "$3" disk/{folder}; cp -r disk/library after'
    )
    arguments = ["sh", file.parent, sys.executable, ON_A_BAD_DISK]
    done = subprocess.run([*private, script, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    with (
        Library(tmp_path / "after") as after,
        Library(shutil.copytree(file.parent, tmp_path / "b")) as before,
    ):
        assert contents(after) == contents(before) != {}
    return done.stdout


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        ("true", "disk is full"),
        ("cat /dev/zero > disk/filler || true", "disk is full"),
        ("mount -o remount,bind,ro disk", "read-only"),
    ],
    ids=["nearly full", "full", "read-only"],
)
def test_a_disk_that_takes_no_writes_can_still_be_read(tmp_path, file, spoil, message):
    names, problem = on_a_small_disk(tmp_path, file, spoil).splitlines()
    assert names == "Ada" and message in problem


@pytest.mark.parametrize(
    ("spoil", "message"),
    [("cat /dev/zero > disk/filler || true", "disk is full"), ("mount -o remount,bind,ro disk", "read-only")],
    ids=["full", "read-only"],
)
def test_an_old_library_that_cannot_be_migrated_can_still_be_read(tmp_path, spoil, message):
    old = Path(__file__).parents[1] / "fixtures" / "format-1" / FILE_NAME
    names, problem = on_a_small_disk(tmp_path, old, spoil).splitlines()
    assert names == "O'Brien Zoë 李明" and message in problem


def test_no_library_can_be_started_on_a_read_only_disk(tmp_path, file):
    assert "Read-only" in on_a_small_disk(tmp_path, file, "mount -o remount,bind,ro disk", folder="new")


def test_the_library_works_again_when_there_is_room(library):
    def allow(pages):
        with library.database.transaction() as sql:
            sql.execute(f"PRAGMA max_page_count = {pages}")

    allow(1)
    with pytest.raises(SidError, match="disk is full"):
        library.enroll("Ada", [ADA])
    assert contents(library) == {}
    allow(10_000)
    library.enroll("Ada", [ADA])
    assert contents(library) == {"Ada": {ADA.audio}}


WRITER = """
import sys
from sid_desktop.store.library import Library, Take
with Library(sys.argv[1]) as library:
    for number in range(25):
        library.enroll(f"{sys.argv[2]} {number}", [Take(bytes(20_000), 1, 1)])
"""


def test_processes_create_and_write_one_library_at_once(tmp_path):
    folder = tmp_path / "shared"
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, folder, name]) for name in "ABC"]
    with Library(folder) as library:
        library.enroll("Here", [ADA])
        while any(writer.poll() is None for writer in writers):
            assert all(speaker.recordings == 1 for speaker in library.speakers())
        assert [writer.returncode for writer in writers] == [0, 0, 0]
        assert len(library.speakers()) == library.revision() == 76


def test_only_one_of_many_threads_gets_a_name(library):
    def enroll(seed):
        with suppress(SidError):
            return library.enroll(f"Name {seed % 4}", [opaque_take(seed)])

    with ThreadPoolExecutor(8) as pool:
        assert sum(map(bool, pool.map(enroll, range(32)))) == 4
    assert [speaker.recordings for speaker in library.speakers()] == [1] * 4


def test_a_stuck_writer_is_reported_and_does_not_stop_readers(file, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.05)
    with Library(file.parent) as stuck, Library(file.parent) as library, stuck.database.transaction():
        with pytest.raises(SidError, match="busy"):
            library.enroll("Bob", [opaque_take(0)])
        assert list(contents(library)) == ["Ada"]
