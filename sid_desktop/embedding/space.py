"""The space in which voices are compared. Shapes: V views, C components, D dimensions, T frames,
N values in a supervector, R in its sketch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.audio.degrade import degrade
from sid_desktop.embedding.speech import Speech
from sid_desktop.features import Frames
from sid_desktop.models.adaptation import RELEVANCE
from sid_desktop.models.compensation import Whitening, cohort_statistics, normalised_pairs, unit
from sid_desktop.models.gmm import Gmm, expand, map_means, normalise

QUERY_RELEVANCE = 4.0
ENROLLMENT_RELEVANCE = 1.5  # lower, as the noise in many pieces averages out
DEGRADED_COPIES = 3
CLEAN_SHARE = 0.55
RESCORED_VIEWS, RESCORED_WIDTH = 2, 24  # their cepstra; the deltas add nothing there
COHORT_SHARE = 0.08
_CLEAN, _HARSHEST = 0.25, 1.5  # the readings between which the gauge means something
_MONOTONOUS, _VARIED = 4.5, 6.5  # about 1% of the background's speech, in any room, falls below the second


class Alignment(NamedTuple):
    """Speech, and how it falls on the background model's components."""

    speech: Speech
    terms: Floats  # (V, D + 1, T): a one, and the features
    posteriors: Floats  # (V, C, T)
    counts: Floats  # (V, C)
    sums: Floats  # (V, C, D)


@dataclass(frozen=True, eq=False)
class Encoder:
    """Turns speech into the scaled shift that MAP adaptation gives the background model's means."""

    ubm: Gmm  # one per view
    spectrum_scale: Floats  # (D,)

    @cached_property
    def _scale(self) -> Floats:
        return np.sqrt(self.ubm.weights[..., None] / self.ubm.variances)

    def align(self, speech: Speech) -> Alignment:
        expanded = expand(speech.features)
        normalise(posteriors := self.ubm.coefficients @ expanded)
        terms = expanded[:, speech.features.shape[-1] :]
        moments = posteriors @ terms.mT
        return Alignment(speech, terms, posteriors, moments[..., 0], moments[..., 1:])

    def supervector(self, aligned: Alignment, relevance: float = QUERY_RELEVANCE) -> Floats:
        """(V, N). The long-term spectrum follows the components, as one more block."""
        views, components, width = aligned.sums.shape
        blocks = np.empty((views, components + 1, width), np.float32)
        shifts = map_means(self.ubm, aligned.counts, aligned.sums, relevance) - self.ubm.means
        np.multiply(shifts, self._scale, out=blocks[:, :-1])
        blocks[:, -1] = aligned.speech.spectrum * self.spectrum_scale
        return blocks.reshape(views, -1)


@dataclass(frozen=True, eq=False)
class DegradationEstimator:
    """Reads off a supervector how much echo, noise and colour its recording has."""

    direction: Floats  # (V, N)
    offset: float

    def degradation(self, supervector: Floats) -> float:
        return min(max(float(np.vdot(self.direction, supervector)) + self.offset, _CLEAN), _HARSHEST) - _CLEAN


def monotony(aligned: Alignment, supervector: Floats) -> float:
    """0 for speech, which moves many components a little. 1 for a beep or a tune, which moves few far."""
    shares, shifts = aligned.counts / aligned.posteriors.shape[-1], supervector[:, : -aligned.sums.shape[-1]]
    visited = math.exp(-np.vdot(shares, np.log(shares)) / len(shares))
    variety = visited / math.sqrt(np.vecdot(shifts, shifts).sum())
    return min(max((_VARIED - variety) / (_VARIED - _MONOTONOUS), 0), 1)


class Probe(NamedTuple):
    """A query, ready to be compared with voiceprints."""

    aligned: Alignment
    vector: Floats  # (V, N), not whitened
    sketch: Floats  # (V, R)
    norm: Floats  # (2, V): the gain and offset that standardise a score against the query's nearest cohort
    degradation: float
    monotony: float


class Voiceprint(NamedTuple):
    """A speaker's model. The whitening is folded in, so that a query needs no large matrix."""

    vector: Floats  # (V, N)
    sketch: Floats  # (V, R)
    norm: Floats  # (2, V)
    ratios: Floats  # (RESCORED_VIEWS, C, 1 + RESCORED_WIDTH): the speaker's GMMs against the background's
    degradation: Floats  # (1,)

    def to_bytes(self) -> bytes:
        return b"".join(part.astype("<f4").tobytes() for part in self)


