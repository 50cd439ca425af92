"""Fits the spaces in which voices are compared."""

from collections.abc import Sequence

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.embedding.encoder import Encoder
from sid_desktop.embedding.network import NeuralSpace
from sid_desktop.embedding.space import DegradationEstimator, VoiceSpace
from sid_desktop.embedding.speech import Speech, spread
from sid_desktop.features.views import WIDTH
from sid_desktop.models.compensation import class_means, fit_whitening, principal_axes, unit
from sid_desktop.models.gmm import Gmm, fit_gmm
from sid_desktop.training.channel import Channel, Surroundings
from sid_desktop.training.corpus import Voice
from sid_desktop.training.examples import Examples

COMPONENTS = 64
SKETCH_RANK = 96
COHORT_SPEAKERS, COHORT_CLIPS = 800, 2400
UBM_PIECES = 3000
DEGRADATION_RANK = 64
NEURAL_RIDGE = 2.0  # of the mean within-speaker variance


def fit_encoder(voices: Sequence[Voice], surroundings: Surroundings, rng: np.random.Generator) -> Encoder:
    frames, profiles = [], []
    pieces = [piece for voice in voices for piece in spread([p for own in voice for p in own], 8)]
    for piece in spread(pieces, UBM_PIECES):
        clean, degraded = map(Speech.of_piece, (piece, Channel.random(rng, surroundings).record(piece, rng)))
        frames += [clean.features[:, ::8].copy(), degraded.features[:, ::6].copy()]
        profiles.append(clean.profile)
    mixtures = [fit_gmm(view, COMPONENTS, rng) for view in np.concatenate(frames, axis=1)]
    ubm = Gmm(*map(np.stack, zip(*((m.weights, m.means, m.variances) for m in mixtures), strict=True)))
    return Encoder(ubm, np.mean(profiles, axis=0), np.std(profiles, axis=0) + 1e-3)


def fit_voice_space(encoder: Encoder, examples: Examples, rng: np.random.Generator) -> VoiceSpace:
    vectors, classes = examples.vectors.swapaxes(0, 1), examples.classes
    means = class_means(vectors, classes)
    whitening = fit_whitening(vectors - means[:, classes], WIDTH, rng)
    centre = means.mean(axis=1)
    clips = vectors[:, rng.permutation(len(classes))[:COHORT_CLIPS]] - centre[:, None]
    speakers = whitening.apply(means - centre[:, None])
    # Single clips keep their channels, as enrollments do, which the means over many channels have lost.
    single = unit(whitening.apply(clips[:, : COHORT_SPEAKERS // 2]))
    cohort = np.hstack(
        [unit(speakers[:, rng.permutation(speakers.shape[1])[: COHORT_SPEAKERS // 2]]), single]
    )
    weighted = speakers * np.sqrt(np.bincount(classes).clip(0, 30), dtype=np.float32)[:, None]
    axes = np.stack([principal_axes(view, SKETCH_RANK, rng)[1] for view in weighted])
    basis = whitening.fold(axes)
    estimator = _fit_estimator(vectors, examples, unit((vectors - centre[:, None]) @ basis.mT), rng)
    return VoiceSpace(encoder, centre, whitening, basis, cohort @ axes.mT, unit(clips) @ basis.mT, estimator)


def _fit_estimator(
    vectors: Floats, examples: Examples, sketches: Floats, rng: np.random.Generator
) -> DegradationEstimator:
    """Predicts how far a sketch has moved from its original's, by least squares on the channels' axes."""
    originals, degraded = np.arange(len(examples.copies)) - examples.copies, examples.copies.nonzero()[0]
    damage = 1 - np.vecdot(sketches, sketches[:, originals]).mean(axis=0)
    shifts = vectors[:, degraded[::3]] - vectors[:, originals[degraded[::3]]]
    axes = np.stack([principal_axes(view, DEGRADATION_RANK, rng)[1] for view in shifts])
    coordinates = np.hstack([*(vectors @ axes.mT), np.ones((len(damage), 1))])
    weights = np.linalg.lstsq(coordinates, damage / damage[degraded].mean())[0]
    direction = np.vecmat(weights[:-1].reshape(len(axes), -1), axes).astype(np.float32)
    return DegradationEstimator(direction, float(weights[-1]))


def fit_neural_space(examples: Examples, rng: np.random.Generator) -> NeuralSpace:
    means = class_means(examples.vectors, examples.classes)
    variances, axes = np.linalg.eigh(np.cov((examples.vectors - means[examples.classes]).T))
    centre = means.mean(axis=0)
    whitening = (axes / np.sqrt(variances + NEURAL_RIDGE * variances.mean())).astype(np.float32)
    clips = rng.permutation(examples.vectors)[:COHORT_CLIPS]
    return NeuralSpace(
        centre, whitening, unit((means - centre) @ whitening), unit((clips - centre) @ whitening)
    )
