"""Adam on shuffled batches, for any network that is a function of named arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.optim.adamw import adamw

from ranflow.arrays import Arrays
from ranflow.learn.devices import one_thread, torch_device

Loss = Callable[..., Any]
"""Takes the weights by name, then a batch of each array, all as float32 tensors."""


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch: int
    rate: float
    annealed: bool = True
    """The rate rises to its value over the first tenth of the steps, then falls to nothing."""
    decay: float = 0.0


def descend(
    start: Arrays,
    loss: Loss,
    data: Sequence[NDArray[Any]],
    schedule: Schedule,
    seed: int,
    device: str = "auto",
    rows: NDArray[Any] | None = None,
) -> Arrays:
    """The weights after training on `rows` of the data, by default all."""
    device, rng = torch_device(device), np.random.default_rng(seed)
    rows = np.arange(len(data[0])) if rows is None else rows
    weights = {
        name: torch.tensor(values, dtype=torch.float32, device=device, requires_grad=True)
        for name, values in start.items()
    }
    tensors = [
        torch.from_numpy(np.require(array, requirements=["C", "W"])).to(device) for array in data
    ]
    batches = -(-len(rows) // schedule.batch)
    steps = schedule.epochs * batches
    # torch.optim's classes import the compiler on first use, which takes longer than most fits.
    learned = list(weights.values())
    means, squares = ([torch.zeros_like(one) for one in learned] for _ in range(2))
    counts = [torch.zeros((), device=device) for _ in learned]
    with one_thread():
        for step in range(steps):
            if not step % batches:
                order = torch.from_numpy(rng.permutation(rows)).to(device).tensor_split(batches)
            batch = [one.index_select(0, order[step % batches]).float() for one in tensors]
            slopes = torch.autograd.grad(loss(weights, *batch), learned)
            done = (step + 0.5) / steps
            share = min(10 * done, (1 - done) / 0.9) if schedule.annealed else 1
            with torch.no_grad():
                adamw(
                    learned,
                    [slope.contiguous() for slope in slopes],
                    means,
                    squares,
                    [],
                    counts,
                    fused=True,
                    amsgrad=False,
                    beta1=0.9,
                    beta2=0.999,
                    lr=schedule.rate * share,
                    weight_decay=schedule.decay,
                    eps=1e-8,
                    maximize=False,
                )
    return {name: values.detach().cpu().numpy() for name, values in weights.items()}
