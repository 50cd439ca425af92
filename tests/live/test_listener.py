import json
import resource
import subprocess
import sys
import threading
from itertools import islice
from pathlib import Path

import numpy as np
import psutil
import pytest

from sid_desktop import SidError
from sid_desktop.audio import RATE, recent, sources
from sid_desktop.audio.blocks import in_pieces
from sid_desktop.audio.chunk import Chunk
from sid_desktop.audio.files import read_audio
from sid_desktop.audio.sources import Microphone
from sid_desktop.live.demo import CONVERSATION, DEMO, ENROLLED, demo_recognizer
from sid_desktop.live.features import BACKLOG_SECONDS
from sid_desktop.live.listener import Listener
from sid_desktop.live.snapshot import State
from sid_desktop.meetings.archive import Archive
from sid_desktop.store.turn import Word
from tests.waiting import wait_for


@pytest.fixture(scope="module")
def recognizer():
    with demo_recognizer() as recognizer:
        yield recognizer


@pytest.fixture(scope="module")
def speech():
    return {name: read_audio(DEMO / "other" / f"{name}.opus") for name in ENROLLED}


class Replay:
    """Each part is samples or a chunk. No run depends on timing."""

    def __init__(self, identifier, *parts, **options):
        self.parts, self.snapshots = parts, []
        self.listener = Listener(identifier, self, **options)

    def chunks(self):
        for part in self.parts:
            yield from [part] if isinstance(part, Chunk) else map(Chunk, in_pieces([part], 0.1))

    def run(self):
        *self.snapshots, last = self.listener.replay()
        return last


class Log:
    def __init__(self, started=None):
        self.started, self.turns, self.words, self.sounds, self.finished = started, [], [], [], []
        self.problem = None
        self.add, self.add_words, self.finish = self.turns.append, self.words.extend, self.finished.append

    def attach(self, listened):
        pass

    def set_sound(self, *sound):
        self.sounds.append(sound)


