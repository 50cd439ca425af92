import random
from datetime import datetime

import pytest

from sid_desktop import SidError
from sid_desktop.meetings.archive import Archive
from sid_desktop.meetings.naming import label_voice
from sid_desktop.store.backup import back_up, describe, restore
from sid_desktop.store.groups import Groups
from sid_desktop.store.library import Library
from sid_desktop.store.logs import Log, Logs
from sid_desktop.store.turn import Turn, Who
from tests.meetings.logs import enroll, found, logged, reopened, rows, said
from tests.takes import bytes_on_disk, contents, opaque_take


@pytest.fixture
def full(archive, library):
    """Something in every table."""
    ada, bob, twin = enroll(library, "Ada", "Bob", "Twin")
    library.merge(twin, bob)
    library.enroll("Bob", [opaque_take("Ada")], add=True)
    library.store_model(ada, "key", b"model", library.layouts(ada))
    library.set_present([bob])
    Groups(library).save("Board", [ada, bob])
    Groups(library).save("Sales", [bob])
    meeting = logged(
        archive,
        Turn(0, 3, ada, words=said(0, "The café budget,")),
        Turn(3, 6, bob, words=said(3, "Our BUDGET: 100%")),
        Turn(6, 8, stranger=1, words=said(6, "我们的 预算表")),
        Turn(8, 9, stranger=2),
        Turn(9, 10),
    )
    label_voice(meeting, Who(stranger=1), "Gus")
    meeting.delete([meeting.turns[-1]])
    meeting.set_sound(library.folder.parent / "sound.flac", 0)
    library.mark_learned(library.encoded_audio(bob), meeting.id)
    return meeting


def everything(library):
    tables = library.database.rows("SELECT name FROM sqlite_master WHERE type = 'table'")
    columns = {"meetings": "id, started, title, seconds, keeps_words", "transcripts": "meeting_id, part"}
    held = {
        table: sorted(library.database.rows(f"SELECT {columns.get(table, '*')} FROM {table}"))
        for (table,) in tables
        if table not in ("state", "sqlite_sequence", "models")
    }
    return held, [Archive(library).open(listing.id).turns for listing in Archive(library).list()]


def test_meetings_are_found_by_title_person_and_date(archive, full):
    other = archive.begin("Zoë's 100% review", datetime(2026, 3, 4, 10))
    other.add(Turn(0, 1))

    def titles(search):
        return [listing.title[:3] for listing in archive.list(search)]

    assert titles("") == ["Zoë", "Wee"]
    assert titles("gus WEEK") == ["Wee"] and titles("gus review") == []
    assert titles("zoe") == titles("2026-03") == titles("march 2026") == titles("%") == ["Zoë"]
    assert (archive.list()[1].people, archive.list()[1].unnamed) == (("Ada", "Bob", "Gus"), 1)


def test_words_are_found_by_who_said_them(archive, library, full):
    def hits(*query):
        return [(hit.turn.label, hit.time) for hit in archive.search_words(*query)]

    assert hits("budg") == [("Ada", 2), ("Bob", 4)]
    assert hits("budget", library.named("Bob").id) == [("Bob", 4)]
    assert hits("budg", None, 1) == [("Ada", 2)]
    assert hits("CAFE budget") == [("Ada", 1)] and hits("算表") == [("Gus", 7)]
    assert hits("udget") == hits("%") == hits("budget our") == []


@pytest.mark.parametrize(
    ("erase", "traces"),
    [
        (lambda m, ids: m.library.delete_many(ids), ["Ada", "Bob", "café", "BUDGET", "budget"]),
        (lambda m, ids: m.library.delete(m.library.person("Gus").id), ["Gus", "预算表"]),
        (lambda m, ids: m.library.merge(ids[1], ids[0]), ["Bob"]),
        (lambda m, ids: Archive(m.library).delete([m.id]), ["Weekly", "Gus", "budget", "sound.flac"]),
    ],
    ids=["people", "guest", "merge", "meeting"],
)
def test_what_is_erased_leaves_the_disk_at_once_and_can_be_put_back(library, full, erase, traces):
    def on_disk():
        data = bytes_on_disk(library.folder).replace(b"take Bob", b"")
        return [trace for trace in traces if trace.encode() in data]

    before, shown = everything(library), full.turns
    assert on_disk() == traces
    undo = erase(full, [library.named(name).id for name in ("Ada", "Bob")])
    full.refresh()
    assert not on_disk() and full.turns != shown
    undo()
    undo()
    full.refresh()
    assert everything(library) == before and full.turns == shown


