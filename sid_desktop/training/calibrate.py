"""Fits a calibration, so that its probabilities come true in the trials."""

from collections.abc import Sequence

import numpy as np
from scipy import optimize, special

from sid_desktop.arrays import Floats
from sid_desktop.engine.calibration import EXTRA_STRANGERS, Calibration
from sid_desktop.training.trials import Trial

HIDDEN = 16
STRANGER_WEIGHT = 4.0  # moves the fit's attention to the high scores at which names are given
RIDGE, NEURAL_RIDGE = 10.0, 30.0  # the network takes part in the trials of far fewer voices
ITERATIONS = 150
FITS, TRIALS_PER_FIT = 12, 30_000


def fit_calibration(
    trials: Sequence[Trial], count: int, rng: np.random.Generator, ridge: float = RIDGE
) -> Calibration:
    """From the first `count` features. Channels are few and one fit follows their chance, so several are
    averaged, each of another sample of the trials.
    """
    samples = (rng.permutation(len(trials))[:TRIALS_PER_FIT] for _ in range(FITS))
    fits = [_fit([trials[i] for i in sample], count, rng, ridge) for sample in samples]
    layers = np.array([np.vstack([fit.weights, fit.biases]) for fit in fits])
    layer = np.column_stack([*layers[..., :-1], layers[..., -1].mean(axis=0)])
    least, most = np.mean([(fit.least, fit.most) for fit in fits], axis=0)
    return Calibration(least, most, layer[:-1], layer[-1], np.vstack([fit.outputs for fit in fits]) / FITS)


def _fit(trials: Sequence[Trial], count: int, rng: np.random.Generator, ridge: float) -> Calibration:
    """By the cross-entropy of each trial's members and a stranger."""
    raw = np.concatenate([trial.features[:, :count] for trial in trials])
    mean, deviation = raw.mean(axis=0, dtype=float), raw.std(axis=0, dtype=float) + 1e-6
    loss = _Loss(
        np.column_stack([(raw - mean) / deviation, np.ones(len(raw))]).astype(np.float32), trials, ridge
    )
    start = rng.normal(0, 0.1, (count + 1) * (HIDDEN + 1) + 2 * HIDDEN)
    fitted = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS})
    layer, outputs = _unpacked(fitted.x)
    weights = layer[:-1] / deviation[:, None]
    least, most = np.quantile(raw, [0.0002, 0.9998], axis=0)
    return Calibration(
        *(a.astype(np.float32) for a in (least, most, weights, layer[-1] - mean @ weights, outputs))
    )


class _Loss:
    def __init__(self, inputs: Floats, trials: Sequence[Trial], ridge: float) -> None:
        self._ridge = ridge
        self._inputs, self._ratios = inputs, np.concatenate([trial.ratios for trial in trials])
        self._counts = np.array([len(trial.ratios) for trial in trials])
        self._starts = np.cumsum(self._counts) - self._counts
        self._named = np.array([trial.speaker is not None for trial in trials])
        self._right = (self._starts + [trial.speaker or 0 for trial in trials])[self._named]
        # Weighted so, strangers are STRANGER_WEIGHT times as common as the product expects them.
        sizes, enrolled = np.array([(trial.size, trial.enrolled) for trial in trials]).T
        self._importance = np.where(enrolled, sizes / (sizes + EXTRA_STRANGERS), STRANGER_WEIGHT)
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
        ridge = np.full(len(parameters), self._ridge)
        ridge[HIDDEN : layer.size : HIDDEN + 1] = (
            1  # the linear part is free, so few trials give a linear fit
        )
        return loss + ridge @ parameters**2 / 2, gradient + ridge * parameters


def _unpacked(parameters: Floats) -> tuple[Floats, Floats]:
    return parameters[: -2 * HIDDEN].reshape(-1, HIDDEN + 1), parameters[-2 * HIDDEN :].reshape(HIDDEN, 2)
