"""The engine's speed, on one thread:  python -m benchmarks.speed CORPUS [--peers MODEL]"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from multiprocessing import get_context
from pathlib import Path
from statistics import mean, median
from time import perf_counter

import numpy as np
import soundfile
from python_speech_features import mfcc
from threadpoolctl import threadpool_limits

from benchmarks import peers
from benchmarks.libraries import clips, library_of, real_library, synthetic_library
from sid_desktop import Recognizer
from sid_desktop.audio import RATE
from sid_desktop.audio.files import read_audio
from sid_desktop.engine.enrollment import speaker_folders


def seconds(work, *arguments, **options):
    started = perf_counter()
    work(*arguments, **options)
    return perf_counter() - started


def best_mean(work, items):
    return min(mean(seconds(work, item) for item in items) for _ in range(3))


def usual_recipe(samples, size):
    """python_speech_features, then one scikit-learn GMM per speaker. Any fitted model costs the same."""
    from sklearn.mixture import GaussianMixture

    def cepstra(clip):
        return mfcc(clip, RATE, numcep=30, nfilt=40, winfunc=np.hamming)

    model = GaussianMixture(32, covariance_type="diag", random_state=0).fit(cepstra(samples))

    def identify(clip):
        features = cepstra(clip)
        return [model.score(features) for _ in range(size)]

    return identify


def searches(corpus, options):
    recognizer, names = Recognizer(real_library(corpus), neural=False), {}
    size = len(recognizer.identifier().members)
    for name, samples in clips(corpus, "population/test", 2):
        names.setdefault(name, []).append(samples)
    for count in (1, 2):
        queries = [np.concatenate(own[:count]) for own in names.values()]
        print(f"\n{3 * count} s clip, {size} speakers: search ms, whole call ms, right first")
        for method in ("distance", "full"):
            started = perf_counter()
            passes = [[recognizer.identify(q, method=method) for q in queries] for _ in range(3)]
            whole = (perf_counter() - started) / 3 / len(queries)
            search = mean(result.timings.search for results in passes for result in results)
            firsts = [r.candidates[0].name if r.candidates else None for r in passes[0]]
            right = mean(first == name for first, name in zip(firsts, names, strict=True))
            print(f"  {method:26}{1e3 * search:8.3f}{1e3 * whole:9.2f}{right:8.1%}")
        others = {"scikit-learn recipe": usual_recipe(np.concatenate(queries[:8]), size)}
        for peer in (peers.Sherpa(options.peers), peers.Resemblyzer()) if options.peers else ():
            library = np.tile(peer.embed(queries[0]), (size, 1))
            others[peer.name] = lambda query, peer=peer, library=library: (
                library @ peer.embed(query)
            ).argmax()
        for name, identify in others.items():
            print(f"  {name:34}{1e3 * best_mean(identify, queries[::10]):9.2f}")


def large_library(folder, queries):
    """Runs in a process of its own, so that the memory is this library's alone."""
    with threadpool_limits(1):
        started = perf_counter()
        recognizer = Recognizer(folder, neural=False)
        recognizer.prepare()
        opened = perf_counter() - started
        status = Path("/proc/self/status")  # ru_maxrss would count the parent's peak on Linux
        peak = int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024
        return opened, best_mean(recognizer.identify, queries), peak


def growth(corpus):
    print("\nLibrary size: seconds to open, ms for a 3 s clip, peak MB")
    queries = [samples for _, samples in clips(corpus, "population/test", 1)[:50]]
    for size in (1000, 10_000):
        with get_context("spawn").Pool(1) as pool:
            opened, update, peak = pool.apply(large_library, (synthetic_library(corpus, size), queries))
        print(f"  {size:6}{opened:8.2f}{1e3 * update:8.2f}{peak:8.0f}")


def commands(corpus, scratch):
    speakers = speaker_folders(corpus / "sessions/enroll")
    with Recognizer(scratch / "enrolled", neural=False) as recognizer:
        times = [seconds(recognizer.enroll, name, paths) for name, paths in speakers.items()]
    print(f"\nEnrolling 30 s from a file, median: {median(times):.2f} s")
    shutil.copytree(library_of("dozen", dict(list(speakers.items())[:12])), scratch / "dozen")
    talk = read_audio(corpus / "conversations/quiet-0.opus")
    soundfile.write(scratch / "hour.flac", np.resize(talk, 3600 * RATE), RATE)
    clip = next((corpus / "sessions/other-session").glob("*/*"))
    sid = [Path(sys.executable).with_name("sid"), "--library", scratch / "dozen", "--neural", "off"]
    for repeats, *words in ((5, "identify", clip), (1, "timeline", scratch / "hour.flac")):
        times = [
            seconds(subprocess.run, [*sid, *words], check=True, capture_output=True) for _ in range(repeats)
        ]
        print(f"sid {words[0]}, a new process: {median(times):.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--peers", metavar="MODEL", help="also time Resemblyzer, and sherpa-onnx with this")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        os.environ["XDG_CONFIG_HOME"] = scratch  # default settings
        searches(options.corpus, options)
        growth(options.corpus)
        commands(options.corpus, Path(scratch))


if __name__ == "__main__":
    main()
