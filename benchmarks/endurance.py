"""A working day of listening, as fast as it will go:  python -m benchmarks.endurance CORPUS [--hours 8]

The real pipeline, log and window get a conversation in a loop, with 604 speakers enrolled. Each tenth of a
second is fed as soon as the last has been answered, so no update is skipped. It needs Linux and a display,
and exits 1 if memory or the delay grows.

With --words, captions are shown and saved. A stand-in makes up their words, as Whisper would take hours.
"""

import argparse
import mmap
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.desktop import run_until, running_app
from benchmarks.libraries import real_library
from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import in_pieces
from sid_desktop.audio.chunk import CHUNK_SECONDS, Chunk
from sid_desktop.audio.files import read_blocks
from sid_desktop.gui.pages import listen
from sid_desktop.store.turn import Word

PERIODS = 8
MOST_GROWTH_MB = 20
MOST_SLOWDOWN = 1.5
WORD_SECONDS = 0.35


class Treadmill:
    """A source that notes when it gave each chunk, and how long the answer took."""

    def __init__(self, listening, path, hours):
        self._listening = listening
        self._pieces = list(in_pieces(read_blocks(path), CHUNK_SECONDS))[:-1]  # the last is short
        count = round(hours * 3600 / CHUNK_SECONDS)
        self.given, self.answered, self.shown = np.full((3, count), np.nan)
        listening.updated.connect(self._note_shown)

    def chunks(self):
        answers = self._listening.listener.updates()
        next(answers)
        for number, samples in enumerate(islice(cycle(self._pieces), len(self.given))):
            self.given[number] = time.perf_counter()
            yield Chunk(samples.copy())
            next(answers)
            self.answered[number] = time.perf_counter()

    def _note_shown(self, snapshot):
        if snapshot.time and not snapshot.ended:
            self.shown[round(snapshot.time / CHUNK_SECONDS) - 1] = time.perf_counter()


class Babbler:
    def transcribe(self, passage, known=()):
        starts = np.arange(0, len(passage) / RATE - WORD_SECONDS, WORD_SECONDS).tolist()[len(known) :]
        words = passage.place(Word(start, start + WORD_SECONDS, "") for start in starts)
        return [word._replace(text=f"{word.start:.1f}") for word in words]


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE / 1e6


def endure(window, conversation, hours, words):
    """For each period: memory, and the median delays to the answer and to the window."""
    listening = window.listen.listening
    source = Treadmill(listening, conversation, hours)
    if words:
        with patch.object(listen, "with_transcriber", lambda page, workspace, then: then(Babbler())):
            window.listen.show_captions.click()
    listening.start(source)
    run_until(lambda: listening.switch.on)
    listening.keep_words(words)
    print("   hours   turns  memory MB  answer ms (median, 99%)  window ms (median, 99%)")
    for period in np.array_split(np.arange(len(source.given)), PERIODS):
        run_until(lambda last=period[-1]: source.answered[last] > 0 or not listening.switch.on)
        if listening.snapshot.problem:
            sys.exit(listening.snapshot.problem)
        answer, shown = (
            1000 * np.nanpercentile((times - source.given)[period], [50, 99])
            for times in (source.answered, source.shown)
        )
        memory = resident_mb()
        print(
            f"{(period[-1] + 1) * CHUNK_SECONDS / 3600:8.2f}{len(listening.snapshot.turns):8}{memory:11.1f}"
            f"{answer[0]:17.1f}{answer[1]:8.1f}{shown[0]:17.1f}{shown[1]:8.1f}",
            flush=True,
        )
        yield memory, answer[0], shown[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--hours", type=float, default=8)
    parser.add_argument("--neural", type=Path, default=False, metavar="FOLDER")
    parser.add_argument("--words", action="store_true")
    options = parser.parse_args()
    with running_app(real_library(options.corpus), options.neural) as window:
        began = time.monotonic()
        conversation = options.corpus / "conversations" / "quiet-0.opus"
        first, *_, last = np.array(list(endure(window, conversation, options.hours, options.words)))
        speed = options.hours * 3600 / (time.monotonic() - began)
        dropped = window.listen.listening.snapshot.dropped_seconds
        assert window.listen.listening.meeting.has_words == options.words
        began = time.monotonic()
        run_until(lambda: window.listen.listening.snapshot.ended)
        print(f"The second pass took {time.monotonic() - began:.1f} s.")
    growth, slowdown = last[0] - first[0], max(last[1:] / first[1:])
    print(f"{speed:.0f} times real time, with {dropped:g} s dropped. From the first period to the last:")
    print(
        f"memory {growth:+.1f} MB (at most {MOST_GROWTH_MB}), delay x{slowdown:.2f} (at most {MOST_SLOWDOWN})"
    )
    return growth <= MOST_GROWTH_MB and slowdown <= MOST_SLOWDOWN


if __name__ == "__main__":
    sys.exit(not main())
