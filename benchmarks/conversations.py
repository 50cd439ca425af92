"""Who spoke when, in a timeline and live:  python -m benchmarks.conversations CORPUS [--neural FOLDER]"""

import argparse
import json
import os
import tempfile
import time
import tracemalloc
from collections import defaultdict
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
from pyannote.core import Annotation, Segment, Timeline
from pyannote.metrics.diarization import DiarizationErrorRate

from benchmarks.libraries import library_of
from sid_desktop import Recognizer
from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import in_pieces
from sid_desktop.audio.files import read_audio
from sid_desktop.diarization.diarizer import Diarizer
from sid_desktop.engine.enrollment import speaker_folders
from sid_desktop.evaluation.diarization_error import Naming, labelled, miscount, naming, people_in
from sid_desktop.evaluation.rttm import labelled_recordings
from sid_desktop.features import FrontEnd
from sid_desktop.live.timeline import analyse, timeline
from sid_desktop.live.tracker import Tracker
from sid_desktop.neural.networks import Networks, load_networks

STEP = 0.1
LATELY = 1.5  # seconds for which the name of someone who has stopped is not wrong


class Tally:
    """One system's errors, by pyannote.metrics, and its speed."""

    def __init__(self):
        self.errors, self.namings, self.miscounts = DiarizationErrorRate(), [], []
        self.seconds = self.processor_seconds = 0

    def timed(self, function, samples):
        started, outcome = time.process_time(), function(samples)
        self.processor_seconds += time.process_time() - started
        self.seconds += len(samples) / RATE
        return outcome

    def add(self, truth, found, members, seconds):
        sides = Annotation(), Annotation()
        for side, turns in zip(sides, (truth, found), strict=True):
            for number, (start, end, name) in enumerate(turns):
                side[Segment(start, end), number] = name
        self.errors(*sides, uem=Timeline([Segment(0, seconds)]))
        self.namings.append(naming(truth, found, members))
        self.miscounts.append(miscount(truth, found))

    def __str__(self):
        parts, names = self.errors[:], Naming.total(self.namings)
        shares = (
            100 * parts[kind] / parts["total"] for kind in ("missed detection", "false alarm", "confusion")
        )
        text = "error {:.1f}% (missed {:.1f}, false {:.1f}, confused {:.1f})".format(
            100 * abs(self.errors), *shares
        )
        text += f", miscount {np.mean(self.miscounts):.2f}"
        if names.named:
            text += ", named {:.1f}%, misnamed {:.1f}%, guests named {:.1f}%".format(*names.percentages)
        return text + (f", {self.seconds / self.processor_seconds:.0f}x real time" if self.seconds else "")


class Screen:
    """The name that is shown at each moment, against who is speaking."""

    def __init__(self):
        self.outcomes, self.waits = defaultdict(list), []

    def add(self, truth, names, members):
        shown = [(STEP * step, name) for step, name in enumerate(names, 1)]
        for now, name in shown:
            lately = {who for start, end, who in truth if start <= now <= end + LATELY}
            if speaking := [(start, who) for start, end, who in truth if start <= now <= end]:
                self.outcomes["wrong name"].append(name not in {*lately, None})
            if len(speaking) == 1 and now >= speaking[0][0] + 1:
                if (who := speaking[0][1]) in members:
                    self.outcomes["named after 1 s"].append(name == who)
                elif lately == {who}:
                    self.outcomes["guests named"].append(name is not None)
        self.waits += [
            next((now - start for now, name in shown if start <= now <= end and name == who), np.inf)
            for start, end, who in truth
            if who in members and end - start >= 2
        ]

    def __str__(self):
        shares = (f"{what} {100 * np.mean(flags):.1f}%" for what, flags in sorted(self.outcomes.items()))
        return ", ".join([*shares, f"median wait {np.median(self.waits):.2f} s"])


