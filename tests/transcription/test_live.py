from contextlib import closing
from itertools import pairwise

import numpy as np
import pytest

from sid_desktop.audio import RATE
from sid_desktop.transcription.live import SKIPPED, LiveTranscriber, Phrases
from sid_desktop.transcription.passage import Piece
from tests.transcription.tones import ToneTranscriber, talk
from tests.waiting import wait_for

BLOCK = RATE // 10


def blocks(samples, spans):
    for start in range(0, len(samples), BLOCK):
        yield samples[start : start + BLOCK], start / RATE, any(a <= start / RATE < b for a, b in spans)


def feed(live, spans, seconds):
    samples, words = talk(spans, seconds)
    for block in blocks(samples, spans):
        live.push(*block)
    return words


def phrases_and_times(spans, seconds):
    phrases = Phrases()
    for samples, start, speaking in blocks(talk(spans, seconds)[0], spans):
        phrases.push(Piece(round(start * RATE), samples), speaking)
        if phrases.ready:
            yield phrases.take(), phrases.now / RATE


def test_a_phrase_is_ready_soon_after_it_ends_and_holds_little_silence():
    (first, ready), (second, later) = phrases_and_times([(2, 4), (10, 11)], 20)
    assert (ready, later) == (4.4, 11.4) and (len(first), len(second)) == (2.5 * RATE, 1.5 * RATE)


def test_a_monologue_is_cut_often_and_between_words():
    passages, times = zip(*phrases_and_times([(0, 30)], 31), strict=True)
    assert all(later - earlier <= 4.6 for earlier, later in pairwise((0, *times)))
    assert [word for passage in passages for word in ToneTranscriber().transcribe(passage)] == talk(
        [(0, 30)], 31
    )[1]


def test_a_change_of_speaker_needs_no_pause():
    with closing(LiveTranscriber(ToneTranscriber())) as live:
        words = feed(live, [(0, 3)], 3)
        live.end_turn(2)
        heard = wait_for(live.take_words)
        assert heard == words[: len(heard)] and abs(heard[-1].end - 2) <= 0.25


@pytest.mark.parametrize("wait", [False, True])
def test_every_word_comes_once_and_in_order(wait):
    with closing(LiveTranscriber(ToneTranscriber(), wait)) as live:
        words = feed(live, [(1, 3), (4, 40), (50, 52)], 52)
    assert live.take_words() == words and not live.take_words()


def test_a_file_loses_nothing_however_long_it_is():
    with closing(LiveTranscriber(ToneTranscriber(), wait=True)) as live:
        words = feed(live, [(0, 200)], 200)
    assert live.take_words() == words and live.problem is None


def test_times_stay_true_across_a_gap_in_the_sound():
    samples, words = talk([(0, 1), (100, 101)], 101)
    with closing(LiveTranscriber(ToneTranscriber())) as live:
        live.push(samples[:RATE], 0, True)
        live.push(samples[-RATE:], 100, True)
    assert live.take_words() == words


def test_a_slow_worker_says_so_and_catches_up_in_one_go():
    slow, heard = ToneTranscriber(), []
    slow.may_answer.clear()
    with closing(LiveTranscriber(slow)) as live:
        words = feed(live, [(0, 25)], 26)
        assert live.behind
        slow.may_answer.set()
        wait_for(lambda: heard.extend(live.take_words()) or heard == words)
        assert not live.behind and live.problem is None and len(slow.passages) <= 2


def test_a_worker_that_cannot_keep_up_skips_the_oldest_speech_and_says_so():
    slow = ToneTranscriber()
    slow.may_answer.clear()
    with closing(LiveTranscriber(slow)) as live:
        words = feed(live, [(0, 150)], 151)
        assert live.problem == SKIPPED
        slow.may_answer.set()
    heard = live.take_words()
    assert len(heard) < len(words) and heard[-50:] == words[-50:]


@pytest.mark.parametrize("wait", [False, True])
def test_a_failure_is_reported_and_holds_nobody_up(wait):
    class Broken:
        def transcribe(self, passage):
            raise MemoryError

    with closing(LiveTranscriber(Broken(), wait)) as live:
        feed(live, [(0, 100)], 100)
    assert "MemoryError" in live.problem and not live.behind


def test_silence_is_never_transcribed():
    transcriber = ToneTranscriber()
    with closing(LiveTranscriber(transcriber)) as live:
        for second in range(60):
            live.push(np.ones(RATE), second, speaking=False)
    assert not transcriber.passages
