"""The jobs that people wait for, each in a new process, through `sid` and through Python.

    python -m benchmarks.waiting CORPUS NETWORKS [JOB]...

It needs ffmpeg, and Linux for the peak memory. Python's times are of the call alone, in an open `Recognizer`.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path

from benchmarks.libraries import real_library
from sid_desktop.audio import RATE
from sid_desktop.audio.files import read_audio
from sid_desktop.engine.background import built_in_background
from sid_desktop.store.library import Library
from sid_desktop.store.logs import Log, Logs
from sid_desktop.store.turn import Turn, Word

MP3 = "-ar 44100 -write_xing 0 -id3v2_version 0"  # bare frames, which can be repeated
CHILD = """
import atexit, json, sys, time
def report():
    peak = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024
    print(json.dumps([time.process_time() - before, peak]))
atexit.register(report)
before = 0
"""
SID = CHILD + "from sid_desktop.cli import main; main()"
PYTHON = (
    CHILD
    + """
from sid_desktop import Recognizer
from sid_desktop.meetings.archive import Archive
with Recognizer(sys.argv[1], sys.argv[2] != "off" and sys.argv[2]) as r:
    exec(sys.argv[3])
    before = time.process_time()
    exec(sys.argv[4])
"""
)


class Bench:
    def __init__(self, corpus, networks, scratch):
        self.corpus, self.networks, self.scratch = corpus, networks, scratch
        self.speakers = sorted((corpus / "sessions/enroll").iterdir())
        self.clips = sorted((corpus / "sessions/other-session" / self.speakers[-1].name).iterdir())

    def sid(self, label, library, *words, neural="off"):
        self.run(label and f"{label}, sid", SID, "--library", library, "--neural", neural, *words)

    def python(self, label, library, call, first="", neural="off"):
        self.run(f"{label}, Python", PYTHON, library, neural, first, call)

    def run(self, label, *arguments):
        done = subprocess.run([sys.executable, "-c", *map(str, arguments)], capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        if label:
            print(
                "{:64}{:7.2f} s{:6.0f} MB".format(label, *json.loads(done.stdout.splitlines()[-1])),
                flush=True,
            )

    def sound(self, name, clips, seconds=None):
        """The clips as one MP3, looped to this length."""
        short, path = self.scratch / f"short-{name}.mp3", self.scratch / f"{name}.mp3"
        inputs = [word for clip in clips for word in ("-i", clip)]
        ffmpeg(*inputs, "-filter_complex", f"concat={len(clips)}:0:1", *MP3.split(), short)
        if seconds:
            path.write_bytes(short.read_bytes() * (seconds * RATE // len(read_audio(short))))
        return str(path if seconds else short)

    def crowd(self, size):
        folder = shutil.copytree(real_library(self.corpus), self.scratch / f"crowd-{size}")
        with Library(folder) as library:
            speakers = library.speakers()
            library.delete_many(s.id for s in random.Random(0).sample(speakers, len(speakers) - size))
        return folder


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True)


def hours(bench):
    library = bench.scratch / "hours"
    first, second = (bench.sound(f"hour-{n}", bench.clips[n:8:2], 3600) for n in range(2))
    short = [bench.sound(f"more-{n}", bench.clips[8 + n : 11 + n]) for n in range(3)]
    bench.sid("Enrolling one hour", library, "enroll", "Ada", first)
    bench.python("Adding one hour", library, f"r.enroll('Ada', [{second!r}], add=True)")
    bench.sid("Identifying one hour", library, "identify", first)
    bench.sid("Adding 9 s to two hours", library, "enroll", "--add", "Ada", short[0])
    bench.python("Adding 9 s to two hours", library, f"r.enroll('Ada', [{short[1]!r}], add=True)")
    bench.sid("Showing that speaker", library, "speakers", "show", "Ada")
    add = f"r.enroll('Ada', [{short[2]!r}], add=True)"
    bench.python("Adding 9 s to two hours with the networks", library, add, neural=bench.networks)


def enrolling(bench):
    def enroll(speakers):
        return ";".join(f"r.enroll({s.name!r}, [{str(s / '0.opus')!r}])" for s in speakers)

    for engine, neural in (("built in", "off"), ("with the networks", bench.networks)):
        library, (first, *others, last) = bench.scratch / engine, bench.speakers[-12:]
        bench.python(f"Enrolling 30 s ten times, {engine}", library, enroll(others), enroll([first]), neural)
        bench.sid(f"Enrolling 30 s, {engine}", library, "enroll", "Ada", last, neural=neural)
        bench.sid(
            f"Identifying 3 s of 12 people, {engine}", library, "identify", bench.clips[0], neural=neural
        )
    bench.sid("Listing them", library, "speakers")


def methods(bench):
    library = bench.crowd(241)
    for method in ("distance", "top-c", "clusters", "hmc", "ohmc"):
        for run in ("first", "later")[method == "distance" :]:
            label = f"Identifying among 241 by {method}, {run} run"
            bench.sid(label, library, "identify", "--method", method, bench.clips[0])


def turning_on(bench):
    library, label = bench.crowd(600), "First answer with the networks for 600 people"
    with Library(library) as opened:  # another benchmark may have left embeddings in the cached library
        opened.drop_models(keep=[built_in_background().key])
    bench.python(label, library, f"r.identify({str(bench.clips[0])!r})", neural=bench.networks)
    bench.sid(label, library, "identify", bench.clips[0], neural=bench.networks)
    shutil.rmtree(library)  # which ends the work in the background


def transcripts(bench):
    """Half an hour each: 200 turns of 20 words, as frequent as Zipf's law has them."""
    rng, folder = random.Random(0), bench.scratch / "transcripts"
    words = ["".join(rng.choices("aeioubcdfghklmnprstvw", k=2 + n.bit_length() // 2)) for n in range(20_000)]
    said = rng.choices(words, [1 / rank for rank in range(1, len(words) + 1)], k=400_000)
    said = [Word(n % 4000 * 0.45, n % 4000 * 0.45 + 0.4, text) for n, text in enumerate(said)]
    with Library(folder) as library:
        for number in range(1000):
            spoken = [
                tuple(said[n : n + 20]) for n in range(number % 100 * 4000, (number % 100 + 1) * 4000, 20)
            ]
            turns = {
                n: Turn(w[0].start, w[-1].end, stranger=1 + n % 4, words=w, id=n)
                for n, w in enumerate(spoken, 1)
            }
            Logs(library).write(Log(f"Meeting {number}", datetime(2026, 1, 1), 1800, True, turns=turns))
    for rank in (5000, 100):
        times = 10 * sum(word.text == words[rank] for word in said)
        label = f"Searching 1,000 transcripts for a word said {times:,} times"
        bench.python(label, folder, f"Archive(r.library).search_words({words[rank]!r})")


JOBS = {job.__name__: job for job in (hours, enrolling, methods, turning_on, transcripts)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("networks", type=Path)
    parser.add_argument("jobs", nargs="*", help=", ".join(JOBS))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"XDG_CONFIG_HOME": scratch, "OPENBLAS_NUM_THREADS": "1"}  # default settings
        bench = Bench(options.corpus, options.networks, Path(scratch))
        print(f"{'':58}processor time     peak")
        for job in options.jobs or JOBS:
            JOBS[job](bench)


if __name__ == "__main__":
    main()
