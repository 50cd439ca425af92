"""A language in which each word is a steady level, so that tests can tell exactly what was heard and when."""

import threading
from itertools import pairwise

import numpy as np

from sid_desktop.audio import RATE
from sid_desktop.store.turn import Word
from sid_desktop.transcription.passage import WINDOW

WORD_SECONDS, PACE_SECONDS = 0.25, 0.5


def talk(spans, seconds):
    """The samples and the words of someone who talks through these spans."""
    samples, words = np.zeros(round(seconds * RATE), np.float32), []
    for start in (start for span in spans for start in np.arange(*span, PACE_SECONDS).tolist()):
        words.append(Word(start, start + WORD_SECONDS, str(len(words) + 1)))
        samples[round(start * RATE) : round(words[-1].end * RATE)] = len(words)
    return samples, words


class ToneTranscriber:
    def __init__(self):
        self.passages, self.may_answer = [], threading.Event()
        self.may_answer.set()

    def transcribe(self, passage, known=()):
        assert len(passage) <= WINDOW
        self.passages.append(passage)
        assert self.may_answer.wait(60)
        samples = passage.samples()
        edges = np.flatnonzero(np.diff(samples, prepend=0, append=0)).tolist()
        tones = [(a, b) for a, b in pairwise(edges) if samples[a]]  # two may touch where speech was skipped
        words = passage.place(Word(a / RATE, b / RATE, f"{samples[a]:.0f}") for a, b in tones)
        assert words[: len(known)] == list(known)
        return words[len(known) :]
