"""Trains and calibrates the background model, and the speaker network's fusion with it."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio.files import AnyPath
from sid_desktop.embedding.encoder import Encoder
from sid_desktop.embedding.network import NetworkEmbedder, embed
from sid_desktop.embedding.space import VoiceSpace
from sid_desktop.embedding.speech import Speech
from sid_desktop.engine.background import Background
from sid_desktop.engine.fusion import Fusion
from sid_desktop.engine.gallery import NETWORK_FEATURES
from sid_desktop.neural.network import Network
from sid_desktop.parallel import parallel_map
from sid_desktop.progress import Progress, silent
from sid_desktop.training.calibrate import NEURAL_RIDGE, fit_calibration
from sid_desktop.training.channel import Surroundings
from sid_desktop.training.corpus import FEWEST_VOICES, LEAST_TRIED_PIECES, Voice, read_sounds, read_voices
from sid_desktop.training.examples import Variant, make_examples
from sid_desktop.training.spaces import fit_encoder, fit_neural_space, fit_voice_space
from sid_desktop.training.trials import Group, Trial, TrialGenerator

FOLDS = 3
GROUP_SIZE = 13
NEURAL_GROUPS = 4  # the network is slow, so it takes part in one group of so many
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
    voices = read_voices([speech_folder], _step(progress, 10, 0))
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
) -> Spaces:
    """In the trials, each fold of the voices meets spaces that were fitted without it."""
    rng, neural_rng = np.random.default_rng(seed).spawn(2)
    step = partial(_step, progress, FOLDS + 2)
    encoder = fit_encoder(voices, surroundings, rng)
    examples = make_examples(partial(_supervector, encoder), voices, surroundings, VARIANTS, rng, step(0))
    if network:
        embeddings = make_examples(
            partial(embed, network), voices, surroundings, NEURAL_VARIANTS, neural_rng, step(1)
        )

    def fitted_without(fold: int | None) -> TrialGenerator:
        space = fit_voice_space(encoder, examples[examples.voices % FOLDS != fold], rng)
        if not network:
            return TrialGenerator(space, surroundings, None)
        neural_space = fit_neural_space(embeddings[embeddings.voices % FOLDS != fold], neural_rng)
        return TrialGenerator(space, surroundings, NetworkEmbedder(network, neural_space))

    trials = [t for f in range(FOLDS) for t in _trials(fitted_without(f), voices[f::FOLDS], rng, step(2 + f))]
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
    calibration = fit_calibration(
        trials, trials[0].features.shape[1], np.random.default_rng(seed), NEURAL_RIDGE
    )
    return Fusion(spaces.embedder.space, calibration)


def _trials(
    generator: TrialGenerator, voices: Sequence[Voice], rng: np.random.Generator, progress: Progress
) -> Iterator[Trial]:
    """Neighbours by name tend to share a source, as the people of a real library share a microphone."""
    tried = (voice for voice in voices if sum(map(len, voice)) >= LEAST_TRIED_PIECES)
    if not (voices := sorted(tried, key=lambda voice: len(voice) == 1)):
        return
    parts = np.array_split(np.arange(len(voices)), -(-len(voices) // GROUP_SIZE))
    plain = TrialGenerator(generator.space, generator.surroundings, None)
    generators = [plain if number % NEURAL_GROUPS else generator for number in range(len(parts))]
    jobs = [
        (g, [voices[i] for i in part], r)
        for g, part, r in zip(generators, parts, rng.spawn(len(parts)), strict=True)
    ]
    groups = list(parallel_map(_group, jobs, progress))
    for number, (own, group) in enumerate(zip(generators, groups, strict=True)):
        neighbours = sorted(range(len(groups)), key=lambda other: abs(other - number))[1:]
        crowd = [e for n in neighbours if own is plain or generators[n] is own for e in groups[n].enrolled[0]]
        yield from own.trials(group, crowd, rng)


def _group(job: tuple[TrialGenerator, list[Voice], np.random.Generator]) -> Group:
    generator, voices, rng = job
    return generator.group(voices, rng)


def _supervector(encoder: Encoder, samples: Floats) -> Floats:
    return encoder.supervector(encoder.align(Speech.of_piece(samples)))


def _step(progress: Progress, steps: int, step: int) -> Progress:
    return lambda done, total: progress(100 * (step + done / total) / steps if total else 0, 100)
