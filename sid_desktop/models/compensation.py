"""Whitening of supervectors by how they vary for one speaker, across words, rooms and microphones."""

from dataclasses import dataclass

import numpy as np

from sid_desktop.arrays import Floats, Indices

BLOCK_SHARE = 0.7
RIDGE = 0.5  # of the mean within-speaker variance
NUISANCE_RANK = 300  # at most; each direction takes some examples to pin down
EXAMPLES_PER_DIRECTION = 16


@dataclass(frozen=True, eq=False)
class Whitening:
    """Whitens each component's D values by themselves, and damps the directions that span components.

    A few hours of speech pin these down far better than a full covariance matrix. Shapes: V views,
    B blocks of D values, N = B * D.
    """

    blocks: Floats  # (V, B, D, D), symmetric
    nuisance: Floats  # (V, rank, N), orthogonal, each as long as the root of the share it removes

    def apply(self, vectors: Floats) -> Floats:
        """(V, n, N) -> (V, n, N)"""
        return _without(_by_block(vectors, self.blocks), self.nuisance)

    def fold(self, whitened: Floats) -> Floats:
        """The vectors whose product with a raw one equals that of `whitened` with its whitened form."""
        return _by_block(_without(whitened, self.nuisance), self.blocks)


def fit_whitening(residuals: Floats, width: int, rng: np.random.Generator) -> Whitening:
    """From supervectors less their speakers' means: (V, n, N)."""
    return Whitening(*map(np.stack, zip(*(_fit_view(view, width, rng) for view in residuals), strict=True)))


def _without(vectors: Floats, directions: Floats) -> Floats:
    return vectors - vectors @ directions.mT @ directions


def _fit_view(residuals: Floats, width: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    parts = residuals.reshape(len(residuals), -1, width).swapaxes(0, 1)
    values, axes = np.linalg.eigh(parts.mT @ parts / len(residuals))
    blocks = (axes * (BLOCK_SHARE * values + RIDGE * values.mean())[:, None] ** -0.5) @ axes.mT
    rank = min(NUISANCE_RANK, 1 + len(residuals) // EXAMPLES_PER_DIRECTION)
    variances, directions = principal_axes(_by_block(residuals, blocks), rank, rng)
    removed = 1 - np.sqrt((1 + variances[-1]) / (1 + variances))
    return blocks, directions * np.sqrt(removed)[:, None]


def _by_block(vectors: Floats, blocks: Floats) -> Floats:
    parts = vectors.reshape(*vectors.shape[:-1], -1, blocks.shape[-1]).swapaxes(-3, -2)
    return (parts @ blocks).swapaxes(-3, -2).reshape(vectors.shape)


def principal_axes(rows: Floats, rank: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The largest second moments (rank,) of (n, N) rows and their axes (rank, N), by subspace iteration."""
    span = rng.standard_normal((rows.shape[1], rank + 32), np.float32)
    for _ in range(3):
        span = np.linalg.qr(rows.T @ (rows @ span))[0]
    projected = rows @ span
    moments, axes = np.linalg.eigh(projected.T @ projected / len(rows))
    return np.maximum(moments[::-1][:rank], 0), (span @ axes[:, ::-1][:, :rank]).T


def class_means(vectors: Floats, classes: Indices) -> Floats:
    """(..., n, N) -> (..., classes, N), for classes numbered from 0 without gaps."""
    order, sizes = classes.argsort(kind="stable"), np.bincount(classes)
    return np.stack([vectors[..., own, :].mean(axis=-2) for own in np.split(order, sizes.cumsum()[:-1])], -2)


def length(vectors: Floats) -> Floats:
    """Never quite zero, so that it can divide."""
    return np.sqrt(np.vecdot(vectors, vectors)) + 1e-12


def unit(vectors: Floats) -> Floats:
    return vectors / length(vectors)[..., None]


def cohort_norm(scores: Floats, share: float) -> Floats:
    """(2, ...): the gain and offset that standardise a score by the highest `share` of a cohort's scores.

    Those lie along the last axis. Adaptive S-norm is the mean of both sides' standardised scores.
    """
    count = max(round(share * scores.shape[-1]), 8)
    nearest = np.partition(scores, -count)[..., -count:]
    mean = nearest.sum(axis=-1) / count
    gain = count**0.5 / length(nearest - mean[..., None])
    return np.array([gain, mean * gain])
