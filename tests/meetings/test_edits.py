import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sid_desktop import SidError
from sid_desktop.meetings.archive import Archive
from sid_desktop.meetings.naming import label_voice
from sid_desktop.store.library import Library
from sid_desktop.store.logs import SoundFile
from sid_desktop.store.turn import Turn, Who, Word
from tests.meetings.logs import enroll, found, logged, reopened, rows, said


def talk(archive):
    [ada] = enroll(archive.library, "Ada")
    return logged(
        archive,
        Turn(0, 4, ada, words=said(0, "one two three four")),
        Turn(4, 6, stranger=1, doubtful=True, words=said(4, "five six")),
        Turn(7, 10, stranger=2, words=said(7, "seven eight nine")),
    )


@pytest.fixture
def meeting(archive):
    return talk(archive)


def test_words_follow_a_split_a_new_speaker_and_a_merge(meeting):
    meeting.split(meeting.turns[0], 3)
    meeting.reassign([meeting.turns[1]], Who(stranger=1))
    assert rows(meeting)[:2] == [(0, 3, "Ada", "one two three"), (3, 4, "unknown-1", "four")]
    meeting.merge(meeting.turns[1:3])
    assert rows(reopened(meeting))[1] == (3, 6, "unknown-1", "four five six")
    assert meeting.turns[1].corrected and not meeting.turns[1].doubtful


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_words_cross_a_boundary_that_is_dragged_past_them(meeting, order):
    turns, spans = meeting.turns, [(0, 2), (2, 6)]
    for index in order:
        meeting.resize(turns[index], *spans[index])
    assert rows(meeting)[:2] == [(0, 2, "Ada", "one two"), (2, 6, "unknown-1", "three four five six")]


def test_corrected_text_keeps_the_times_of_the_words_that_stay(meeting):
    meeting.set_text(meeting.turns[0], "one 2 and\nthree")
    expected = Word(0, 1, "one"), Word(1, 1.5, "2"), Word(1.5, 2, "and"), Word(2, 3, "three")
    assert reopened(meeting).turns[0].words == expected


def test_text_without_spaces_keeps_its_words_too(archive):
    meeting = logged(archive, Turn(0, 3, stranger=1, words=said(0, "我们 明天 开会")))
    meeting.set_text(meeting.turns[0], "我们今天开会")
    assert meeting.turns[0].words == said(0, "我们 今天 开会")


def test_an_edit_that_makes_no_sense_is_refused_and_is_no_step(meeting):
    first, before = meeting.turns[0], meeting.turns
    for edit in (
        lambda: meeting.split(first, 4),
        lambda: meeting.merge([first]),
        lambda: meeting.resize(first, 3, 2),
        lambda: meeting.resize(first, -1, float("nan")),
        lambda: meeting.delete([Turn(0, 4, id=99)]),
        lambda: meeting.rename(" "),
    ):
        with pytest.raises(SidError):
            edit()
    assert meeting.turns is before and not meeting.undo_label


def test_a_guest_has_a_name_and_no_voiceprint_for_as_long_as_they_have_turns(meeting, library):
    colours = [voice.colour for voice in meeting.voices()]
    guest = label_voice(meeting, Who(stranger=1), "Gus").speaker
    assert [voice.colour for voice in meeting.voices()] == colours and len(set(colours)) == 3
    assert [speaker.name for speaker in library.speakers()] == ["Ada"] and library.person("gus") == guest
    meeting.unname(Who(guest.id))
    assert rows(meeting)[1][2] == "unknown-3" and not library.person("Gus")
    meeting.undo()
    assert rows(reopened(meeting))[1][2] == "Gus"
    assert enroll(library, "GUS") == [guest.id] and library.named("Gus").recordings == 1


def test_taking_back_a_guests_enrollment_leaves_their_name_in_meetings(meeting, library):
    guest = label_voice(meeting, Who(stranger=1), "Gus").speaker
    ids = enroll(library, "Gus", "Cy")
    library.withdraw(recording.id for speaker in ids for recording in library.recordings(speaker))
    assert library.person("Gus") == guest and not library.person("Cy")


def test_an_open_meeting_follows_another_program(meeting):
    meeting.confirm([meeting.turns[1]])
    elsewhere = reopened(meeting)
    elsewhere.delete([elsewhere.turns[0]])
    assert meeting.refresh() and not meeting.refresh()
    assert rows(meeting) == rows(elsewhere) and not meeting.undo_label


FILE = SoundFile(Path("a.wav"), 1.0)
INDEX, TIME = st.integers(0, 9), st.integers(0, 24).map(lambda half: half / 2)
EDITS = {
    "split": lambda m, a, b, t, u: m.split(a, t),
    "merge": lambda m, a, b, t, u: m.merge([a, b]),
    "delete": lambda m, a, b, t, u: m.delete([a]),
    "resize": lambda m, a, b, t, u: m.resize(a, t, u),
    "reassign": lambda m, a, b, t, u: m.reassign([a], b.who),
    "merge voices": lambda m, a, b, t, u: m.merge_voices(a.who, b.who),
    "unname": lambda m, a, b, t, u: m.unname(a.who),
    "name": lambda m, a, b, t, u: label_voice(m, a.who, f"Guest {int(t) % 2}"),
    "retype": lambda m, a, b, t, u: m.set_text(a, b.text + " more"),
    "revise": lambda m, a, b, t, u: m.revise(
        found(Turn(t, t + 3, stranger=1), Turn(u, u + 2, stranger=5)), FILE
    ),
}


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(list(EDITS)), INDEX, INDEX, TIME, TIME), max_size=8))
def test_any_edits_are_saved_lose_no_words_and_undo_and_redo_exactly(script):
    def state():
        on_disk = reopened(meeting)
        assert [turn.id for turn in meeting.turns] == [turn.id for turn in on_disk.turns]
        assert rows(meeting) == rows(on_disk)
        return meeting.turns, library.people(), on_disk._log.cleared

    def words():
        return sorted(word for turn in meeting.turns for word in turn.words)

    with tempfile.TemporaryDirectory() as folder, Library(folder) as library:
        meeting = talk(Archive(library))
        meeting.confirm([meeting.turns[0]])
        states = [state()]
        for name, first, second, *times in script:
            if turns := meeting.turns:
                with suppress(SidError):
                    before = words()
                    EDITS[name](meeting, turns[first % len(turns)], turns[second % len(turns)], *times)
                    assert name in ("delete", "retype") or words() == before
                    assert name != "revise" or {turn for turn in turns if turn.corrected} <= {*meeting.turns}
                    states.append(state())
        for move, expected in ((meeting.undo, states[-2::-1]), (meeting.redo, states[1:])):
            for wanted in expected:
                move()
                assert state() == wanted
