from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from sid_desktop import SidError
from sid_desktop.audio import RATE, lossless
from sid_desktop.diarization.timeline import UnnamedVoice
from sid_desktop.meetings.naming import label_voice, sample
from sid_desktop.store.library import Library
from sid_desktop.store.logs import SoundFile
from sid_desktop.store.turn import Turn, Who
from tests.meetings.logs import enroll, found, logged, reopened, rows, said
from tests.takes import bytes_on_disk


def test_turns_are_on_disk_as_they_end_and_may_overlap(archive, library):
    [ada] = enroll(library, "Ada")
    meeting = logged(
        archive, Turn(0, 1, stranger=np.int64(1)), Turn(0, np.float32(5), np.int64(ada)), live=True
    )
    assert rows(reopened(meeting)) == [(0, 1, "unknown-1"), (0, 5, "Ada")]


def test_a_turn_follows_a_merge_or_a_deletion_that_happened_during_it(archive, library):
    ada, twin, triplet, cy = enroll(library, "Ada", "Twin", "Triplet", "Cy")
    meeting = logged(archive, live=True)
    with Library(library.folder) as elsewhere:
        elsewhere.merge(triplet, twin)
        elsewhere.merge(twin, ada)
        elsewhere.delete(cy)
    meeting.add(Turn(0, 1, triplet, "Triplet"))
    meeting.add(Turn(1, 2, cy, "Cy"))
    meeting.add_words(said(0, "hello, secret"))
    assert rows(meeting) == rows(reopened(meeting)) == [(0, 1, "Ada", "hello,"), (1, 2, "unknown")]
    assert b"secret" not in bytes_on_disk(library.folder)


def test_words_find_their_turn_whether_they_come_before_or_after_it(archive):
    meeting = logged(archive, Turn(0, 2, stranger=1), live=True)
    meeting.add_words(said(0, "a b c"))
    meeting.add(Turn(2, 5, stranger=2))
    meeting.split(meeting.turns[1], 4)
    meeting.add_words(said(3, "d e f"))
    meeting.undo()
    meeting.finish()
    assert [turn.text for turn in reopened(meeting).turns] == ["a b", "c d e f"]


def test_words_reach_the_disk_only_while_the_user_wants_them_there(archive, library):
    meeting = archive.begin()
    meeting.add(Turn(0, 2, stranger=1, words=said(0, "takeover tomorrow")))
    assert meeting.has_words and b"takeover" not in bytes_on_disk(library.folder)
    meeting.set_keep_words(True)
    assert reopened(meeting).turns[0].text == "takeover tomorrow"
    meeting.set_keep_words(False)
    meeting.finish(found(Turn(0, 2.5, stranger=1)))
    assert meeting.has_words and b"takeover" not in bytes_on_disk(library.folder)
    number = meeting.id
    del meeting
    assert not archive.open(number).has_words


def test_a_voice_named_during_the_meeting_keeps_the_name(archive):
    meeting = logged(archive, Turn(0, 4, stranger=1), Turn(4, 8, stranger=2), live=True)
    label_voice(meeting, Who(stranger=1), "Gus")
    meeting.add(Turn(8, 12, stranger=1))
    assert meeting.shown(Turn(12, 13, stranger=1)).label == "Gus"
    meeting.finish(found(Turn(0, 4.1, stranger=2), Turn(4.1, 8, stranger=1), Turn(8, 14, stranger=2)))
    assert rows(meeting) == [(0, 4, "Gus"), (4.1, 8, "unknown-2"), (8, 12, "Gus"), (12, 14, "Gus")]


def test_undoing_a_name_takes_it_off_the_turns_that_came_after_it_too(archive, library):
    meeting = logged(archive, Turn(0, 4, stranger=1), live=True)
    named = label_voice(meeting, Who(stranger=1), "Gus")
    meeting.add(Turn(4, 8, stranger=1))
    named.undo()
    assert [turn.label for turn in meeting.turns] == ["unknown-1"] * 2 and not library.people()
    meeting.redo()
    assert [turn.label for turn in reopened(meeting).turns] == ["Gus"] * 2


def test_analysing_a_part_that_was_recorded_leaves_the_rest_of_the_meeting(archive, tmp_path):
    meeting = logged(archive, Turn(0, 12, stranger=1), Turn(12, 20, stranger=1), Turn(22, 30, stranger=2))
    meeting.revise(found(Turn(0, 5, stranger=1), Turn(5, 10, stranger=3)), SoundFile(tmp_path / "part", 10))
    assert rows(meeting) == [(0, 15, "unknown-1"), (15, 20, "unknown-3"), (22, 30, "unknown-2")]


def test_a_stranger_whom_the_user_made_is_not_mixed_up_with_the_next_to_arrive(archive):
    meeting = logged(archive, Turn(0, 4, stranger=1), Turn(4, 8, stranger=1), live=True)
    meeting.reassign([meeting.turns[1]], meeting.new_stranger())
    meeting.add(Turn(8, 9, stranger=2))
    meeting.add(Turn(9, 10, stranger=2))
    assert [turn.stranger for turn in meeting.turns] == [1, 2, 3, 3]


