"""Pruning by the distance between adapted models (Zeinali, Sameti and Hadian, section III)."""

from collections.abc import Iterable, Sequence

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.models.adaptation import adapt_means
from sid_desktop.models.distances import MEASURES
from sid_desktop.models.gmm import Gmm
from sid_desktop.search.protocol import Query, Shortlist
from sid_desktop.search.ranking import nearest
from sid_desktop.settings import SearchOptions


def reference_models(ubm: Gmm, utterances: Sequence[Floats], adaptation: str) -> Floats:
    """(R, C, D): the adapted means of each utterance."""
    return np.stack([adapt_means(ubm, frames, adaptation) for frames in utterances])


class DistanceSearch:
    """Each enrollment utterance is a reference model, and the distances of a query's utterances add up."""

    def __init__(self, ubm: Gmm, references: Iterable[Floats], options: SearchOptions) -> None:
        """Takes each speaker's `reference_models`."""
        self._ubm, self._options = ubm, options
        self._measure = MEASURES[options.distance](ubm, references)

    def distances(self, utterances: Sequence[Floats]) -> Floats:
        models = reference_models(self._ubm, utterances, self._options.adaptation)
        return np.sum([self._measure(means) for means in models], axis=0)

    def shortlist(self, query: Query) -> Shortlist:
        return nearest(self.distances(query.utterances), self._options.shortlist)