def meetings(recognizer, folder):
    """(samples, turns, enrolled names). The library is as each `.enrolled` says, absent people and all."""
    for path, truth in labelled_recordings(folder):
        enrolled = path.with_suffix(".enrolled")
        members = set(enrolled.read_text().split()) if enrolled.exists() else set()
        recognizer.library.set_present(s.id for s in recognizer.library.speakers() if s.name in members)
        recognizer.prepare()
        yield read_audio(path), truth, members


def measure_timelines(recognizer, recordings):
    tally = Tally()
    for samples, truth, members in recordings:
        found = tally.timed(lambda audio: labelled(timeline(recognizer, audio).turns), samples)
        tally.add(truth, found, members, len(samples) / RATE)
    return tally


def listen(recognizer, samples):
    """The name shown at the end of each step, and the tracker."""
    identifier, front_end = recognizer.identifier(), FrontEnd()
    tracker = Tracker(lambda: identifier)
    names = [tracker.update([front_end.push(chunk)]).speaker for chunk in in_pieces([samples], STEP)]
    tracker.finish()
    return names, tracker


def measure_listening(recognizer, recordings):
    screen, log, second_pass = Screen(), Tally(), Tally()
    for samples, truth, members in recordings:
        names, tracker = log.timed(lambda audio: listen(recognizer, audio), samples)
        screen.add(truth, names, members)
        log.add(truth, labelled(tracker.take_finished()), members, len(samples) / RATE)
        second_pass.add(truth, labelled(tracker.timeline().turns), members, len(samples) / RATE)
    return {"live, screen": screen, "live, log": log, "second pass": second_pass}


def measure_length(recognizer, folder, minutes):
    """The meetings one after another, over and over. Each round is a little shifted, so no window repeats."""
    recordings = [(read_audio(path), truth) for path, truth in labelled_recordings(folder)]
    everything, rng = [], np.random.default_rng(0)

    def blocks():
        position = 0
        for samples, truth in cycle(recordings):
            if position > 60 * minutes:
                return
            everything.extend((position + start, position + end, name) for start, end, name in truth)
            yield (block := np.pad(samples, (0, rng.integers(RATE))))[None]
            position += len(block) / RATE

    recognizer.library.set_present([])
    diarizer, started, tally = Diarizer(recognizer.identifier()), time.process_time(), Tally()
    tracemalloc.start()
    seconds, found = analyse(diarizer, blocks()), labelled(diarizer.timeline().turns)
    speed, peak = seconds / (time.process_time() - started), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    tally.add(everything, found, set(), seconds)
    return f"{tally} of {people_in(everything)} people, {speed:.0f}x real time, {peak / 1e6:.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--neural", type=Path, metavar="FOLDER", help="also measure with these networks")
    parser.add_argument("--minutes", type=int, nargs="+", help="measure recordings of these lengths instead")
    options = parser.parse_args()
    engines = {"Built in": Networks()}
    if options.neural:
        both = load_networks(options.neural)
        engines |= {"Segmentation network": replace(both, speaker=None), "Both networks": both}
    peer = json.loads((options.corpus / "sherpa-onnx.json").read_text())
    print(
        "sherpa-onnx, as the corpus records it:",
        ", ".join(f"{part} {error}%" for part, error in peer.items()),
    )
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CONFIG_HOME"] = scratch  # default settings
        folder = library_of("sessions", speaker_folders(options.corpus / "sessions/enroll"))
        with Recognizer(folder, neural=False) as recognizer:
            for engine, networks in engines.items():
                print(engine)
                recognizer.use_networks(networks)
                for what, outcome in measurements(recognizer, options.corpus, options.minutes):
                    print(f"  {what:15}{outcome}", flush=True)
            recognizer.library.set_present(None)


def measurements(recognizer, corpus, lengths):
    if lengths:
        yield from ((f"{n} minutes", measure_length(recognizer, corpus / "meetings", n)) for n in lengths)
        return
    for part in ("real-meetings", "meetings"):
        yield part, measure_timelines(recognizer, meetings(recognizer, corpus / part))
    yield from measure_listening(recognizer, meetings(recognizer, corpus / "meetings")).items()


if __name__ == "__main__":
    main()
