from hypothesis import given
from hypothesis import strategies as st

from sid_desktop.store.turn import Turn, Word, text_of
from sid_desktop.transcription.words import FARTHEST_SECONDS, TELLING_SECONDS, assign_words, whole_words

spans = st.tuples(st.integers(0, 80), st.integers(0, 20)).map(lambda pair: (pair[0] / 4, sum(pair) / 4))


def overlap(turn, word):
    return min(turn.end, word.end) - max(turn.start, word.start, word.end - TELLING_SECONDS)


@given(st.lists(spans, max_size=8), st.lists(spans, max_size=8))
def test_each_word_goes_to_a_turn_that_it_overlaps_most(turn_spans, word_spans):
    words = [Word(*span, str(number)) for number, span in enumerate(word_spans)]
    turns = assign_words([Turn(*span, words=(Word(0, 1, "old"),)) for span in turn_spans], words)
    assert [(turn.start, turn.end) for turn in turns] == turn_spans
    assert all(word in words for turn in turns for word in turn.words)
    for word in words:
        best = max((overlap(turn, word) for turn in turns), default=-99)
        found = [overlap(turn, word) for turn in turns if word in turn.words]
        assert found == ([best] if best >= -FARTHEST_SECONDS else [])


def test_a_first_word_that_takes_in_the_pause_before_it_goes_to_the_new_speaker():
    before, after = assign_words([Turn(0, 5), Turn(5, 9)], [Word(4.5, 5.3, "This")])
    assert (before.text, after.text) == ("", "This")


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