def test_an_undo_allows_for_what_happened_since(archive, library, full):
    ada, bob = (library.named(name).id for name in ("Ada", "Bob"))
    undo_meeting = archive.delete([full.id])
    undo_ada = library.delete(ada)
    undo_meeting()
    assert rows(reopened(full))[0] == (0, 3, "unknown")
    enroll(library, "ada")
    with pytest.raises(SidError, match="another Ada"):
        undo_ada()
    undo_bob = library.delete(bob)
    undo_meeting = archive.delete([full.id])
    with pytest.raises(SidError, match="Undo that first"):
        undo_bob()
    undo_meeting()
    undo_bob()
    assert rows(reopened(full))[1] == (3, 6, "Bob", "Our BUDGET: 100%")


def test_no_undo_in_a_meeting_brings_a_deleted_persons_words_back(archive, library):
    meeting = logged(archive, Turn(0, 2, stranger=1, words=said(0, "secret")))
    library.delete(label_voice(meeting, Who(stranger=1), "Ada").speaker.id)
    meeting.undo()
    assert not meeting.has_words and b"secret" not in bytes_on_disk(library.folder)


def test_undoing_a_deletion_finds_the_turns_that_a_second_pass_has_made(archive, library):
    [ada] = enroll(library, "Ada")
    meeting = logged(archive, Turn(0, 4, ada, words=said(0, "a b c d")), Turn(4, 8, stranger=1), live=True)
    undo = library.delete(ada)
    meeting.finish(found(Turn(0, 2, stranger=2), Turn(2, 4.5, stranger=2), Turn(4.5, 8, stranger=1)))
    undo()
    assert rows(reopened(meeting)) == [(0, 2, "Ada", "a b"), (2, 4.5, "Ada", "c d"), (4.5, 8, "unknown-1")]


def test_words_and_titles_leave_no_stale_copy_among_many(archive, library):
    rng, people, traces = random.Random(0), enroll(library, *"ABCD"), {}
    for _ in range(12):
        title = rng.randbytes(8).hex()
        texts = [rng.randbytes(8).hex() for _ in range(70)]
        turns = {n: Turn(n, n + 1, people[n % 4], words=said(n, t), id=n) for n, t in enumerate(texts)}
        traces[Logs(library).write(Log(title, datetime.now(), 0, True, (), turns)).id] = [title, *texts]
    library.delete(people[0])
    archive.delete(list(traces)[::2])
    data = bytes_on_disk(library.folder)
    gone = [t for n, own in enumerate(traces.values()) for t in (own[1::4] if n % 2 else own)]
    assert not [trace for trace in gone if trace.encode() in data]
    assert all(own[2].encode() in data for own in list(traces.values())[1::2])


def test_groups_follow_their_people(library, full):
    groups, (ada, bob) = Groups(library), library.speakers()
    library.merge(bob.id, ada.id)
    assert [(group.name, group.members) for group in groups.list()] == [
        ("Board", {ada.id}),
        ("Sales", {ada.id}),
    ]
    with pytest.raises(SidError, match="already a group"):
        groups.rename(groups.named("sales").id, "BOARD")
    groups.delete(groups.named("sales").id)
    assert b"Sales" not in bytes_on_disk(library.folder)


def test_a_backup_restores_everything_even_into_a_library_that_is_open(library, full, tmp_path):
    before = everything(library)
    assert all(held for table, held in before[0].items() if table != "background")
    back_up(library, tmp_path / "backup")
    assert describe(tmp_path / "backup") == "3 people and 1 meeting"
    with Library(tmp_path / "other") as other:
        [zed] = enroll(other, "Zedekiah")
        other.store_model(zed, "key", b"other", other.layouts(zed))
        open_meeting = logged(Archive(other), Turn(0, 1, zed, words=said(0, "gone")), title="Forgotten")
        revision, stamps = other.revision(), other.model_stamps("key")
        restore(other, tmp_path / "backup")
        assert everything(other) == before and other.revision() != revision
        assert other.model_stamps("key") != stamps and list(other.models("key", [zed])) == [(zed, b"model")]
        assert not any(trace in bytes_on_disk(other.folder) for trace in (b"Zedekiah", b"Forgotten"))
        open_meeting.add(Turn(1, 2, stranger=1))
        assert Archive(other).open(full.id).turns == full.turns
        assert rows(reopened(open_meeting)) == [(0, 1, "unknown", "gone"), (1, 2, "unknown-1")]


def test_readers_do_not_wait_for_a_backup(library, full, tmp_path):
    free = []
    back_up(library, tmp_path / "backup", lambda *_: free.append(not library.database._reading.locked()))
    assert free == [True]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(opaque_take("Bob").audio[:20], bytes(20)),
    ],
    ids=["empty", "cut short", "a changed recording"],
)
def test_a_damaged_backup_changes_nothing(library, full, tmp_path, spoil):
    back_up(library, file := tmp_path / "backup")
    file.write_bytes(spoil(file.read_bytes()))
    enroll(library, "Later")
    with pytest.raises(SidError, match="damaged, or is not a backup"):
        restore(library, file)
    assert list(contents(library)) == ["Ada", "Bob", "Later"]
