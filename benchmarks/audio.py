"""Decoding speed, and how soon a microphone's fault is told:  python -m benchmarks.audio

Needs ffmpeg and PulseAudio.
"""

import os
import subprocess
import tempfile
import time
import tracemalloc
from contextlib import closing
from pathlib import Path

from sid_desktop.audio import RATE
from sid_desktop.audio.files import read_blocks
from sid_desktop.audio.sources import Microphone
from sid_desktop.paths import RESOURCES
from tests.virtual_mic import VirtualMic

FORMATS = {
    "wav": "-ar 44100 -ac 2",
    "flac": "-ar 44100 -ac 2",
    "mp3": "-ar 44100 -ac 2",
    "m4a": "-ar 44100 -ac 2",
    "opus": "-b:a 24k",
}


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", *arguments], check=True)


def decoding(folder):
    print("One hour of    seconds  peak MB in arrays")
    for suffix, flags in FORMATS.items():
        minute, hour = folder / f"minute.{suffix}", folder / f"hour.{suffix}"
        ffmpeg("-i", RESOURCES / "demo/conversation.opus", "-t", "60", *flags.split(), minute)
        (folder / "parts.txt").write_text(f"file {minute.name}\n" * 60)
        ffmpeg("-f", "concat", "-i", folder / "parts.txt", "-c", "flac" if suffix == "flac" else "copy", hour)
        start = time.perf_counter()
        hours = sum(map(len, read_blocks(hour))) / RATE / 3600
        seconds = time.perf_counter() - start
        tracemalloc.start()
        sum(map(len, read_blocks(hour)))
        print(f"{suffix:12s}{seconds / hours:10.1f}{tracemalloc.get_traced_memory()[1] / 1e6:9.1f}")
        tracemalloc.stop()
        hour.unlink()


def faults():
    def time_until(label, condition):
        start = time.perf_counter()
        next(filter(condition, chunks))
        print(f"{label:40s}{time.perf_counter() - start:5.1f} s")

    with VirtualMic() as microphone, closing(Microphone().chunks()) as chunks:
        os.environ.update(microphone.environment)
        time_until("Opened until listening", lambda chunk: len(chunk.samples))
        microphone.unplug()
        time_until("Unplugged until told", lambda chunk: chunk.absent)
        microphone.plug()
        time_until("Plugged in until listening", lambda chunk: len(chunk.samples))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        decoding(Path(scratch))
    faults()
