"""Fully connected layers with ReLU between them, as a function of named arrays."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from ranflow.arrays import Arrays, Floats

PREDICTED_ROWS = 4096


def random_layer(name: str, inputs: int, outputs: int, rng: np.random.Generator) -> Arrays:
    """Within ±1/√inputs, as torch starts them."""
    values = (rng.uniform(-1, 1, (inputs + 1, outputs)) / inputs**0.5).astype(np.float32)
    return {f"{name}.weights": values[:-1], f"{name}.bias": values[-1]}


def layer(weights: Mapping[str, Any], name: str, x: Any) -> Any:
    """For NumPy arrays or tensors, along the last axis."""
    out = x.reshape(-1, x.shape[-1]) @ weights[f"{name}.weights"]
    out += weights[f"{name}.bias"]
    return out.reshape(*x.shape[:-1], -1)


def relu(x: Any) -> Any:
    return np.maximum(x, 0) if isinstance(x, np.ndarray) else x.relu()


def fit_network(
    x: Floats, y: Floats, hidden: Sequence[int], *, epochs: int, batch: int, seed: int, device: str
) -> Arrays:
    """Adam at its usual rate of 0.001, on the squared error. Standardise `x` and `y` first."""
    from ranflow.learn.descent import Schedule, descend

    rng = np.random.default_rng(seed)
    start: Arrays = {}
    for depth, sizes in enumerate(pairwise([x.shape[1], *hidden, 1])):
        start |= random_layer(str(depth), *sizes, rng)

    def loss(weights: Mapping[str, Any], inputs: Any, targets: Any) -> Any:
        return (_output(weights, inputs) - targets).square().mean()

    schedule = Schedule(epochs, batch, 0.001, annealed=False)
    return descend(start, loss, [x, y], schedule, seed, device)


def network_output(weights: Arrays, x: Floats) -> Floats:
    batches = np.array_split(x, -(-len(x) // PREDICTED_ROWS))
    return np.concatenate([_output(weights, batch.astype(np.float64)) for batch in batches])


def _output(weights: Mapping[str, Any], x: Any) -> Any:
    for depth in range(len(weights) // 2):
        x = layer(weights, str(depth), relu(x) if depth else x)
    return x[:, 0]
