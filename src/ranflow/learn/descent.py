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
"""Takes the weights by name, then a batch of each array, all as float32 tensors.

A GPU records it once and replays it, so it must not read a tensor's values or use a NumPy array.
"""
Step = Callable[[Any, Any], None]
"""Takes a batch's row numbers and the learning rate."""


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch: int
    rate: float
    annealed: bool = True
    """The rate rises to its value over the first tenth of the steps, then falls to nothing."""
    decay: float = 0.0

    def rate_at(self, done: float) -> float:
        return self.rate * (min(10 * done, (1 - done) / 0.9) if self.annealed else 1)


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
    step = _adam_step(weights, loss, tensors, schedule.decay)
    if device.startswith("cuda"):
        step = _replayed(step, device)
    batches = -(-len(rows) // schedule.batch)
    steps = schedule.epochs * batches
    with one_thread():
        for epoch in range(schedule.epochs):
            order = torch.from_numpy(rng.permutation(rows)).to(device)
            for number, batch in enumerate(order.tensor_split(batches), epoch * batches):
                step(batch, schedule.rate_at((number + 0.5) / steps))
    return {name: values.detach().cpu().numpy() for name, values in weights.items()}


def _adam_step(weights: dict[str, Any], loss: Loss, data: list[Any], decay: float) -> Step:
    # torch.optim's classes import the compiler on first use, which takes longer than most fits.
    learned = list(weights.values())
    means, squares = ([torch.zeros_like(one) for one in learned] for _ in range(2))
    counts = [one.new_zeros(()) for one in learned]

    def step(rows: Any, rate: Any) -> None:
        batch = [one.index_select(0, rows).float() for one in data]
        slopes = torch.autograd.grad(loss(weights, *batch), learned)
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
                lr=rate,
                weight_decay=decay,
                eps=1e-8,
                maximize=False,
            )

    return step


def _replayed(step: Step, device: str) -> Step:
    """The same step as one CUDA graph for each size of batch.

    Launched one by one, a small network's kernels take longer than the CPU would.
    """
    graphs: dict[int, tuple[Any, Any]] = {}
    held_rate = torch.zeros((), device=device)

    def replay(rows: Any, rate: float) -> None:
        held_rate.fill_(rate)
        if len(rows) in graphs:
            graph, held_rows = graphs[len(rows)]
            held_rows.copy_(rows)
            graph.replay()
            return
        # Recording runs nothing, and cannot load libraries, so the first step is taken as usual.
        step(rows, held_rate)
        graph, held_rows = graphs[len(rows)] = torch.cuda.CUDAGraph(), rows.clone()
        stream = torch.cuda.Stream(device)
        with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
            step(held_rows, held_rate)

    return replay
