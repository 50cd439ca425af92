import numpy as np
import pytest

from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import in_pieces
from sid_desktop.errors import Cancelled
from sid_desktop.store.turn import Turn
from sid_desktop.transcription.recording import transcribe_turns
from tests.transcription.tones import ToneTranscriber, talk

SPANS = [(0, 3), (3, 5), (20, 95), (120, 121), (130, 134)]


@pytest.mark.parametrize("block_seconds", [0.37, 10, 1000])
def test_each_turn_gets_its_words_at_their_times_from_a_few_long_passages(block_seconds):
    samples, words = talk(SPANS, 134)
    transcriber = ToneTranscriber()
    turns = transcribe_turns(
        transcriber, in_pieces([samples], block_seconds), [Turn(*span) for span in SPANS]
    )
    assert [list(turn.words) for turn in turns] == [[w for w in words if a <= w.start < b] for a, b in SPANS]
    assert len(transcriber.passages) <= 4


def test_only_the_turns_are_heard_and_an_overlap_only_once():
    samples, words = talk([(5, 10), (20, 25)], 30)
    transcriber = ToneTranscriber()
    turns = transcribe_turns(transcriber, [samples], [Turn(7, 9), Turn(5, 10)])
    assert sorted(word for turn in turns for word in turn.words) == words[:10]
    assert [len(passage) / RATE for passage in transcriber.passages] == [5.5]


def test_without_turns_nothing_is_transcribed():
    assert transcribe_turns(None, [np.ones(RATE)], []) == []


def test_it_can_be_cancelled_between_windows():
    def cancel(done, total):
        if done:
            raise Cancelled

    transcriber = ToneTranscriber()
    with pytest.raises(Cancelled):
        transcribe_turns(transcriber, [talk([(0, 90)], 90)[0]], [Turn(0, 90)], cancel)
    assert len(transcriber.passages) == 1
