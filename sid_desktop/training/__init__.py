"""Trains and calibrates the background model, and the neural stage's fusion, from a seed."""

from functools import partial
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio.files import AnyPath
from sid_desktop.embedding.network import embed
from sid_desktop.embedding.space import Encoder
from sid_desktop.embedding.speech import Speech
from sid_desktop.engine.background import Background
from sid_desktop.engine.fusion import Fusion
from sid_desktop.neural.network import Network
from sid_desktop.parallel import parallel_map
from sid_desktop.progress import Progress, silent
from sid_desktop.training.calibrate import fit_calibration
from sid_desktop.training.corpus import read_noises, read_voices
from sid_desktop.training.examples import Variant, make_examples
from sid_desktop.training.spaces import fit_encoder, fit_neural_space, fit_voice_space
from sid_desktop.training.trials import Rehearsal, Trial

FOLDS = 4
LIBRARY_SIZE = 13
VARIANTS = (
    Variant(1, pieces=48, rooms=4),
    Variant(0.9, pieces=10, rooms=2),
    Variant(1.1, pieces=10, rooms=2),
)
NEURAL_VARIANTS = (
    Variant(1, pieces=8, rooms=1),
    Variant(0.9, pieces=3, rooms=1),
    Variant(1.1, pieces=3, rooms=1),
)


class Trained(NamedTuple):
    background: Background
    fusion: Fusion | None
    trials: list[Trial]


def train_background(
    speech_folder: AnyPath, noise_folder: AnyPath | None = None, seed: int = 0, progress: Progress = silent
) -> Background:
    return train(speech_folder, noise_folder, None, seed, progress).background


def train(
    speech_folder: AnyPath,
    noise_folder: AnyPath | None,
    network: Network | None,
    seed: int,
    progress: Progress,
) -> Trained:
    """The calibration comes from trials in which each fold of the voices meets spaces fitted without it."""
    rng, neural_rng = np.random.default_rng(seed).spawn(2)
    step = partial(_step, progress, FOLDS + 4)
    noises, voices = read_noises(noise_folder), read_voices(speech_folder, step(0))
    encoder = fit_encoder(voices, noises, rng)
    examples = make_examples(partial(_supervector, encoder), voices, noises, VARIANTS, rng, step(1))
    if network:
        embeddings = make_examples(
            partial(embed, network), voices, noises, NEURAL_VARIANTS, neural_rng, step(2)
        )

    trials: list[Trial] = []
    for fold in range(FOLDS):
        space = fit_voice_space(encoder, examples[examples.voices % FOLDS != fold], rng)
        neural = None
        if network:
            neural = network, fit_neural_space(embeddings[embeddings.voices % FOLDS != fold], neural_rng)
        # Neighbours by name tend to share a source, as the people in a real library share a microphone.
        held = np.arange(fold, len(voices), FOLDS)
        libraries = [
            [voices[i] for i in group] for group in np.array_split(held, -(-len(held) // LIBRARY_SIZE))
        ]
        jobs = list(zip(libraries, rng.spawn(len(libraries)), strict=True))
        for own in parallel_map(Rehearsal(space, noises, neural), jobs, step(3 + fold)):
            trials += own

    calibration = fit_calibration(trials, lambda case: [case.scores], rng)
    background, fusion = Background(fit_voice_space(encoder, examples, rng), calibration), None
    if network:
        fused = fit_calibration(trials, lambda case: [case.scores, case.neural_scores], neural_rng)
        fusion = Fusion(fit_neural_space(embeddings, neural_rng), fused)
    progress(100, 100)
    return Trained(background, fusion, trials)


def _supervector(encoder: Encoder, samples: Floats) -> Floats:
    return encoder.supervector(encoder.align(Speech.of_samples(samples)))


def _step(progress: Progress, steps: int, step: int) -> Progress:
    return lambda done, total: progress(100 * (step + done / total) / steps if total else 0, 100)
