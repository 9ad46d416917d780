"""Scores a population of one-layer `elman` networks in one compiled pass, skipping dead neurons."""

import numpy as np
from numba import njit, prange

from ranflow.arrays import Bools, Floats
from ranflow.learn import lanes
from ranflow.learn.elman import Shape, live_neurons
from ranflow.learn.fast_math import tanh
from ranflow.learn.genetic import Errors, Population

# A job is one network on this many blocks, which stay in the second-level cache for the next.
JOB_BLOCKS = 2048 // lanes.LANES


def compiled_errors(shape: Shape, x: Floats, y: Floats) -> Errors:
    inputs = lanes.in_blocks(x)
    targets = lanes.in_blocks(np.column_stack([y, np.ones(len(y))]))

    def errors(population: Population) -> Floats:
        live = live_neurons(shape, population.bits)
        return _by_job(population.reals, live, inputs, targets).sum(axis=1) / len(y)

    return errors


@njit(parallel=True, cache=True)
def _by_job(genes: Floats, live: Bools, inputs: Floats, targets: Floats) -> Floats:
    """[network, part of the rows]. No sum crosses jobs, so the threads do not change it."""
    errors = np.empty((len(genes), -(-len(inputs) // JOB_BLOCKS)))
    for job in prange(errors.size):
        part, network = divmod(np.intp(job), len(genes))
        start, end = part * JOB_BLOCKS, (part + 1) * JOB_BLOCKS
        layer, output = _compact(genes[network], live[network], inputs.shape[2])
        state, last = lanes.zeros(len(layer)), lanes.zeros(len(layer))
        errors[network, part] = _absolute_error(
            layer, output, inputs[start:end], targets[start:end], state, last
        )
    return errors


@lanes.kernel
def _absolute_error(
    layer: Floats, output: Floats, inputs: Floats, targets: Floats, state: Floats, last: Floats
) -> float:
    """`state` and `last` are room to work in. The targets' second column is 0 in the padding."""
    steps, width = inputs.shape[1:3]
    error = 0.0
    for block in range(len(inputs)):
        for step in range(steps):
            state, last, below = last, state, inputs[block, step]
            for neuron in range(len(layer)):
                weights = layer[neuron]
                drive = lanes.weighed(lanes.filled(weights[width]), weights, below)
                if step:
                    drive = lanes.weighed(drive, weights[width + 1 :], last)
                lanes.store(state, neuron, 0.5 + 0.5 * tanh(drive))
        made = lanes.weighed(lanes.filled(output[-1]), output, state)
        target, counted = lanes.load(targets[block], 0), lanes.load(targets[block], 1)
        error += lanes.total(abs(made - target) * counted)
    return error


@njit
def _compact(genes: Floats, live: Bools, inputs: int) -> tuple[Floats, Floats]:
    """`elman.without_dead`, with the layer halved because `sigmoid(a) = (1 + tanh(a / 2)) / 2`."""
    on, width = np.flatnonzero(live), inputs + 1 + len(live)
    layer = np.empty((len(on), inputs + 1 + len(on)), np.float32)
    output = np.empty(len(on) + 1, np.float32)
    for j, neuron in enumerate(on):
        weights = genes[neuron * width :]
        for i in range(inputs + 1):
            layer[j, i] = weights[i] / 2
        for i, other in enumerate(on):
            layer[j, inputs + 1 + i] = weights[inputs + 1 + other] / 2
        output[j] = genes[len(live) * width + neuron]
    output[-1] = genes[-1]
    return layer, output
