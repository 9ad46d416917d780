"""Scores a whole population of `mlp` networks in one compiled pass."""

import numpy as np
from numba import njit, prange

from ranflow.arrays import Floats, Ints
from ranflow.learn import lanes
from ranflow.learn.fast_math import exp_negative, tanh
from ranflow.learn.genetic import Errors, Population
from ranflow.learn.mlp import Shape


def mean_squared_errors(shape: Shape, x: Floats, labels: Ints) -> Errors:
    """The mean squared difference between each network's probabilities and the one-hot labels."""
    inputs, targets = lanes.in_blocks(x), lanes.in_blocks(np.eye(shape.outputs)[labels])

    def errors(population: Population) -> Floats:
        sums: Floats = _squared_errors(population.reals, inputs, targets, shape.hidden)
        return sums / (len(x) * shape.outputs)

    return errors


@njit(parallel=True, cache=True)
def _squared_errors(genes: Floats, inputs: Floats, targets: Floats, neurons: int) -> Floats:
    errors = np.empty(len(genes))
    for network in prange(len(genes)):
        hidden, logits = lanes.zeros(neurons), lanes.zeros(targets.shape[1])
        errors[network] = _squared_error(genes[network], inputs, targets, hidden, logits)
    return errors


@lanes.kernel
def _squared_error(
    genes: Floats, inputs: Floats, targets: Floats, hidden: Floats, logits: Floats
) -> float:
    """`hidden` and `logits` are room to work in."""
    error, second = 0.0, genes[len(hidden) * (inputs.shape[1] + 1) :]
    for block in range(len(inputs)):
        for neuron in range(len(hidden)):
            lanes.store(hidden, neuron, tanh(_drive(genes, neuron, inputs[block])))
        peak = lanes.filled(-np.inf)
        for label in range(len(logits)):
            logit = _drive(second, label, hidden)
            lanes.store(logits, label, logit)
            peak = max(logit, peak)
        total = squares = hit = counted = lanes.filled(0)
        for label in range(len(logits)):
            odds = exp_negative(lanes.load(logits, label) - peak)
            target = lanes.load(targets[block], label)
            total += odds
            squares += odds * odds
            hit += odds * target
            counted += target  # stays 0 in the padding
        # Σ (p - target)² = Σ p² - 2 p[label] + 1
        error += lanes.total(counted * ((squares / total - 2 * hit) / total + 1))
    return error


@njit(inline="always")
def _drive(layer: Floats, neuron: int, below: Floats) -> lanes.Lanes:
    weights = layer[neuron * (len(below) + 1) :]
    return lanes.weighed(lanes.filled(weights[len(below)]), weights, below)
