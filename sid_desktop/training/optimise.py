"""Gradient descent in PyTorch, which the "train" extra installs."""

from collections.abc import Callable, Iterable

import torch

from sid_desktop.progress import Progress

RATE, WARM_UP = 4e-3, 0.05  # the share of the steps in which the rate rises; then it falls to nothing
DECAY = 0.1


def reproducibly(seed: int) -> None:
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # so that the sums, and with them the model, are the same on any number of cores


def optimise(
    parameters: Iterable[torch.Tensor], loss: Callable[[], torch.Tensor], steps: int, progress: Progress
) -> None:
    """`loss` draws a batch of its own."""
    optimiser = torch.optim.AdamW(parameters, RATE, (0.9, 0.98), weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda done: min((done + 1) / steps / WARM_UP, (1 - done / steps) / (1 - WARM_UP))
    )
    for done in range(steps):
        progress(done, steps)
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
        schedule.step()


def uniform(low: float, high: float, *shape: int) -> torch.Tensor:
    return torch.empty(shape).uniform_(low, high)


def colours(count: int, bands: int) -> torch.Tensor:
    """(count, 1, bands): smooth random ripples in a log spectrum."""
    orders = torch.arange(1, 9)[:, None]
    ripples = torch.cos(orders * torch.linspace(0, torch.pi, bands)) / orders**0.7
    return torch.randn(count, 1, len(orders)) @ ripples
