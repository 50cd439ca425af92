from contextlib import closing
from itertools import pairwise

import numpy as np
import pytest

from sid_desktop.audio import RATE
from sid_desktop.store.turn import text_of
from sid_desktop.transcription.live import SKIPPED, LiveTranscriber
from sid_desktop.transcription.passage import Passage, Piece
from sid_desktop.transcription.phrases import Phrase, Phrases
from tests.meetings.logs import said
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


def captions(spans, seconds, changes=()):
    """When each phrase was taken, the phrase, and its final words."""
    phrases = Phrases()
    for samples, start, speaking in blocks(talk(spans, seconds)[0], spans):
        phrases.push(Piece(round(start * RATE), samples), speaking)
        for change in (change for change in changes if change < start):
            phrases.end_at(round(change * RATE))
        if phrases.ready:
            phrase = phrases.take()
            heard = ToneTranscriber().transcribe(phrase.passage, phrase.known)
            yield phrases.now / RATE, phrase, phrases.settle(phrase, heard)


def test_a_phrase_is_ready_soon_after_it_ends_and_holds_little_silence():
    times, phrases, _ = zip(*captions([(2, 4), (10, 11)], 20, changes=[2, 10]), strict=True)
    assert times == (4.4, 11.4) and [len(phrase.passage) / RATE for phrase in phrases] == [2.5, 1.5]


def test_a_monologue_comes_often_in_whole_words_that_are_heard_after_those_before():
    times, phrases, words = zip(*captions([(0.1, 30)], 31), strict=True)
    assert all(later - earlier <= 3.1 for earlier, later in pairwise((0, *times)))
    assert [word for some in words for word in some] == talk([(0.1, 30)], 31)[1]
    assert all(phrase.known and len(phrase.passage) < 8 * RATE for phrase in phrases[1:])


@pytest.mark.parametrize("change", [1, 2, 2.9, 3.4, 5.9])
def test_a_change_of_speaker_needs_no_pause(change):
    shown = {word: time for time, _, words in captions([(0, 9)], 9, [change]) for word in words}
    assert all(shown[word] <= change + 1.1 for word in talk([(0, 9)], 9)[1] if word.end <= change)


def test_a_sound_without_words_is_not_heard_again_and_again():
    phrases, lengths = Phrases(), []
    for start in range(0, 60 * RATE, BLOCK):
        phrases.push(Piece(start, np.ones(BLOCK)), speaking=True)
        if phrases.ready:
            lengths.append(len((phrase := phrases.take()).passage) / RATE)
            phrases.settle(phrase, [])
    assert len(lengths) == 20 and max(lengths) <= 6


@pytest.mark.parametrize(("heard", "kept"), [("We go on. Yes", "Yes"), ("go on.", "go on.")])
def test_words_that_only_repeat_the_known_ones_are_left_out(heard, kept):
    phrase = Phrase(Passage((Piece(0, np.ones(6 * RATE)),)), said(0, "So we go on."), 4 * RATE, False)
    words = Phrases().settle(phrase, said(1, heard))
    assert text_of(words) == kept and words[0].start >= 4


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
        def transcribe(self, passage, known=()):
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
