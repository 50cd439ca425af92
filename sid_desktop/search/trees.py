"""HMC and OHMC: per UBM component, a tree of super-speakers over the speakers' Gaussians."""

from functools import partial

import numpy as np

from sid_desktop.arrays import Floats, Indices
from sid_desktop.models.agglomeration import hmc_groups, moment_match, ohmc_groups
from sid_desktop.models.gmm import Gmm, expand
from sid_desktop.progress import Progress, silent
from sid_desktop.search.frame_scores import FrameSearch
from sid_desktop.search.protocol import Recall, afresh
from sid_desktop.settings import SearchOptions

GROUPINGS = {"hmc": hmc_groups, "ohmc": ohmc_groups}
_NOBODY = -1


class TreeSearch(FrameSearch):
    """A frame searches the tree of its best UBM component.

    The members of the best clusters get their own likelihood, and everyone else their super-speaker's.
    Trees have K clusters of M members at most, and are padded to that.
    """

    def __init__(
        self,
        ubm: Gmm,
        means: Floats,
        options: SearchOptions,
        progress: Progress = silent,
        recall: Recall = afresh,
    ) -> None:
        super().__init__(ubm, means, options)
        _, components, dimensions = means.shape
        self._cluster_of = recall(partial(self._group, means, progress)).T.copy()
        self.trees = [
            [np.flatnonzero(labels == k).tolist() for k in range(labels.max() + 1)]
            for labels in self._cluster_of
        ]

        width = max(map(len, self.trees))
        depth = max(len(group) for tree in self.trees for group in tree)
        self._members = np.full((components, width, depth), _NOBODY)
        supers = np.stack([ubm.means, ubm.variances])[:, :, None].repeat(width, axis=2)
        for c, tree in enumerate(self.trees):
            for k, group in enumerate(tree):
                self._members[c, k, : len(group)] = group
                supers[:, c, k] = moment_match(means[group, c], ubm.variances[c])
        densities = Gmm(ubm.weights.repeat(width), *supers.reshape(2, -1, dimensions)).coefficients
        self._super_ratios = densities.reshape(components, width, -1) - ubm.coefficients[:, None]
        self._is_cluster = self._members[:, :, 0] != _NOBODY

    def _group(self, means: Floats, progress: Progress) -> Indices:
        """(S, C): each speaker's cluster in each tree."""
        labels, grouping = np.empty(means.shape[:2], np.intp), GROUPINGS[self._options.method]
        for c, variances in enumerate(self._ubm.variances):
            progress(c, len(self._ubm.variances))
            for k, group in enumerate(grouping(means[:, c], variances, self._options.cluster_size)):
                labels[group, c] = k
        return labels

    def _descend(self, frames: Floats) -> tuple[Indices, Floats, Indices]:
        """Each frame's component (T,), its super-speakers' ratios (T, K), and its best clusters (T, k)."""
        best = self._ubm.log_joint(frames).argmax(axis=0)
        supers = np.einsum("tkd,td->tk", self._super_ratios[best], expand(frames).T)
        order = np.argsort(np.where(self._is_cluster[best], -supers, np.inf), axis=1)
        return best, supers, order[:, : self._options.clusters_searched or 1]

    def _total_ratios(self, frames: Floats) -> Floats:
        best, supers, searched = self._descend(frames)
        by_component = np.eye(len(self.trees), dtype=np.float32)[best].T @ supers
        totals = np.take_along_axis(by_component, self._cluster_of, axis=1).sum(axis=0)
        affine = np.column_stack([frames, np.ones_like(frames[:, 0])])
        for clusters in searched.T:
            members = self._members[best, clusters]
            own = np.einsum("tmd,td->tm", self._ratios[best[:, None], members], affine)
            gains, real = own - np.take_along_axis(supers, clusters[:, None], axis=1), members != _NOBODY
            totals += np.bincount(members[real], gains[real], minlength=len(totals))
        return totals

    def gaussians_per_frame(self, frames: Floats) -> float:
        """The super-speakers and speakers that a frame visits, on average, after the UBM."""
        best, _, searched = self._descend(frames)
        leaves = np.count_nonzero(self._members[best[:, None], searched] != _NOBODY)
        return float(self._is_cluster[best].sum() + leaves) / len(frames)
