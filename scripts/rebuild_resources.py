"""Rebuilds the trained models in resources/ from a seed, and with --demo the demo's voices too.

    python scripts/rebuild_resources.py CORPUS NETWORKS

It reads only CORPUS/background, CORPUS/noise and CORPUS/training. NETWORKS is a folder with speaker.onnx and
segmentation.onnx. The VAD and the student need the "train" extra; --keep-networks does without.
"""

import argparse
import runpy
import sys
from functools import partial
from pathlib import Path

import numpy as np

from sid_desktop.arrayfile import pack
from sid_desktop.cli.console import progress_bar
from sid_desktop.embedding import student
from sid_desktop.engine import background, fusion
from sid_desktop.engine.calibration import EXTRA_STRANGERS
from sid_desktop.engine.enrollment import speaker_folders
from sid_desktop.engine.identifier import NAMED_FROM
from sid_desktop.features import vad
from sid_desktop.neural.networks import load_networks
from sid_desktop.parallel import parallel_map
from sid_desktop.training.background import calibrated_background, calibrated_fusion, fit_spaces
from sid_desktop.training.channel import Surroundings
from sid_desktop.training.corpus import is_held_out, read_sounds, read_voices

VOICES = "background", "training/voices"
ROUNDS = 4  # of trials


def read_surroundings(corpus):
    noises = read_sounds(corpus / "noise") + read_sounds(corpus / "training/sounds")
    return Surroundings(noises, read_sounds(corpus / "training/rooms"))


def rebuild_networks(people, surroundings, teachers, seed):
    from sid_desktop.training.networks import read_labelled, train_student, train_vad

    with progress_bar("Labelling") as progress:
        labelled = list(parallel_map(partial(read_labelled, teachers.segmentation), people, progress))
    with progress_bar("Training the VAD") as progress:
        vad.BUILT_IN.write_bytes(pack(train_vad(list(filter(None, labelled)), surroundings, seed, progress)))
    taught = [
        parts for parts, paths in zip(labelled, people, strict=True) if parts and not is_held_out(paths)
    ]
    with progress_bar("Training the student") as progress:
        student.BUILT_IN.write_bytes(
            pack(train_student(taught, surroundings, teachers.speaker, seed, progress))
        )


def named(trial, calibration):
    """The row that the default sensitivity would name, if any."""
    llrs, gains = calibration.terms(trial.features[:, : len(calibration.least)])
    odds = np.exp(llrs + gains * trial.ratios, dtype=float)
    probability = odds.max() / (odds.sum() + trial.size + EXTRA_STRANGERS)
    return odds.argmax() if probability >= NAMED_FROM["balanced"] else None


def report(title, trials, calibration):
    print(f"{title}: people named on another day / strangers named")
    for size in (1, 12):
        for shared in (False, True):
            chosen = [t for t in trials if (t.size, t.shared) == (size, shared)]
            friends = np.mean([named(t, calibration) == 0 for t in chosen if t.enrolled and t.other_day])
            strangers = np.mean([named(t, calibration) is not None for t in chosen if not t.enrolled])
            print(f"  of {size}, {'a shared' if shared else 'any'} channel: {friends:.1%} / {strangers:.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("networks", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep-networks", action="store_true")
    parser.add_argument("--demo", action="store_true", help="also run make_demo.py, which needs Piper")
    options = parser.parse_args()
    networks, surroundings = load_networks(options.networks), read_surroundings(options.corpus)
    people = [paths for part in VOICES for paths in speaker_folders(options.corpus / part).values()]
    if not options.keep_networks:
        rebuild_networks(people, surroundings, networks, options.seed)
    with progress_bar("Reading") as progress:
        tried = read_voices([paths for paths in people if is_held_out(paths)], progress)
        taught = read_voices([paths for paths in people if not is_held_out(paths)], progress)
    with progress_bar("Training") as progress:
        spaces = fit_spaces(tried, surroundings, networks.speaker, options.seed, progress, taught, ROUNDS)
    plain, fused = calibrated_background(spaces, options.seed), calibrated_fusion(spaces, options.seed)
    background.BUILT_IN.write_bytes(pack(plain))
    fusion.BUILT_IN.write_bytes(pack(fused))
    report("Built in", spaces.trials, plain.calibration)
    report("With the network", [trial for trial in spaces.trials if trial.neural], fused.calibration)
    if options.demo:
        sys.argv[1:] = []
        runpy.run_path(str(Path(__file__).with_name("make_demo.py")), run_name="__main__")


if __name__ == "__main__":
    main()
