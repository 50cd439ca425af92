"""Fits the spaces in which voices are compared."""

from collections.abc import Sequence

import numpy as np

from sid_desktop.arrays import Flags, Floats
from sid_desktop.audio.degrade import degrade
from sid_desktop.embedding.network import NeuralSpace
from sid_desktop.embedding.space import DegradationEstimator, Encoder, VoiceSpace, query_vectors
from sid_desktop.embedding.speech import Speech, spread
from sid_desktop.features.views import WIDTH
from sid_desktop.models.compensation import class_means, fit_whitening, principal_axes, unit
from sid_desktop.models.gmm import Gmm, fit_gmm
from sid_desktop.training.corpus import Voice
from sid_desktop.training.examples import Examples

COMPONENTS = 64
SKETCH_RANK = 96
COHORT_SPEAKERS, COHORT_CLIPS = 800, 2400
GAUGE_RANK = 64
SPECTRUM_WEIGHT = 0.08
NEURAL_RIDGE = 2.0  # of the mean within-speaker variance


def fit_encoder(voices: Sequence[Voice], noises: Sequence[Floats], rng: np.random.Generator) -> Encoder:
    frames, spectra = [], []
    for voice in voices:
        for piece in spread([piece for recording in voice for piece in recording], 8):
            for speech in map(Speech.of_samples, (piece, degrade(piece, rng, noises))):
                frames.append(speech.features[:, ::4].copy())
                spectra.append(speech.spectrum)
    mixtures = [fit_gmm(view, COMPONENTS, rng) for view in np.concatenate(frames, axis=1)]
    ubm = Gmm(*map(np.stack, zip(*((m.weights, m.means, m.variances) for m in mixtures), strict=True)))
    return Encoder(ubm, SPECTRUM_WEIGHT / np.std(spectra, axis=0))


def fit_voice_space(encoder: Encoder, examples: Examples, rng: np.random.Generator) -> VoiceSpace:
    vectors, classes = examples.vectors.swapaxes(0, 1), examples.classes
    means, degraded = class_means(vectors, classes), examples.copies.nonzero()[0][::2]
    shifts = vectors[:, degraded] - vectors[:, degraded - examples.copies[degraded]]
    whitening = fit_whitening(vectors - means[:, classes], shifts, WIDTH, rng)
    centre = means.mean(axis=1)
    clips = vectors[:, rng.permutation(len(classes))[:COHORT_CLIPS]]
    # Single clips keep their rooms, as enrollments do, which the means over many rooms have lost.
    speakers = unit(whitening.apply(np.hstack([means, clips[:, : means.shape[1]]]) - centre[:, None]))
    axes = np.stack([principal_axes(view, SKETCH_RANK, rng)[1] for view in speakers])
    basis, cohort = whitening.fold(axes), speakers[:, rng.permutation(speakers.shape[1])[:COHORT_SPEAKERS]]
    sketches = query_vectors(clips, centre[:, None], WIDTH) @ basis.mT
    gauge = _fit_gauge(vectors, examples.copies > 0, shifts, rng)
    return VoiceSpace(encoder, centre, whitening, basis, cohort @ axes.mT, sketches, gauge)


def _fit_gauge(
    vectors: Floats, degraded: Flags, shifts: Floats, rng: np.random.Generator
) -> DegradationEstimator:
    """Least squares on the directions in which rooms move a voice."""
    axes = np.stack([principal_axes(view, GAUGE_RANK, rng)[1] for view in shifts])
    coordinates = np.hstack([*(vectors @ axes.mT), np.ones((len(degraded), 1))])
    weights = np.linalg.lstsq(coordinates, degraded)[0]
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
