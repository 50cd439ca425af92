"""Who spoke when, live and in a recording."""

from itertools import groupby, pairwise

import numpy as np
import pytest
import soundfile

from sid_desktop import Recognizer
from sid_desktop.audio import RATE
from sid_desktop.audio.files import in_pieces, read_audio
from sid_desktop.embedding.speech import Speech
from sid_desktop.engine.identifier import Evidence, Identifier
from sid_desktop.features import FrontEnd
from sid_desktop.live import timeline as timelines
from sid_desktop.live.company import conclude_together
from sid_desktop.live.demo import CONVERSATION, demo_recognizer
from sid_desktop.live.timeline import timeline
from sid_desktop.live.tracker import Tracker
from tests.demo_voices import SCRIPT, enrollment, other

EXPECTED = [None if line["voice"] == "Cori" else line["voice"] for line in SCRIPT]


@pytest.fixture(scope="module")
def recognizer():
    with demo_recognizer(neural=False) as recognizer:
        yield recognizer


def follow(recognizer, samples, step=0.1):
    tracker, front_end = Tracker(recognizer.identifier), FrontEnd()
    shown = [tracker.update([front_end.push(chunk)]).speaker for chunk in in_pieces([samples], step)]
    tracker.finish()
    return shown, tracker.take_finished()


def at_each_line(turns):
    """The turn that covers most of each line of the script."""
    return [
        max(turns, key=lambda t: min(t.end, line["end"]) - max(t.start, line["start"])) for line in SCRIPT
    ]


def test_live_names_follow_the_conversation_and_end_in_silence(recognizer):
    shown, turns = follow(recognizer, np.concatenate([read_audio(CONVERSATION), np.zeros(2 * RATE, "f")]))
    for line, name in zip(SCRIPT, EXPECTED, strict=True):
        assert set(shown[round(10 * line["start"]) + 20 : int(10 * line["end"])]) <= {name}
    assert shown[-1] is None
    assert [turn.name for turn in at_each_line(turns)] == EXPECTED
    assert all(before.end <= after.start for before, after in pairwise(turns))


def test_a_late_worker_logs_the_same_people(recognizer):
    turns = follow(recognizer, read_audio(CONVERSATION), step=4.5)[1]
    assert [turn.name for turn in at_each_line(turns)] == EXPECTED


def test_a_change_without_a_pause_is_found(recognizer):
    shown, turns = follow(
        recognizer, np.concatenate([other("John")[: 5 * RATE], other("Linda")[RATE : 6 * RATE]])
    )
    assert (
        [name for name, _ in groupby(filter(None, shown))]
        == [turn.name for turn in turns]
        == ["John", "Linda"]
    )
    assert turns[1].start == pytest.approx(5, abs=0.7)


def test_a_monologue_keeps_its_name_and_reaches_the_log_before_it_ends(recognizer):
    shown, turns = follow(recognizer, np.tile(enrollment("John"), 2))
    assert np.mean([name == "John" for name in shown]) > 0.98
    assert [turn.name for turn in turns] == ["John", "John"]


def test_the_network_runs_on_few_updates(neural_model, monkeypatch):
    calls, weigh = [], Identifier.weigh

    def counted(self, speech, neural=True, **options):
        calls.append(neural)
        return weigh(self, speech, neural, **options)

    with demo_recognizer(neural=neural_model) as recognizer:
        monkeypatch.setattr(Identifier, "weigh", counted)
        shown, turns = follow(recognizer, read_audio(CONVERSATION))
    assert [turn.name for turn in at_each_line(turns)] == EXPECTED
    assert len(SCRIPT) / 2 <= sum(calls) <= len(shown) / 5


@pytest.mark.parametrize("chapter_seconds", [180, 20])
def test_a_timeline_names_friends_and_knows_its_stranger_again(recognizer, monkeypatch, chapter_seconds):
    monkeypatch.setattr(timelines, "CHAPTER_SECONDS", chapter_seconds)
    found = timeline(recognizer, CONVERSATION)
    assert [turn.label for turn in at_each_line(found.turns)] == [name or "unknown-1" for name in EXPECTED]
    assert [found.result_at(turn.start).speaker for turn in found.turns] == [
        turn.name for turn in found.turns
    ]
    assert found.result_at(found.duration + 1).verdict == "no_speech"


