"""Words as they are spoken, on a worker of their own."""

import logging
import threading

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.store.turn import Word
from sid_desktop.transcription.passage import MARGIN, WINDOW, Passage, Piece
from sid_desktop.transcription.transcriber import Transcriber

ENDING_PAUSE = round(0.4 * RATE)
LONGEST_PHRASE = round(4.5 * RATE)  # with the time that Whisper takes, words come at least every 6 s
BEHIND_FROM = 8 * RATE  # since the oldest speech whose words are due
LONGEST_BACKLOG = 2 * WINDOW
SKIPPED = "This computer cannot keep up with the words, so some were left out. A smaller model is faster."


class Phrases:
    """Collects speech, and tells how much of it is ready: up to the latest pause or change of speaker."""

    def __init__(self) -> None:
        self.now = 0  # in samples, like all positions here
        self._held, self._lead_in = Passage(), Passage()
        self._ready = 0  # an offset in what is held
        self._speech_end = -ENDING_PAUSE

    @property
    def ready(self) -> int:
        return self._ready

    def push(self, piece: Piece, speaking: bool) -> None:
        if piece.start - self._speech_end >= ENDING_PAUSE:  # the source was away
            self.end_all()
        self.now = piece.end
        if speaking:
            lead_in = self._lead_in.split(self._lead_in.offset_at(piece.start - MARGIN))[1]
            for part in (*lead_in.pieces, piece):
                self._held = self._held.plus(part)
            self._lead_in, self._speech_end = Passage(), piece.end
        else:
            tail = max(self._speech_end + MARGIN - piece.start, 0)
            self._held = self._held.plus(Piece(piece.start, piece.samples[:tail]))
            lead_in = self._lead_in.plus(Piece(piece.start + tail, piece.samples[tail:]))
            self._lead_in = lead_in.split(len(lead_in) - MARGIN)[1]
        if self.now - self._speech_end >= ENDING_PAUSE:
            self.end_all()
        elif len(self._held) - self._ready >= LONGEST_PHRASE:
            self._ready = self._held.pause_between(len(self._held) - LONGEST_PHRASE // 2, len(self._held))

    def end_at(self, position: int) -> None:
        """A speaker's change is known only roughly, so the cut goes to the quietest moment near it."""
        offset = self._held.offset_at(position)
        if offset - self._ready > 2 * MARGIN:
            self._ready = self._held.pause_between(offset - 2 * MARGIN, offset + 2 * MARGIN)

    def end_all(self) -> None:
        self._ready = len(self._held)

    def take(self) -> Passage:
        """All that is ready, up to a window. One call for many phrases is how a late worker catches up."""
        window, _ = self._held.split(self._ready)[0].next_window()
        self._held, self._ready = self._held.split(len(window))[1], self._ready - len(window)
        return window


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
            return not self._wait and max(waited, self._phrases.ready) >= BEHIND_FROM

    def push(self, samples: Floats, start: float, speaking: bool) -> None:
        """Takes all sound, silence too, with its start in seconds."""
        with self._changed:
            if self._closed:
                return
            self._phrases.push(Piece(round(start * RATE), samples), speaking)
            self._changed.notify_all()
            if self._wait:
                self._changed.wait_for(lambda: self._closed or self._phrases.ready <= WINDOW)
            elif self._phrases.ready > LONGEST_BACKLOG:
                self._phrases.take()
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
            while passage := self._next_passage():
                words = self._transcriber.transcribe(passage)
                with self._changed:
                    self._words += words
                    self._due = None
                    if not self._phrases.ready:
                        self.problem = None
        except Exception as error:  # the names must go on
            logging.getLogger(__name__).error("Transcription failed", exc_info=error)
            with self._changed:
                self.problem = f"The words have stopped: {str(error).rstrip('.') or type(error).__name__}."
                self._closed, self._due, self._phrases = True, None, Phrases()
                self._changed.notify_all()

    def _next_passage(self) -> Passage:
        """Empty at the end. Nobody waits for a file's words, so it gets whole windows, which cost least."""
        least = WINDOW if self._wait else 0
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._phrases.ready > least)
            passage = self._phrases.take()
            self._due = passage.pieces[-1].end if passage else None
            self._changed.notify_all()
            return passage
