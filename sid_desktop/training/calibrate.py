"""Fits a calibration, so that the probabilities come true in libraries drawn from the trials."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sid_desktop.arrays import Floats
from sid_desktop.engine.calibration import Calibration, Conditions, cues, duration_terms
from sid_desktop.training.trials import Trial

LIBRARY_SIZES = (1, 3, 6, 12, 12)
STRANGER_WEIGHT = 9.0  # moves the fit's attention to the high scores at which names are given
RIDGE = 1.0  # keeps the fit finite where the scores separate perfectly


class Case(NamedTuple):
    """A trial, as it would have gone with only some of its library."""

    speaker: int | None  # None for a stranger
    conditions: Conditions
    scores: Floats
    neural_scores: Floats


def draw_cases(trial: Trial, size: int, rng: np.random.Generator) -> Iterator[Case]:
    """Once as a stranger's, and once with the speaker in the first row."""
    others = rng.permutation([row for row in range(len(trial.scores)) if row != trial.speaker])[:size]
    libraries = [(None, others)] + ([] if trial.speaker is None else [(0, np.r_[trial.speaker, others[1:]])])
    for speaker, rows in libraries:
        conditions = trial.conditions._replace(
            enrolled_degradation=trial.conditions.enrolled_degradation[rows]
        )
        yield Case(speaker, conditions, trial.scores[rows], trial.neural_scores[rows])


def fit_calibration(
    trials: Sequence[Trial], scores_of: Callable[[Case], Sequence[Floats]], rng: np.random.Generator
) -> Calibration:
    """Multinomial logistic regression, by Newton's method. The last class of each case is the stranger."""
    cases = [case for trial in trials for size in LIBRARY_SIZES for case in draw_cases(trial, size, rng)]
    inputs = np.array([_inputs(case, scores_of(case)) for case in cases])
    priors = np.array([_log_priors(len(case.scores)) for case in cases])
    truth = np.array([-1 if case.speaker is None else case.speaker for case in cases])
    importance = np.where(truth < 0, STRANGER_WEIGHT, 1)
    weights = np.zeros(inputs.shape[-1])
    for _ in range(60):
        logits = inputs @ weights + priors
        believed = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
        deviations = inputs - np.vecmat(believed, inputs)[:, None]
        gradient = RIDGE * weights - importance @ deviations[np.arange(len(cases)), truth]
        spread = (deviations * np.sqrt(importance[:, None] * believed)[..., None]).reshape(-1, len(weights))
        step = np.linalg.solve(spread.T @ spread + RIDGE * np.eye(len(weights)), gradient)
        weights -= step / max(1, 4 * np.abs(step).max())
        if np.abs(step).max() < 1e-5:
            break
    return Calibration(weights.reshape(-1, 3).astype(np.float32))


def _inputs(case: Case, scores: Sequence[Floats]) -> Floats:
    shared = np.tile(cues(case.conditions, scores[-1]), (len(case.scores), 1))
    terms = np.kron(np.column_stack([*scores, shared]), duration_terms(case.conditions.seconds))
    return np.pad(terms, ((0, max(LIBRARY_SIZES) + 1 - len(terms)), (0, 0)))


def _log_priors(size: int) -> Floats:
    padding = np.full(max(LIBRARY_SIZES) - size, -np.inf)
    return np.r_[np.full(size, -np.log(size)), padding, np.log(STRANGER_WEIGHT)]
