"""The space in which voices are compared, which is the built-in embedder.

A voice has a sketch of its supervector in each view, and one more of the student's embedding.
Shapes: V views, C components, N values in a supervector, R in a sketch, P in a channel profile.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio.degrade import degrade
from sid_desktop.embedding.encoder import Alignment, Encoder
from sid_desktop.embedding.speech import Speech
from sid_desktop.embedding.student import Affine
from sid_desktop.features import Frames
from sid_desktop.features.views import CEPSTRA
from sid_desktop.models.adaptation import RELEVANCE
from sid_desktop.models.compensation import Whitening, cohort_norm, length, unit
from sid_desktop.models.gmm import Gmm, map_means

ENROLLMENT_RELEVANCE = 1.5  # lower than a query's, as the noise in many pieces averages out
DEGRADED_COPIES = 2
CLEAN_WEIGHT = 2.4  # beside 1 for each degraded copy
COHORT_SHARE = 0.08
STUDENT_WEIGHT = 2.0  # beside 1 for each view; this best tells the voices of simulated meetings apart


@dataclass(frozen=True, eq=False)
class DegradationEstimator:
    """Reads off a supervector how much its channel has blurred the voice: 0 for clean speech, and 1 on
    average after the rooms and devices of training.
    """

    direction: Floats  # (V, N)
    offset: float

    def degradation(self, supervector: Floats) -> float:
        return float(np.vdot(self.direction, supervector)) + self.offset


class Probe(NamedTuple):
    """A query, ready to be compared with voiceprints."""

    aligned: Alignment
    vector: Floats  # (V, N), of unit length and not whitened
    sketch: Floats  # (V + 1, R)
    norm: Floats  # (2, V + 1): the gain and offset that standardise a score against the nearest cohort
    profile: Floats  # (2, P)
    degradation: float
    quality: list[float]  # features for the calibration


class Voiceprint(NamedTuple):
    """A speaker's model. The whitening is folded in, so that a query needs no large matrix."""

    vector: Floats  # (V, N)
    sketch: Floats  # (V + 1, R)
    norm: Floats  # (2, V + 1)
    ratios: Floats  # (V, C, 1 + CEPSTRA): the speaker's GMMs against the background's
    profile: Floats  # (2, P)
    quality: Floats  # features for the calibration

    def to_bytes(self) -> bytes:
        return b"".join(part.astype("<f4").tobytes() for part in self)


