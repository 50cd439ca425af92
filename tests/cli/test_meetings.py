import json
import shutil
from datetime import datetime
from pathlib import Path

import av
import pytest

from sid_desktop.meetings.archive import Archive
from sid_desktop.paths import default_library
from sid_desktop.store.library import Library
from sid_desktop.store.logs import SoundFile
from sid_desktop.store.turn import Turn
from tests.cli.running import DEMO, ENROLL, OTHER, names, records, refusal, sid
from tests.demo_voices import other
from tests.meetings.logs import found, logged, said


def labels(*words):
    return {turn["label"] for turn in json.loads(sid(*words, "--format", "json").stdout)["turns"]}


@pytest.fixture
def weekly(enrolled):
    with Library(enrolled) as library:
        john = Turn(1, 62, library.named("John").id, words=said(1, "The budget is late."))
        logged(
            Archive(library), john, Turn(62, 70, stranger=1), Turn(70, 75, stranger=2), title="Weekly sync"
        )


def test_meetings_are_listed_renamed_exported_and_deleted(weekly):
    assert [(m["id"], m["title"], m["turns"], m["unnamed"]) for m in records("meetings")] == [
        (1, "Weekly sync", 3, 2)
    ]
    assert "0:01  1:02  John       The budget is late." in sid("meetings", "export", 1).stdout
    assert "Weekly%20sync 1 1.000 61.000" in sid("meetings", "export", 1, "--format", "rttm").stdout
    sid("meetings", "rename", 1, "Plans")
    assert records("meetings", "--search", "plans john") and not records("meetings", "--search", "Linda")
    sid("meetings", "export", 1, "-o", "minutes.txt")
    assert "[0:01] John: The budget is late." in Path("minutes.txt").read_text("utf-8")
    sid("meetings", "delete", 1, "--yes")
    assert "no meeting 1" in refusal("meetings", "export", 1)
    assert "no meeting" in refusal("meetings", "export", 10**30)


def turn_rows():
    return [(t["turn"], t["start"], t["end"], t["label"], t["text"]) for t in records("turns", "list", 1)]


def test_single_turns_are_corrected(weekly):
    assert "4  0:03.00  1:02.00  John  is late." in sid("turns", "split", 1, 1, 3).stdout
    sid("turns", "give", 1, 4, "--to", "linda")
    sid("turns", "move", 1, 4, "--start", "0:02", "--end", "1:00.5")
    sid("turns", "retype", 1, 4, "budget is early.")
    sid("turns", "merge", 1, 3, 2)
    sid("turns", "give", 1, 2, "--to", "unknown-5")
    assert turn_rows() == [
        (1, 1, 3, "John", "The budget"),
        (4, 2, 60.5, "Linda", "budget is early."),
        (2, 62, 75, "unknown-5", ""),
    ]
    assert "--yes" in refusal("turns", "delete", 1, 1, 4, status=2)
    sid("turns", "delete", 1, 1, 4, "--yes")
    assert turn_rows() == [(2, 62, 75, "unknown-5", "")] and not records("meetings", "search", "budget")


def test_a_mistaken_correction_changes_nothing(weekly):
    before = turn_rows()
    assert "no turn 9" in refusal("turns", "give", 1, 1, 9, "--to", "Gus")
    assert "inside the turn" in refusal("turns", "split", 1, 1, "5:00")
    assert "not a time" in refusal("turns", "split", 1, 1, "nan", status=2)
    assert "not a time" in refusal("turns", "split", 1, 1, "0:60", status=2)
    assert "from unknown-1" in refusal("turns", "give", 1, 1, "--to", "unknown-0", status=2)
    assert "cannot be empty" in refusal("turns", "give", 1, 1, "--to", " ", "--learn")
    assert "with itself" in refusal("meetings", "merge-voices", 1, "John", "john")
    assert "end after it begins" in refusal("turns", "move", 1, 2, "--end", 10)
    assert "two turns" in refusal("turns", "merge", 1, 2, 2)
    assert "agreed" in refusal("turns", "give", 1, 2, "--to", "Gus", "--learn", status=2)
    assert turn_rows() == before and not records("speakers", "--guests")


def test_a_turn_cannot_be_moved_past_the_end_of_its_recording(enrolled):
    with Library(enrolled) as library:
        meeting = Archive(library).draft("Call", datetime(2026, 1, 1))
        meeting.revise(found(Turn(0, 4, stranger=1), Turn(5, 70, stranger=2)), SoundFile(Path("call.wav")))
    assert "lasts 1:10" in refusal("turns", "move", 1, 1, "--end", "1:10:00")
    sid("turns", "move", 1, 1, "--end", "1:10")
    assert records("meetings")[0]["seconds"] == turn_rows()[0][2] == 70


def test_a_doubtful_turn_is_confirmed_and_a_voice_learned_from_one(enrolled):
    with Library(enrolled) as library:
        meeting = logged(Archive(library), Turn(0, 9, stranger=1, doubtful=True), Turn(9, 12, stranger=1))
        meeting.set_sound(ENROLL["Cori"], 0)
    assert [turn["turn"] for turn in records("turns", "list", 1, "--doubtful")] == [1]
    sid("turns", "confirm", 1, 1)
    assert not records("turns", "list", 1, "--doubtful")
    sid("turns", "give", 1, 1, "--to", "Cori", "--learn", "--yes")
    assert "Cori" in names() and labels("meetings", "export", 1) == {"Cori", "unknown-1"}


def test_words_are_searched_and_erased(weekly):
    assert [(hit["speaker"], hit["time"]) for hit in records("meetings", "search", "Budget")] == [("John", 2)]
    assert not records("meetings", "search", "budget", "--speaker", "Linda")
    sid("meetings", "delete-words", 1, "--yes")
    assert not records("meetings", "search", "budget")


