"""Rebuilds the trained models in resources/ from a seed, and with --demo the demo's voices too.

    python scripts/rebuild_resources.py CORPUS MODEL.onnx

It reads only CORPUS/background and CORPUS/noise. MODEL.onnx is the CAM++ network.
"""

import argparse
import runpy
import sys
from pathlib import Path

import numpy as np

from sid_desktop.arrayfile import pack
from sid_desktop.cli.console import progress_bar
from sid_desktop.engine import background, fusion
from sid_desktop.engine.calibration import probabilities
from sid_desktop.engine.identifier import NAMED_FROM
from sid_desktop.neural.network import Network
from sid_desktop.training import train
from sid_desktop.training.calibrate import draw_cases


def report(title, trials, llrs):
    """How the held-apart trials go under each sensitivity: friends named / strangers named."""
    print(title)
    rng = np.random.default_rng(0)
    for size in (12, 1):
        for shared in (False, True):
            chosen = [t for t in trials if t.speaker is not None and t.shared_room == shared]
            pairs = [[probabilities(llrs(case))[0] for case in draw_cases(t, size, rng)] for t in chosen]
            strangers, friends = np.array([(stranger.max(), friend[0]) for stranger, friend in pairs]).T
            rates = (
                f"{name} {np.mean(friends >= p):.1%} / {np.mean(strangers >= p):.1%}"
                for name, p in NAMED_FROM.items()
            )
            print(
                f"  library of {size}, {'one room' if shared else 'any rooms'}, {len(chosen)} queries:",
                *rates,
                sep="  ",
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--demo", action="store_true", help="also run make_demo.py, which needs Piper")
    options = parser.parse_args()
    with progress_bar("Training") as progress:
        folders = options.corpus / "background", options.corpus / "noise"
        plain, fused, trials = train(*folders, Network(options.model), options.seed, progress)
    background.BUILT_IN.write_bytes(pack(plain))
    fusion.BUILT_IN.write_bytes(pack(fused))
    report("Built-in", trials, lambda c: plain.calibration.llrs(c.conditions, c.scores))
    report("Neural", trials, lambda c: fused.calibration.llrs(c.conditions, c.scores, c.neural_scores))
    if options.demo:
        sys.argv[1:] = []
        runpy.run_path(str(Path(__file__).with_name("make_demo.py")), run_name="__main__")


if __name__ == "__main__":
    main()
