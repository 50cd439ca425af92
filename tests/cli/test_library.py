import shutil
from pathlib import Path

import pytest

from sid_desktop import Recognizer
from sid_desktop.store.library import Library
from tests.cli.running import ENROLL, OTHER, finish, names, records, refusal, sid, start


def speaker_of(voice, *options):
    return records(*options, "identify", OTHER[voice])[0]["speaker"]


def test_renaming_searching_and_recolouring(enrolled):
    sid("speakers", "rename", "linda", "<b>Zoë</b>")
    sid("speakers", "recolour", "<b>zoë</b>", "Pink")
    assert [(s["name"], s["colour"]) for s in records("speakers", "--search", "ZO")] == [
        ("<b>Zoë</b>", "pink")
    ]
    assert speaker_of("Linda") == "<b>Zoë</b>"
    assert "already enrolled" in refusal("speakers", "rename", "John", "<B>ZOË</B>")


def test_nothing_is_deleted_without_a_yes_or_with_a_wrong_name(enrolled):
    assert "--yes" in refusal("speakers", "delete", "John", status=2)
    assert "Nobody called Jon" in refusal("speakers", "delete", "John", "Jon", "--yes")
    assert names() == ["John", "Linda"]
    sid("speakers", "delete", "John", "john", "--yes")
    assert names() == ["Linda"] and speaker_of("John") is None


def test_a_confused_pair_is_shown_merged_and_pruned(enrolled):
    sid("enroll", "Johnny", OTHER["John"])
    assert records("speakers", "show", "Johnny")[0]["confused_with"] == ["John"]
    sid("speakers", "merge", "Johnny", "John", "--yes")
    first, second = (recording["id"] for recording in records("speakers", "show", "John")[0]["recordings"])
    assert "no recording 1" in refusal("speakers", "remove-recording", "John", 1, "--yes")  # it is Linda's
    assert "Delete the speaker" in refusal("speakers", "remove-recording", "John", first, second, "--yes")
    sid("speakers", "remove-recording", "John", second, "--yes")
    assert sid("speakers", "show", "John").stdout.count("John.opus") == 1
    assert speaker_of("John") == "John"


def test_only_those_present_are_named(enrolled):
    assert sid("speakers", "present", "Linda").stdout == "Present: Linda\n"
    result = sid("identify", OTHER["John"])
    assert "unknown" in result.stdout and "marked absent" in result.stderr
    sid("speakers", "present", "--everyone")
    assert speaker_of("John") == "John"


def test_an_exported_speaker_is_known_in_another_library(enrolled):
    sid("speakers", "export", "John", "-o", "john.sidspeakers")
    assert "--force" in refusal("speakers", "export", "-o", "john.sidspeakers")
    assert "Added 1" in sid("--library", "new", "speakers", "import", "john.sidspeakers").stdout
    assert names("--library", "new") == ["John"]
    assert speaker_of("John", "--library", "new") == "John"


def test_a_recording_is_played(enrolled, fake_audio):
    fake_audio.speed = 100
    assert "Playing 2" in sid("speakers", "play", "John").stderr
    assert max(abs(block).max(initial=0) for block in fake_audio.played) > 0.1


def test_the_oldest_library_still_identifies():
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "format-1", "old")
    with Library("old") as library:
        [flac] = library.encoded_audio(library.named("李明").id).values()
    Path("clip.flac").write_bytes(flac)
    assert records("--library", "old", "identify", "clip.flac")[0]["candidates"][0]["name"] == "李明"


@pytest.mark.parametrize(
    "words", [["speakers"], ["identify", OTHER["John"]], ["enroll", "Ada", OTHER["John"]]]
)
def test_a_damaged_library_is_reported_and_kept(words):
    Path("library.sqlite").write_text("not a library")
    assert "damaged" in refusal("--library", ".", *words)
    assert Path("library.sqlite").read_text() == "not a library"


def test_a_running_recognizer_picks_up_a_speaker_that_sid_enrolls(enrolled):
    with Recognizer() as running:
        assert running.identify(OTHER["Cori"]).speaker is None
        finish(start("enroll", "Cori", ENROLL["Cori"]))
        assert running.identify(OTHER["Cori"]).speaker == "Cori"
