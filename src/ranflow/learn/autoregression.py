"""An autoregression that is refitted at every step, forgets old regimes and shrugs off outliers.

It is ridge regression of the coming change on the recent ones, so with nothing to learn it
repeats the last value. Each number of steps ahead has coefficients of its own: none is fed its own
forecasts, so none can run away.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from ranflow.arrays import Bools, Floats
from ranflow.learn.running import fading_mean, recent, shifted

SCALE_MEMORY, LEVEL_MEMORY = 20, 50
# What counts in full: of an input, in multiples of the mean size of the changes before it, which a
# few wild ones hardly raise; of a target, in multiples of their RMS.
INPUT_LIMIT, TARGET_LIMIT = 5.0, 2.0


@dataclass(frozen=True)
class Autoregression:
    order: int
    memory: float
    """Of the fit, in steps."""
    shrinkage: float
    """How many rows of evidence the belief that nothing changes is worth."""

    def ahead(self, values: Floats, observed: Bools, step: int) -> Floats:
        """From each step, its forecast of `step` steps on. Only `observed` values are learned."""
        inputs, prior = self._inputs(values)
        change = np.where(observed, values, np.nan)
        change -= shifted(change, step)
        scale = _scale(change)
        # Halfway between equal weights, which a wild stretch would rule, and weights by precision,
        # which a still one would.
        weights = np.divide(1, scale**0.25, out=np.zeros(len(values)), where=scale > 0)
        rows = np.column_stack([shifted(inputs, step), _limited(change, TARGET_LIMIT * scale)])
        rows[np.isnan(rows).any(axis=1)] = 0
        rows = np.ascontiguousarray(rows * weights[:, None])
        coefficients = running_ridge(rows, prior, 1 - 1 / self.memory, float(self.shrinkage))
        return values + np.einsum("ij,ij->i", inputs, coefficients)

    def _inputs(self, values: Floats) -> tuple[Floats, Floats]:
        """A row a step, and each column's prior variance."""
        change = np.diff(values, prepend=values[0])
        size = np.nan_to_num(shifted(fading_mean(np.abs(change), LEVEL_MEMORY), 1))
        usual = _limited(change, INPUT_LIMIT * size)
        offset = values - values[0] - fading_mean(values - values[0], LEVEL_MEMORY)
        reach = _scale(offset, LEVEL_MEMORY)
        height = np.tanh(np.divide(offset, reach, out=np.zeros(len(values)), where=reach > 0))
        others = [
            (change - usual, 0.3),  # a jump, which may last or be undone
            (offset, 0.1),  # the pull of the recent level
            (usual * height, 1.0),  # a peak is sharper than a trough
        ]
        columns, variances = zip(*others, strict=True)
        lags = np.arange(self.order, 0, -1)
        inputs = np.column_stack([recent(usual, self.order, 0), *columns])
        return inputs, np.concatenate([lags**-1.5, variances])


@njit(cache=True, nogil=True, error_model="numpy")
def running_ridge(rows: Floats, prior: Floats, kept: float, shrinkage: float) -> Floats:
    """The coefficients at each step, from rows up to it. The last column is the target.

    A row's weight falls to `kept` of itself at each later step.
    """
    inputs = len(prior)
    sums = np.zeros((inputs + 1, inputs + 1))
    system = np.empty_like(sums)
    coefficients, count = np.empty((len(rows), inputs)), 0.0
    for step, row in enumerate(rows):
        count, trace = kept * count + 1, 0.0
        for i in range(inputs + 1):
            for j in range(inputs + 1):
                system[i, j] = sums[i, j] = kept * sums[i, j] + row[i] * row[j]
            trace += sums[i, i]
        # The penalty follows the target's size, and never lets the system turn singular.
        penalty = shrinkage * sums[inputs, inputs] / count + 1e-12 * trace + 1e-200
        for i in range(inputs):
            system[i, i] += penalty / prior[i]
        _solve(system, coefficients[step])
    return coefficients


@njit(inline="always", error_model="numpy")
def _solve(system: Floats, solution: Floats) -> None:
    """Gaussian elimination on the upper triangle, which a positive definite system allows."""
    last = len(solution)
    for i in range(last):
        inverse = 1 / system[i, i]
        for below in range(i + 1, last):
            factor = system[i, below] * inverse
            for j in range(np.uint64(below), np.uint64(last + 1)):  # unsigned, so never wrapped
                system[below, j] -= factor * system[i, j]
    for i in range(last - 1, -1, -1):
        rest = system[i, last]
        for j in range(i + 1, last):
            rest -= system[i, j] * solution[j]
        solution[i] = rest / system[i, i]


def _scale(values: Floats, memory: float = SCALE_MEMORY) -> Floats:
    return np.sqrt(fading_mean(np.square(values), memory))


def _limited(values: Floats, limit: Floats) -> Floats:
    return np.clip(values, -limit, limit)
