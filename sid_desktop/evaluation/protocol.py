"""What the papers' experiments share: their trials, their models, and how both are measured."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from sid_desktop.arrays import Floats
from sid_desktop.engine import Recognizer
from sid_desktop.evaluation.corpus import Recording, Subject
from sid_desktop.models.gmm import Gmm, fit_gmm
from sid_desktop.parallel import parallel_map
from sid_desktop.progress import Progress
from sid_desktop.settings import Settings

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

UBM_COMPONENTS = 64
UBM_FRAMES = 200_000
SPEAKER_ITERATIONS = 10  # of EM; the OHMC paper says five to ten
TIMED_ITEMS = 50
LEAST_TIMED_SECONDS = 0.1  # several ticks of the coarsest processor clock
_BATCH = 32


class Trial(NamedTuple):
    row: int  # of the true speaker
    recordings: Sequence[Recording]


def trials_of(subjects: Sequence[Subject], utterances: int) -> list[Trial]:
    """Each speaker's test recordings, so many at a time."""
    return [
        Trial(row, subject.test[end - utterances : end])
        for row, subject in enumerate(subjects)
        for end in range(utterances, len(subject.test) + 1, utterances)
    ]


def train_ubm(speakers: Iterable[Floats], count: int, seed: int) -> Gmm:
    """On an equal share of each of `count` speakers' frames."""
    rng = np.random.default_rng(seed)
    pooled = np.concatenate([rng.permutation(frames)[: UBM_FRAMES // count] for frames in speakers])
    return fit_gmm(pooled, UBM_COMPONENTS, rng)


def train_speaker(components: int, seed: int, frames: Floats) -> Gmm:
    return fit_gmm(frames, components, np.random.default_rng(seed), SPEAKER_ITERATIONS)


def map_batches(
    function: Callable[[Item], Outcome], items: Sequence[Item], progress: Progress
) -> list[Outcome]:
    """`parallel_map` for small jobs that carry large models, which then travel once per batch."""
    batches = [items[start : start + _BATCH] for start in range(0, len(items), _BATCH)]
    return [
        outcome for batch in parallel_map(partial(_apply, function), batches, progress) for outcome in batch
    ]


def _apply(function: Callable[[Item], Outcome], batch: Sequence[Item]) -> list[Outcome]:
    return [function(item) for item in batch]


def cpu_milliseconds(function: Callable[[Item], object], items: Sequence[Item]) -> float:
    """The mean processor time of a call on one thread, over an even sample of the items."""
    sample = items[:: math.ceil(len(items) / TIMED_ITEMS)]
    with threadpool_limits(1):
        start, calls = time.thread_time(), 0
        while (spent := time.thread_time() - start) < LEAST_TIMED_SECONDS:
            calls += len(_apply(function, sample))
    return 1000 * spent / calls


@contextmanager
def default_recognizer(neural: Path | Literal[False]) -> Iterator[Recognizer]:
    """With an empty library that is thrown away, and without the user's settings."""
    with TemporaryDirectory() as folder, Recognizer(Path(folder), neural=neural) as recognizer:
        recognizer.settings = replace(Settings(), neural_model=recognizer.settings.neural_model)
        yield recognizer


def figure(value: float) -> float:
    """Three significant digits, which is all that a timing deserves."""
    return float(f"{value:.3g}")


def stages(progress: Progress, *weights: float) -> list[Progress]:
    """Splits one bar, from 0 to 100, among consecutive stages."""

    def report(stage: int, done: float, total: float) -> None:
        within = weights[stage] * done / total if total else 0
        progress(100 * (sum(weights[:stage]) + within) / sum(weights), 100)

    return [partial(report, stage) for stage in range(len(weights))]
