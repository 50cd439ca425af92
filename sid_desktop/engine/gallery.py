"""Scores a query against many voiceprints: everyone cheaply, and a shortlist by their GMMs."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from sid_desktop.arrays import Floats, Indices
from sid_desktop.embedding.space import RESCORED_VIEWS, RESCORED_WIDTH, Probe, Voiceprint
from sid_desktop.engine.calibration import Conditions
from sid_desktop.features.views import VIEWS

MEASURED_FIRST, MEASURED_IN_DOUBT = 6, 40  # of the nearest sketches, are measured exactly
CLEAR_LEAD = 6.0  # of an exact score over the sketches that remain
RATIO_WEIGHT = 1.5
_AVERAGE = np.full(len(VIEWS), 0.5 / len(VIEWS), np.float32)  # over both sides and all views
_BLOCK_VALUES = 250_000  # stays in the processor's cache


class Gallery:
    def __init__(self, voiceprints: Sequence[Voiceprint]) -> None:
        """There must be at least one."""
        self._voiceprints = voiceprints
        self._sketches = np.stack([v.sketch for v in voiceprints], axis=1)  # (V, S, R)
        self._norms = np.stack([v.norm for v in voiceprints], axis=1)  # (2, S, V)
        self._degradation = np.concatenate([v.degradation for v in voiceprints])

    def conditions(self, probe: Probe) -> Conditions:
        speech = probe.aligned.speech
        return Conditions(
            speech.seconds, speech.narrowness, probe.degradation, self._degradation, probe.monotony
        )

    def similarities(self, probe: Probe) -> Floats:
        """(S,) normalised cosine scores: exact for the nearest few, and from the sketches for the rest."""
        everyone = len(self._voiceprints)
        if everyone <= MEASURED_FIRST:
            return self._exact(probe, np.arange(everyone))
        scores = _normalised(np.matvec(self._sketches, probe.sketch).T, self._norms, probe)
        count = min(everyone, MEASURED_IN_DOUBT)
        nearest = scores.argpartition(-count)[-count:]
        nearest = nearest[scores[nearest].argsort()[::-1]]
        first, rest = nearest[:MEASURED_FIRST], nearest[MEASURED_FIRST:]
        scores[first] = exact = self._exact(probe, first)
        if len(rivals := rest[scores[rest] > exact.max() - CLEAR_LEAD]):
            scores[rivals] = self._exact(probe, rivals)
        return scores

    def rescore(self, probe: Probe, similarities: Floats, rows: Indices) -> Floats:
        """(S,) final scores. Those off the shortlist get the worst likelihood ratio on it, and no gain."""
        ratios = ratio_weight(probe) * self._likelihood_ratios(probe, rows)
        scores = similarities + min(ratios.min(), 0)
        scores[rows] = self._exact(probe, rows) + ratios
        return scores

    def _exact(self, probe: Probe, rows: Indices) -> Floats:
        cosines = np.array([np.vecdot(self._voiceprints[row].vector, probe.vector) for row in rows.tolist()])
        return _normalised(cosines, self._norms[:, rows], probe)

    def _likelihood_ratios(self, probe: Probe, rows: Indices) -> Floats:
        """The mean log-likelihood ratio of each speaker's GMMs to the background's, over all components.

        As only the means differ, a frame's ratio is the posterior-weighted sum of exp(linear term).
        """
        terms = probe.aligned.terms[:, : 1 + RESCORED_WIDTH]
        posteriors = probe.aligned.posteriors[:RESCORED_VIEWS]
        views, components, frames = posteriors.shape
        step = max(1, _BLOCK_VALUES // (components * frames))
        ratios = np.empty((views, len(rows), frames), np.float32)
        with np.errstate(over="ignore"):  # clipping the sums is far cheaper than clipping their terms
            for view, start in product(range(views), range(0, len(rows), step)):
                models = [self._voiceprints[row].ratios[view] for row in rows[start : start + step].tolist()]
                linear = (np.concatenate(models) @ terms[view]).reshape(-1, components, frames)
                np.einsum(
                    "sct,ct->st",
                    np.exp(linear, out=linear),
                    posteriors[view],
                    out=ratios[view, start : start + step],
                )
        return np.log(np.minimum(ratios, 1e20) + 1e-20).sum(axis=(0, 2)) / (views * frames)


def ratio_weight(probe: Probe) -> float:
    """The GMMs know only the enrollment's own room, so they count for less in a harsh one."""
    return RATIO_WEIGHT * max(1 - probe.degradation, 0)


def _normalised(cosines: Floats, norms: Floats, probe: Probe) -> Floats:
    """(S, V) -> (S,): adaptive S-norm, averaged over the views."""
    gain, offset = norms + probe.norm[:, None]
    return (cosines * gain - offset) @ _AVERAGE
