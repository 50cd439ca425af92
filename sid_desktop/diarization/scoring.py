"""How likely two pieces of speech are to be one person's, as log-likelihood ratios."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats, Indices
from sid_desktop.diarization.parameters import Parameters
from sid_desktop.diarization.stretch import Stretch
from sid_desktop.engine.calibration import EXTRA_STRANGERS
from sid_desktop.models.compensation import unit

LINK_REACH_SECONDS = 4.5  # the segmenter's windows overlap by no more, so it forgets who was on a track
HALF_CENTRED_SECONDS = 8  # the mean of a little speech is mostly that speech itself
LEAST_DOUBT = 1e-3  # so that the library alone never forbids a merge
LINK_CONSTANTS = 0, 3  # the places of the constant terms in `link_features`


class Links(NamedTuple):
    """What the segmenter says of neighbouring stretches."""

    earlier: Indices
    later: Indices
    llrs: Floats


class Centring:
    """Gives the vectors by which the stretches of one recording are compared."""

    def __init__(self, stretches: Sequence[Stretch], parameters: Parameters) -> None:
        seconds = np.array([stretch.seconds for stretch in stretches], np.float32)
        weights = parameters.centring * seconds / (seconds.sum() + HALF_CENTRED_SECONDS)
        self._means = [weights @ part for part in _parts(stretches)] if stretches else [0, 0]
        self._timbre_weight = parameters.timbre_weight

    def vectors(self, stretches: Sequence[Stretch]) -> Floats:
        """(stretches, values), each as long as its stretch has seconds, so that sums are weighted."""
        embeddings, timbres = map(unit, map(np.subtract, _parts(stretches), self._means))
        seconds = np.array([[stretch.seconds] for stretch in stretches], np.float32)
        return seconds * unit(np.hstack([embeddings, self._timbre_weight * timbres]))


def _parts(stretches: Sequence[Stretch]) -> tuple[Floats, Floats]:
    return np.array([s.embedding for s in stretches]), np.array([s.timbre for s in stretches])


def voice_features(cosines: Floats, seconds: Floats, other_seconds: Floats, half: float) -> list[Floats]:
    """Noise shrinks the cosine of two embeddings by the geometric mean of their reliabilities.

    So the ratio is linear in the cosine, with a slope and an offset that depend on that mean. It levels off
    for long speech, where a PLDA's would grow without end and split one person in two.
    """
    shrinkage = np.sqrt(seconds / (seconds + half) * other_seconds / (other_seconds + half))
    powers = [np.ones_like(shrinkage), shrinkage, shrinkage * shrinkage]
    return [*powers, *(cosines * power for power in powers)]


def voice_llrs(cosines: Floats, seconds: Floats, other_seconds: Floats, parameters: Parameters) -> Floats:
    features = voice_features(cosines, seconds, other_seconds, parameters.half_reliable_seconds)
    return np.add.reduce(np.broadcast_arrays(*map(np.multiply, parameters.voice_weights, features)))


def name_profiles(evidence: Floats) -> Floats:
    """(clusters, M + 1) rows, whose dot products are the likelihood ratios of being one member, or no member.

    `evidence` has the sums of each cluster's ratios for the M members, and last how many stretches gave them.
    One voice's stretches err alike, so however many there are, they count for less than two.
    """
    members, counts = evidence.shape[1] - 1, evidence[:, -1:]
    prior = np.r_[np.ones(members), members + EXTRA_STRANGERS] / (2 * members + EXTRA_STRANGERS)
    llrs = np.c_[2 * evidence[:, :-1] / (counts + 1), 0 * counts]
    joint = prior * np.exp(llrs.clip(-60, 60))
    posteriors = (1 - LEAST_DOUBT) * joint / joint.sum(axis=1, keepdims=True) + LEAST_DOUBT * prior
    return posteriors / np.sqrt(prior)


def link_features(earlier: Stretch, later: Stretch) -> list[float]:
    gap = later.start - earlier.end
    pause = math.log1p(10 * max(gap, 0))
    if earlier.track == later.track:
        return [1, pause, gap <= 0, 0, 0, 0, 0]
    overlap = math.log1p(10 * max(min(earlier.end, later.end) - later.start, 0))
    # An overlapped stretch sounds like the voice over it, which is no sign that the two are one.
    return [0, 0, 0, 1, pause, overlap, overlap > 0 and (earlier.overlapped or later.overlapped)]


def neighbours(stretches: Sequence[Stretch]) -> list[tuple[int, int]]:
    """Pairs each stretch with the one before it on each track of its source."""
    latest: dict[tuple[int, int], int] = {}
    pairs = []
    for row, stretch in sorted(enumerate(stretches), key=lambda item: item[1].start):
        pairs += [(before, row) for before in latest.values() if are_linked(stretches[before], stretch)]
        latest[stretch.source, stretch.track] = row
    return pairs


def are_linked(earlier: Stretch, later: Stretch) -> bool:
    return earlier.source == later.source and later.start - earlier.end < LINK_REACH_SECONDS


def links_of(stretches: Sequence[Stretch], parameters: Parameters) -> Links:
    pairs = neighbours(stretches)
    features = np.array([link_features(stretches[a], stretches[b]) for a, b in pairs])
    llrs = features.reshape(-1, len(parameters.link_weights)) @ parameters.link_weights
    earlier, later = np.array(pairs, np.intp).reshape(-1, 2).T
    return Links(earlier, later, llrs)


def link_messages(llrs: Floats, posteriors: Floats) -> Floats:
    """(links, voices): what each link adds to the log odds, given the posteriors at its other end."""
    return np.log1p(np.expm1(llrs.clip(-20, 20))[:, None] * posteriors)
