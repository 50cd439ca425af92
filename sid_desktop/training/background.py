"""Trains and calibrates the background model, and the speaker network's fusion with it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from sid_desktop.audio.files import AnyPath
from sid_desktop.embedding.network import NetworkEmbedder
from sid_desktop.embedding.space import VoiceSpace
from sid_desktop.engine.background import Background
from sid_desktop.engine.fusion import Fusion
from sid_desktop.engine.gallery import NETWORK_FEATURES
from sid_desktop.models.compensation import unit
from sid_desktop.neural.network import Network
from sid_desktop.parallel import parallel_map
from sid_desktop.progress import Progress, silent
from sid_desktop.training.calibrate import fit_calibration
from sid_desktop.training.channel import Surroundings
from sid_desktop.training.corpus import FEWEST_VOICES, Voice, read_folder, read_sounds, says_enough
from sid_desktop.training.examples import Variant, make_examples
from sid_desktop.training.spaces import encode, fit_encoder, fit_neural_space, fit_voice_space
from sid_desktop.training.trials import ENROLLED_PIECES, LARGE_LIBRARIES, Enrolled, Trial, TrialGenerator

FOLDS = 3
GROUP_SIZE = 13
VARIANTS = (
    Variant(1, pieces=24, copies=3),
    Variant(0.9, pieces=3, copies=1),
    Variant(1.1, pieces=3, copies=1),
)
NEURAL_VARIANTS = (Variant(1, pieces=1, copies=1),)


class Spaces(NamedTuple):
    """What is fitted before any calibration, and the trials that calibrate it."""

    space: VoiceSpace
    embedder: NetworkEmbedder | None
    trials: list[Trial]


def train_background(
    speech_folder: AnyPath, noise_folder: AnyPath | None = None, seed: int = 0, progress: Progress = silent
) -> Background:
    surroundings = Surroundings(read_sounds(noise_folder) if noise_folder else ())
    voices = read_folder(speech_folder, _step(progress, 10, 0))
    spaces = fit_spaces(voices, surroundings, None, seed, lambda done, total: progress(10 + 0.85 * done, 100))
    background = calibrated_background(spaces, seed)
    progress(100, 100)
    return background


def fit_spaces(
    voices: Sequence[Voice],
    surroundings: Surroundings,
    network: Network | None,
    seed: int,
    progress: Progress,
    taught: Sequence[Voice] = (),
    rounds: int = 1,
) -> Spaces:
    """In the trials, each fold of the voices meets spaces that were fitted without it.

    The student was trained on the `taught` voices and knows them too well, so they only fill libraries.
    Each round of trials has other channels. The network is slow, and takes part in the first alone.
    """
    rng, neural_rng = np.random.default_rng(seed).spawn(2)
    step, everyone = partial(_step, progress, FOLDS * rounds + 2), [*voices, *taught]
    encoder = fit_encoder(everyone, surroundings, rng)
    examples = make_examples(partial(encode, encoder), everyone, surroundings, VARIANTS, rng, step(0))
    if network:
        embeddings = make_examples(
            lambda samples: unit(network.embed(samples)),
            everyone,
            surroundings,
            NEURAL_VARIANTS,
            neural_rng,
            step(1),
        )

    def fitted_without(fold: int | None) -> TrialGenerator:
        space = fit_voice_space(encoder, examples[examples.voices % FOLDS != fold], rng)
        if not network:
            return TrialGenerator(space, surroundings, None)
        neural_space = fit_neural_space(embeddings[embeddings.voices % FOLDS != fold], neural_rng)
        return TrialGenerator(space, surroundings, NetworkEmbedder(network, neural_space))

    trials: list[Trial] = []
    for fold in range(FOLDS):
        generator, tried = fitted_without(fold), voices[fold::FOLDS]
        fillers = filter(says_enough, everyone[fold::FOLDS][len(tried) :])
        crowd = [voice[0][:ENROLLED_PIECES] for voice in islice(fillers, max(LARGE_LIBRARIES))]
        enrolled = list(parallel_map(generator.enroll, crowd))
        for number in range(rounds):
            trials += _trials(generator, tried, enrolled, rng, step(2 + fold * rounds + number))
            generator = replace(generator, embedder=None)
    whole = fitted_without(None)
    return Spaces(whole.space, whole.embedder, trials + alarm_trials(whole.space, voices, surroundings, seed))


def alarm_trials(
    space: VoiceSpace, voices: Sequence[Voice], surroundings: Surroundings, seed: int
) -> list[Trial]:
    """No voice speaks in these, so none needs to be held apart."""
    generator, rng = TrialGenerator(space, surroundings, None), np.random.default_rng(seed)
    longest = sorted(voices, key=lambda voice: -sum(map(len, voice)))[:FEWEST_VOICES]
    return list(generator.trials(generator.alarms(longest, rng), [], rng))


def calibrated_background(spaces: Spaces, seed: int) -> Background:
    first = spaces.trials[0]
    count = first.features.shape[1] - NETWORK_FEATURES * first.neural
    return Background(spaces.space, fit_calibration(spaces.trials, count, np.random.default_rng(seed)))


def calibrated_fusion(spaces: Spaces, seed: int) -> Fusion:
    assert spaces.embedder
    trials = [trial for trial in spaces.trials if trial.neural]
    calibration = fit_calibration(trials, trials[0].features.shape[1], np.random.default_rng(seed))
    return Fusion(spaces.embedder.space, calibration)


def _trials(
    generator: TrialGenerator,
    voices: Sequence[Voice],
    crowd: Sequence[Enrolled],
    rng: np.random.Generator,
    progress: Progress,
) -> Iterator[Trial]:
    """Neighbours by name tend to share a source, as the people of a real library share a microphone."""
    if not (voices := sorted(filter(says_enough, voices), key=lambda voice: len(voice) == 1)):
        return
    parts = np.array_split(np.arange(len(voices)), -(-len(voices) // GROUP_SIZE))
    jobs = [([voices[i] for i in part], r) for part, r in zip(parts, rng.spawn(len(parts)), strict=True)]
    groups = list(parallel_map(lambda job: generator.group(*job), jobs, progress))
    for number, group in enumerate(groups):
        neighbours = sorted(range(len(groups)), key=lambda other: abs(other - number))[1:]
        yield from generator.trials(
            group, [*(e for n in neighbours for e in groups[n].enrolled[0]), *crowd], rng
        )


def _step(progress: Progress, steps: int, step: int) -> Progress:
    return lambda done, total: progress(100 * (step + done / total) / steps if total else 0, 100)
