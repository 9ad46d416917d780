"""A small convolutional network on a polar grid, with one output for each direction.

Two layers of 1 × 1 filters sort each sample into soft classes, and each direction sums its samples'
weights by class. A circular convolution over the directions then gives every output in one pass, so
turning the input turns the outputs with it.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from ranflow.arrays import Arrays

HIDDEN, CLASSES = 24, 8


def first_weights(features: int, directions: int, rng: np.random.Generator) -> Arrays:
    """Each class starts with a smooth window of its own width."""
    away = np.abs((np.arange(directions) / directions + 0.5) % 1 - 0.5)
    weights = {"window": 30 * (np.linspace(0.03, 0.5, CLASSES) - away[:, None]).clip(-0.1, 0.1)}
    sizes = [features, HIDDEN, HIDDEN, CLASSES]
    for layer, shape in enumerate(pairwise(sizes)):
        weights[f"w{layer}"] = rng.normal(0, shape[0] ** -0.5, shape)
        weights[f"b{layer}"] = np.zeros(shape[1])
    weights["b2"] -= 1.5
    return {name: values.astype(np.float32) for name, values in weights.items()}


def outputs(weights: dict[str, Any], samples: Any, xp: Any = np) -> Any:
    """[..., direction] from [..., direction, range, feature], whose last feature is a weight.

    `xp` is NumPy or torch, so predicting needs no torch.
    """
    *batch, directions, ranges, width = samples.shape
    hidden = samples.reshape(-1, width)[:, :-1]
    for layer in "01":
        hidden = (hidden @ weights[f"w{layer}"] + weights[f"b{layer}"]).clip(0)
    classes = 0.5 + 0.5 * xp.tanh(hidden @ weights["w2"] + weights["b2"])
    sums = (samples[..., -1:] * classes.reshape(*batch, directions, ranges, -1)).sum(-2)
    window = 0.5 + 0.5 * xp.tanh(weights["window"])
    turns = np.arange(directions)
    circulant = window[(turns - turns[:, None]) % directions].reshape(directions, -1)
    return sums.reshape(*batch, -1) @ circulant.T
