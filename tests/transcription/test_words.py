import pytest
from hypothesis import given
from hypothesis import strategies as st

from sid_desktop.store.turn import Turn, Word, text_of
from sid_desktop.transcription.words import (
    FARTHEST_SECONDS,
    TELLING_SECONDS,
    after,
    assign_words,
    whole_words,
)

spans = st.tuples(st.integers(0, 80), st.integers(0, 20)).map(lambda pair: (pair[0] / 4, sum(pair) / 4))


def distance(turn, word):
    moment = (max(word.start, word.end - TELLING_SECONDS) + word.end) / 2
    return max(turn.start - moment, moment - turn.end, 0)


def spoken(start, text):
    return [Word(start + n / 4, start + (n + 1) / 4, word) for n, word in enumerate(text.split())]


def texts(turns, words):
    return [turn.text for turn in assign_words(turns, words)]


@given(st.lists(spans, max_size=8), st.lists(spans, max_size=8))
def test_a_word_that_is_a_sentence_goes_to_the_nearest_turn(turn_spans, word_spans):
    words = [Word(*span, f"{number}.") for number, span in enumerate(word_spans)]
    old = (Word(0, 1, "old"),)
    turns = assign_words([Turn(*span, stranger=n, words=old) for n, span in enumerate(turn_spans, 1)], words)
    assert [(turn.start, turn.end) for turn in turns] == turn_spans
    assert all(word in words for turn in turns for word in turn.words)
    for word in words:
        least = min((distance(turn, word) for turn in turns), default=99)
        found = [distance(turn, word) for turn in turns if word in turn.words]
        assert found == pytest.approx([least] if least <= FARTHEST_SECONDS else [])


def test_a_first_word_that_takes_in_the_pause_before_it_goes_to_the_new_speaker():
    assert texts([Turn(0, 5), Turn(5, 9)], [Word(4.5, 5.3, "This")]) == ["", "This"]


@pytest.mark.parametrize(("end", "start"), [(0.6, 0.6), (1.4, 1.4), (1.5, 0.5)])
def test_a_boundary_that_is_a_little_off_does_not_cut_a_sentence(end, start):
    turns = [Turn(0, end, stranger=1), Turn(start, 2, stranger=2)]
    words = spoken(0, "Shall we go now? I think we should.")
    assert texts(turns, words) == ["Shall we go now?", "I think we should."]


def test_someone_may_finish_the_sentence_of_another():
    turns = [Turn(0, 1, stranger=1), Turn(1, 2, stranger=2)]
    assert texts(turns, spoken(0, "So what we need is a new plan.")) == ["So what we need", "is a new plan."]


def test_a_boundary_that_the_user_set_holds():
    turns = [Turn(0, 0.75, stranger=1, corrected=True), Turn(0.75, 2, stranger=2)]
    assert texts(turns, spoken(0, "Shall we go now? Yes.")) == ["Shall we go", "now? Yes."]


def test_an_interjection_does_not_take_the_sentence_that_it_falls_in():
    words = [Word(start, start + 0.3, str(start)) for start in range(5)]
    interjection, sentence = assign_words([Turn(1.9, 3.5, stranger=2), Turn(0, 5, stranger=1)], words)
    assert not interjection.words and sentence.words == tuple(words)


def test_spaces_go_only_where_the_script_has_them():
    def joined(*texts):
        return text_of(Word(0, 0, text) for text in texts)

    assert joined("Well,", "yes.") == "Well, yes." and joined("안녕", "하세요") == "안녕 하세요"
    assert joined("你好，", "世界", "OK", "です") == "你好，世界 OK です"


def test_a_word_that_whisper_broke_at_its_punctuation_is_whole_again():
    parts = [" long", "-term", " ", " 2", ".5", " -3", "你好", "世界"]
    words = whole_words(Word(place, place + 1, text) for place, text in enumerate(parts))
    assert words == [(0, 2, "long-term"), (3, 5, "2.5"), (5, 6, "-3"), (6, 7, "你好"), (7, 8, "世界")]


def test_the_words_that_whisper_was_given_are_left_out_however_it_divides_them():
    assert text_of(after("It is 2", spoken(0, "It is 2.5, or so"))) == "or so"
    assert text_of(after("你好世界", spoken(0, "你 好世 界 再见"))) == "再见"
