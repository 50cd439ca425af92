"""Trains the built-in speaker network to give, from short and degraded speech, the embedding that CAM++
gives the same voice when it hears more of it, and clean.

Shapes: N lessons, B in a batch, T frames, F bands, E values in an embedding.
"""

from collections.abc import Iterable
from itertools import cycle, starmap
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils import fuse_linear_bn_eval

from sid_desktop.embedding.student import FLOOR, LAYERS, LEAST_VARIANCE, Affine, Layer, Student
from sid_desktop.progress import Progress, silent
from sid_desktop.training.lessons import FRAMES, Lesson
from sid_desktop.training.optimise import colours, optimise, reproducibly, uniform
from sid_desktop.training.spaces import NEURAL_RIDGE

LESSONS, STEPS, BATCH = 16_000, 15_000, 96
CROPS = 100, 200, 148  # frames, in turn
CONTRAST, SHARPNESS = 0.05, 20.0  # the weight of telling a batch's voices apart, and its cosines' scale


class Trainee(nn.Module):
    """`Student` for batches, with batch normalisation."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.kernels, self.norms = nn.ModuleList(), nn.ModuleList()
        for layer in LAYERS:
            self.kernels.append(nn.Linear(channels * len(layer.offsets), layer.channels, bias=False))
            self.norms.append(nn.BatchNorm1d(channels := layer.channels))
        self.pooled_norm = nn.BatchNorm1d(2 * channels, affine=False)
        self.projection = nn.Linear(2 * channels, width)

    def forward(self, energies: torch.Tensor) -> torch.Tensor:
        """(B, T, F) -> (B, E)"""
        logs = torch.log(energies + FLOOR * energies.mean((1, 2), keepdim=True))
        hidden = (logs - logs.mean(1, keepdim=True)).transpose(0, 1)  # time first, so that taps are blocks
        with torch.autocast("cpu", torch.bfloat16, enabled=self.training):
            for layer, kernel, norm in zip(LAYERS, self.kernels, self.norms, strict=True):
                heard = _taps(hidden, layer)
                found = norm(kernel(heard.flatten(0, 1))).relu_().unflatten(0, heard.shape[:2])
                hidden = found + hidden if found.shape == hidden.shape else found
        mean, square = (hidden.sum(0).float() / len(hidden), (hidden * hidden).sum(0).float() / len(hidden))
        deviation = ((square - mean * mean).relu() + LEAST_VARIANCE).sqrt()
        return self.projection(self.pooled_norm(torch.cat([mean, deviation], 1)))

    @torch.no_grad()
    def graduate(self) -> Student:
        """The normalisations are folded into their neighbours."""
        layers: Iterable[Any] = zip(self.eval().kernels, self.norms, strict=True)
        kernels = (_affine(own.weight.T, own.bias) for own in starmap(fuse_linear_bn_eval, layers))
        inputs = torch.eye(self.projection.in_features)
        gains, offsets = self.pooled_norm(inputs) - (shift := self.pooled_norm(0 * inputs)), shift[0]
        return Student(tuple(kernels), _affine(gains @ self.projection.weight.T, self.projection(offsets)))


def fit_student(lessons: Iterable[Lesson], seed: int, progress: Progress = silent) -> Student:
    reproducibly(seed)
    taught, heard = (torch.from_numpy(np.array(part)) for part in zip(*lessons, strict=True))
    targets, lengths = _targets(functional.normalize(taught, dim=-1)), cycle(CROPS)
    trainee = Trainee(heard.shape[-1], targets.shape[1])

    def loss() -> torch.Tensor:
        rows = torch.randint(len(heard), (BATCH,))
        cosines = functional.normalize(trainee(_crops(heard, rows, next(lengths)))) @ targets[rows].T
        contrast = functional.cross_entropy(SHARPNESS * cosines, torch.arange(BATCH))
        return CONTRAST * contrast - cosines.diagonal().mean()

    optimise(trainee.parameters(), loss, STEPS, progress)
    return trainee.graduate()


def _taps(hidden: torch.Tensor, layer: Layer) -> torch.Tensor:
    """What `Student` takes by index, whose gradient would be slow."""
    if len(layer.offsets) == 1:
        return hidden
    before, after, frames = -layer.offsets[0], layer.offsets[-1], len(hidden)
    padded = torch.cat([*[hidden[:1]] * before, hidden, *[hidden[-1:]] * after])
    return torch.cat([padded[before + at : before + at + frames : layer.stride] for at in layer.offsets], 2)


def _targets(taught: torch.Tensor) -> torch.Tensor:
    """(N, E): each voice's mean, whitened so that what changes with the words counts for less."""
    variances, axes = torch.linalg.eigh((taught - taught.mean(1, keepdim=True)).flatten(0, 1).T.cov())
    whitened = (taught - taught.mean((0, 1))) @ (axes / (variances + NEURAL_RIDGE * variances.mean()).sqrt())
    return functional.normalize(functional.normalize(whitened, dim=-1).mean(1))


def _crops(heard: torch.Tensor, rows: torch.Tensor, length: int) -> torch.Tensor:
    """(B, length, F) energies, each at another tempo and in another colour. Some have a voice under them."""
    count, (_, pieces, _, bands) = len(rows), heard.shape
    tempo, starts = uniform(0.85, 1.17, count, 1), (rows * pieces + torch.randint(pieces, (count,))) * FRAMES
    times = uniform(0, 1, count, 1) * (FRAMES - length * tempo) + torch.arange(length) * tempo
    logs = functional.embedding(starts[:, None] + times.long(), heard.view(-1, bands)).float()
    crops = logs.add_(0.5 * colours(count, bands)).exp_()
    crops /= crops.mean((1, 2), keepdim=True)
    mixed = count // 7
    crops[:mixed] += uniform(-6, -2.5, mixed, 1, 1).exp() * crops[-mixed:]
    distances = (torch.arange(bands) - uniform(0, bands, count, 1, 1)).abs()
    return crops.lerp_(crops.mean(1, keepdim=True), (distances < uniform(0, 3, count, 1, 1)).float())


def _affine(weights: torch.Tensor, biases: torch.Tensor) -> Affine:
    """In half precision, which halves the file."""
    return Affine(weights.half().numpy(force=True), biases.half().numpy(force=True))
