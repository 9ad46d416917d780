"""Scores a whole population of one-layer `elman` networks: compiled on a CPU, in torch on a GPU."""

from collections.abc import Callable

import numpy as np
from numba import float32, njit, prange

from ranflow.arrays import Bools, Floats
from ranflow.learn.elman import Shape, outputs
from ranflow.learn.fast_math import FAST_MATH, aligned_zeros, tanh
from ranflow.learn.genetic import Errors, Population
from ranflow.learn.mlp_population import BLOCK, weigh

# Networks that one thread takes through each block in turn.
TEAM = 20
TORCH_VALUES = 2**27
HEAT_SHARE = 1 / 16
CONTENDER_SHARE = 0.05

Scorer = Callable[[Shape, Floats, Floats], Errors]
"""Takes `x` as [row, step, input] and `y`, and gives each network's mean absolute error."""


def live_neurons(shape: Shape, population: Population) -> Bools:
    """A population with no bits has every neuron on."""
    if population.bits.size:
        return population.bits
    return np.ones((len(population), shape.hidden), dtype=bool)


def compiled_errors(shape: Shape, x: Floats, y: Floats) -> Errors:
    padding = (0, -len(x) % BLOCK)
    inputs = np.pad(x.astype(np.float32), [padding, (0, 0), (0, 0)])
    inputs = np.ascontiguousarray(inputs.reshape(-1, BLOCK, *x.shape[1:]).transpose(0, 2, 3, 1))
    targets = np.pad(y.astype(np.float32), padding).reshape(-1, BLOCK)

    def errors(population: Population) -> Floats:
        live = live_neurons(shape, population)
        return _absolute_errors(population.reals, live, inputs, targets, len(y)) / len(y)

    return errors


def torch_errors(shape: Shape, x: Floats, y: Floats, device: str) -> Errors:
    import torch

    inputs = torch.tensor(x.transpose(1, 2, 0), dtype=torch.float32, device=device).contiguous()
    targets = torch.tensor(y, dtype=torch.float32, device=device)
    at_once = max(1, TORCH_VALUES // (len(x) * shape.hidden * len(inputs)))

    def errors(population: Population) -> Floats:
        genes, live = (
            torch.tensor(array, device=device).split(at_once)
            for array in (population.reals, live_neurons(shape, population))
        )
        made = (outputs(shape, *some, inputs, torch) for some in zip(genes, live, strict=True))
        return torch.cat([(one - targets).abs().mean(dim=1) for one in made]).cpu().numpy()

    return errors


def raced(scorer: Scorer, shape: Shape, x: Floats, y: Floats) -> Errors:
    """Scores all on the first rows, which must be a random sample, and only the best on the rest.

    A network that drops out is put behind the contenders by as much as it trailed them. So the
    lowest error of a generation is always a true one.
    """
    count = max(1, int(len(x) * HEAT_SHARE / BLOCK)) * BLOCK
    whole = scorer(shape, x, y)
    if len(x) < 2 * count:
        return whole
    heat = scorer(shape, x[:count], y[:count])

    def errors(population: Population) -> Floats:
        early = heat(population).astype(np.float64)
        ahead = np.argsort(early, kind="stable")[: int(np.ceil(CONTENDER_SHARE * len(early)))]
        final = whole(population.take(ahead))
        early += final.max() - early[ahead].max()
        early[ahead] = final
        return early

    return errors


@njit(inline="always")
def _compact(genes: Floats, live: Bools, inputs: int) -> tuple[Floats, Floats, Floats]:
    """The live neurons' weights at the first step and at later ones, and the output's.

    Each neuron's bias follows its weights, as `weigh` expects.
    """
    on, width = np.flatnonzero(live), inputs + 1 + len(live)
    first = np.empty((len(on), inputs + 1), np.float32)
    later = np.empty((len(on), inputs + len(on) + 1), np.float32)
    output, half = np.empty(len(on) + 1, np.float32), float32(0.5)
    for j in range(len(on)):
        at = on[j] * width
        for i in range(inputs + 1):
            first[j, i] = later[j, i] = half * genes[at + i]  # sigmoid(a) = (1 + tanh(a / 2)) / 2
        for i in range(len(on)):
            later[j, inputs + i] = half * genes[at + inputs + 1 + on[i]]
        later[j, -1], output[j] = first[j, -1], genes[len(live) * width + on[j]]
    output[-1] = genes[-1]
    return first, later, output


@njit(fastmath=FAST_MATH, error_model="numpy", cache=True)
def _team_errors(genes: Floats, live: Bools, inputs: Floats, targets: Floats, rows: int) -> Floats:
    steps, width, hidden = inputs.shape[1], inputs.shape[2], live.shape[1]
    networks = [_compact(genes[i], live[i], width) for i in range(len(genes))]
    # What each step's neurons see: the inputs, then the last state.
    seen = aligned_zeros((steps + 1) * (width + hidden), BLOCK).reshape(steps + 1, -1, BLOCK)
    drive, errors = aligned_zeros(1, BLOCK)[0], np.zeros(len(genes))
    for block in range(len(inputs)):
        for step in range(steps):
            _copy(inputs[block, step].ravel(), seen[step].ravel())
        for i, (first, later, output) in enumerate(networks):
            count, target = len(first), targets[block]
            for step in range(steps):
                weights = later if step else first
                flat, below = weights.ravel(), seen[step, : weights.shape[1] - 1]
                for j in range(count):
                    weigh(flat, j * weights.shape[1], below, drive)
                    state = seen[step + 1, width + j]
                    for r in range(BLOCK):
                        state[r] = float32(0.5) + float32(0.5) * tanh(drive[r])
            if count:
                weigh(output, 0, seen[steps, width : width + count], drive)
            else:
                drive[:] = output[0]
            error = float32(0)
            for r in range(min(BLOCK, rows - block * BLOCK)):
                error += abs(drive[r] - target[r])
            errors[i] += error
    return errors


@njit(inline="always")
def _copy(source: Floats, target: Floats) -> None:
    for i in range(len(source)):  # a slice's assignment does not vectorise
        target[i] = source[i]


@njit(parallel=True, cache=True)
def _absolute_errors(
    genes: Floats, live: Bools, inputs: Floats, targets: Floats, rows: int
) -> Floats:
    errors = np.empty(len(genes))
    for team in prange(-(-len(genes) // TEAM)):
        start, end = team * TEAM, (team + 1) * TEAM
        errors[start:end] = _team_errors(genes[start:end], live[start:end], inputs, targets, rows)
    return errors
