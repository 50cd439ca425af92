"""What people wait for in the window:  python -m benchmarks.waits

It times the app's start, and then the work on a made-up meeting of four hours, fifty voices and a transcript.
Run it on a display, or under scripts/with_display. It takes about 20 s.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.desktop import longest_stall, run_until, running_app
from sid_desktop.diarization.timeline import Timeline
from sid_desktop.gui.review.sending import save_pdf
from sid_desktop.meetings.archive import Archive
from sid_desktop.paths import RESOURCES
from sid_desktop.store.library import Library
from sid_desktop.store.turn import Turn, Word

HOURS, VOICES, WORD_SECONDS = 4, 50, 0.35
UNTIL_SHOWN = """if True:
    import os, sys
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication
    from sid_desktop.gui import main

    run = QApplication.exec
    QApplication.exec = lambda app: (QTimer.singleShot(0, lambda: os._exit(0)), run())
    main(["--library", sys.argv[1]])
"""


def start_seconds(folder):
    """From the process's start to its event loop, with none of the user's own preferences."""
    began, environment = time.perf_counter(), os.environ | {"XDG_CONFIG_HOME": str(folder)}
    subprocess.run([sys.executable, "-c", UNTIL_SHOWN, folder / "library"], check=True, env=environment)
    return time.perf_counter() - began


def made_up_turns(hours):
    rng, start, turns = np.random.default_rng(0), 0.0, []
    vocabulary = (RESOURCES / "prompts.txt").read_text("utf-8").split()
    while start < 3600 * hours:
        texts = rng.choice(vocabulary, int(8 * rng.lognormal()) + 1).tolist()
        words = [
            Word(start + n * WORD_SECONDS, start + (n + 1) * WORD_SECONDS, t) for n, t in enumerate(texts)
        ]
        turns.append(Turn(start, words[-1].end, stranger=int(rng.integers(VOICES)) + 1, words=tuple(words)))
        start = words[-1].end + rng.exponential(0.4)
    return turns


def store_meeting(folder, turns):
    with Library(folder) as library:
        meeting = Archive(library).begin("All day", keep_words=True)
        meeting.finish(Timeline(turns, turns[-1].end, []))
        meeting.set_words(turns)
        return meeting.id


def wait(title, begin, finished):
    def work():
        began, spent = time.perf_counter(), time.process_time()
        begin()
        run_until(finished)
        print(f"{title}: {time.perf_counter() - began:.2f} s, {time.process_time() - spent:.2f} s of a core")

    longest_stall("Longest stall", work)


def main():
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(1) as worker:
        folder, turns = Path(scratch), made_up_turns(HOURS)
        meeting_id = store_meeting(folder / "library", turns)
        print(f"Start: {median(start_seconds(folder) for _ in range(3)):.2f} s")
        print(f"{len(turns):,} turns and {sum(len(turn.words) for turn in turns):,} words")
        with running_app(folder / "library") as window:
            place, saving = window.meetings, []
            window.places.go("meetings")
            run_until(place.list.isVisible)
            wait("Opening", lambda: place.list.opened.emit(meeting_id, None), lambda: place.review)
            editor, meeting = place.review.editor, place.review.meeting
            assert sum(len(turn.words) for turn in editor.turns) == sum(len(turn.words) for turn in turns)
            wait(
                "Deleting a turn",
                lambda: editor.apply(lambda: meeting.delete(editor.turns[:1])),
                lambda: len(editor.turns) < len(turns),
            )
            wait(
                "Saving a PDF",
                lambda: saving.append(worker.submit(save_pdf, meeting, folder / "minutes.pdf")),
                lambda: saving[0].done(),
            )
            saving[0].result()


if __name__ == "__main__":
    main()
