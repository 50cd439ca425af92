import numpy as np
from scipy import optimize

from sid_desktop.training import calibrate
from sid_desktop.training.calibrate import HIDDEN, _Loss, fit_calibration
from sid_desktop.training.trials import Trial


def trials(count, rng):
    """A score is N(4, 1) for the speaker and N(0, 1) for others, plus an offset, which is a feature."""
    for number in range(count):
        enrolled, offset = bool(number % 2), rng.uniform(0, 6)
        scores = rng.normal(size=6) + offset + 4 * enrolled * np.eye(6)[0]
        features = np.column_stack([scores, np.full(6, offset)]).astype(np.float32)
        yield Trial(features, np.zeros(6), 0 if enrolled else None, enrolled, 6, False, False, False)


def test_the_fit_recovers_a_known_likelihood_ratio(monkeypatch):
    monkeypatch.setattr(calibrate, "FITS", 2)
    rng = np.random.default_rng(0)
    calibration = fit_calibration(list(trials(3000, rng)), 2, rng)
    features = np.array([[3, 1], [4, 1], [7, 5], [8, 5]], np.float32)
    np.testing.assert_allclose(calibration.terms(features)[0], 4 * (features @ [1, -1]) - 8, atol=0.6)


def test_the_gradient_is_that_of_the_loss():
    rng = np.random.default_rng(0)
    chosen = [trial._replace(ratios=rng.normal(size=6)) for trial in trials(20, rng)]
    loss = _Loss(rng.normal(size=(120, 3)), chosen)
    parameters = rng.normal(0, 0.3, 3 * (HIDDEN + 1) + 2 * HIDDEN)
    slow = optimize.approx_fprime(parameters, lambda values: loss(values)[0], 1e-3)
    np.testing.assert_allclose(loss(parameters)[1], slow, atol=0.1)
