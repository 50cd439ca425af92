"""The longest stall of the window's event loop:  python -m benchmarks.window CORPUS

Run it on a display, or under scripts/with_display. It exits 1 if listening stalls the window for over 50 ms.
"""

import argparse
import sys
import time
from pathlib import Path

from benchmarks.desktop import longest_stall, run_until, running_app
from benchmarks.libraries import real_library, synthetic_library
from sid_desktop.audio.sources import FileSource

MOST_STALL_MS = 50
LARGE_LIBRARY = 10_000
STEP_SECONDS = 0.05


def idle(seconds):
    end = time.monotonic() + seconds
    run_until(lambda: time.monotonic() > end)


def each(action, values, seconds=STEP_SECONDS):
    def work():
        for value in values:
            action(value)
            idle(seconds)

    return work


def listening(corpus, neural, seconds):
    with running_app(real_library(corpus), neural) as window:
        run_until(lambda: window.workspace.roster.speakers)
        print(f"Listening with {len(window.workspace.roster.speakers)} speakers, {seconds:g} s each")
        window.listen.listening.start(FileSource(corpus / "conversations" / "quiet-0.opus"))
        run_until(lambda: window.listen.listening.snapshot.time)
        plain = longest_stall("The listening page", lambda: idle(seconds))
        window.method.show()
        window.compact.show()
        idle(0.5)
        busy = longest_stall("With the method panel and the compact view", lambda: idle(seconds))
        assert window.listen.log.turns, "nothing was heard"
    return max(plain, busy)


def long_list(corpus):
    with running_app(synthetic_library(corpus, LARGE_LIBRARY)) as window:
        people = window.places.sidebar.people
        run_until(lambda: people.table.rows.items)
        idle(0.5)
        print(f"The list of {len(people.table.rows.items):,} people")
        name = people.table.rows.items[-1].name
        typed = [name[:length] for length in range(len(name) + 1)]
        longest_stall(
            "Scrolling", each(people.table.verticalScrollBar().setValue, range(0, LARGE_LIBRARY, 100))
        )
        longest_stall("Searching, and clearing the search", each(people.search.setText, typed + typed[::-1]))
        longest_stall("Reloading after a change", each(window.workspace.set_present, [[1], None], seconds=2))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--neural", type=Path, default=False, metavar="MODEL.onnx")
    parser.add_argument("--seconds", type=float, default=45)
    options = parser.parse_args()
    stall = listening(options.corpus, options.neural, options.seconds)
    long_list(options.corpus)
    return stall <= MOST_STALL_MS


if __name__ == "__main__":
    sys.exit(not main())
