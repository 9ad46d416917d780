"""Scores a whole population of `mlp` networks in one compiled pass."""

import numpy as np
from numba import float32, njit, prange

from ranflow.arrays import Floats, Ints
from ranflow.learn.fast_math import FAST_MATH, exp_negative, tanh
from ranflow.learn.genetic import Errors, Population
from ranflow.learn.mlp import Shape

# Rows lie along the vector lanes, in blocks whose activations stay in the first-level cache.
BLOCK = 256


def mean_squared_errors(shape: Shape, x: Floats, labels: Ints) -> Errors:
    """The mean squared difference between each network's probabilities and the one-hot labels."""
    inputs, targets = _blocked(x), _blocked(np.eye(shape.outputs)[labels])

    def errors(population: Population) -> Floats:
        sums: Floats = _squared_errors(population.reals, inputs, targets, shape.hidden)
        return sums / (len(x) * shape.outputs)

    return errors


def _blocked(rows: Floats) -> Floats:
    """[block, column, row], padded with rows of zeros."""
    padded = np.pad(rows.astype(np.float32), [(0, -len(rows) % BLOCK), (0, 0)])
    return np.ascontiguousarray(padded.reshape(-1, BLOCK, rows.shape[1]).transpose(0, 2, 1))


@njit(inline="always")
def _neuron(genes: Floats, at: int, below: Floats, out: Floats) -> None:
    """Weigh the rows of `below`, four to a pass over `out` to save loads and stores."""
    count = len(below)
    bias = genes[at + count]
    for r in range(BLOCK):
        out[r] = bias
    for i in range(0, count - 3, 4):
        a, b, c, d = genes[at + i], genes[at + i + 1], genes[at + i + 2], genes[at + i + 3]
        p, q, s, t = below[i], below[i + 1], below[i + 2], below[i + 3]
        for r in range(BLOCK):
            out[r] += a * p[r] + b * q[r] + c * s[r] + d * t[r]
    for i in range(count - count % 4, count):
        a, p = genes[at + i], below[i]
        for r in range(BLOCK):
            out[r] += a * p[r]


@njit(fastmath=FAST_MATH, error_model="numpy", cache=True)
def _squared_error(genes: Floats, inputs: Floats, targets: Floats, neurons: int) -> float:
    width, classes = inputs.shape[1], targets.shape[1]
    hidden = np.empty((neurons, BLOCK), np.float32)
    outputs = np.empty((classes, BLOCK), np.float32)
    peak, total = np.empty(BLOCK, np.float32), np.empty(BLOCK, np.float32)
    squares, real = np.empty(BLOCK, np.float32), np.empty(BLOCK, np.float32)
    error = 0.0
    for block in range(len(inputs)):
        for j in range(neurons):
            out = hidden[j]
            _neuron(genes, j * (width + 1), inputs[block], out)
            for r in range(BLOCK):
                out[r] = tanh(out[r])
        for r in range(BLOCK):
            peak[r], total[r], squares[r], real[r] = -np.inf, 0, 0, 0
        for k in range(classes):
            out = outputs[k]
            _neuron(genes, neurons * (width + 1) + k * (neurons + 1), hidden, out)
            for r in range(BLOCK):
                peak[r] = max(peak[r], out[r])
        for k in range(classes):
            out = outputs[k]
            for r in range(BLOCK):
                out[r] = exp_negative(out[r] - peak[r])
                total[r] += out[r]
        for k in range(classes):
            out, target = outputs[k], targets[block, k]
            for r in range(BLOCK):
                miss = out[r] / total[r] - target[r]
                squares[r] += miss * miss
                real[r] += target[r]  # stays 0 in padding
        block_error = float32(0)
        for r in range(BLOCK):
            block_error += squares[r] * real[r]
        error += block_error
    return error


@njit(parallel=True, cache=True)
def _squared_errors(genes: Floats, inputs: Floats, targets: Floats, neurons: int) -> Floats:
    errors = np.empty(len(genes))
    for individual in prange(len(genes)):
        errors[individual] = _squared_error(genes[individual], inputs, targets, neurons)
    return errors
