"""From a passage of speech to its words and their times."""

import math
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.errors import SidError
from sid_desktop.neural.catalogue import WHISPER, megabytes
from sid_desktop.neural.networks import Networks
from sid_desktop.neural.runtime import import_failure
from sid_desktop.settings import AUTO, Settings, load_settings, save_settings
from sid_desktop.store.turn import Word, text_of
from sid_desktop.transcription.models import find_whisper
from sid_desktop.transcription.passage import Passage
from sid_desktop.transcription.words import after, whole_words

NOT_INSTALLED = 'Words need this project\'s "words" extra installed.'
# Without tokenizer.json, faster-whisper would fetch one from the hub unasked.
NEEDED_FILES = ("model.bin", "config.json", "tokenizer.json")
MOST_THREADS = 4
BEAMS, PHRASE_SECONDS = 3, 10  # a short passage is usually a live phrase, for which speed matters more
# Unsure words are dropped from this probability of no speech. Whisper's own bound suits a window that has
# much to lose, but lets a phrase of chatter or a cough through.
NO_SPEECH, PHRASE_NO_SPEECH = 0.6, 0.2
LANGUAGE_MEMORY_SECONDS = 15  # of speech; one short or odd passage does not change the language
UNHEARD_SECONDS = 1.5  # Whisper listens again only if its words end more than this before the passage does
TOKENS_A_SECOND = 50  # far more than any language needs; it cuts short a decoder that repeats itself


class Transcriber:
    """Safe in any thread. Without a language, it follows the one that is being spoken."""

    def __init__(self, folder: Path, language: str | None = None) -> None:
        from joblib import cpu_count

        try:
            from sid_desktop.transcription.whisper import Whisper
        except (ImportError, OSError) as error:
            raise import_failure(error, "faster_whisper", NOT_INSTALLED) from error
        if absent := [name for name in NEEDED_FILES if not (folder / name).is_file()]:
            raise SidError(f"{folder} is not a faster-whisper model: it has no {absent[0]}.")
        threads = min(max(cpu_count() // 2, 1), MOST_THREADS)  # the other cores are for the names
        try:
            self._model = Whisper(str(folder), device="cpu", compute_type="int8", cpu_threads=threads)
        except Exception as error:  # its native libraries raise all sorts
            raise SidError(f"{folder} is not a faster-whisper model: {str(error).rstrip('.')}.") from error
        known = self._model.supported_languages
        if language is not None and language not in known:
            raise SidError(f"The model in {folder} does not know the language {language!r}.")
        self._language = language or (known[0] if len(known) == 1 else None)
        self._votes = dict[str, float]()
        self._lock = threading.Lock()

    def transcribe(self, passage: Passage, known: Sequence[Word] = ()) -> list[Word]:
        """Of at most one window, on the recording's clock. It begins with `known`, which is left out."""
        samples = passage.samples()
        if len(samples) < RATE // 10 or not samples.any():
            return []
        with self._lock:
            try:
                prefix = text_of(known)
                return passage.place(after(prefix, self._words(samples / abs(samples).max(), prefix)))
            finally:
                self._model.forget()

    def _words(self, samples: Floats, prefix: str) -> Iterator[Word]:
        seconds = len(samples) / RATE
        segments, _ = self._model.transcribe(
            samples,
            self._language or self._detect_language(samples),
            prefix=prefix or None,
            beam_size=BEAMS if seconds > PHRASE_SECONDS else 1,
            best_of=1,
            no_speech_threshold=NO_SPEECH if seconds > PHRASE_SECONDS else PHRASE_NO_SPEECH,
            temperature=(0.0, 0.4),
            condition_on_previous_text=False,
            without_timestamps=True,
            word_timestamps=True,
            max_new_tokens=min(round(TOKENS_A_SECOND * (seconds + 1)), self._model.room_after(prefix)),
        )
        for segment in segments:
            yield from whole_words(Word(word.start, word.end, word.word) for word in segment.words)
            if seconds - segment.end < UNHEARD_SECONDS:
                return

    def _detect_language(self, samples: Floats) -> str:
        kept = math.exp(-len(samples) / RATE / LANGUAGE_MEMORY_SECONDS)
        self._votes = {
            code: kept * self._votes.get(code, 0) + (1 - kept) * probability
            for code, probability in self._model.language_probabilities(samples).items()
        }
        return max(self._votes, key=self._votes.__getitem__)


def whisper_installed() -> bool:
    return find_spec("faster_whisper") is not None


def open_transcriber(networks: Networks, settings: Settings, language: str | None = None) -> Transcriber:
    """`language` is a code such as "en", AUTO to detect it, or None for the user's setting."""
    if not whisper_installed():
        raise SidError(NOT_INSTALLED)
    if (folder := find_whisper(networks, settings)) is None:
        size = megabytes(WHISPER[settings.words_model].size)
        raise SidError(f"Words need a model ({size}). Get it in the app's settings, or with: sid words fetch")
    language = (
        settings.language if language is None else replace(settings, language=language.lower()).language
    )
    return Transcriber(folder, None if language == AUTO else language)


def use_whisper(folder: Path) -> None:
    """Makes a model of the user's own their choice. A wrong folder changes nothing."""
    Transcriber(folder)
    save_settings(replace(load_settings(), words_model=str(folder.absolute())))
