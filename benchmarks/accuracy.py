"""Accuracy beside other tools:  python -m benchmarks.accuracy CORPUS [--neural NETWORKS] [--peers]"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

from benchmarks import peers
from benchmarks.libraries import clips, library_of, real_library
from sid_desktop import Recognizer
from sid_desktop.audio import RATE
from sid_desktop.audio.files import audio_files, read_audio
from sid_desktop.engine.enrollment import speaker_folders
from sid_desktop.engine.identifier import NAMED_FROM
from sid_desktop.evaluation.metrics import Answers
from sid_desktop.evaluation.report import Axis, Plot, Series
from sid_desktop.evaluation.svg import svg
from sid_desktop.parallel import parallel_map

RETURNS = (  # who enrolls, their later clips, and into how many libraries they are dealt
    ("sessions/enroll", "sessions/other-session", 3),
    ("sessions/enroll", "sessions/other-room", 3),
    ("sessions/enroll", "sessions/real-room", 3),
    ("languages/enroll", "languages/test", 4),
    ("moods/enroll", "moods/test", 2),
)
CHANNELS = {  # a file's suffix, its sample rate, and its encoding
    "telephone": ("wav", 8000, {"subtype": "ULAW"}),
    "GSM": ("wav", 8000, {"subtype": "GSM610"}),
    "thin Opus": ("opus", RATE, {"format": "OGG", "subtype": "OPUS", "compression_level": 0.992}),
    "thin MP3": ("mp3", RATE, {"bitrate_mode": "CONSTANT", "compression_level": 0.9}),
}
SVG_STYLE = "<style>svg{background:#fff;font:13px sans-serif}.grid{stroke:#ddd}</style></svg>"


def rates(answers, threshold):
    return " / ".join(f"{rate:.1f}" for rate in answers.rates(threshold))


class Product:
    threshold = NAMED_FROM["balanced"]

    def __init__(self, library, neural):
        self.name = "sid-desktop, neural" if neural else "sid-desktop"
        self.neural, self.recognizer = neural, Recognizer(library, neural=neural)
        self.recognizer.prepare()

    def best(self, names, queries):
        library = self.recognizer.library
        library.set_present(speaker.id for speaker in library.speakers() if speaker.name in names)
        results = list(parallel_map(self.recognizer.identifier().identify, queries))
        library.set_present(None)
        return [
            (r.candidates[0].name, r.candidates[0].probability) if r.candidates else (None, 0)
            for r in results
        ]


class Peer:
    def __init__(self, peer, speakers):
        self.peer, self.name, self.threshold = peer, peer.name, peer.threshold
        self.voices = {name: peers.enroll(peer, map(read_audio, paths)) for name, paths in speakers.items()}
        self.embeddings = {}

    def best(self, names, queries):
        for query in queries:
            if id(query) not in self.embeddings:
                self.embeddings[id(query)] = self.peer.embed(query)
        scores = (
            np.array([self.embeddings[id(q)] for q in queries]) @ np.array([self.voices[n] for n in names]).T
        )
        return [(names[row.argmax()], row.max()) for row in scores]


def ask(system, libraries, labelled):
    truths, queries = zip(*labelled, strict=True)
    rows = [
        (truth in names, best == truth, confidence)
        for names in libraries
        for truth, (best, confidence) in zip(truths, system.best(names, queries), strict=True)
    ]
    return Answers.of(rows)


def systems(library, speakers, options, with_peers=True):
    yield Product(library, False)
    if options.neural:
        yield Product(library, options.neural)
    if options.peers and with_peers:
        yield from (
            Peer(peer, speakers)
            for peer in (peers.Sherpa(str(options.neural / "speaker.onnx")), peers.Resemblyzer())
        )


def returns(corpus, options):
    """Each system's answers to all of the clips."""
    print("First of all | named / misnamed / strangers named | named at 1% of strangers")
    pooled = {}
    for enroll, test, count in RETURNS:
        speakers, labelled = speaker_folders(corpus / enroll), clips(corpus, test)
        names = list(speakers)
        print(test)
        for system in systems(library_of(enroll.split("/")[0], speakers), speakers, options):
            answers = ask(system, [names[k::count] for k in range(count)], labelled)
            first = 100 * ask(system, [names], labelled).right.mean()
            named = rates(answers, system.threshold)
            print(f"  {system.name:26}{first:.1f} | {named} | {answers.named_at(1):.1f}")
            if isinstance(system, Product):
                pooled.setdefault(system.name, []).append(answers)
    return {name: Answers.join(parts) for name, parts in pooled.items()}


