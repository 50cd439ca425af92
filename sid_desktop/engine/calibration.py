"""From scores to log-likelihood ratios, and from those to probabilities."""

from dataclasses import dataclass

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.models.compensation import length

EXTRA_STRANGERS = 3  # so that a library of one does not expect its owner half of the time
CROWDED_FROM = 100  # members. A larger library has closer lookalikes than the calibration's trials had
_LEAST_DOUBT = 1e-3  # no model deserves more trust than this


@dataclass(frozen=True, eq=False)
class Calibration:
    """Several fits, each linear in a comparison's features, with a hidden layer for how those interact.

    Shapes: F features, K fits, H hidden units.
    """

    least: Floats  # (F,): features are held to the range that the fits have seen
    most: Floats  # (F,)
    weights: Floats  # (F, K * (H + 1)); each fit's last column is its linear part
    biases: Floats  # (K * (H + 1),)
    outputs: Floats  # (2, K, H)
    usual_spread: float = 0.0  # of the fits' ratios: the lower quartile, where the speaker is the right one

    def terms(self, features: Floats) -> tuple[Floats, Floats]:
        """Each row's log-likelihood ratio before rescoring, and the weight that its GMMs' ratio then gets.

        The fits disagree on a comparison that is unlike those of training, and that counts against it.
        """
        llrs, spreads, gains = self.opinions(features)
        return llrs - spreads + self.usual_spread, np.logaddexp(0, gains)

    def opinions(self, features: Floats) -> tuple[Floats, Floats, Floats]:
        """For each row, the mean and the deviation of the fits' ratios, and the mean of their raw gains."""
        count = self.outputs.shape[1]
        sums = np.minimum(np.maximum(features, self.least), self.most) @ self.weights + self.biases
        sums = sums.reshape(len(features), 1, count, -1)
        found = np.vecdot(np.tanh(sums)[..., :-1], self.outputs)
        found[:, 0] += sums[:, 0, :, -1]
        llrs, gains = found.sum(axis=2).T / count
        return llrs, length(found[:, 0] - llrs[:, None]) / count**0.5, gains


def probabilities(llrs: Floats) -> tuple[Floats, float]:
    """Each speaker's probability, and a stranger's.

    Beforehand a stranger is a little likelier than the whole library, so a larger one needs more evidence.
    """
    odds = np.exp(np.minimum(llrs, 300), dtype=np.float64)
    if not (total := float(odds.sum())):
        return odds, 1.0
    strangers = (len(odds) + EXTRA_STRANGERS) * max(len(odds) / CROWDED_FROM, 1)
    stranger = max(strangers / (strangers + total), _LEAST_DOUBT)
    return odds * ((1 - stranger) / total), stranger
