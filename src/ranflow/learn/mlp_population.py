"""Scores a whole population of `mlp` networks in one compiled pass."""

import numpy as np
from numba import float32, njit, prange

from ranflow.arrays import Floats, Ints
from ranflow.learn.fast_math import FAST_MATH, aligned_zeros, exp_negative, tanh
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
    padded = np.pad(rows, [(0, -len(rows) % BLOCK), (0, 0)])
    blocks = aligned_zeros(padded.size // BLOCK, BLOCK).reshape(-1, rows.shape[1], BLOCK)
    blocks[:] = padded.reshape(-1, BLOCK, rows.shape[1]).transpose(0, 2, 1)
    return blocks


@njit(inline="always")
def weigh(genes: Floats, at: int, below: Floats, out: Floats) -> None:
    """Weigh the rows of `below`, six to a pass over `out` to save loads and stores."""
    count, zero = len(below), float32(0)
    last = count - 1
    for i in range(0, count, 6):
        a, p = genes[at + i], below[i]
        b, q = genes[at + i + 1] if i + 1 < count else zero, below[min(i + 1, last)]
        c, s = genes[at + i + 2] if i + 2 < count else zero, below[min(i + 2, last)]
        d, t = genes[at + i + 3] if i + 3 < count else zero, below[min(i + 3, last)]
        e, u = genes[at + i + 4] if i + 4 < count else zero, below[min(i + 4, last)]
        f, v = genes[at + i + 5] if i + 5 < count else zero, below[min(i + 5, last)]
        # The first pass replaces what `out` held with the bias.
        keep, bias = (zero, genes[at + count]) if i == 0 else (float32(1), zero)
        for r in range(BLOCK):
            weighed = a * p[r] + b * q[r] + c * s[r] + d * t[r] + e * u[r] + f * v[r]
            out[r] = keep * out[r] + bias + weighed


@njit(fastmath=FAST_MATH, error_model="numpy", cache=True)
def _squared_error(genes: Floats, inputs: Floats, targets: Floats, neurons: int) -> float:
    width, classes = inputs.shape[1], targets.shape[1]
    hidden, outputs = aligned_zeros(neurons, BLOCK), aligned_zeros(classes, BLOCK)
    scratch = aligned_zeros(5, BLOCK)
    peak, total, squares, hit, real = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    error = 0.0
    for block in range(len(inputs)):
        for j in range(neurons):
            out = hidden[j]
            weigh(genes, j * (width + 1), inputs[block], out)
            for r in range(BLOCK):
                out[r] = tanh(out[r])
        for r in range(BLOCK):
            peak[r], total[r], squares[r], hit[r], real[r] = -np.inf, 0, 0, 0, 0
        for k in range(classes):
            out = outputs[k]
            weigh(genes, neurons * (width + 1) + k * (neurons + 1), hidden, out)
            for r in range(BLOCK):
                peak[r] = max(peak[r], out[r])
        for k in range(classes):
            out, target = outputs[k], targets[block, k]
            for r in range(BLOCK):
                odds = exp_negative(out[r] - peak[r])
                total[r] += odds
                squares[r] += odds * odds
                hit[r] += odds * target[r]
                real[r] += target[r]  # stays 0 in padding
        # Σ (p - target)² = Σ p² - 2 p[label] + 1
        block_error = float32(0)
        for r in range(BLOCK):
            share = float32(1) / total[r]
            block_error += real[r] * (
                (squares[r] * share - float32(2) * hit[r]) * share + float32(1)
            )
        error += block_error
    return error


@njit(parallel=True, cache=True)
def _squared_errors(genes: Floats, inputs: Floats, targets: Floats, neurons: int) -> Floats:
    errors = np.empty(len(genes))
    for individual in prange(len(genes)):
        errors[individual] = _squared_error(genes[individual], inputs, targets, neurons)
    return errors