def channels(corpus, options):
    print("Named / misnamed / strangers named, with all, one and none of 12 enrolled through the channel")
    members = dict(list(speaker_folders(corpus / "sessions/enroll").items())[::3])
    later = audio_files(corpus / "sessions/other-session")[::3]
    for channel, encoding in CHANNELS.items():
        with tempfile.TemporaryDirectory() as folder:
            labelled = [(path.parent.name, through(path, folder, *encoding)) for path in later]
            coded = {
                f"{name} coded": [through(paths[0], folder, *encoding)] for name, paths in members.items()
            }
        library = library_of(channel, members | coded)
        for system in systems(library, members | coded, options, with_peers=False):
            libraries = list(coded), [*list(coded)[:1], *list(members)[1:]], list(members)
            found = [
                ask(
                    system,
                    [own],
                    [(f"{n} coded" if f"{n} coded" in own else n, clip) for n, clip in labelled],
                )
                for own in libraries
            ]
            print(
                f"  {channel:10}{system.name:22}", " | ".join(rates(own, system.threshold) for own in found)
            )


def through(path, folder, suffix, rate, encoding):
    coded = Path(folder, f"coded.{suffix}")
    soundfile.write(
        coded, signal.resample_poly(soundfile.read(path)[0], rate, RATE).clip(-1, 1), rate, **encoding
    )
    return read_audio(coded)


def no_speaker(corpus, options):
    speakers = speaker_folders(corpus / "sessions/enroll")
    sounds = list(map(read_audio, audio_files(corpus / "no-speaker")))
    print(f"Of {len(sounds)} clips with no speaker: taken for speech, and named")
    for system in systems(library_of("sessions", speakers), speakers, options, with_peers=False):
        found = system.best(list(speakers), sounds)
        named = sum(probability >= system.threshold for _, probability in found)
        print(f"  {system.name:26}{sum(name is not None for name, _ in found)}, {named}")


def population(corpus, options):
    tested, filling = (speaker_folders(corpus / part) for part in ("population/enroll", "background"))
    labelled = clips(corpus, "population/test")
    print("First of 604 | named / misnamed / strangers named, in a library of 501")
    for system in systems(real_library(corpus), tested | filling, options):
        first = 100 * ask(system, [[*tested, *filling]], labelled).right.mean()
        half = ask(system, [[*list(tested)[::2], *filling]], labelled)
        print(f"  {system.name:26}{first:.1f} | {rates(half, system.threshold)}")


def reliability(name, answers):
    print(name, *(f"{level}: {rates(answers, p)}" for level, p in NAMED_FROM.items()), sep="\n  ")
    bins = np.digitize(answers.confidence, [0.05, 0.2, 0.4, 0.6, 0.8, 0.95])
    points = [
        [100 * values[bins == b].mean() for b in np.unique(bins)]
        for values in (answers.confidence, answers.right)
    ]
    print(
        "  said / right:", ", ".join(f"{said:.0f} / {right:.0f}" for said, right in zip(*points, strict=True))
    )
    return Series(name, *map(tuple, points))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--neural", type=Path, metavar="NETWORKS")
    parser.add_argument("--peers", action="store_true", help="also run sherpa-onnx and Resemblyzer")
    parser.add_argument("--plot", type=Path, metavar="FILE.svg", help="draw the reliability plot")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CONFIG_HOME"] = scratch  # default settings
        curves = [reliability(*own) for own in returns(options.corpus, options).items()]
        channels(options.corpus, options)
        no_speaker(options.corpus, options)
        population(options.corpus, options)
    if options.plot:
        axes = Axis.linear("Probability given, %", 0, 100), Axis.linear("Answers that were right, %", 0, 100)
        plot = Plot("reliability", "Reliability", *axes, (*curves, Series("ideal", (0, 100), (0, 100))))
        drawing = svg(plot).replace("<svg ", '<svg xmlns="http://www.w3.org/2000/svg" ')
        options.plot.write_text(drawing.replace("</svg>", SVG_STYLE))


if __name__ == "__main__":
    main()
