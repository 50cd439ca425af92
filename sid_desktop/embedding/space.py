"""The space in which voices are compared, which is the built-in embedder.

Shapes: V views, C components, N values in a supervector, R in its sketch, P in a channel profile.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio.degrade import degrade
from sid_desktop.embedding.encoder import Alignment, Encoder
from sid_desktop.embedding.speech import Speech
from sid_desktop.features import Frames
from sid_desktop.models.adaptation import RELEVANCE
from sid_desktop.models.compensation import Whitening, cohort_norm, length, unit
from sid_desktop.models.gmm import Gmm, map_means

ENROLLMENT_RELEVANCE = 1.5  # lower than a query's, as the noise in many pieces averages out
DEGRADED_COPIES = 2
CLEAN_SHARE = 0.55
RESCORED_VIEWS, RESCORED_WIDTH = 2, 24  # their cepstra; the deltas add nothing there
COHORT_SHARE = 0.08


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
    sketch: Floats  # (V, R)
    norm: Floats  # (2, V): the gain and offset that standardise a score against the query's nearest cohort
    profile: Floats  # (2, P)
    degradation: float
    quality: list[float]  # features for the calibration


class Voiceprint(NamedTuple):
    """A speaker's model. The whitening is folded in, so that a query needs no large matrix."""

    vector: Floats  # (V, N)
    sketch: Floats  # (V, R)
    norm: Floats  # (2, V)
    ratios: Floats  # (RESCORED_VIEWS, C, 1 + RESCORED_WIDTH): the speaker's GMMs against the background's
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
    speakers: Floats  # (V, many, R): sketches of the cohort's speakers
    clips: Floats  # (V, many, R): sketches of single queries from the cohort
    estimator: DegradationEstimator

    def embed(self, frames: Frames) -> Floats:
        return self.embed_speech(Speech.of(frames))

    def embed_speech(self, speech: Speech) -> Floats:
        return embedding_of(
            np.matvec(self.basis, self.encoder.supervector(self.encoder.align(speech)) - self.centre)
        )

    def probe(self, speech: Speech) -> Probe:
        aligned = self.encoder.align(speech)
        supervector = self.encoder.supervector(aligned)
        lengths = length(centred := supervector - self.centre)
        sketch = np.matvec(self.basis, vector := centred / lengths[:, None])
        norm = cohort_norm(np.matvec(self.speakers, sketch), COHORT_SHARE)
        profile, degradation = self.encoder.profile(speech), self.estimator.degradation(supervector)
        quality = [*_quality(speech.seconds, degradation, sketch, norm, profile), math.log(lengths.sum())]
        return Probe(aligned, vector, sketch, norm, profile, degradation, quality)

    def voiceprint(self, pieces: Sequence[Floats], copies: int = DEGRADED_COPIES) -> Voiceprint:
        """Enrolls from the pieces as they are, and as they would sound in other rooms."""
        rng, encoder = np.random.default_rng(0), self.encoder
        clean = [encoder.align(Speech.of_piece(piece)) for piece in pieces]
        degraded = (encoder.align(Speech.of_piece(degrade(p, rng))) for p in copies * list(pieces))
        mean, *others = (
            np.mean([encoder.supervector(aligned, ENROLLMENT_RELEVANCE) for aligned in group], axis=0)
            for group in ([clean, degraded] if copies else [clean])
        )
        centred = (CLEAN_SHARE * mean + (1 - CLEAN_SHARE) * others[0] if others else mean) - self.centre
        whitened = self.whitening.apply(centred[:, None])
        sketch = np.matvec(self.basis, centred) / length(whitened)
        vector = self.whitening.fold(unit(whitened))[:, 0]
        norm = cohort_norm(np.matvec(self.clips, sketch), COHORT_SHARE)
        profile = np.mean([encoder.profile(aligned.speech) for aligned in clean], axis=0)
        degradation = np.mean([self.estimator.degradation(encoder.supervector(a)) for a in clean]).item()
        quality = _quality(
            sum(aligned.speech.seconds for aligned in clean), degradation, sketch, norm, profile
        )
        return Voiceprint(vector, sketch, norm, self._ratios(clean), profile, np.array(quality, np.float32))

    def read_voiceprint(self, data: bytes) -> Voiceprint:
        values, (views, components) = np.frombuffer(data, "<f4"), self.encoder.ubm.weights.shape
        ratios = RESCORED_VIEWS, components, 1 + RESCORED_WIDTH
        parts = []
        for shape in (
            self.centre.shape,
            self.basis.shape[:2],
            (2, views),
            ratios,
            self.encoder.profile_mean.shape,
        ):
            parts.append(values[: math.prod(shape)].reshape(shape))
            values = values[math.prod(shape) :]
        return Voiceprint._make([*parts, values])

    def view_ubm(self, view: int) -> Gmm:
        ubm = self.encoder.ubm
        return Gmm(ubm.weights[view], ubm.means[view], ubm.variances[view])

    def _ratios(self, pieces: Sequence[Alignment]) -> Floats:
        counts, sums = (
            np.sum(parts, axis=0) for parts in zip(*((p.counts, p.sums) for p in pieces), strict=True)
        )
        ubm = self.encoder.ubm
        means = map_means(ubm, counts, sums, RELEVANCE)
        means[..., RESCORED_WIDTH:] = ubm.means[..., RESCORED_WIDTH:]
        difference = replace(ubm, means=means).coefficients - ubm.coefficients
        return difference[:RESCORED_VIEWS, :, means.shape[-1] :][..., : 1 + RESCORED_WIDTH]


def embedding_of(sketch: Floats) -> Floats:
    """(V, R) -> (V * R,), a unit vector in which the views count alike."""
    return unit(unit(sketch).ravel())


def _quality(
    seconds: float, degradation: float, sketch: Floats, norm: Floats, profile: Floats
) -> list[float]:
    """The amount of speech, its degradation, how much of it lies along the axes of voices, how the cohort
    scores against it, and how unusual its channel is.
    """
    sizes = [seconds, float(np.vdot(sketch, sketch)), *np.vecdot(profile, profile).tolist()]
    return [degradation, *(math.log(size + 1e-6) for size in sizes), *norm.sum(axis=1).tolist()]