def test_without_sound_a_guest_can_be_labelled_and_not_learned(weekly):
    assert "sound was not kept" in refusal("meetings", "name", 1, "unknown-1", "Gus", "--yes")
    assert "It has John, unknown-1, unknown-2" in refusal("meetings", "name", 1, "unknown-7", "Gus", "--yes")
    sid("meetings", "name", 1, "unknown-1", "Gus", "--label-only")
    sid("meetings", "merge-voices", 1, "unknown-2", "gus")
    sid("speakers", "rename", "Gus", "Gustav")
    assert labels("meetings", "export", 1) == {"John", "Gustav"}
    assert names() == ["John", "Linda"] and records("speakers", "--guests")[0]["name"] == "Gustav"
    sid("meetings", "unname", 1, "Gustav")
    assert labels("meetings", "export", 1) == {"John", "unknown-1"} and not records("speakers", "--guests")


def test_a_guest_is_named_after_a_recording_and_found_in_another(enrolled):
    sid("timeline", ENROLL["Cori"], OTHER["Cori"], "--save")
    assert "agreed" in refusal("meetings", "name", 1, "unknown-1", "Cori", status=2)
    assert "look-for Cori" in sid("meetings", "name", 1, "unknown-1", "Cori", "--yes").stderr
    assert records("meetings", "voices", 2)[0]["candidates"][0]["name"] == "Cori"
    sid("meetings", "look-for", "Cori")
    assert labels("meetings", "export", 2) == {"unknown-1"}
    sid("meetings", "look-for", "Cori", "--yes")
    assert labels("timeline", OTHER["Cori"], "--save") == {"Cori"} and len(records("meetings")) == 2
    for command in (["unname", 1, "Cori"], ["name", 1, "Cori", "Kay", "--label-only"]):
        assert "erases the only voiceprint of Cori" in refusal("meetings", *command, status=2)
    assert "Erased the only voiceprint of Cori" in sid("meetings", *command, "--yes").stdout
    assert names() == ["John", "Linda"]


def test_a_folder_gives_a_file_for_each_recording_and_a_bad_one_stops_no_other(enrolled):
    Path("in/deep").mkdir(parents=True)
    shutil.copy(OTHER["John"], "in/call.opus")
    shutil.copy(OTHER["Linda"], "in/deep/Call.opus")
    Path("in/broken.wav").write_text("not sound")
    assert "-o FOLDER" in refusal("timeline", "in", "--format", "srt", status=2)
    assert "broken.wav" in refusal("timeline", "in", "--format", "srt", "-o", "out")
    assert "John" in Path("out/call.srt").read_text() and "Linda" in Path("out/Call (2).srt").read_text()
    printed = sid("timeline", "in", "--format", "json", status=1).stdout
    assert [json.loads(line)["title"] for line in printed.splitlines()] == ["call", "Call"]
    assert not records("meetings")


def test_the_number_of_speakers_and_the_choice_of_tracks_are_heeded(enrolled):
    with av.open("two.mka", "w") as file:
        streams = {name: file.add_stream("pcm_f32le", 16000, layout="mono") for name in ("John", "Linda")}
        for name, stream in streams.items():
            frame = av.AudioFrame.from_ndarray(other(name)[None, :80000], "flt", "mono")
            frame.sample_rate, frame.pts = 16000, 0
            file.mux([*stream.encode(frame), *stream.encode(None)])
    assert labels("timeline", "two.mka", "--track", 1) == {"John"}
    assert labels("timeline", "two.mka", "--track", 2, "--save") == {"Linda"}
    assert labels("timeline", "two.mka", "--save") == {"Linda"}
    assert labels("--library", "new", "timeline", DEMO / "conversation.opus", "--speakers", 1) == {
        "unknown-1"
    }


def test_no_command_writes_over_its_recording(enrolled):
    shutil.copy(OTHER["John"], "in.opus")
    sid("timeline", "in.opus", "--save")
    for command in (["timeline", "in.opus"], ["meetings", "export", 1]):
        assert "is an input" in refusal(*command, "--format", "rttm", "-o", "./in.opus", "--force")
    assert Path("in.opus").read_bytes() == OTHER["John"].read_bytes()


@pytest.mark.parametrize("damaged", [False, True])
def test_a_backup_brings_everything_back(weekly, damaged):
    assert "2 people and 1 meeting" in sid("backup", "all.sidbackup").stdout
    before = records("speakers"), records("meetings")
    sid("speakers", "delete", "John", "--yes")
    if damaged:
        (default_library() / "library.sqlite").write_text("not a library")
    assert "--yes" in refusal("restore", "all.sidbackup", status=2)
    assert ("was damaged" in sid("restore", "all.sidbackup", "--yes").stderr) == damaged
    assert (records("speakers"), records("meetings")) == before and records("meetings", "search", "budget")


def test_a_group_says_who_is_here(enrolled):
    sid("speakers", "groups", "set", "Board", "linda")
    sid("speakers", "groups", "rename", "board", "Directors")
    assert records("speakers", "groups") == [{"name": "Directors", "members": ["Linda"]}]
    assert sid("speakers", "present", "--group", "Directors").stdout == "Present: Linda\n"
    sid("speakers", "groups", "delete", "Directors")
    assert "no group" in refusal("speakers", "present", "--group", "Directors")


def test_someone_enrolled_twice_is_shown_with_the_way_to_merge_them(enrolled):
    assert not records("speakers", "duplicates")
    sid("enroll", "J Doe", OTHER["John"])
    assert "sid speakers merge 'J Doe' John" in sid("speakers", "duplicates").stdout
