"""Trains the project's own two networks, the VAD and the student, with the downloaded ones as teachers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio import RATE
from sid_desktop.audio.files import read_audio
from sid_desktop.embedding.student import Student
from sid_desktop.features import HOP
from sid_desktop.features.vad import VadModel, widen
from sid_desktop.neural.network import Network
from sid_desktop.neural.segmentation import HEARD_SECONDS, SegmentationNetwork
from sid_desktop.parallel import parallel_map
from sid_desktop.progress import Progress
from sid_desktop.training.channel import Surroundings
from sid_desktop.training.lessons import LessonMaker
from sid_desktop.training.scenes import Labelled, SceneMaker, label
from sid_desktop.training.student import LESSONS, fit_student
from sid_desktop.training.vad import SCENES, fit_vad

MARGIN_FRAMES = 16  # of silence around speech


def read_labelled(teacher: SegmentationNetwork, paths: Sequence[Path]) -> list[Labelled]:
    """The parts of one person's recordings in which the teacher hears speech."""
    step = HEARD_SECONDS * RATE
    parts = (
        label(teacher, samples[start:])
        for samples in map(read_audio, paths)
        for start in range(0, len(samples) - RATE, step)
    )
    return [part for part in parts if part.speech.any()]


def train_vad(
    people: Sequence[list[Labelled]], surroundings: Surroundings, seed: int, progress: Progress
) -> VadModel:
    maker = SceneMaker([parts[0] for parts in people], surroundings)
    return fit_vad(parallel_map(maker, np.random.default_rng(seed).spawn(SCENES), progress), seed, progress)


def train_student(
    people: Sequence[list[Labelled]],
    surroundings: Surroundings,
    teacher: Network,
    seed: int,
    progress: Progress,
) -> Student:
    maker = LessonMaker(list(map(_speech, people)), surroundings, teacher)
    lessons = parallel_map(maker, np.random.default_rng(seed).spawn(LESSONS), progress)
    return fit_student(lessons, seed, progress)


def _speech(parts: list[Labelled]) -> Floats:
    return np.concatenate([samples[widen(speech, MARGIN_FRAMES).repeat(HOP)] for samples, speech in parts])