def hush(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def until(listener, condition):
    return wait_for(lambda: condition(snapshot := listener.snapshot()) and snapshot)


def names(turns):
    return list(dict.fromkeys(turn.name for turn in turns if turn.name))


def test_the_demo_names_its_two_people_and_not_its_stranger(recognizer):
    log = Log()
    run = Replay(recognizer.identifier, read_audio(CONVERSATION), hush(4), log=log)
    last = run.run()
    right = []
    for turn in json.loads((DEMO / "conversation.json").read_text()):
        expected = turn["voice"] if turn["voice"] in ENROLLED else None
        shown = [s.result.speaker for s in run.snapshots if turn["start"] + 2 < s.time < turn["end"]]
        assert expected in shown
        assert set(shown) <= {expected, None}
        right += [name == expected for name in shown]
    assert np.mean(right) > 0.9
    assert len(run.snapshots) == pytest.approx(10 * last.time, abs=2)  # ten a second, in silence too
    assert run.snapshots[-1].result.verdict == "no_speech"
    assert (last.state, last.dropped_seconds, last.problem) == (State.FINISHED, 0, None)
    assert log.turns == list(run.snapshots[-1].turns)
    assert log.finished == [last.meeting.timeline]
    assert names(last.turns) == list(ENROLLED)


def test_the_demo_leaves_nothing_behind(user_folders):
    with demo_recognizer() as recognizer:
        folder = recognizer.library.folder
    assert not folder.exists()
    assert not [path for path in user_folders.rglob("*") if path.is_file()]


def test_stopping_logs_the_turn_in_progress(recognizer, speech, fake_audio):
    fake_audio.play(np.tile(speech["John"], 5))
    with Listener(recognizer.identifier, Microphone(), log := Log()) as listener:
        heard = until(listener, lambda s: s.result.speaker == "John" and s.speaking_turns and s.speaking)
    assert heard.level_db > -70
    assert names(log.turns) == ["John"]
    assert listener.snapshot().state is State.FINISHED


def test_lost_audio_is_counted_and_keeps_the_clock_true(recognizer, speech):
    gaps = Chunk(hush(0), absent=20, problem="Unplugged"), Chunk(hush(0.1), dropped=3)
    run = Replay(recognizer.identifier, speech["John"][: 5 * RATE], *gaps, speech["Linda"][: 5 * RATE])
    last = run.run()
    waiting = run.snapshots[50]
    assert (waiting.state, waiting.problem, waiting.result.speaker) == (State.WAITING, "Unplugged", None)
    assert (last.time, last.dropped_seconds) == pytest.approx((33.1, 3), abs=0.03)
    assert all(turn.end < 5.1 if turn.name == "John" else turn.start > 27.9 for turn in last.turns)
    assert names(last.turns) == ["John", "Linda"]


def test_it_resumes_by_itself_after_an_unplugging(recognizer, speech, fake_audio):
    with Listener(recognizer.identifier, Microphone()) as listener:
        until(listener, lambda s: s.state is State.LISTENING)
        fake_audio.plugged.clear()
        assert until(listener, lambda s: s.state is State.WAITING).problem
        fake_audio.plugged.append(fake_audio.microphone)
        fake_audio.play(np.tile(speech["Linda"], 5))
        assert until(listener, lambda s: s.result.speaker == "Linda").problem is None


def test_a_starved_worker_skips_updates_and_is_current_again_at_once(recognizer, speech):
    stuck, fed, released = threading.Event(), threading.Event(), threading.Event()

    def identifier():
        if listener.snapshot().time:
            stuck.set()
            wait_for(released.is_set)
        return recognizer.identifier()

    class Flood:
        def chunks(self):
            yield Chunk(hush(0.1))
            wait_for(lambda: listener.snapshot().time)
            yield Chunk(speech["John"][:RATE])
            wait_for(stuck.is_set)
            yield from map(Chunk, in_pieces([np.tile(speech["John"], 2), speech["Linda"][: 6 * RATE]], 0.1))
            fed.set()
            wait_for(stopping.is_set)

    stopping = threading.Event()
    with (listener := Listener(identifier, Flood())):
        wait_for(fed.is_set)  # capture went on although the worker was stuck
        released.set()
        caught_up = until(listener, lambda s: s.time > 30)
        stopping.set()
    assert caught_up.time == listener.snapshot().time  # in one update
    assert caught_up.result.speaker == "Linda"
    assert caught_up.dropped_seconds > 34 - BACKLOG_SECONDS


@pytest.mark.parametrize("error", [SidError("The library is damaged."), ZeroDivisionError("by zero")])
@pytest.mark.parametrize("calls", [0, 3])
def test_an_error_in_the_worker_reaches_the_snapshot(error, calls, recognizer, speech, fake_audio):
    allowed = iter(range(calls))

    def identifier():
        if next(allowed, None) is None:
            raise error
        return recognizer.identifier()

    fake_audio.play(speech["John"])
    with Listener(identifier, Microphone()) as listener:
        failed = until(listener, lambda s: s.ended)
        assert not fake_audio.streams
    assert failed.state is State.FAILED
    assert str(error) in failed.problem


def test_an_error_in_the_source_ends_the_documented_loop_with_its_cause(recognizer, tmp_path):
    with (
        Listener(recognizer.identifier, sources.FileSource(tmp_path / "gone.wav"), log := Log()) as listener,
        pytest.raises(SidError, match=r"gone\.wav"),
    ):
        list(listener.updates())
    assert listener.snapshot().state is State.FAILED
    assert len(log.finished) == 1


def test_a_log_that_has_to_wait_holds_up_no_update(recognizer, speech):
    log, released = Log(), threading.Event()
    log.add = lambda turn: released.wait(60) and log.turns.append(turn)
    run = Replay(recognizer.identifier, speech["John"][: 4 * RATE], hush(4), speech["Linda"], log=log)
    snapshots = run.listener.replay()
    assert any(snapshot.result.speaker == "Linda" and snapshot.turns for snapshot in snapshots)
    assert not log.turns
    released.set()
    run.listener.stop()
    list(snapshots)
    assert names(log.turns) == ["John", "Linda"]


def test_a_problem_of_the_log_is_shown_while_it_lasts(recognizer):
    snapshots = Replay(recognizer.identifier, hush(1), log=(log := Log())).listener.replay()
    log.problem = "The disk is full."
    assert (next(snapshots).problem, next(snapshots).deaf) == (log.problem, False)
    log.problem = None
    assert not any(snapshot.problem for snapshot in snapshots)


@pytest.mark.parametrize(
    "lull", [hush(9), Chunk(hush(0), absent=7200, problem="Asleep")], ids=["silence", "sleep"]
)
def test_a_long_silence_closes_the_meeting_and_the_next_speech_opens_one(lull, recognizer, speech, tmp_path):
    logs, john, linda = [Log()], speech["John"][: 5 * RATE], speech["Linda"][: 5 * RATE]

    def next_log(started):
        logs.append(Log(started))
        return logs[-1]

    parts = john, lull, hush(3), linda
    run = Replay(recognizer.identifier, *parts, log=logs[0], next_log=next_log, break_seconds=6)
    run.listener.record_to(tmp_path / "first.flac")
    last = run.run()
    between = [snapshot for snapshot in run.snapshots if snapshot.between_meetings]
    assert {(names(s.turns)[0], s.recording, s.meeting.log) for s in between} == {("John", False, logs[0])}
    assert [(names(log.turns), len(log.finished)) for log in logs] == [(["John"], 1), (["Linda"], 1)]
    assert (last.meeting.log, last.meeting.started, logs[1].sounds) == (logs[1], logs[1].started, [])
    assert 5 <= last.time < 7.2
    assert last.turns[0].start == pytest.approx(last.time - 5, abs=0.5)
    assert np.array_equal(run.listener.recent_audio(last.time - 5, last.time), linda)


class Counting:
    """Hears a word in the middle of each second of speech."""

    def transcribe(self, passage, known=()):
        words = passage.place([Word(at + 0.4, at + 0.6, "word") for at in range(len(passage) // RATE)])
        return words[len(known) :]


def test_words_reach_the_captions_the_turns_and_the_log(recognizer, speech):
    run = Replay(
        recognizer.identifier,
        speech["John"][: 5 * RATE],
        hush(3),
        speech["Linda"][: 5 * RATE],
        log=(log := Log()),
    )
    run.listener.transcribe_with(Counting())
    last = run.run()
    assert len(log.words) >= 8
    for turns in (last.turns, last.captions):
        assert [word for turn in turns for word in turn.words] == log.words
        assert {(turn.name, word.start > 7) for turn in turns for word in turn.words} == {
            ("John", False),
            ("Linda", True),
        }


def test_a_stuck_transcriber_says_so_and_holds_up_no_name(recognizer, speech, fake_audio):
    released = threading.Event()

    class Stuck(Counting):
        def transcribe(self, passage, known=()):
            released.wait(60)
            return super().transcribe(passage, known)

    fake_audio.keep_playing(speech["John"])
    with Listener(recognizer.identifier, Microphone()) as listener:
        listener.transcribe_with(Stuck())
        until(listener, lambda s: s.captions_behind)
        fake_audio.keep_playing(speech["Linda"])
        until(listener, lambda s: s.result.speaker == "Linda")
        listener.transcribe_with(None)
        until(listener, lambda s: not s.captions_behind)
        released.set()
        until(listener, lambda s: any(turn.words for turn in s.captions))


def test_recent_audio_is_held_for_its_stated_time_only(recognizer, speech, monkeypatch):
    monkeypatch.setattr(recent, "RECENT_SECONDS", 5)
    run = Replay(recognizer.identifier, speech["John"][: 10 * RATE])
    run.run()
    assert np.array_equal(run.listener.recent_audio(6.25, 8.5), speech["John"][100_000:136_000])
    assert len(run.listener.recent_audio(0, 7)) / RATE == pytest.approx(2, abs=0.1)
    assert run.listener.recent_audio(0, 4.5) is None


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux counts the bytes that a process writes")
def test_listening_writes_no_audio():
    """In a process of its own, as the count includes whatever other tests' threads write."""
    script = """if True:
        import psutil
        from sid_desktop.live.demo import demo_recognizer
        from tests.demo_voices import other
        from tests.live.test_listener import Replay, names

        def written():  # to any file at all, even one that is deleted again
            return psutil.Process().io_counters().write_chars

        with demo_recognizer() as recognizer:
            Replay(recognizer.identifier, other("John")).run()  # late imports may write their caches
            before = written()
            turns = Replay(recognizer.identifier, other("Linda")).run().turns
            print(*names(turns), written() - before)"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[2], text=True)
    assert output.split() == ["Linda", "0"]


def test_a_recording_is_explicit_private_and_true_in_time(recognizer, speech, tmp_path):
    path, said = tmp_path / "meeting.flac", speech["John"][: 2 * RATE]
    run = Replay(recognizer.identifier, hush(1), said, Chunk(hush(0), absent=2.5), said, log=(log := Log()))
    snapshots = run.listener.replay()
    assert not any(snapshot.recording for snapshot in islice(snapshots, 10))
    run.listener.record_to(path)
    assert [snapshot.recording for snapshot in snapshots] == [True] * 41 + [False]
    assert log.sounds == [(path, 1)]
    np.testing.assert_allclose(read_audio(path), np.concatenate([said, hush(2.5), said]), atol=1e-4)
    assert path.stat().st_mode & 0o077 == 0


def test_a_meeting_that_ends_in_a_failure_still_knows_its_sound(recognizer, speech, tmp_path, monkeypatch):
    log = Archive(recognizer.library).begin()
    run = Replay(recognizer.identifier, speech["John"], log=log)
    run.listener.record_to(tmp_path / "meeting.flac")
    snapshots = run.listener.replay()
    list(islice(snapshots, 30))
    wait_for(lambda: log.sound.recent)
    monkeypatch.setattr("sid_desktop.live.meeting.LiveMeeting.follow", lambda *_: 1 / 0)
    with pytest.raises(SidError):
        list(snapshots)
    assert log.sound.files[0].fingerprint and not log.sound.missing


def test_a_recording_never_replaces_a_file(recognizer, tmp_path):
    (path := tmp_path / "meeting.flac").write_bytes(b"last week")
    listener = Listener(recognizer.identifier, Microphone())
    for target, reason in [(path, "exists already"), (tmp_path / "no/folder.flac", "No such file")]:
        with pytest.raises(SidError, match=reason):
            listener.record_to(target)
    assert path.read_bytes() == b"last week"


def test_a_full_disk_ends_the_recording_but_not_the_listening(recognizer, speech, tmp_path):
    run = Replay(recognizer.identifier, speech["John"])
    run.listener.record_to(tmp_path / "meeting.flac")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, limits[1]))
    try:
        last = run.run()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "recording stopped" in run.snapshots[-1].problem
    assert not run.snapshots[-1].recording
    assert last.time > 14
    assert 2 < len(read_audio(tmp_path / "meeting.flac")) / RATE < 8


def test_a_recording_survives_a_crash(tmp_path):
    script = (
        "import os, sys; from sid_desktop.audio.recording import AudioRecorder\n"
        "from sid_desktop.audio.files import read_audio\n"
        "recorder = AudioRecorder(); recorder.start(sys.argv[1])\n"
        "recorder.write(read_audio(sys.argv[2], end=5), 0); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "meeting.flac", CONVERSATION], check=True)
    assert len(read_audio(tmp_path / "meeting.flac")) > 4.5 * RATE


def test_500_starts_and_stops_leak_no_thread_or_stream(recognizer, fake_audio):
    fake_audio.speed = 100
    threads, files = set(threading.enumerate()), psutil.Process().num_fds()
    for round_ in range(500):
        with Listener(recognizer.identifier, Microphone()) as listener:
            list(islice(listener.updates(), round_ % 4))  # stops before, during and after the opening
        assert not fake_audio.streams
    assert fake_audio.opened >= 250
    assert set(threading.enumerate()) <= threads
    assert psutil.Process().num_fds() <= files


def test_real_portaudio_leaks_nothing_and_hears_a_name(recognizer, speech, virtual_mic):
    def listen(condition):
        with Listener(recognizer.identifier, Microphone()) as listener:
            until(listener, condition)
        return psutil.Process().num_fds(), psutil.Process().num_threads()

    virtual_mic.play(np.tile(speech["John"], 4))
    files, threads = listen(lambda s: s.result.speaker == "John")
    for _ in range(10):
        files_now, _ = listen(lambda s: s.state is State.LISTENING)
    assert files_now <= files
    wait_for(lambda: psutil.Process().num_threads() <= threads + 1)  # some may still be exiting


def test_a_real_call_gives_each_side_its_turn_and_the_echo_none(recognizer, speech, virtual_mic):
    virtual_mic.add_loudspeaker("call", echo=True)
    with Listener(recognizer.identifier, sources.choose_source("both")) as listener:
        until(listener, lambda s: s.state is State.LISTENING and not s.problem)
        virtual_mic.play(speech["John"][: 5 * RATE], "call").wait()
        until(listener, lambda s: not s.speaking)
        virtual_mic.play(speech["Linda"][: 4 * RATE]).wait()
        until(listener, lambda s: not s.speaking)
    turns = listener.snapshot().turns
    assert [turn.name for turn in turns] == ["John", "Linda"]
    assert [turn.end - turn.start for turn in turns] == pytest.approx([5, 4], abs=0.8)
