"""Fits the spaces in which voices are compared."""

from collections.abc import Sequence

import numpy as np

from sid_desktop.arrays import Floats, Indices
from sid_desktop.embedding.encoder import Encoder
from sid_desktop.embedding.network import NeuralSpace
from sid_desktop.embedding.space import DegradationEstimator, VoiceSpace
from sid_desktop.embedding.speech import Speech, spread
from sid_desktop.embedding.student import Affine
from sid_desktop.features.views import VIEWS, WIDTH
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
    """From the vectors that `encode` gives."""
    flat, embeddings = np.split(examples.vectors, [encoder.ubm.means.size], axis=1)
    vectors, classes = flat.reshape(len(flat), len(VIEWS), -1).swapaxes(0, 1), examples.classes
    means = class_means(vectors, classes)
    whitening = fit_whitening(vectors - means[:, classes], WIDTH, rng)
    centre = means.mean(axis=1)
    speakers = whitening.apply(means - centre[:, None])
    axes = np.stack([_speaker_axes(view, classes, rng) for view in speakers])
    basis, student_basis = whitening.fold(axes), _fit_student_basis(embeddings, classes, rng)
    students = unit(student_basis(embeddings))
    sketches = np.vstack([unit(vectors - centre[:, None]) @ basis.mT, students[None]])
    # Single clips keep their channels, as enrollments do, which the means over many channels have lost.
    people, single = (rng.permutation(n)[: COHORT_SPEAKERS // 2] for n in (speakers.shape[1], len(classes)))
    cohort = np.hstack([speakers[:, people], whitening.apply(vectors[:, single] - centre[:, None])])
    student_cohort = np.vstack([unit(class_means(students, classes)[people]), students[single]])
    return VoiceSpace(
        encoder,
        centre,
        whitening,
        basis,
        student_basis,
        np.vstack([unit(cohort) @ axes.mT, student_cohort[None]]),
        sketches[:, rng.permutation(len(classes))[:COHORT_CLIPS]],
        _fit_estimator(vectors, examples, unit(sketches), rng),
    )


def encode(encoder: Encoder, samples: Floats) -> Floats:
    """The supervectors and then the student's embedding, in one row."""
    speech = Speech.of_piece(samples)
    return np.concatenate([*encoder.supervector(encoder.align(speech)), unit(speech.embedding)])


def _speaker_axes(means: Floats, classes: Indices, rng: np.random.Generator) -> Floats:
    """Those along which whitened speakers differ most. A mean of more examples is surer, and counts more."""
    weighted = means * np.sqrt(np.bincount(classes).clip(0, 30), dtype=np.float32)[:, None]
    return principal_axes(weighted, SKETCH_RANK, rng)[1]


def _fit_student_basis(embeddings: Floats, classes: Indices, rng: np.random.Generator) -> Affine:
    means, centre, whitening = _whiten(embeddings, classes)
    weights = whitening @ _speaker_axes((means - centre) @ whitening, classes, rng).T
    return Affine(weights, -centre @ weights)


def _whiten(embeddings: Floats, classes: Indices) -> tuple[Floats, Floats, Floats]:
    """The speakers' means, their centre, and the whitening by how each one's embeddings vary."""
    means = class_means(embeddings, classes)
    variances, axes = np.linalg.eigh(np.cov((embeddings - means[classes]).T))
    whitening = axes / np.sqrt(variances + NEURAL_RIDGE * variances.mean())
    return means, means.mean(axis=0), whitening.astype(np.float32)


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
    means, centre, whitening = _whiten(examples.vectors, examples.classes)
    clips = rng.permutation(examples.vectors)[:COHORT_CLIPS]
    return NeuralSpace(
        centre, whitening, unit((means - centre) @ whitening), unit((clips - centre) @ whitening)
    )
