"""Runs the pipeline over a whole recording."""

import os
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

from numpy.typing import ArrayLike

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.blocks import in_pieces
from sid_desktop.audio.convert import to_mono_16k
from sid_desktop.audio.files import AnyPath, read_channels
from sid_desktop.diarization.diarizer import RECENT_SECONDS, Diarizer
from sid_desktop.diarization.timeline import Timeline
from sid_desktop.engine import Recognizer
from sid_desktop.errors import SidError
from sid_desktop.features import FrontEnd
from sid_desktop.parallel import one_blas_thread
from sid_desktop.progress import Progress, silent

BLOCK_SECONDS = 40  # its windows, and then its stretches, are spread over the cores
MOST_THREADS = 4


def timeline(
    recognizer: Recognizer,
    audio: AnyPath | ArrayLike,
    progress: Progress = silent,
    *,
    rate: float = RATE,
    speakers: int | None = None,
    tracks: Sequence[int] | None = None,
) -> Timeline:
    """Who spoke when in a file, or in samples at `rate`. `speakers` is their number, if that is known."""
    if speakers is not None and speakers < 1:
        raise SidError(f"The number of speakers must be at least 1, not {speakers}.")
    diarizer, warnings = Diarizer(recognizer.identifier(progress=progress)), list[str]()
    if isinstance(audio, str | os.PathLike):
        blocks = read_channels(audio, progress, warnings.append, tracks)
    else:
        blocks = _blocks_of(to_mono_16k(audio, rate), progress)
    with closing(blocks):
        duration = analyse(diarizer, blocks)
    return replace(diarizer.timeline(speakers), duration=duration, warnings=tuple(warnings))


def analyse(diarizer: Diarizer, blocks: Iterable[Floats]) -> float:
    """Takes a recording's (sources, samples) blocks as far as the stretches, and returns its seconds."""
    front_ends: list[FrontEnd] = []
    samples, regrouped = 0, 0.0
    with one_blas_thread(), ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS), "timeline") as pool:
        for block in in_pieces(blocks, BLOCK_SECONDS):
            samples += block.shape[1]
            front_ends = front_ends or [FrontEnd() for _ in block]
            diarizer.push(list(map(FrontEnd.push, front_ends, block)), pool.map)
            if diarizer.seconds - regrouped > 2 * RECENT_SECONDS:
                diarizer.regroup()
                regrouped = diarizer.seconds
        diarizer.interrupt(mapper=pool.map)
    return samples / RATE


def _blocks_of(samples: Floats, progress: Progress) -> Generator[Floats, None, None]:
    for start in range(0, len(samples), 10 * RATE):
        progress(start / RATE, len(samples) / RATE)
        yield samples[None, start : start + 10 * RATE]
