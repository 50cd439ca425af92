"""Divides a few minutes of audio among its voices, without asking who they are."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from sid_desktop.arrays import Flags, Floats, Indices
from sid_desktop.embedding.speech import Speech
from sid_desktop.engine.identifier import Identifier
from sid_desktop.features import FRAME_RATE, Frames
from sid_desktop.features.views import view_features
from sid_desktop.live.joining import LONGEST_PAUSE_SECONDS, without_stray_sounds
from sid_desktop.models.gmm import Gmm, map_means

# Spans in frames.
WINDOW, STEP, CELL = 150, 75, 10
LEAST_VOICE, MARGIN = 200, 130

MOST_VOICES = 40
SAME_WINDOWS, SAME_VOICE = -1.0, 0.5  # the resemblance from which windows, and segments, are one voice
ROOM_DISCOUNT = 0.5  # all of the mean would also take away a lone speaker's voice
SWITCH_COST, SWITCH_COST_AT_PAUSE = 8.0, 4.0  # in log-likelihood, with each cell counted as one frame
RELEVANCE = 8.0
QUIET_SHARE = 0.1  # the quietest frames pass for pauses, which echo and noise hide from the VAD


def find_segments(identifier: Identifier, frames: Frames) -> list[slice]:
    """Spans of one voice each.

    Clustered windows give rough models of the voices, which place the changes finely. The segments so found
    are purer than windows, so they are clustered in turn, and the changes are placed again.
    """
    if not len(spoken := without_stray_sounds(frames.speech.nonzero()[0])):
        return []
    speech, pauses = frames[spoken], np.diff(spoken, prepend=spoken[0]) - 1
    labels = np.zeros(len(spoken), np.intp)
    if len(spoken) >= 2 * WINDOW:
        assigner = _Assigner(identifier.space.encoder.ubm, speech.energies, pauses > 0)
        windows = [
            Speech.of(speech[start : start + WINDOW]) for start in range(0, len(spoken) - WINDOW + 1, STEP)
        ]
        nearest = np.clip((np.arange(len(spoken)) - (WINDOW - STEP) // 2) // STEP, 0, len(windows) - 1)
        runs = _runs(assigner.assign(group(identifier, windows, SAME_WINDOWS)[nearest]), pauses)
        clusters = group(identifier, [Speech.of(speech[start:stop]) for start, stop in runs], SAME_VOICE)
        labels = assigner.assign(np.repeat(clusters, [stop - start for start, stop in runs]))
    return [slice(int(spoken[start]), int(spoken[stop - 1]) + 1) for start, stop in _runs(labels, pauses)]


def group(identifier: Identifier, speeches: Sequence[Speech], least_resemblance: float) -> Indices:
    """A cluster number for each, by average linkage."""
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(speeches) < 2:
        return np.zeros(len(speeches), np.intp)
    # Among few, the mean is mostly each one's own sound, and to remove it would push them all apart.
    discount = ROOM_DISCOUNT * min(1, (len(speeches) - 2) / 20)
    pairs = identifier.affinity(speeches, discount)[np.triu_indices(len(speeches), 1)].astype(np.float64)
    top = max(pairs.max(), least_resemblance)
    return fcluster(linkage(top - pairs, "average"), top - least_resemblance, "distance") - 1


def _runs(labels: Indices, pauses: Indices) -> list[tuple[int, int]]:
    cuts = (np.diff(labels) != 0) | (pauses[1:] > LONGEST_PAUSE_SECONDS * FRAME_RATE)
    return list(pairwise([0, *(cuts.nonzero()[0] + 1).tolist(), len(labels)]))


class _Assigner:
    """Adapts a GMM to each voice of a rough labelling, and labels the frames anew by those."""

    def __init__(self, ubm: Gmm, energies: Floats, after_pause: Flags) -> None:
        self._ubm, self._features = ubm, view_features(energies)[:, ::2].copy()  # neighbours say the same
        self._posteriors, self._nobody = ubm.posteriors(self._features), self._scores(ubm)
        self._cells = np.union1d(np.arange(0, len(energies), CELL), after_pause.nonzero()[0])
        levels = np.convolve(np.log(energies).mean(axis=1), np.ones(CELL), "same")
        quiet = after_pause | (levels < np.quantile(levels, QUIET_SHARE))
        self._costs = np.where(quiet[self._cells], SWITCH_COST_AT_PAUSE, SWITCH_COST)

    def assign(self, labels: Indices) -> Indices:
        """Frames that fit none of the voices get a label of their own."""
        sizes, core = np.bincount(labels), np.zeros(len(labels), bool)
        # A model that had learnt the frames beside a change would only confirm where it lies.
        for start, stop in _runs(labels, np.zeros_like(labels)):
            margin = min(MARGIN, (stop - start) // 4)
            core[start + margin : stop - margin] = True
        voices = [voice for voice in np.argsort(-sizes)[:MOST_VOICES] if sizes[voice] >= LEAST_VOICE]
        scores = [self._scores(self._adapted((core & (labels == voice))[::2])) for voice in voices]
        by_frame = np.repeat([*scores, self._nobody], 2, axis=1)[:, : len(labels)]
        path = _viterbi(np.add.reduceat(by_frame, self._cells, axis=1).T / CELL, self._costs)
        return np.repeat(path, np.diff(self._cells, append=len(labels)))

    def _adapted(self, own: Flags) -> Gmm:
        posteriors = self._posteriors[..., own]
        means = map_means(self._ubm, posteriors.sum(axis=-1), posteriors @ self._features[:, own], RELEVANCE)
        return replace(self._ubm, means=means)

    def _scores(self, model: Gmm) -> Floats:
        return model.log_likelihoods(self._features).mean(axis=0)


def _viterbi(scores: Floats, switch_costs: Floats) -> Indices:
    """The best state for each of (steps, states), where a change of state costs that step's amount."""
    states = np.arange(scores.shape[1])
    totals, origins = np.zeros(len(states)), np.empty(scores.shape, np.intp)
    for step, (score, cost) in enumerate(zip(scores, switch_costs, strict=True)):
        best = totals.argmax()
        origins[step] = np.where(totals >= totals[best] - cost, states, best)
        totals = np.maximum(totals, totals[best] - cost) + score
    path = [int(totals.argmax())]
    for step in range(len(scores) - 1, 0, -1):
        path.append(origins.item(step, path[-1]))
    return np.array(path[::-1])
