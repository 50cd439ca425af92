"""From stretches to voices: agglomeration proposes the voices, and belief propagation reassigns.

Shapes: N stretches, V voices, E values in an embedding, M members of the library.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sid_desktop.arrays import Floats, Indices
from sid_desktop.diarization.parameters import Parameters
from sid_desktop.diarization.scoring import (
    Centring,
    Links,
    link_messages,
    links_of,
    name_profiles,
    voice_llrs,
)
from sid_desktop.diarization.stretch import Stretch

BLOCK = 250  # stretches that are agglomerated at once, so that time grows only linearly
MOST_VOICES = 100
REASSIGNMENTS, PROPAGATIONS = 2, 4
NOBODY = -1  # the label of a stretch that is in no cluster
_TINY = 1e-9


def cluster(
    stretches: Sequence[Stretch],
    parameters: Parameters,
    speakers: int | None = None,
    llrs: Sequence[Floats] = (),
) -> Floats:
    """(N, V + 1): the probability that a stretch is each voice's, or, last, someone else's.

    Each voice is the likeliest for at least one stretch. `llrs` are each stretch's (M,) for the members.
    """
    if not stretches:
        return np.zeros((0, 1))
    clustering = _Clustering(stretches, parameters, np.reshape(llrs, (len(stretches), -1)))
    posteriors = clustering.find_voices()
    return clustering.exactly(speakers, labels_of(posteriors)) if speakers else posteriors


def labels_of(posteriors: Floats) -> Indices:
    labels = posteriors.argmax(axis=1)
    return np.where(labels == posteriors.shape[1] - 1, NOBODY, labels)


def members_of(stretches: Sequence[Stretch], posteriors: Floats) -> list[list[Stretch]]:
    """Each voice's stretches."""
    voices: list[list[Stretch]] = [[] for _ in range(posteriors.shape[1])]
    for stretch, label in zip(stretches, posteriors.argmax(axis=1).tolist(), strict=True):
        voices[label].append(stretch)
    return voices[:-1]


def assignment_logits(llrs: Floats, sizes: Floats, parameters: Parameters) -> Floats:
    """(N, V) ratios and the voices' seconds -> (N, V + 1) log odds, with the priors.

    As in a Chinese restaurant process, a newcomer grows less likely as the voices' minutes add up.
    """
    newcomer = np.full((len(llrs), 1), parameters.newcomer_bias)
    return np.hstack([llrs + parameters.share_weight * np.log(sizes / 60 + _TINY), newcomer])


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def propagate(logits: Floats, links: Links) -> Floats:
    """Loopy belief propagation over the links. On one track alone, this is forward-backward."""
    earlier, later, llrs = links
    senders, receivers, llrs = np.r_[earlier, later], np.r_[later, earlier], np.r_[llrs, llrs]
    beliefs, messages = logits, np.zeros((len(llrs), logits.shape[1]))
    for _ in range(PROPAGATIONS):
        opinions = softmax(beliefs[senders] - np.roll(messages, len(earlier), axis=0))
        messages[:, :-1] = link_messages(llrs, opinions[:, :-1])
        np.add.at(beliefs := logits.copy(), receivers, messages)
    return softmax(beliefs)


