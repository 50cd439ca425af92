"""Words as they are spoken, on a worker of their own."""

import logging
import threading

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.store.turn import Word
from sid_desktop.transcription.passage import WINDOW, Piece
from sid_desktop.transcription.phrases import Phrase, Phrases
from sid_desktop.transcription.transcriber import Transcriber

BEHIND_FROM = 8 * RATE  # since the oldest speech whose words are due
LONGEST_BACKLOG = 2 * WINDOW
SKIPPED = "This computer cannot keep up with the words, so some were left out. A smaller model is faster."


class LiveTranscriber:
    """For one source. With `wait`, as for a file, `push` waits for the worker rather than skip speech."""

    def __init__(self, transcriber: Transcriber, wait: bool = False) -> None:
        self.problem: str | None = None  # for the user
        self._transcriber, self._wait = transcriber, wait
        self._phrases, self._words = Phrases(), list[Word]()
        self._due: int | None = None  # the position at which the passage in hand ended
        self._closed = False
        self._changed = threading.Condition()
        self._worker = threading.Thread(target=self._work, name="transcription", daemon=True)
        self._worker.start()

    @property
    def behind(self) -> bool:
        with self._changed:
            waited = 0 if self._due is None else self._phrases.now - self._due
            return not self._wait and max(waited, len(self._phrases)) >= BEHIND_FROM

    def push(self, samples: Floats, start: float, speaking: bool) -> None:
        """Takes all sound, silence too, with its start in seconds."""
        with self._changed:
            if self._closed:
                return
            self._phrases.push(Piece(round(start * RATE), samples), speaking)
            self._changed.notify_all()
            if self._wait:
                self._changed.wait_for(lambda: self._closed or len(self._phrases) <= WINDOW)
            elif len(self._phrases) > LONGEST_BACKLOG:
                self._phrases.skip()
                self.problem = SKIPPED

    def end_turn(self, seconds: float) -> None:
        """The speaker changed there, so the words before it need not wait for a pause."""
        with self._changed:
            self._phrases.end_at(round(seconds * RATE))
            self._changed.notify_all()

    def take_words(self) -> list[Word]:
        """Those that are new since the last call. They are final."""
        with self._changed:
            words, self._words = self._words, []
        return words

    def close(self) -> None:
        """Returns once the rest is transcribed."""
        with self._changed:
            self._closed = True
            self._phrases.end_all()
            self._changed.notify_all()
        self._worker.join()

    def _work(self) -> None:
        try:
            while phrase := self._next_phrase():
                words = self._transcriber.transcribe(phrase.passage, phrase.known)
                with self._changed:
                    self._words += self._phrases.settle(phrase, words)
                    self._due = None
                    if not self._phrases.ready:
                        self.problem = None
        except Exception as error:  # the names must go on
            logging.getLogger(__name__).error("Transcription failed", exc_info=error)
            with self._changed:
                self.problem = f"The words have stopped: {str(error).rstrip('.') or type(error).__name__}."
                self._closed, self._due, self._phrases = True, None, Phrases()
                self._changed.notify_all()

    def _next_phrase(self) -> Phrase | None:
        """None at the end. Nobody waits for a file's words, so it gets whole windows, which cost least."""
        with self._changed:
            self._changed.wait_for(
                lambda: self._closed or (len(self._phrases) > WINDOW if self._wait else self._phrases.ready)
            )
            phrase = self._phrases.take() if len(self._phrases) else None
            self._due = phrase.passage.pieces[-1].end if phrase else None
            self._changed.notify_all()
            return phrase
