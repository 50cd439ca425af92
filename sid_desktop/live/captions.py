"""The words of a meeting in progress."""

import threading
from bisect import bisect_left
from collections.abc import Sequence

from sid_desktop.arrays import Floats
from sid_desktop.store.turn import Turn, Word
from sid_desktop.transcription.live import LiveTranscriber
from sid_desktop.transcription.transcriber import Transcriber
from sid_desktop.transcription.words import FARTHEST_SECONDS, assign_words

SHOWN_TURNS = 6


class Captions:
    """With `wait`, as for a file, it holds up its caller rather than leave words out."""

    def __init__(self, wait: bool) -> None:
        self.words: list[Word] = []  # all so far; it only grows, so any thread may read it
        self._wait = wait
        self._transcriber: Transcriber | None = None
        self._live: LiveTranscriber | None = None
        self._closing: dict[LiveTranscriber, threading.Thread] = {}

    @property
    def behind(self) -> bool:
        return bool(self._live and self._live.behind)

    @property
    def problem(self) -> str | None:
        return self._live.problem if self._live else None

    def use(self, transcriber: Transcriber | None) -> None:
        """The one before finishes its speech in the background."""
        if transcriber is not self._transcriber:
            if self._live:
                self._closing[self._live] = threading.Thread(target=self._live.close, daemon=True)
                self._closing[self._live].start()
            self._transcriber = transcriber
            self._live = LiveTranscriber(transcriber, self._wait) if transcriber else None

    def push(self, samples: Floats, start: float, speaking: bool) -> None:
        if self._live and len(samples):
            self._live.push(samples, start, speaking)

    def end_turn(self, seconds: float) -> None:
        if self._live:
            self._live.end_turn(seconds)

    def take_words(self) -> list[Word]:
        done = [live for live, thread in self._closing.items() if not thread.is_alive()]
        new = [word for live in [*self._closing, self._live] if live for word in live.take_words()]
        for live in done:
            del self._closing[live]
        self.words += new
        return new

    def finish(self) -> None:
        self.use(None)
        for thread in self._closing.values():
            thread.join()

    def shown(self, finished: Sequence[Turn], speaking: Sequence[Turn]) -> tuple[Turn, ...]:
        """The last few turns, with their words."""
        first = max(len(finished) - SHOWN_TURNS, 0)
        # The turn before them takes part, so that its last words are not given to the next.
        before, turns = finished[max(first - 1, 0) : first], [*finished[first:], *speaking]
        if self.words and turns:
            since = min(turn.start for turn in turns) - FARTHEST_SECONDS
            words = self.words[bisect_left(self.words, since, key=lambda word: word.start) :]
            turns = assign_words([*before, *turns], words)[len(before) :]
        return tuple(sorted(turns, key=lambda turn: turn.start))
