"""Who spoke when, live and in a recording."""

from itertools import groupby

import numpy as np
import pytest
import soundfile

from sid_desktop import Recognizer, SidError
from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import in_pieces
from sid_desktop.audio.files import read_audio
from sid_desktop.diarization import diarizer
from sid_desktop.features import FrontEnd
from sid_desktop.live.demo import CONVERSATION, demo_recognizer
from sid_desktop.live.timeline import timeline
from sid_desktop.live.tracker import Tracker
from sid_desktop.neural.networks import Networks, load_networks
from tests.demo_voices import SCRIPT, enrollment, other

EXPECTED = ["unknown-1" if line["voice"] == "Cori" else line["voice"] for line in SCRIPT]


@pytest.fixture(scope="module")
def recognizer():
    with demo_recognizer(neural=False) as recognizer:
        yield recognizer


@pytest.fixture(scope="module")
def with_networks(networks_folder):
    with demo_recognizer(neural=networks_folder) as recognizer:
        yield recognizer


@pytest.fixture(scope="module")
def conversation():
    return read_audio(CONVERSATION)


class Meeting:
    """Listens to one or more sources, and notes what each update shows."""

    def __init__(self, identifier, samples, step=0.1):
        self.tracker, sources = Tracker(identifier), np.atleast_2d(samples)
        self.names, self.speaking, self.logged_early = [], [], []
        front_ends = [FrontEnd() for _ in sources]
        for chunk in in_pieces([sources], step):
            self.names.append(self.tracker.update(list(map(FrontEnd.push, front_ends, chunk))).speaker)
            self.speaking.append({turn.label for turn in self.tracker.speaking})
            self.logged_early += self.tracker.take_finished()
        self.tracker.finish()
        self.turns = sorted(self.logged_early + self.tracker.take_finished(), key=lambda turn: turn.start)


def at_each_line(turns):
    """The label that covers most of each line of the script."""
    return [
        max(turns, key=lambda t: min(t.end, line["end"]) - max(t.start, line["start"])).label
        for line in SCRIPT
    ]


