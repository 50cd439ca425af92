"""From scores to log-likelihood ratios, and from those to probabilities."""

from dataclasses import dataclass

import numpy as np

from sid_desktop.arrays import Floats

EXTRA_STRANGERS = 3  # so that a library of one does not expect its owner half of the time
_LEAST_DOUBT = 1e-3  # no model deserves more trust than this


@dataclass(frozen=True, eq=False)
class Calibration:
    """Linear in a comparison's features, with one hidden layer for how they bear on each other.

    Shapes: F features, H hidden units.
    """

    least: Floats  # (F,): features are held to the range that the fit has seen
    most: Floats  # (F,)
    weights: Floats  # (F, H + 1); the last column is the linear part
    biases: Floats  # (H + 1,)
    outputs: Floats  # (H, 2)

    def terms(self, features: Floats) -> tuple[Floats, Floats]:
        """Each row's log-likelihood ratio before rescoring, and the weight that its GMMs' ratio then gets."""
        sums = np.minimum(np.maximum(features, self.least), self.most) @ self.weights + self.biases
        llrs, gains = (np.tanh(sums[:, :-1]) @ self.outputs).T
        return llrs + sums[:, -1], np.logaddexp(0, gains)


def probabilities(llrs: Floats) -> tuple[Floats, float]:
    """Each speaker's probability, and a stranger's.

    Beforehand a stranger is a little likelier than the whole library, so a larger one needs more evidence.
    """
    odds = np.exp(np.minimum(llrs, 300), dtype=np.float64)
    if not (total := float(odds.sum())):
        return odds, 1.0
    strangers = len(odds) + EXTRA_STRANGERS
    stranger = max(strangers / (strangers + total), _LEAST_DOUBT)
    return odds * ((1 - stranger) / total), stranger
