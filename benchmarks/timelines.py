"""A timeline's speed beside sherpa-onnx's:  python -m benchmarks.timelines NETWORKS RECORDING

It needs Linux, to choose the cores, and what benchmarks/peers.py needs. The library is the demo's.
"""

import argparse
import os
import time
from functools import partial
from pathlib import Path

from benchmarks.peers import sherpa_diarizer
from sid_desktop.audio import RATE
from sid_desktop.audio.files import read_audio
from sid_desktop.live.demo import demo_recognizer
from sid_desktop.live.timeline import timeline


def measure(name, diarize, samples, cores):
    os.sched_setaffinity(0, range(cores))
    started = time.process_time(), time.perf_counter()
    diarize(samples)
    processor, clock = time.process_time() - started[0], time.perf_counter() - started[1]
    print(f"{name:20}{cores:6}{processor:12.2f}{clock:8.2f}{len(samples) / RATE / clock:11.0f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", type=Path)
    parser.add_argument("recording", type=Path)
    options = parser.parse_args()
    samples = read_audio(options.recording)
    print(f"{'':20} cores processor s clock s  real time")
    measure("sherpa-onnx", sherpa_diarizer(options.networks), samples, 1)
    for name, neural in (("Better recognition", options.networks), ("Built in", False)):
        with demo_recognizer(neural=neural) as recognizer:
            recognizer.prepare()
            for cores in (1, 2):
                measure(name, partial(timeline, recognizer), samples, cores)


if __name__ == "__main__":
    main()