def mix(seconds, *parts):
    """Each part is (name, start, end), and goes on where that voice left off."""
    samples, used = 1e-4 * np.random.default_rng(0).standard_normal(seconds * RATE, np.float32), {}
    for name, start, end in parts:
        length = round((end - start) * RATE)
        said = np.r_[other(name), enrollment(name)][used.get(name, RATE // 4) :][:length]
        samples[round(start * RATE) :][:length] += said
        used[name] = used.get(name, RATE // 4) + length
    return samples


def labels_at(turns, seconds):
    return {turn.label for turn in turns if turn.start <= seconds < turn.end}


def test_live_names_follow_the_conversation_and_end_in_silence(recognizer, conversation):
    meeting = Meeting(recognizer.identifier, np.pad(conversation, (0, 2 * RATE)))
    for line, label in zip(SCRIPT, EXPECTED, strict=True):
        settled = meeting.names[round(10 * line["start"]) + 20 : int(10 * line["end"])]
        assert set(settled) <= {None if label == "unknown-1" else label}
    assert (meeting.names[-1], meeting.speaking[-1]) == (None, set())
    assert {"unknown-1"} in meeting.speaking
    assert at_each_line(meeting.turns) == at_each_line(meeting.tracker.timeline().turns) == EXPECTED
    assert recognizer.identify(meeting.tracker.voice_sample(1)).verdict == "unknown"


def test_a_late_worker_logs_the_same_people(recognizer, conversation):
    assert at_each_line(Meeting(recognizer.identifier, conversation, step=4.5).turns) == EXPECTED


def test_a_change_without_a_pause_is_found(recognizer):
    meeting = Meeting(
        recognizer.identifier, np.r_[other("John")[: 5 * RATE], other("Linda")[RATE : 6 * RATE]]
    )
    assert [name for name, _ in groupby(filter(None, meeting.names))] == ["John", "Linda"]
    assert [turn.name for turn in meeting.turns] == ["John", "Linda"]
    assert meeting.turns[1].start == pytest.approx(5, abs=0.7)


def test_a_monologue_keeps_its_name_and_reaches_the_log_before_it_ends(recognizer):
    meeting = Meeting(recognizer.identifier, np.tile(enrollment("John"), 2))
    assert np.mean([name == "John" for name in meeting.names]) > 0.98
    assert {turn.name for turn in meeting.turns} == {turn.name for turn in meeting.logged_early} == {"John"}


def test_two_sources_share_their_voices(recognizer):
    room, call = mix(20, ("Cori", 0, 6), ("John", 7, 12)), mix(20, ("Linda", 8, 13), ("Cori", 14, 20))
    meeting = Meeting(recognizer.identifier, [room, call])
    assert meeting.speaking[110] == {"John", "Linda"}
    for turns in (meeting.turns, meeting.tracker.timeline().turns):
        assert [labels_at(turns, time) for time in (3, 10.5, 17)] == [
            {"unknown-1"},
            {"John", "Linda"},
            {"unknown-1"},
        ]


def test_one_voice_on_two_sources_has_one_turn(recognizer):
    speech = mix(6, ("John", 0, 6))
    assert [
        turn.name for turn in Meeting(recognizer.identifier, [speech, np.roll(speech, 800) / 3]).turns
    ] == ["John"]


def test_the_networks_can_be_turned_on_during_a_meeting(networks_folder, conversation):
    with demo_recognizer(neural=False) as recognizer:
        identifiers = [recognizer.identifier()] * 250
        recognizer.use_networks(load_networks(networks_folder))
        meeting = Meeting(lambda: identifiers.pop() if identifiers else recognizer.identifier(), conversation)
    assert at_each_line(meeting.turns) == at_each_line(meeting.tracker.timeline().turns) == EXPECTED


def test_the_second_pass_needs_no_more_sound_than_each_voices_sample(recognizer, conversation, monkeypatch):
    monkeypatch.setattr(diarizer, "RECENT_SECONDS", 10)
    monkeypatch.setattr(diarizer, "SAMPLE_SECONDS", 4)
    tracker = Meeting(recognizer.identifier, conversation).tracker
    assert sum(len(stretch.frames or ()) for stretch in tracker._diarizer.stretches) < 2500
    assert at_each_line(tracker.timeline().turns) == EXPECTED


def test_a_timeline_names_friends_and_knows_its_stranger_again(recognizer):
    found = timeline(recognizer, CONVERSATION)
    assert at_each_line(found.turns) == EXPECTED
    assert [result.speaker for result in found.results] == [turn.name for turn in found.turns]
    assert found.result_at(SCRIPT[0]["start"] + 1).speaker == SCRIPT[0]["voice"]
    assert found.result_at(found.duration + 1).verdict == "no_speech"
    [cori] = found.voices
    assert (cori.label, {candidate.name for candidate in cori.candidates}) == ("unknown-1", {"John", "Linda"})
    assert 0.5 * cori.seconds < len(cori.sample) / RATE < cori.seconds + 0.01
    assert all(labels_at(found.turns, (start + end) / 2) == {"unknown-1"} for start, end in cori.spans)


@pytest.mark.parametrize("used", [["speaker"], ["segmentation"], ["speaker", "segmentation"]])
def test_any_mix_of_networks_works(networks_folder, conversation, used):
    networks = load_networks(networks_folder)
    with demo_recognizer(neural=False) as recognizer:
        recognizer.use_networks(Networks(**{name: getattr(networks, name) for name in used}))
        assert at_each_line(timeline(recognizer, conversation).turns) == EXPECTED


def test_two_people_at_once_get_two_turns(with_networks):
    samples = mix(14, ("John", 0.5, 8), ("Linda", 5.5, 13.5))
    meeting = Meeting(with_networks.identifier, samples)
    assert {"John", "Linda"} in meeting.speaking
    for turns in (timeline(with_networks, samples).turns, meeting.turns):
        assert [labels_at(turns, time) for time in (3, 7, 11)] == [{"John"}, {"John", "Linda"}, {"Linda"}]


def test_a_reply_of_one_word_goes_to_whoever_said_it(with_networks):
    script = [("Linda", 0, 4), ("John", 4.5, 8), ("Linda", 8.3, 8.9), ("John", 9.2, 12)]
    found = timeline(with_networks, mix(12, *script))
    lindas = [(turn.start, turn.end) for turn in found.turns if turn.name == "Linda"]
    assert lindas == [pytest.approx((0, 4), abs=0.25), pytest.approx((8.3, 8.9), abs=0.25)]
    assert labels_at(found.turns, 6) == labels_at(found.turns, 10) == {"John"}


def test_people_on_a_channel_each_may_speak_at_once(recognizer, tmp_path):
    soundfile.write(tmp_path / "call.wav", np.c_[mix(14, ("John", 0, 9)), mix(14, ("Linda", 5, 14))], RATE)
    found = timeline(recognizer, tmp_path / "call.wav")
    assert [labels_at(found.turns, time) for time in (2, 7, 12)] == [{"John"}, {"John", "Linda"}, {"Linda"}]
    assert found.speech == [pytest.approx((0, 14), abs=0.5)]


def test_every_voice_of_a_crowded_recording_is_judged(recognizer):
    script = [(name, 4 * n, 4 * n + 3.6) for n, name in enumerate(["Cori", "John", "Linda"] * 2)]
    turns = timeline(recognizer, mix(24, *script)).turns
    assert [labels_at(turns, start + 2) for _, start, _ in script] == [{"unknown-1"}, {"John"}, {"Linda"}] * 2


@pytest.mark.parametrize(("speakers", "expected"), [(None, 3), (1, 1), (2, 2), (3, 3), (4, 4)])
def test_strangers_are_counted_unless_their_number_is_given(tmp_path, conversation, speakers, expected):
    with Recognizer(tmp_path, neural=False) as nobody:
        turns = timeline(nobody, conversation, speakers=speakers).turns
    assert {turn.label for turn in turns} - {"unknown"} == {f"unknown-{n + 1}" for n in range(expected)}
    if expected == 3:
        assert len(set(zip(at_each_line(turns), EXPECTED, strict=True))) == 3


def test_one_speaker_gets_one_label_though_two_enrolled_people_speak(recognizer, conversation):
    turns = timeline(recognizer, conversation, speakers=1).turns
    assert len({turn.label for turn in turns} - {"unknown"}) == 1


def test_no_speakers_at_all_are_refused(recognizer):
    with pytest.raises(SidError, match="at least 1"):
        timeline(recognizer, CONVERSATION, speakers=0)


def test_one_stranger_alone_stays_one(recognizer):
    turns = timeline(recognizer, np.r_[enrollment("Cori"), other("Cori")]).turns
    assert {turn.label for turn in turns} == {"unknown-1"}


@pytest.mark.parametrize(("seconds", "names"), [(0, []), (0.3, []), (2.5, ["John"])])
def test_short_recordings(recognizer, seconds, names):
    samples = np.r_[np.zeros(RATE), other("John")[: round(seconds * RATE)]]
    assert [turn.name for turn in timeline(recognizer, samples).turns if turn.name] == names


def test_a_recording_shorter_than_a_window_or_a_frame(with_networks):
    for length in (1, 500, 4000):
        assert not any(turn.name for turn in timeline(with_networks, other("John")[RATE:][:length]).turns)


def test_a_ticking_clock_does_not_prolong_a_turn(recognizer):
    ticks = 1e-4 * np.random.default_rng(0).standard_normal(14 * RATE, np.float32)
    ticks[:: round(1.4 * RATE)] = 0.5
    meeting = Meeting(recognizer.identifier, samples := np.r_[other("John")[: 5 * RATE], ticks])
    assert "John" in meeting.names[:50] and set(meeting.names[95:]) == {None}
    for turns in (meeting.turns, timeline(recognizer, samples).turns):
        assert [turn.name for turn in turns] == ["John"] and turns[0].end < 9.5
