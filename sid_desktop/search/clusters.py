"""Speaker-model clustering (equations 5 to 7 of Zeinali, Sameti and Hadian, after Apsingekar and De Leon)."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from sid_desktop.arrays import Flags, Floats, Indices
from sid_desktop.models.bank import GmmBank
from sid_desktop.models.gmm import Gmm
from sid_desktop.progress import Progress, silent
from sid_desktop.search.protocol import Query, Recall, Shortlist, afresh
from sid_desktop.settings import SearchOptions

SHARE_SEARCHED = 0.2  # of the clusters, unless the options give a number
FEWEST_SEARCHED = 3
ROUNDS = 5
SAMPLE_FRAMES = 400  # of each speaker's enrollment, for equation 6


def sample(frames: Floats) -> Floats:
    return frames[:: math.ceil(len(frames) / SAMPLE_FRAMES)].copy()


class ClusterSearch:
    """K-means over speakers, in which a cluster's centre is one of its members.

    `samples` holds a `sample` of each speaker's enrollment. The options' cluster size is the average one.
    """

    def __init__(
        self,
        models: Sequence[Gmm],
        samples: Sequence[Floats],
        options: SearchOptions,
        progress: Progress = silent,
        seed: int = 0,
        recall: Recall = afresh,
    ) -> None:
        self._bank = GmmBank(models)
        count = math.ceil(len(models) / options.cluster_size)
        self._searched = options.clusters_searched or max(FEWEST_SEARCHED, math.ceil(SHARE_SEARCHED * count))
        self.labels, centres = recall(partial(self._cluster, models, samples, count, seed, progress)).T
        self.representatives = np.empty(count, np.intp)
        self.representatives[self.labels] = centres

    def _cluster(
        self, models: Sequence[Gmm], samples: Sequence[Floats], count: int, seed: int, progress: Progress
    ) -> Indices:
        """(S, 2): each speaker's cluster, and the row of its centre."""
        vectors = np.stack([model.weights @ model.means for model in models])  # equation 5
        central = np.random.default_rng(seed).choice(len(models), count, replace=False)
        for done in range(ROUNDS):
            centres, labels = central, np.empty(len(models), np.intp)
            for row, frames in enumerate(samples):
                progress(done * len(models) + row, ROUNDS * len(models))
                # Equation 6, less the speaker's own likelihood, which is the same for every cluster.
                labels[row] = self._bank.scores(frames, centres).argmax()
            labels[centres] = np.arange(count)  # so that no cluster is empty
            central = np.array([_most_central(vectors, labels == label) for label in range(count)])
            if np.array_equal(central, centres):
                break
        return np.column_stack([labels, centres[labels]])

    def shortlist(self, query: Query) -> Shortlist:
        scores = self._bank.scores(np.concatenate(query.utterances), self.representatives)  # equation 7
        best = np.argsort(-scores)[: self._searched]
        return Shortlist(np.flatnonzero(np.isin(self.labels, best)), -scores[self.labels])


def _most_central(vectors: Floats, is_member: Flags) -> int:
    members = vectors[is_member].astype(np.float64)  # two members tie exactly, and rounding must not choose
    return np.flatnonzero(is_member)[np.square(members - members.mean(axis=0)).sum(axis=1).argmin()]
