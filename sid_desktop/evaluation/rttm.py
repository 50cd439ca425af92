"""Recordings that have their true turns beside them, in RTTM."""

import math
from collections import defaultdict
from pathlib import Path

from sid_desktop.audio.files import audio_files
from sid_desktop.errors import SidError
from sid_desktop.evaluation.diarization_error import Labelled

SUFFIX = ".rttm"


def holds_labels(folder: Path) -> bool:
    """Only at the top, so that labels among one speaker's files do not change what a corpus is."""
    return any(path.suffix.lower() == SUFFIX for path in folder.glob("[!.]*"))


def labelled_recordings(folder: Path) -> list[tuple[Path, list[Labelled]]]:
    """Each `talk.rttm` at any depth labels the largest other file named `talk` beside it."""
    by_stem = defaultdict(list)
    for path in audio_files(folder):
        by_stem[path.with_suffix("")].append(path)
    recordings = []
    for paths in by_stem.values():
        if labels := next((path for path in paths if path.suffix.lower() == SUFFIX), None):
            if not (others := [path for path in paths if path != labels and path.is_file()]):
                raise SidError(f"There is no recording of the same name beside {labels}.")
            recordings.append((max(others, key=lambda path: path.stat().st_size), read_rttm(labels)))
    return recordings


def read_rttm(path: Path) -> list[Labelled]:
    """Comments, and lines of other types than SPEAKER, are passed over."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise SidError(f"Cannot read {path}: {error.strerror}.") from error
    encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    turns, recordings = [], set()
    for number, line in enumerate(data.decode(encoding, "replace").splitlines(), 1):
        if (fields := line.split())[:1] == ["SPEAKER"]:
            try:
                start, length, name = float(fields[3]), float(fields[4]), fields[7]
            except (ValueError, IndexError):
                start = length = math.nan
            if not (0 <= start < math.inf and 0 <= length < math.inf):
                raise SidError(
                    f"Line {number} of {path} needs a start, a length and a speaker in fields 4, 5 and 8."
                )
            turns.append((start, start + length, name))
            recordings.add(fields[1])
    if len(recordings) > 1:
        raise SidError(f"{path} labels {len(recordings)} recordings. Give each a file of its own.")
    if data.strip() and not turns:
        raise SidError(f"{path} has no SPEAKER line, so it is not in RTTM.")
    return turns
