"""Scores a query against many voiceprints: everyone by their sketches, the nearest exactly, and a shortlist
by their GMMs. Shapes: S speakers, V views and then the student, R values in a sketch.
"""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from sid_desktop.arrays import Floats, Indices
from sid_desktop.embedding.space import Probe, Voiceprint
from sid_desktop.features.views import CEPSTRA
from sid_desktop.models.compensation import length

ALL_MEASURED_UP_TO = 16
MEASURED_FIRST, MEASURED_IN_DOUBT = 6, 40  # of the nearest sketches in a larger library
CLEAR_LEAD = 6.0  # of an exact score over the sketches that remain
NETWORK_MATCHES = 2  # are measured too
NETWORK_FEATURES = 3
USUAL_SPREAD = 3.0  # of different people's exact scores
_BLOCK_VALUES = 250_000  # stays in the processor's cache


class Gallery:
    def __init__(self, voiceprints: Sequence[Voiceprint]) -> None:
        """There must be at least one."""
        self.voiceprints = voiceprints
        self.sketches = np.stack([v.sketch for v in voiceprints], axis=1)  # (V, S, R)
        self.norms = np.stack([v.norm.T for v in voiceprints], axis=1).transpose(2, 0, 1).copy()  # (2, V, S)
        self.profiles = np.array([v.profile for v in voiceprints])
        self.qualities = np.array([v.quality for v in voiceprints])


class Comparison:
    """One query against a gallery. `matches` (S,) are the speaker network's scores, where there is one."""

    def __init__(self, gallery: Gallery, probe: Probe, matches: Floats | None = None) -> None:
        self._gallery, self._probe, self._matches = gallery, probe, matches
        self._gains, self._offsets = (gallery.norms + probe.norm[..., None]) / 2  # adaptive S-norm
        self._sketched = np.matvec(gallery.sketches, probe.sketch) * self._gains - self._offsets  # (V, S)
        self._averaging = np.full(len(probe.sketch), 1 / len(probe.sketch), np.float32)
        self.rough = self._averaging @ self._sketched  # (S,)
        self._cosines: dict[int, Floats] = {}
        self.nearest = self._nearest()  # the rows that may win, in order

    def _nearest(self) -> Indices:
        if (size := len(self.rough)) <= ALL_MEASURED_UP_TO:
            return np.arange(size)
        count = min(size, MEASURED_IN_DOUBT)
        nearest = self.rough.argpartition(-count)[-count:]
        nearest = nearest[self.rough[nearest].argsort()[::-1]]
        first, rest = nearest[:MEASURED_FIRST], nearest[MEASURED_FIRST:]
        lead = (self._averaging @ self._exact(first)).max()
        rows = {*first.tolist(), *rest[self.rough[rest] > lead - CLEAR_LEAD].tolist()}
        if self._matches is not None:
            rows.update(self._matches.argsort()[-NETWORK_MATCHES:].tolist())
        return np.array(sorted(rows))

    def features(self, rows: Indices) -> Floats:
        """(len(rows), F) for the calibration. The network's, if any, come last.

        A channel that two recordings share raises their score, whoever speaks. That shows as exact scores
        far above the sketches', as unusual profiles that agree, and as high scores for everyone else.
        """
        gallery, probe, exact = self._gallery, self._probe, self._exact(rows)
        profiles = gallery.profiles[rows]
        agreement = np.vecdot(profiles, probe.profile) / (length(profiles) * length(probe.profile))
        shared = np.array([*probe.quality, 1 / (len(self.rough) + 1)], np.float32)
        columns = [
            exact,
            self._sketched[:-1, rows],
            _company(self._sketched[-1], rows),
            _company(self.rough, rows),
            agreement.T,
            np.log(length(profiles - probe.profile)).T,
            gallery.qualities[rows].T,
            shared[:, None].repeat(len(rows), axis=1),
            self._rivals(rows, exact),
        ]
        if self._matches is not None:
            columns += [self._matches[None, rows], _company(self._matches, rows)]
        return np.concatenate(columns, dtype=np.float32).T

    def likelihood_ratios(self, rows: Indices) -> Floats:
        """The mean log-likelihood ratio of each speaker's GMMs to the background's, over all components.

        As only the means differ, a frame's ratio is the posterior-weighted sum of exp(linear term).
        """
        terms = self._probe.aligned.terms[:, : 1 + CEPSTRA]
        posteriors, voiceprints = self._probe.aligned.posteriors, self._gallery.voiceprints
        views, components, frames = posteriors.shape
        step = max(1, _BLOCK_VALUES // (components * frames))
        ratios = np.empty((views, len(rows), frames), np.float32)
        with np.errstate(over="ignore"):  # clipping the sums is far cheaper than clipping their terms
            for view, start in product(range(views), range(0, len(rows), step)):
                models = [voiceprints[row].ratios[view] for row in rows[start : start + step].tolist()]
                linear = (np.concatenate(models) @ terms[view]).reshape(-1, components, frames)
                np.einsum(
                    "sct,ct->st",
                    np.exp(linear, out=linear),
                    posteriors[view],
                    out=ratios[view, start : start + step],
                )
        return np.log(np.minimum(ratios, 1e20) + 1e-20).sum(axis=(0, 2)) / (views * frames)

    def _rivals(self, rows: Indices, exact: Floats) -> Floats:
        """(V + 3, len(rows)): the mean scores of the other nearest people, their spread, and the row's lead
        over them in units of that spread, as in T-norm. Few rivals say little, so these shrink to the usual.
        """
        count, others = len(self.nearest), self.nearest[:, None] != rows
        theirs = exact if rows is self.nearest else self._exact(self.nearest)
        scores, rivals = self._averaging @ theirs, others.sum(axis=0)
        sums = np.concatenate([theirs, [self.rough[self.nearest], scores, scores * scores]]) @ others
        mean = sums[-2] / np.maximum(rivals, 1)
        spread = np.sqrt(
            (np.maximum(sums[-1] - rivals * mean * mean, 0) + 2 * USUAL_SPREAD**2) / max(count, 2)
        )
        lead = (self._averaging @ exact - mean) * rivals / (rivals + 1) / spread
        return np.concatenate([sums[:-2] / (rivals + 1), [np.log(spread), lead]])

    def _exact(self, rows: Indices) -> Floats:
        """(V, len(rows)) normalised cosines, each computed once. The student's sketch is exact already."""
        for row in (listed := rows.tolist()):
            if row not in self._cosines:
                self._cosines[row] = np.vecdot(self._gallery.voiceprints[row].vector, self._probe.vector)
        cosines, scores = np.array([self._cosines[row] for row in listed]).T, self._sketched[:, rows]
        scores[:-1] = cosines * self._gains[:-1, rows] - self._offsets[:-1, rows]
        return scores


def _company(scores: Floats, rows: Indices) -> Floats:
    """(2, len(rows)): the others' mean score, and a runner-up's. Both are high among similar voices."""
    company = np.zeros((2, len(rows)), np.float32)
    company[0] = (scores.sum() - scores[rows]) / (len(scores) + 1)
    if len(scores) > 2:
        rank = -1 - max(round(math.log2(len(scores)) - 0.6), len(scores) // 40)  # fourth of 12, 13th of 500
        company[1] = np.partition(scores, rank)[rank]
    return company
