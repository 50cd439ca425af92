from itertools import pairwise

import numpy as np
from scipy.special import logsumexp, softmax
from scipy.stats import norm

from sid_desktop.models.compensation import class_means, cohort_norm, fit_whitening, principal_axes, unit
from sid_desktop.models.gmm import Gmm, em_step, fit_gmm


def blobs(rng):
    return (rng.normal(size=(900, 5)) + 5 * rng.integers(3, size=(900, 1))).astype(np.float32)


def test_likelihoods_and_statistics_equal_the_textbook():
    frames = blobs(rng := np.random.default_rng(0))
    gmm = fit_gmm(frames, 4, rng)
    joint = np.log(gmm.weights) + norm.logpdf(frames[:, None], gmm.means, np.sqrt(gmm.variances)).sum(axis=2)
    np.testing.assert_allclose(gmm.log_likelihoods(frames), logsumexp(joint, axis=1), atol=1e-3)
    counts, sums = gmm.statistics(frames)
    np.testing.assert_allclose(counts, softmax(joint, axis=1).sum(axis=0), rtol=1e-3)
    np.testing.assert_allclose(sums, softmax(joint, axis=1).T @ frames, rtol=1e-3, atol=0.05)


def test_a_stack_scores_like_its_members():
    rng = np.random.default_rng(1)
    frames = np.stack([blobs(rng), blobs(rng)])
    a, b = (fit_gmm(view, 3, rng) for view in frames)
    stack = Gmm(
        *(np.stack([getattr(a, part), getattr(b, part)]) for part in ("weights", "means", "variances"))
    )
    expected = [a.log_likelihoods(frames[0]), b.log_likelihoods(frames[1])]
    np.testing.assert_allclose(stack.log_likelihoods(frames), expected, atol=1e-4)


def test_em_never_lowers_the_likelihood():
    frames = blobs(rng := np.random.default_rng(2))
    gmm, history = fit_gmm(frames, 4, rng, iterations=0), []
    for _ in range(12):
        history.append(gmm.log_likelihoods(frames).mean())
        gmm = em_step(gmm, frames, np.zeros(5))
    assert all(later > earlier - 1e-4 for earlier, later in pairwise(history))
    assert history[-1] > history[0] + 1


def test_principal_axes_equal_the_eigenvectors():
    rng = np.random.default_rng(3)
    rows = (rng.normal(size=(500, 100)) * 0.8 ** np.arange(100)).astype(np.float32)
    moments, axes = principal_axes(rows, 4, rng)
    values, vectors = np.linalg.eigh(rows.T @ rows / len(rows))
    np.testing.assert_allclose(moments, values[::-1][:4], rtol=1e-3)
    np.testing.assert_allclose(np.abs(axes @ vectors[:, ::-1][:, :4]), np.eye(4), atol=1e-2)


def test_whitening_damps_rooms_and_folds_into_the_stored_vector():
    rng = np.random.default_rng(4)
    room, a, b = rng.standard_normal((3, 1, 1, 400), np.float32)
    residuals = rng.standard_normal((1, 2000, 400), np.float32)
    whitening = fit_whitening(residuals + 20 * rng.standard_normal((1, 2000, 1)) * unit(room), 10, rng)
    assert np.linalg.norm(whitening.apply(room)) < 0.1 * np.linalg.norm(whitening.apply(a))
    direct = np.vdot(whitening.apply(a), whitening.apply(b))
    np.testing.assert_allclose(np.vdot(whitening.fold(whitening.apply(a)), b), direct, rtol=1e-3)


def test_cohort_norm_and_class_means_equal_the_obvious():
    scores = np.random.default_rng(5).normal(size=(3, 200))
    top = np.sort(scores)[:, -20:]
    np.testing.assert_allclose(
        cohort_norm(scores, 0.1), [np.ones(3), top.mean(axis=1)] / top.std(axis=1), atol=1e-6
    )
    np.testing.assert_allclose(
        class_means(scores, np.array([1, 0, 1])), [scores[1], scores[::2].mean(axis=0)]
    )
