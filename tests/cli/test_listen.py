"""`sid listen` on files. Its microphone and its signals are tested with real processes."""

import numpy as np
import pytest
import soundfile

from sid_desktop.audio import RATE
from sid_desktop.cli.invocation import Invocation
from sid_desktop.live import captions
from tests.cli.running import records, refusal, sid
from tests.demo_voices import other
from tests.live.test_listener import Counting


@pytest.fixture
def talk(enrolled):
    """John until 5 s, and Linda from 12 s to 17 s."""
    parts = other("John")[: 5 * RATE], np.zeros(7 * RATE), other("Linda")[: 5 * RATE]
    soundfile.write("talk.wav", np.concatenate(parts), RATE)
    return "talk.wav"


def test_a_file_gives_ten_updates_a_second_on_its_own_clock(talk):
    updates = records("listen", "--from", talk)
    assert [update["time"] for update in updates] == [tenth / 10 for tenth in range(1, 171)]
    assert [updates[tenth]["speaker"] for tenth in (40, 110, 160)] == ["John", None, "Linda"]
    assert updates[160]["speaking"] == ["Linda"]
    assert records("meetings") == []


def test_a_break_makes_two_meetings(talk):
    assert "A new meeting" in sid("listen", "--from", talk, "--log", "Desk", "--break-after", 0.07).stderr
    exports = [sid("meetings", "export", number).stdout for number in (1, 2)]
    assert [("John" in text, "Linda" in text) for text in exports] == [(True, False), (False, True)]


def test_words_are_printed_once_under_their_speaker_and_logged(talk, monkeypatch):
    monkeypatch.setattr(captions, "SHOWN_TURNS", 1)  # a file's words come many turns late
    monkeypatch.setattr(Invocation, "transcriber", lambda *_: Counting())
    words = [word for update in records("listen", "--from", talk, "--words") for word in update["words"]]
    assert {(word["label"], word["start"] > 8) for word in words} == {("John", False), ("Linda", True)}
    printed = sid("listen", "--from", talk, "--words", "--log", "Desk").stdout
    assert "Linda: word word" in printed
    assert printed.count("word") == len(words)
    assert sid("meetings", "export", 1, "--format", "text").stdout.count("word") == len(words)


def test_a_bad_file_or_recording_is_named_and_leaves_no_meeting(talk):
    assert "gone.wav" in sid("listen", "--from", "gone.wav", "--log", "Desk", status=1).stderr
    assert "exists already" in refusal("listen", "--from", talk, "--record", talk, "--log", "Desk")
    assert records("meetings") == []


@pytest.mark.parametrize(
    "words", [("--from", "a.wav", "--hear", "both"), ("--hear", "computer", "--device", "USB")]
)
def test_sources_that_contradict_each_other_are_refused(words):
    assert words[2] in refusal("listen", *words, status=2)