def test_the_second_pass_improves_all_but_what_was_corrected(archive, library):
    ada, bob = enroll(library, "Ada", "Bob")
    heard = Turn(0, 10, stranger=1, words=said(0, "hi")), Turn(10, 12, ada), Turn(14, 16), Turn(20, 30, ada)
    meeting = logged(archive, *heard, live=True)
    meeting.reassign([meeting.turns[1]], Who(bob))
    meeting.delete([meeting.turns[2]])
    meeting.finish(found(Turn(0, 16, ada), Turn(20, 30, ada), Turn(24, 25, stranger=1)))
    assert rows(reopened(meeting)) == [
        (0, 10, "Ada", "hi"),
        (10, 12, "Bob"),
        (12, 14, "Ada"),
        (20, 30, "Ada"),
        (24, 25, "unknown-2"),
    ]


def test_confirming_a_reply_does_not_cut_the_turn_that_it_overlaps(archive):
    turns = Turn(0, 10, stranger=1), Turn(4, 5, stranger=2)
    meeting = logged(archive, *turns, live=True)
    meeting.confirm([meeting.turns[1]])
    meeting.finish(found(*turns))
    assert rows(meeting) == [(0, 10, "unknown-1"), (4, 5, "unknown-2")]


def test_a_strangers_voice_is_at_hand_until_the_meeting_is_closed_and_never_on_disk(archive, library):
    samples, turn = np.linspace(0, 1, 4 * RATE, dtype=np.float32), Turn(0, 10, stranger=1)
    meeting = logged(archive, turn, live=True)
    size = library.database.path.stat().st_size
    meeting.finish(found(turn, voices=[UnnamedVoice(1, 10, samples, ((1, 2), (4, 7)), ())]))
    np.testing.assert_array_equal(sample(meeting, Who(stranger=1)), samples)
    assert library.database.path.stat().st_size - size < 10_000
    number = meeting.id
    del meeting
    assert not len(sample(archive.open(number), Who(stranger=1)))


def test_a_guest_who_spoke_long_ago_can_be_learned_while_listening_unless_their_turns_were_mixed(archive):
    meeting = logged(archive, Turn(0, 10, stranger=1), Turn(10, 20, stranger=1), live=True)
    meeting.attach(SimpleNamespace(recent_audio=lambda *span: None, voice_sample={1: np.ones(9 * RATE)}.get))
    assert len(sample(meeting, Who(stranger=1))) == 9 * RATE
    meeting.reassign(meeting.turns[1:], meeting.new_stranger())
    assert not len(sample(meeting, Who(stranger=1)))


def test_a_meeting_ends_with_its_last_speech(archive):
    meeting = logged(archive, live=True)
    meeting.finish(replace(found(Turn(0, 10, stranger=1)), duration=9000))
    assert meeting.seconds == archive.list()[0].seconds == 10


def test_sound_saved_from_the_middle_lies_on_the_meetings_clock(archive, tmp_path):
    meeting = logged(archive, Turn(0, 9, stranger=1), live=True)
    for start, level in ((2, 0.25), (5, 0.5)):
        (tmp_path / f"{start}.flac").write_bytes(lossless.encode(np.full(RATE, level, np.float32)))
        meeting.set_sound(tmp_path / f"{start}.flac", start)
    meeting.finish()
    sound = reopened(meeting).sound
    assert np.concatenate(list(sound.blocks(1)))[RATE // 2 :: RATE].tolist() == [0, 0.25, 0, 0, 0.5]
    assert sound.read(5.5, 9).tolist() == [0.5] * (RATE // 2) and sound.read(0, 1) is None
    turns = [Turn(n, n + 1) for n in range(9)]
    assert sound.saved(turns) == [turns[2], turns[5]]
    assert archive.find(tmp_path / "5.flac") is meeting


def test_a_full_disk_stops_nothing_and_the_log_catches_up(archive, library):
    def allow(pages):
        with library.database.transaction() as sql:
            sql.execute(f"PRAGMA max_page_count = {pages}")

    allow(1)
    meeting = logged(archive, Turn(0, 2, stranger=1), live=True)
    meeting.split(meeting.turns[0], 1)
    assert "disk is full" in meeting.problem and meeting.id is None
    with pytest.raises(SidError, match="disk is full"):
        meeting.save()
    allow(10_000)
    meeting.add(Turn(2, 3))
    assert not meeting.problem and len(reopened(meeting).turns) == 3 and archive.open(meeting.id) is meeting


def test_an_empty_or_deleted_meeting_is_not_kept(archive):
    assert logged(archive).id is None
    meeting = logged(archive, Turn(0, 1), live=True)
    undo = archive.delete([meeting.id])
    meeting.add(Turn(1, 2))
    assert archive.list() == [] and "deleted" in meeting.problem
    undo()
    meeting.finish()
    assert [listing.turns for listing in archive.list()] == [2]
