"""Trains the VAD."""

from collections.abc import Iterable

import numpy as np
import torch
from torch.nn import functional

from sid_desktop.arrays import Flags, Floats
from sid_desktop.features.vad import DILATIONS, VadModel
from sid_desktop.progress import Progress, silent
from sid_desktop.training.optimise import colours, optimise, reproducibly, uniform

SCENES, STEPS, BATCH = 20_000, 12_000, 24
CHANNELS = 48


def fit_vad(scenes: Iterable[tuple[Floats, Flags]], seed: int, progress: Progress = silent) -> VadModel:
    """From each scene's inputs (T, F) and right answers (T,)."""
    inputs, speech = (torch.from_numpy(np.array(part)) for part in zip(*scenes, strict=True))
    reproducibly(seed)
    layers, filters = len(DILATIONS), inputs.shape[-1]
    start = (
        torch.randn(filters, CHANNELS) * filters**-0.5,
        torch.zeros(CHANNELS),
        torch.randn(layers, 3 * CHANNELS, CHANNELS) * (6 * CHANNELS) ** -0.5,
        torch.zeros(layers, CHANNELS),
        torch.zeros(CHANNELS),
        torch.zeros(()),
    )
    weights = [values.requires_grad_() for values in start]

    def loss() -> torch.Tensor:
        chosen = torch.randint(len(inputs), (BATCH,))
        heard, truth = _varied(inputs[chosen].float(), speech[chosen].float())
        with torch.autocast("cpu", torch.bfloat16):
            return functional.binary_cross_entropy_with_logits(_log_odds(heard, *weights), truth)

    optimise(weights, loss, STEPS, progress)
    entry, entry_bias, kernels, biases, exit, exit_bias = (values.numpy(force=True) for values in weights)
    return VadModel(entry, entry_bias, kernels, biases, exit, exit_bias.item())


def _varied(inputs: torch.Tensor, speech: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Each scene a little higher or lower, and coloured anew, so that none is learned by heart.

    Some are slowed down, as drawn-out speech would otherwise pass for music.
    """
    count, frames, filters = inputs.shape
    tempo = uniform(0.45, 2.0, count, 1).clamp(max=1)
    times = torch.arange(frames) * tempo + uniform(0, frames, count, 1) * (1 - tempo)
    rows = (times + uniform(-1, 1, count, frames) * (1 - tempo)).round().long().clamp(0, frames - 1)
    bands = (torch.arange(filters) * uniform(0.92, 1.08, count, 1, 1)).round().long()
    slowed = functional.embedding(rows + frames * torch.arange(count)[:, None], inputs.flatten(0, 1))
    moved = slowed.gather(2, bands.clamp(max=filters - 1).expand_as(inputs))
    return moved + 0.15 * colours(count, filters), speech.gather(1, rows)


def _log_odds(inputs: torch.Tensor, *weights: torch.Tensor) -> torch.Tensor:
    """As `Vad.log_odds` does it, for a batch."""
    entry, entry_bias, kernels, biases, exit, exit_bias = weights
    hidden, count = functional.linear(inputs, entry.T, entry_bias).relu(), inputs.shape[1]
    for dilation, kernel, bias in zip(DILATIONS, kernels, biases, strict=True):
        heard = functional.pad(hidden, (0, 0, 2 * dilation, 0))
        taps = torch.cat([heard[:, :count], heard[:, dilation : dilation + count], hidden], dim=2)
        hidden = hidden + functional.linear(taps, kernel.T, bias).relu()
    return hidden @ exit + exit_bias