class _Clustering:
    def __init__(self, stretches: Sequence[Stretch], parameters: Parameters, llrs: Floats) -> None:
        self._parameters, self._links = parameters, links_of(stretches, parameters)
        self._seconds = np.array([stretch.seconds for stretch in stretches])
        self._vectors = Centring(stretches, parameters).vectors(stretches)  # (N, E)
        self._llrs = np.c_[llrs, llrs.any(axis=1)]  # (N, M + 1): the last column counts the scored ones

    def find_voices(self) -> Floats:
        """Reassignment makes the clusters purer, which may show that two of them are one."""
        labels = labels_of(self.reassign(self.agglomerate_blocks()))
        return self.reassign(self.agglomerate(labels))

    def exactly(self, speakers: int, labels: Indices) -> Floats:
        """Splits more and more readily until there are enough voices, and then merges the closest."""
        least = self._parameters.least_voice_seconds
        self._parameters = replace(self._parameters, newcomer_bias=-np.inf)
        for reluctance in (1, 2, 3, 4, 6, 8, 11, 15, 20):
            if (self.sizes(labels) >= least).sum() >= speakers:
                break
            labels = self.agglomerate_blocks(reluctance)
        labels = self.largest(labels, max(speakers, int((self.sizes(labels) >= least).sum())))
        return self.reassign(self.agglomerate(labels, until=speakers), keep_all=True)

    def agglomerate_blocks(self, reluctance: float = 0) -> Indices:
        """Each block of stretches joins the clusters of the blocks before it."""
        labels = np.full(len(self._seconds), NOBODY)
        sums = self._vectors[:0]
        for start in range(0, len(labels), BLOCK):
            block = self._vectors[start : start + BLOCK]
            labels[start : start + BLOCK] = len(sums) + np.arange(len(block))
            sums = np.concatenate([sums, block])
            merged = self._merge(labels, sums, reluctance=reluctance)
            kept = np.argsort(-np.bincount(merged, self.sizes(labels)), kind="stable")[:MOST_VOICES]
            membership = merged == kept[:, None]
            labels = _renumbered(labels, np.where(membership.any(axis=0), membership.argmax(axis=0), NOBODY))
            sums = membership.astype(sums.dtype) @ sums
        return labels

    def agglomerate(self, labels: Indices, until: int | None = None) -> Indices:
        return _renumbered(labels, self._merge(labels, self._sums(labels), until))

    def largest(self, labels: Indices, count: int) -> Indices:
        ranks = np.argsort(-self.sizes(labels), kind="stable").argsort()
        return _renumbered(labels, np.where(ranks < count, ranks, NOBODY))

    def sizes(self, labels: Indices) -> Floats:
        return np.bincount(labels + 1, self._seconds)[1:].astype(np.float64)

    def reassign(self, labels: Indices, keep_all: bool = False) -> Floats:
        """(N, V + 1) posteriors. With `keep_all`, a voice that would lose all its stretches keeps them."""
        for _ in range(REASSIGNMENTS):
            posteriors = propagate(self._logits(labels), self._links)
            lost = np.setdiff1d(np.arange(posteriors.shape[1] - 1), posteriors.argmax(axis=1))
            if keep_all:
                stays = np.isin(labels, lost)
                posteriors[stays] = (posteriors[stays] + 2 * np.eye(posteriors.shape[1])[labels[stays]]) / 3
                lost = np.setdiff1d(lost, posteriors.argmax(axis=1))
            posteriors = np.delete(posteriors, lost, axis=1)
            labels = labels_of(posteriors)
        return posteriors / posteriors.sum(axis=1, keepdims=True)

    def _sums(self, labels: Indices) -> Floats:
        return (labels == np.arange(labels.max() + 1)[:, None]).astype(self._vectors.dtype) @ self._vectors

    def _logits(self, labels: Indices) -> Floats:
        """Each stretch is compared with its own voice as that would be without it."""
        sums, seconds = self._sums(labels), self._seconds[:, None]
        own = labels[:, None] == np.arange(len(sums))
        products = self._vectors @ sums.T - own * seconds**2
        squares = np.vecdot(sums, sums) - own * (2 * products + seconds**2)
        sizes = np.maximum(self.sizes(labels) - own * seconds, 0)
        cosines = products / (seconds * np.sqrt(np.maximum(squares, _TINY)))
        llrs = voice_llrs(cosines.clip(-1, 1), seconds, sizes, self._parameters)
        logits = assignment_logits(llrs, sizes, self._parameters)
        # A stretch that is a voice by itself is the newcomer.
        rows, voices = (own & (sizes < 1e-6)).nonzero()
        logits[rows, voices], logits[rows, -1] = np.maximum(logits[rows, -1], -50), -np.inf
        return logits

    def _merge(
        self, labels: Indices, sums: Floats, until: int | None = None, reluctance: float = 0
    ) -> Indices:
        """A new number for each cluster. The likeliest pairs merge into a tree, which is cut at its best.

        So an unlikely merge stands if later ones make up for it, as when lone words add up to a voice.
        """
        parameters, count = self._parameters, len(sums)
        if count < 2:
            return np.arange(count)
        sizes, counts = self.sizes(labels), np.bincount(labels + 1)[1:]
        products, links = (sums @ sums.T).astype(np.float64), np.zeros((count + 1, count + 1))
        np.add.at(links, (labels[self._links.earlier], labels[self._links.later]), self._links.llrs)
        links = (links + links.T)[:count, :count]
        evidence = np.zeros((count, self._llrs.shape[1]))
        np.add.at(evidence, labels[labels != NOBODY], self._llrs[labels != NOBODY])
        profiles = name_profiles(evidence)
        merged, subtrees, gone = np.arange(count), np.arange(count), np.zeros(count, bool)
        gains = np.zeros(count)  # of each subtree as one voice, over its best cut

        def log_odds(rows: Indices) -> Floats:
            lengths, own = np.sqrt(products.diagonal()) + _TINY, sizes[rows, None]
            odds = voice_llrs(products[rows] / (lengths[rows, None] * lengths), own, sizes, parameters)
            odds += parameters.link_share * links[rows] / np.minimum(counts[rows, None], counts)
            odds += parameters.name_weight * np.log(profiles[rows] @ profiles.T)
            odds += parameters.merge_bias + parameters.size_weight * np.log(np.maximum(own, sizes))
            odds[:, gone] = odds[np.arange(len(rows)), rows] = -np.inf
            return odds

        odds = log_odds(np.arange(count))
        for _ in range(count - (until or 1)):
            kept, joined = divmod(int(odds.argmax()), count)
            gain = gains[kept] + gains[joined] + odds[kept, joined] - reluctance
            subtrees[subtrees == joined], gone[joined], gains[kept] = kept, True, min(gain, 0)
            if until or gain >= 0:
                merged[subtrees == kept] = kept
            for values in (products, products.T, links, links.T, sizes, counts, evidence):
                values[kept] += values[joined]
            profiles[kept] = name_profiles(evidence[kept, None])
            odds[joined] = odds[:, joined] = -np.inf
            odds[kept] = odds[:, kept] = log_odds(np.array([kept]))[0]
        return np.unique(merged, return_inverse=True)[1]


def _renumbered(labels: Indices, numbers: Indices) -> Indices:
    return np.append(numbers, NOBODY)[labels]