@dataclass(frozen=True, eq=False)
class VoiceSpace:
    encoder: Encoder
    centre: Floats  # (V, N)
    whitening: Whitening
    basis: Floats  # (V, R, N): the axes along which whitened speakers differ most (LDA), folded
    student_basis: Affine  # the same for the student's embeddings, once they have unit length
    speakers: Floats  # (V + 1, many, R): sketches of the cohort's speakers
    clips: Floats  # (V + 1, many, R): sketches of single queries from the cohort
    estimator: DegradationEstimator

    def embed(self, frames: Frames) -> Floats:
        return self.embed_speech(Speech.of(frames))

    def embed_speech(self, speech: Speech) -> Floats:
        centred = self.encoder.supervector(self.encoder.align(speech)) - self.centre
        return embedding_of(np.vstack([np.matvec(self.basis, centred), self._student_sketch(speech)]))

    def probe(self, speech: Speech) -> Probe:
        aligned = self.encoder.align(speech)
        supervector = self.encoder.supervector(aligned)
        lengths = length(centred := supervector - self.centre)
        vector = centred / lengths[:, None]
        sketch = np.concatenate([np.matvec(self.basis, vector), self._student_sketch(speech)[None]])
        norm = cohort_norm(np.matvec(self.speakers, sketch), COHORT_SHARE)
        profile, degradation = self.encoder.profile(speech), self.estimator.degradation(supervector)
        quality = [*_quality([speech], degradation, sketch, norm, profile), math.log(lengths.sum())]
        return Probe(aligned, vector, sketch, norm, profile, degradation, quality)

    def voiceprint(self, pieces: Sequence[Floats], copies: int = DEGRADED_COPIES) -> Voiceprint:
        """Enrolls from the pieces as they are, and as they would sound in other rooms."""
        rng, encoder = np.random.default_rng(0), self.encoder
        clean = [encoder.align(Speech.of_piece(piece)) for piece in pieces]
        degraded = (encoder.align(Speech.of_piece(degrade(p, rng))) for p in copies * list(pieces))
        supervectors, students = zip(*map(self._enrolled, chain(clean, degraded)), strict=True)
        weights = np.repeat(np.array([CLEAN_WEIGHT, *[1] * copies], np.float32), len(clean))
        centred = np.average(supervectors, 0, weights) - self.centre
        whitened = self.whitening.apply(centred[:, None])
        sketch = np.vstack([np.matvec(self.basis, centred) / length(whitened), unit(weights @ students)])
        vector = self.whitening.fold(unit(whitened))[:, 0]
        norm = cohort_norm(np.matvec(self.clips, sketch), COHORT_SHARE)
        profile = np.mean([encoder.profile(aligned.speech) for aligned in clean], axis=0)
        degradation = np.mean([self.estimator.degradation(encoder.supervector(a)) for a in clean]).item()
        quality = _quality([aligned.speech for aligned in clean], degradation, sketch, norm, profile)
        return Voiceprint(vector, sketch, norm, self._ratios(clean), profile, np.array(quality, np.float32))

    def read_voiceprint(self, data: bytes) -> Voiceprint:
        values, (views, components) = np.frombuffer(data, "<f4"), self.encoder.ubm.weights.shape
        parts = []
        for shape in (
            self.centre.shape,
            self.clips[:, 0].shape,
            (2, views + 1),
            (views, components, 1 + CEPSTRA),
            self.encoder.profile_mean.shape,
        ):
            parts.append(values[: math.prod(shape)].reshape(shape))
            values = values[math.prod(shape) :]
        return Voiceprint._make([*parts, values])

    def view_ubm(self, view: int) -> Gmm:
        ubm = self.encoder.ubm
        return Gmm(ubm.weights[view], ubm.means[view], ubm.variances[view])

    def _enrolled(self, piece: Alignment) -> tuple[Floats, Floats]:
        return self.encoder.supervector(piece, ENROLLMENT_RELEVANCE), self._student_sketch(piece.speech)

    def _student_sketch(self, speech: Speech) -> Floats:
        return unit(self.student_basis(unit(speech.embedding)))

    def _ratios(self, pieces: Sequence[Alignment]) -> Floats:
        """Of the cepstra alone, as the deltas add nothing there."""
        counts, sums = (
            np.sum(parts, axis=0) for parts in zip(*((p.counts, p.sums) for p in pieces), strict=True)
        )
        ubm = self.encoder.ubm
        means = map_means(ubm, counts, sums, RELEVANCE)
        means[..., CEPSTRA:] = ubm.means[..., CEPSTRA:]
        difference = replace(ubm, means=means).coefficients - ubm.coefficients
        return difference[..., means.shape[-1] :][..., : 1 + CEPSTRA]


def embedding_of(sketch: Floats) -> Floats:
    """(V + 1, R) -> one unit vector."""
    rows = unit(sketch)
    rows[-1] *= STUDENT_WEIGHT
    return unit(rows.ravel())


def _quality(
    pieces: Sequence[Speech], degradation: float, sketch: Floats, norm: Floats, profile: Floats
) -> list[float]:
    """The speech's degradation, its amount, how strongly the student responds, how much of it lies along the
    axes of voices, how unusual its channel is, and how the cohort scores against it.
    """
    seconds, response = sum(p.seconds for p in pieces), sum(length(p.embedding) for p in pieces) / len(pieces)
    sizes = [seconds, response, float(np.vdot(sketch, sketch)), *np.vecdot(profile, profile).tolist()]
    return [
        degradation,
        *(math.log(size + 1e-6) for size in sizes),
        *norm[:, :-1].sum(axis=1).tolist(),
        *norm[:, -1].tolist(),
    ]
