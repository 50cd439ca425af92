"""The desktop app. Only this package imports Qt."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

from sid_desktop.paths import APP


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog=APP, description="Shows, live and offline, who is speaking.")
    parser.add_argument("recordings", type=Path, nargs="*", help="audio or video files, or folders, to open")
    parser.add_argument("--library", type=Path, metavar="DIR", help="the speaker library's folder")
    parser.add_argument(
        "--neural",
        type=lambda text: False if text == "off" else Path(text),
        metavar="FOLDER|MODEL.onnx|off",
        help="the networks of Better recognition for this run, in place of the saved setting",
    )
    options = parser.parse_args(arguments)

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # idle BLAS threads spin; numpy reads this on import
    from sid_desktop.gui.app import start

    return start(options.library, options.neural, options.recordings)
