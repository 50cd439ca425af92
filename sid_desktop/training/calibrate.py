"""Fits a calibration, so that its probabilities come true in the trials."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import optimize, special

from sid_desktop.arrays import Floats
from sid_desktop.engine.calibration import EXTRA_STRANGERS, Calibration
from sid_desktop.training.trials import Trial

HIDDEN = 16
STRANGER_WEIGHT = 4.0  # moves the fit's attention to the high scores at which names are given
# Strangers who share a member's channel weigh this much more again, as if they were that much more common.
# In cross-validation, they are otherwise named twice as often as other strangers.
SHARED_CHANNEL_CAUTION = 3.0
RIDGE = 40.0  # by cross-validation over the folds of voices
ITERATIONS = 150
FITS, TRIALS_PER_FIT = 12, 30_000
RUN = 250  # consecutive trials, which have few channels and voices


def fit_calibration(trials: Sequence[Trial], count: int, rng: np.random.Generator) -> Calibration:
    """From the first `count` features. Channels are few and one fit follows their chance, so there are
    several, each of another sample of the trials' runs.
    """
    starts = (rng.permutation(range(0, len(trials), RUN))[: TRIALS_PER_FIT // RUN] for _ in range(FITS))
    fits = [_fit([t for start in own for t in trials[start : start + RUN]], count, rng) for own in starts]
    least, most = np.mean([(fit.least, fit.most) for fit in fits], axis=0)
    weights, biases = np.hstack([fit.weights for fit in fits]), np.hstack([fit.biases for fit in fits])
    together = Calibration(least, most, weights, biases, np.hstack([fit.outputs for fit in fits]))
    right = np.array([t.features[t.speaker, :count] for t in trials if t.speaker is not None])
    return replace(together, usual_spread=np.quantile(together.opinions(right)[1], 0.25).item())


def _fit(trials: Sequence[Trial], count: int, rng: np.random.Generator) -> Calibration:
    """By the cross-entropy of each trial's members and a stranger."""
    raw = np.concatenate([trial.features[:, :count] for trial in trials])
    mean, deviation = raw.mean(axis=0, dtype=float), raw.std(axis=0, dtype=float) + 1e-6
    loss = _Loss(np.column_stack([(raw - mean) / deviation, np.ones(len(raw))]).astype(np.float32), trials)
    start = rng.normal(0, 0.1, (count + 1) * (HIDDEN + 1) + 2 * HIDDEN)
    fitted = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS})
    layer, outputs = _unpacked(fitted.x)
    weights = layer[:-1] / deviation[:, None]
    least, most = np.quantile(raw, [0.0002, 0.9998], axis=0).astype(np.float32)
    biases, outputs = layer[-1] - mean @ weights, outputs.T[:, None].astype(np.float32)
    return Calibration(least, most, weights.astype(np.float32), biases.astype(np.float32), outputs)


class _Loss:
    def __init__(self, inputs: Floats, trials: Sequence[Trial]) -> None:
        self._inputs, self._ratios = inputs, np.concatenate([trial.ratios for trial in trials])
        self._counts = np.array([len(trial.ratios) for trial in trials])
        self._starts = np.cumsum(self._counts) - self._counts
        self._named = np.array([trial.speaker is not None for trial in trials])
        self._right = (self._starts + [trial.speaker or 0 for trial in trials])[self._named]
        # Weighted so, strangers are STRANGER_WEIGHT times as common as the product expects them.
        sizes, enrolled, shared = np.array([(t.size, t.enrolled, t.shared) for t in trials]).T
        strangers = STRANGER_WEIGHT * np.where(shared, SHARED_CHANNEL_CAUTION, 1)
        self._importance = np.where(enrolled, sizes / (sizes + EXTRA_STRANGERS), strangers)
        self._log_priors = -np.log(STRANGER_WEIGHT * (sizes + EXTRA_STRANGERS)).repeat(self._counts)

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        """The loss and its gradient."""
        layer, outputs = _unpacked(parameters.astype(np.float32))
        sums = self._inputs @ layer
        hidden = np.tanh(sums[:, :-1])
        llrs, gains = (hidden @ outputs).T
        logits = (llrs + sums[:, -1] + np.logaddexp(0, gains) * self._ratios + self._log_priors).clip(
            -200, 200
        )
        totals = 1 + np.add.reduceat(odds := np.exp(logits), self._starts)
        loss = self._importance @ np.log(totals) - self._importance[self._named] @ logits[self._right]

        slopes = odds * (self._importance / totals).repeat(self._counts)
        slopes[self._right] -= self._importance[self._named]
        by_output = np.column_stack([slopes, slopes * self._ratios * special.expit(gains)]).astype(np.float32)
        by_sum = np.column_stack([by_output @ outputs.T * (1 - hidden * hidden), by_output[:, 0]])
        gradient = np.concatenate([(self._inputs.T @ by_sum).ravel(), (hidden.T @ by_output).ravel()])
        ridge = np.full(len(parameters), RIDGE)
        ridge[HIDDEN : layer.size : HIDDEN + 1] = 1  # on the linear part, so few trials give a linear fit
        return loss + ridge @ parameters**2 / 2, gradient + ridge * parameters


def _unpacked(parameters: Floats) -> tuple[Floats, Floats]:
    return parameters[: -2 * HIDDEN].reshape(-1, HIDDEN + 1), parameters[-2 * HIDDEN :].reshape(HIDDEN, 2)
