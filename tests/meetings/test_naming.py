"""From a recording to named voices, on the demo's conversation, in which Linda, John and Cori talk."""

import shutil

import numpy as np
import pytest

from sid_desktop import Recognizer, SidError
from sid_desktop.audio import RATE
from sid_desktop.live.demo import CONVERSATION
from sid_desktop.meetings.archive import Archive
from sid_desktop.meetings.naming import accept, likeliest, look_for, name_voice, sample
from sid_desktop.meetings.recordings import Analysis, Batch, analyse, recordings_in
from sid_desktop.store.turn import Turn, Who, Word
from tests.demo_voices import SCRIPT, enrollment, other
from tests.meetings.logs import logged, reopened, rows


@pytest.fixture(scope="module")
def _analysed(tmp_path_factory):
    with Recognizer(folder := tmp_path_factory.mktemp("analysed"), neural=False) as recognizer:
        analyse(recognizer, Archive(recognizer.library), CONVERSATION)
    return folder


@pytest.fixture
def recognizer(_analysed, tmp_path):
    with Recognizer(shutil.copytree(_analysed, tmp_path / "library"), neural=False) as recognizer:
        yield recognizer


@pytest.fixture
def archive(recognizer):
    return Archive(recognizer.library)


@pytest.fixture
def meeting(archive):
    return archive.open(1)


def voice_of(name, meeting):
    line = max(
        (line for line in SCRIPT if line["voice"] == name), key=lambda line: line["end"] - line["start"]
    )
    middle = (line["start"] + line["end"]) / 2
    return next(turn.who for turn in meeting.turns if turn.start <= middle < turn.end)


def test_a_voice_named_after_one_meeting_is_known_afterwards_until_that_is_undone(recognizer, meeting):
    before = meeting.turns
    named = name_voice(recognizer, meeting, voice_of("Cori", meeting), "Cori", learn=True)
    assert recognizer.identify(other("Cori")).speaker == "Cori" != recognizer.identify(other("John")).speaker
    named.undo()
    assert meeting.turns == before and not recognizer.library.people()
    meeting.redo()
    assert recognizer.identify(other("Cori")).speaker == "Cori"
    meeting.delete(meeting.turns[:1])
    with pytest.raises(SidError, match="changed since"):
        named.undo()


def test_taking_a_wrong_name_off_also_takes_back_what_was_learned(recognizer, meeting):
    john = recognizer.enroll("John", [enrollment("John")]).speaker
    cori = voice_of("Cori", meeting)
    assert name_voice(recognizer, meeting, cori, "john", learn=True).speaker.recordings == 2
    later = reopened(meeting)
    later.unname(Who(john.id))
    assert recognizer.library.named("John") == john and not any(turn.name for turn in later.turns)


def test_someone_enrolled_later_is_suggested_and_found_in_past_meetings(recognizer, archive, meeting):
    who, before = voice_of("Linda", meeting), meeting.turns
    assert likeliest(recognizer, sample(meeting, who)) == ()
    linda = recognizer.enroll("Linda", [enrollment("Linda")]).speaker
    assert likeliest(recognizer, sample(meeting, who))[0].probability > 0.8
    sightings = look_for(recognizer, archive, linda.id)
    assert [sighting.voice.who for sighting in sightings] == [who]
    undo = accept(sightings, linda.id)
    assert archive.list()[0].people == ("Linda",) and recognizer.library.named("Linda") == linda
    undo()
    assert meeting.turns == before


def test_a_copy_of_the_file_continues_the_same_work(recognizer, archive, meeting, tmp_path):
    name_voice(recognizer, meeting, voice_of("Cori", meeting), "Cori", learn=False)
    meeting.delete([next(turn for turn in meeting.turns if not turn.name)])
    before = rows(meeting)
    again = analyse(recognizer, Archive(recognizer.library), shutil.copy(CONVERSATION, tmp_path / "b.opus"))
    assert rows(again) == before and len(archive.list()) == 1


def test_words_are_kept_with_the_meeting_and_outlast_another_analysis(recognizer, archive, meeting):
    class OneWordASecond:
        def transcribe(self, passage, known=()):
            return passage.place([Word(n, n + 0.3, "la") for n in range(len(passage) // RATE)])

    analyse(recognizer, archive, CONVERSATION, Analysis(words=True), transcriber=OneWordASecond())
    assert all(turn.words for turn in reopened(meeting).turns if turn.seconds > 2)
    meeting.set_text(meeting.turns[0], "Good morning")
    before = rows(meeting)
    assert rows(analyse(recognizer, archive, CONVERSATION, Analysis(words=True))) == before


def test_sound_that_has_moved_or_been_replaced_is_asked_for(recognizer, archive, meeting, tmp_path):
    meeting.relocate(file := shutil.copy(CONVERSATION, tmp_path / "a.opus"))
    moved = file.rename(tmp_path / "b.opus")
    shutil.copy(CONVERSATION.parent / "enroll" / "John.opus", file)
    with pytest.raises(SidError, match=r"no longer at .*a\.opus"):
        name_voice(recognizer, meeting, voice_of("Cori", meeting), "Cori", learn=True)
    with pytest.raises(SidError, match="not the sound of this meeting"):
        meeting.relocate(file)
    assert archive.find(file) is None and archive.find(moved) is meeting and not meeting.sound.missing
    with pytest.raises(SidError, match="is an input"):
        meeting.export("rttm", moved)


def test_a_sample_shuns_other_voices_and_doubtful_turns(archive):
    turns = Turn(0, 20, stranger=1, doubtful=True), Turn(20, 40, stranger=1), Turn(28, 30, stranger=2)
    meeting = logged(archive, *turns)
    meeting.sound.remember([(0, 40)], np.arange(40 * RATE) / RATE)
    times = sample(meeting, Who(stranger=1), seconds=17)
    assert len(times) == 17 * RATE and times.min() >= 20 and not np.any((times > 27.8) & (times < 30.2))


def test_a_folder_stands_for_its_recordings_and_progress_runs_over_all(tmp_path):
    (tmp_path / "deep").mkdir()
    files = [shutil.copy(CONVERSATION, tmp_path / name) for name in ("a.opus", "deep/no suffix")]
    (tmp_path / "notes.txt").write_text("not sound")
    (broken := tmp_path / "empty.wav").touch()
    assert recordings_in([files[0], tmp_path]) == [*files, broken]
    batch, shares = Batch(files[:1]), []
    batch.add(files[1:])
    assert batch.seconds_left() is None
    for file in files:
        batch.progress(file, lambda done, total: shares.append(done / total))(5, 10)
    assert shares == pytest.approx([0.25, 0.75]) and batch.seconds_left() >= 0
