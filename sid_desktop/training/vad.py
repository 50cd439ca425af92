"""Trains the VAD. Only this module needs PyTorch, which the "train" extra installs."""

from functools import partial

import numpy as np
import torch
from torch.nn import functional

from sid_desktop.arrays import Flags, Floats
from sid_desktop.features.mfcc import MfccSettings, mel_energies
from sid_desktop.features.vad import DILATIONS, VadInputs, VadModel
from sid_desktop.parallel import parallel_map
from sid_desktop.progress import Progress, silent
from sid_desktop.training.scenes import SceneMaker

SCENES, STEPS, BATCH = 10_000, 8000, 24
CHANNELS = 48


def make_scenes(
    maker: SceneMaker, count: int, rng: np.random.Generator, progress: Progress = silent
) -> tuple[Floats, Flags]:
    """The VAD's inputs (count, T, F), and the right answers (count, T)."""
    inputs, speech = zip(*parallel_map(partial(_heard, maker), rng.spawn(count), progress), strict=True)
    return np.array(inputs), np.array(speech)


def fit_vad(inputs: Floats, speech: Flags, rng: np.random.Generator, progress: Progress = silent) -> VadModel:
    torch.set_num_threads(1)  # so that the sums, and with them the model, are the same on any number of cores
    layers, filters = len(DILATIONS), inputs.shape[-1]
    start = (
        rng.normal(0, filters**-0.5, (filters, CHANNELS)),
        np.zeros(CHANNELS),
        rng.normal(0, (6 * CHANNELS) ** -0.5, (layers, 3 * CHANNELS, CHANNELS)),
        np.zeros((layers, CHANNELS)),
        np.zeros(CHANNELS),
        np.zeros(()),
    )
    weights = [torch.tensor(values, dtype=torch.float32, requires_grad=True) for values in start]
    optimiser = torch.optim.AdamW(weights, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=STEPS, pct_start=0.1)
    for step in range(STEPS):
        progress(step, STEPS)
        chosen = rng.integers(len(inputs), size=BATCH)
        log_odds = _log_odds(torch.from_numpy(_varied(inputs[chosen], rng)), *weights)
        optimiser.zero_grad()
        functional.binary_cross_entropy_with_logits(
            log_odds, torch.from_numpy(speech[chosen]).float()
        ).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1)
        optimiser.step()
        schedule.step()
    entry, entry_bias, kernels, biases, exit, exit_bias = (values.detach().numpy() for values in weights)
    return VadModel(entry, entry_bias, kernels, biases, exit, exit_bias.item())


def _heard(maker: SceneMaker, rng: np.random.Generator) -> tuple[Floats, Flags]:
    samples, speech = maker(rng)
    return VadInputs().push(mel_energies(samples, 0, MfccSettings())).astype(np.float16), speech


def _varied(inputs: Floats, rng: np.random.Generator) -> Floats:
    """Each scene a little higher or lower, and coloured anew, so that none is learned by heart."""
    count, _, filters = inputs.shape
    bands = np.rint(np.arange(filters) * rng.uniform(0.92, 1.08, (count, 1))).clip(0, filters - 1).astype(int)
    colours = rng.normal(0, 0.1, (count, 1, 4)) @ np.cos(
        np.outer(np.arange(4), np.linspace(0, np.pi, filters))
    )
    return np.add(
        [scene[:, own] for scene, own in zip(inputs, bands, strict=True)], colours, dtype=np.float32
    )


def _log_odds(inputs: torch.Tensor, *weights: torch.Tensor) -> torch.Tensor:
    """As `Vad.log_odds` does it, for a batch."""
    entry, entry_bias, kernels, biases, exit, exit_bias = weights
    hidden, count = functional.linear(inputs, entry.T, entry_bias).relu(), inputs.shape[1]
    for dilation, kernel, bias in zip(DILATIONS, kernels, biases, strict=True):
        heard = functional.pad(hidden, (0, 0, 2 * dilation, 0))
        taps = torch.cat([heard[:, :count], heard[:, dilation : dilation + count], hidden], dim=2)
        hidden = hidden + functional.linear(taps, kernel.T, bias).relu()
    return hidden @ exit + exit_bias