@dataclass(frozen=True, eq=False)
class VoiceSpace:
    encoder: Encoder
    centre: Floats  # (V, N)
    whitening: Whitening
    basis: Floats  # (V, R, N): the axes along which whitened speakers differ most, folded
    speakers: Floats  # (V, many, R): sketches of the cohort's speakers
    clips: Floats  # (V, many, R): sketches of single queries from the cohort
    gauge: DegradationEstimator

    def probe(self, speech: Speech) -> Probe:
        aligned = self.encoder.align(speech)
        supervector = self.encoder.supervector(aligned)
        vector = query_vectors(supervector, self.centre, speech.spectrum.size)
        sketch = np.matvec(self.basis, vector)
        norm, degradation = _norm(self.speakers, sketch), self.gauge.degradation(supervector)
        return Probe(aligned, vector, sketch, norm, degradation, monotony(aligned, supervector))

    def embed(self, frames: Frames) -> Floats:
        return unit(unit(self.probe(Speech.of(frames)).sketch).ravel())

    def affinity(self, speeches: Sequence[Speech], discount: float = 0) -> Floats:
        """(n, n): normalised cosine scores of all pairs, with nobody enrolled.

        `discount` is the share of their mean to remove, which holds the room that they have in common.
        """
        vectors = [self.encoder.supervector(self.encoder.align(speech)) for speech in speeches]
        centred = np.stack(vectors, axis=1) - self.centre[:, None]
        centred -= discount * centred.mean(axis=1, keepdims=True)
        whitened = self.whitening.apply(centred)
        lengths = np.linalg.norm(whitened, axis=-1, keepdims=True)
        cohort_scores = centred / lengths @ self.basis.mT @ self.speakers.mT
        return normalised_pairs(whitened / lengths, cohort_scores, COHORT_SHARE).mean(axis=0)

    def voiceprint(self, pieces: Sequence[Floats], copies: int = DEGRADED_COPIES) -> Voiceprint:
        """Enrolls from the pieces as they are, and as they would sound in other rooms."""
        rng = np.random.default_rng(0)
        clean = [self.encoder.align(Speech.of_samples(piece)) for piece in pieces]
        degraded = (self.encoder.align(Speech.of_samples(degrade(p, rng))) for p in copies * list(pieces))
        mean, *others = (
            np.mean([self.encoder.supervector(aligned, ENROLLMENT_RELEVANCE) for aligned in group], axis=0)
            for group in ([clean, degraded] if copies else [clean])
        )
        centred = (CLEAN_SHARE * mean + (1 - CLEAN_SHARE) * others[0] if others else mean) - self.centre
        whitened = self.whitening.apply(centred[:, None])
        sketch = np.matvec(self.basis, centred) / np.linalg.norm(whitened, axis=-1)
        vector = self.whitening.fold(unit(whitened))[:, 0]
        degradation = np.mean([[self.gauge.degradation(self.encoder.supervector(a))] for a in clean], axis=0)
        return Voiceprint(vector, sketch, _norm(self.clips, sketch), self._ratios(clean), degradation)

    def read_voiceprint(self, data: bytes) -> Voiceprint:
        values, views = np.frombuffer(data, "<f4"), len(self.centre)
        sketch = self.centre.size
        norm = sketch + views * self.basis.shape[1]
        ratios = norm + 2 * views
        return Voiceprint(
            values[:sketch].reshape(views, -1),
            values[sketch:norm].reshape(views, -1),
            values[norm:ratios].reshape(2, views),
            values[ratios:-1].reshape(RESCORED_VIEWS, self.encoder.ubm.weights.shape[-1], -1),
            values[-1:],
        )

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


def query_vectors(supervectors: Floats, centre: Floats, width: int) -> Floats:
    """Centred, and scaled by a length that leaves out the long-term spectrum, which the room dominates."""
    centred = supervectors - centre
    shifts = centred[..., :-width]
    centred /= np.sqrt(np.vecdot(shifts, shifts))[..., None]
    return centred


def _norm(cohort: Floats, sketch: Floats) -> Floats:
    mean, deviation = cohort_statistics(np.matvec(cohort, sketch), COHORT_SHARE)
    return np.array([1 / deviation, mean / deviation])
