"""From speech to MAP supervectors. Shapes: V views, C components, D dimensions, T frames, N = C * D."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.embedding.speech import Speech
from sid_desktop.models.gmm import Gmm, expand, map_means, normalise

QUERY_RELEVANCE = 4.0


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
    profile_mean: Floats  # (2, P), of clean speech
    profile_deviation: Floats  # (2, P)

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
        """(V, N)"""
        shifts = map_means(self.ubm, aligned.counts, aligned.sums, relevance) - self.ubm.means
        return (shifts * self._scale).reshape(len(shifts), -1)

    def profile(self, speech: Speech) -> Floats:
        """(2, P): how the speech's channel profile differs from the usual, in standard deviations."""
        return (speech.profile - self.profile_mean) / self.profile_deviation