def test_a_chapter_with_more_voices_than_are_remembered_judges_them_all(recognizer, monkeypatch, tmp_path):
    monkeypatch.setattr(timelines, "REMEMBERED_VOICES", 1)
    soundfile.write(tmp_path / "talk.wav", np.concatenate([other("Cori"), other("John")]), RATE)
    found = timeline(recognizer, tmp_path / "talk.wav")
    assert {result.verdict for result in found.results} == {"unknown", "known"}


def test_strangers_are_told_apart_with_nobody_enrolled(tmp_path):
    with Recognizer(tmp_path, neural=False) as nobody:
        labels = [turn.label for turn in at_each_line(timeline(nobody, CONVERSATION).turns)]
    assert len(set(labels)) == len(set(zip(labels, (line["voice"] for line in SCRIPT), strict=True))) == 3


def test_one_stranger_alone_stays_one(recognizer, tmp_path):
    soundfile.write(tmp_path / "talk.wav", np.concatenate([enrollment("Cori"), other("Cori")]), RATE)
    assert {turn.label for turn in timeline(recognizer, tmp_path / "talk.wav").turns} == {"unknown-1"}


@pytest.mark.parametrize(("seconds", "names"), [(0, []), (0.3, []), (2.5, ["John"])])
def test_short_recordings(recognizer, tmp_path, seconds, names):
    soundfile.write(
        tmp_path / "short.wav", np.r_[np.zeros(RATE), other("John")[: round(seconds * RATE)]], RATE
    )
    assert [turn.name for turn in timeline(recognizer, tmp_path / "short.wav").turns] == names


def test_the_network_takes_a_lone_click(neural_model):
    with demo_recognizer(neural=neural_model) as recognizer:
        click, john = (Speech.of_samples(other("John")[RATE:][:length]) for length in (800, 3 * RATE))
        assert np.isfinite(recognizer.identifier().affinity([click, john], 0)).all()


def together(recognizer, *llrs):
    """Who each voice is called, given its log ratios for Linda and John."""
    identifier = recognizer.identifier()
    order = [["Linda", "John"].index(member.name) for member in identifier.members]
    rows = np.array(llrs, float).reshape(-1, 2)[:, order]
    voices = [Evidence(row, row, -row, np.arange(2), 10) for row in rows]
    return [result.speaker for result in conclude_together(identifier, voices)]


def test_finding_one_friend_makes_the_other_likelier(recognizer):
    assert together(recognizer, [-9, 2.5]) == [None]
    assert together(recognizer, [-9, -9], [-9, 2.5]) == [None, None]
    assert together(recognizer, [12, -9], [-9, 2.5]) == ["Linda", "John"]


def test_a_lookalike_loses_the_name_of_someone_who_is_there(recognizer):
    assert together(recognizer, [4, -9]) == ["Linda"]
    assert together(recognizer, [4, -9], [14, -9]) == [None, "Linda"]
    assert together(recognizer, [10, -9], [14, -9]) == ["Linda", "Linda"]


def test_a_ticking_clock_does_not_prolong_a_turn(recognizer, tmp_path):
    ticks = 1e-4 * np.random.default_rng(0).standard_normal(14 * RATE, np.float32)
    ticks[:: round(1.4 * RATE)] = 0.5
    soundfile.write(tmp_path / "talk.wav", samples := np.r_[other("John")[: 5 * RATE], ticks], RATE)
    shown, logged = follow(recognizer, samples)
    assert "John" in shown[:50] and set(shown[95:]) == {None}
    for turns in (logged, timeline(recognizer, tmp_path / "talk.wav").turns):
        assert [turn.name for turn in turns] == ["John"] and turns[0].end < 9.5
