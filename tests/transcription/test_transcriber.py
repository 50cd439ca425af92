import pytest

from sid_desktop import SidError
from sid_desktop.audio import RATE
from sid_desktop.audio.files import read_audio
from sid_desktop.languages import LANGUAGES
from sid_desktop.neural.networks import Networks
from sid_desktop.settings import Settings
from sid_desktop.store.turn import text_of
from sid_desktop.transcription.passage import Passage, Piece
from sid_desktop.transcription.transcriber import open_transcriber

faster_whisper = pytest.importorskip("faster_whisper")


def test_real_speech_gets_its_words_and_times_from_one_encoding(networks_folder, corpus, monkeypatch):
    encode, encodings = faster_whisper.WhisperModel.encode, []
    monkeypatch.setattr(
        faster_whisper.WhisperModel, "encode", lambda *args: encodings.append(1) or encode(*args)
    )
    transcriber = open_transcriber(Networks(whisper=networks_folder / "whisper"), Settings())
    faint = read_audio(corpus / "transcripts/0.opus", 0.8, 7) / 100
    words = transcriber.transcribe(Passage((Piece(100 * RATE, faint),)))
    assert "should answer the bell" in text_of(words).lower() and len(encodings) == 1
    assert 100 <= words[0].start < 101 and 105 < words[-1].end <= 106.2
    rest = transcriber.transcribe(Passage((Piece(100 * RATE, faint),)), known=words[:5])
    assert rest[0].text == words[5].text and abs(len(rest) - len(words[5:])) <= 1


def test_chatter_gets_next_to_no_words(networks_folder, corpus):
    transcriber = open_transcriber(Networks(whisper=networks_folder / "whisper"), Settings(), "en")
    voices = [read_audio(path, 1, 3) for path in sorted(corpus.glob("background/ls*/*"))[:24]]
    crowds = (sum(voice / voice.std() for voice in voices[first::4]) for first in range(4))
    assert sum(bool(transcriber.transcribe(Passage((Piece(0, crowd),)))) for crowd in crowds) <= 1


def test_without_a_model_it_says_how_to_get_one():
    with pytest.raises(SidError, match="sid words fetch"):
        open_transcriber(Networks(), Settings())


def test_a_wrong_language_is_refused_before_the_model_loads(tmp_path):
    with pytest.raises(SidError, match="'english'"):
        open_transcriber(Networks(whisper=tmp_path), Settings(), "English")


def test_the_listed_languages_are_whispers():
    assert set(faster_whisper.tokenizer._LANGUAGE_CODES) - set(LANGUAGES) == {"yue"}  # only large-v3 has it
    assert set(LANGUAGES) <= set(faster_whisper.tokenizer._LANGUAGE_CODES)
