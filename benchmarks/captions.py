"""Captions in real time:  python -m benchmarks.captions CORPUS NETWORKS [--built-in] [--conversations N]

CORPUS/transcripts holds conversations and their words in STM. NETWORKS is a folder with whisper/ in it.
It takes two minutes, and two more for each further conversation. It exits 1 if the words come late.
"""

import argparse
import re
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from sid_desktop import Recognizer
from sid_desktop.audio.sources import FileSource
from sid_desktop.live.listener import Listener
from sid_desktop.store.turn import Turn, Word, text_of
from sid_desktop.transcription.transcriber import Transcriber
from sid_desktop.transcription.words import assign_words

MOST_DELAY_SECONDS, MOST_GAP_SECONDS = 3, 6  # for nine turns in ten, and for every caption of a monologue
MONOLOGUE_SECONDS = 20


def spoken(words):
    return re.findall(r"[\w']+", text_of(words).lower())


def edit_distance(truth, found):
    row = list(range(len(found) + 1))
    for i, word in enumerate(truth, 1):
        above, row = row, [i]
        for j, other in enumerate(found, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (word != other)))
    return row[-1]


def true_turns(stm):
    rows = [line.split() for line in stm.read_text().splitlines()]
    return [
        Turn(float(row[3]), float(row[4]), name=row[2], words=tuple(Word(0, 0, text) for text in row[5:]))
        for row in rows
    ]


def listen(recognizer, transcriber, path, seconds, figures):
    """When each word was first shown, in seconds from the start of the sound."""
    shown, start, spent = {}, None, time.process_time()
    listener = Listener(recognizer.live_identifier, FileSource(path))
    listener.transcribe_with(transcriber)
    with listener:
        for snapshot in listener.updates():
            if snapshot.time:
                start = start or time.monotonic() - snapshot.time
                now = time.monotonic() - start
                figures["lag"] += [] if snapshot.ended else [now - snapshot.time]
                for word in (word for turn in snapshot.captions for word in turn.words):
                    shown.setdefault(word, now)
            if snapshot.time > seconds:
                listener.stop(wait=False)
    figures["dropped"].append(snapshot.dropped_seconds)
    figures["load"].append((time.process_time() - spent) / snapshot.time)
    return shown


def spread(seconds):
    median, most, worst = np.percentile(seconds, [50, 90, 100])
    return f"median {median:.1f} s, 90% within {most:.1f} s, worst {worst:.1f} s"


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("networks", type=Path)
    parser.add_argument("--built-in", action="store_true", help="name speakers without the networks")
    parser.add_argument("--conversations", type=int, default=1, metavar="N")
    options = parser.parse_args()
    transcriber, figures = Transcriber(options.networks / "whisper"), defaultdict(list)
    chosen = sorted(options.corpus.glob("transcripts/*.stm"))[: options.conversations]
    conversations = {stm: true_turns(stm) for stm in chosen}
    names = sorted({turn.name for turns in conversations.values() for turn in turns})
    enrollments = {name: sorted((options.corpus / "sessions/enroll" / name).iterdir()) for name in names}
    with (
        tempfile.TemporaryDirectory() as folder,
        Recognizer(folder, not options.built_in and options.networks) as recognizer,
    ):
        recognizer.enroll_many(enrollments)
        recognizer.prepare()
        for stm, turns in conversations.items():
            shown = listen(
                recognizer, transcriber, stm.with_suffix(".opus"), turns[-1].end + MOST_DELAY_SECONDS, figures
            )
            figures["delay"] += [shown[t.words[-1]] - t.end for t in assign_words(turns, shown) if t.words]
            truth = spoken(word for turn in turns for word in turn.words)
            figures["errors"].append(edit_distance(truth, spoken(sorted(shown))))
            figures["words"].append(len(truth))
        shown = listen(recognizer, transcriber, enrollments[names[0]][0], MONOLOGUE_SECONDS, figures)
        figures["gap"] = np.diff(sorted({min(shown).start, *shown.values()})).tolist()
    print(f"From a turn's end to its last word: {spread(figures['delay'])}")
    print(f"Between captions in a monologue: {spread(figures['gap'])}")
    print(f"Words wrong: {100 * sum(figures['errors']) / sum(figures['words']):.1f}%")
    print(f"Names behind the sound: {spread(figures['lag'])}")
    print(f"Sound dropped: {sum(figures['dropped']):.1f} s")
    print(f"Share of one core: {100 * np.mean(figures['load']):.0f}%")
    return (
        np.percentile(figures["delay"], 90) <= MOST_DELAY_SECONDS and max(figures["gap"]) <= MOST_GAP_SECONDS
    )


if __name__ == "__main__":
    sys.exit(not main())
