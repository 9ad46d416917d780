"""Simple kriging of many points at once, each from a few neighbours of its own."""

import numpy as np
from numba import float32, njit

from ranflow.arrays import Floats
from ranflow.learn.fast_math import FAST_MATH, exp_negative

# One small system fills no vector register, so this many are solved side by side.
LANES = 32
# The variance of a level that all of a point's neighbours share.
SHARED = 0.5


def krige(a: Floats, b: Floats, noise: Floats, values: Floats) -> tuple[Floats, Floats, Floats]:
    """Estimates [field, point], their variance, and how rough the first field's values are.

    `a` and `b` are each neighbour's offsets from its point in units of the range, as [point,
    neighbour], and `values` is [field, point, neighbour]. The covariance at distance `d` is
    `exp(-d) + SHARED`, plus `noise` on the diagonal. Roughness is `vᵀ C⁻¹ v`.
    """
    fields = np.concatenate([[a, b, noise], values], dtype=np.float32)
    solved = _solve_all(fields)
    return solved[2:], solved[0], solved[1]


@njit(fastmath=FAST_MATH, error_model="numpy", cache=True)
def _solve(fields: Floats) -> Floats:
    """[field, neighbour, lane]. The point and the values are further rows of a Cholesky factor."""
    count, extra = fields.shape[1], len(fields) - 2
    a, b = fields[0], fields[1]
    factor = np.empty((count + extra, count, LANES), np.float32)
    total, inverse = np.empty(LANES, np.float32), np.empty((count, LANES), np.float32)
    for i in range(count + extra):
        for j in range(min(i + 1, count)):
            if i > count:
                for lane in range(LANES):
                    total[lane] = fields[i - count + 2, j, lane]
            else:
                other, away = min(i, count - 1), float32(i < count)  # the point is at 0, 0
                for lane in range(LANES):
                    along = away * a[other, lane] - a[j, lane]
                    across = away * b[other, lane] - b[j, lane]
                    distance = np.sqrt(along * along + across * across)
                    total[lane] = exp_negative(-distance) + float32(SHARED)
            for k in range(0, j - 1, 2):
                for lane in range(LANES):
                    total[lane] -= (
                        factor[i, k, lane] * factor[j, k, lane]
                        + factor[i, k + 1, lane] * factor[j, k + 1, lane]
                    )
            if j % 2:
                for lane in range(LANES):
                    total[lane] -= factor[i, j - 1, lane] * factor[j, j - 1, lane]
            if i == j:
                for lane in range(LANES):
                    inverse[j, lane] = float32(1) / np.sqrt(total[lane] + fields[2, j, lane])
            else:
                for lane in range(LANES):
                    factor[i, j, lane] = total[lane] * inverse[j, lane]

    solved = np.zeros((extra + 1, LANES), np.float32)
    solved[0] = 1 + SHARED
    for j in range(count):
        for lane in range(LANES):
            solved[0, lane] -= factor[count, j, lane] ** 2
            solved[1, lane] += factor[count + 1, j, lane] ** 2
        for field in range(1, extra):
            for lane in range(LANES):
                solved[field + 1, lane] += factor[count, j, lane] * factor[count + field, j, lane]
    return solved


@njit(cache=True, nogil=True)
def _solve_all(fields: Floats) -> Floats:
    kinds, points, count = fields.shape
    solved = np.empty((kinds - 1, points), np.float32)
    for block in range(-(-points // LANES)):
        first, used = block * LANES, min(LANES, points - block * LANES)
        lanes = np.ones((kinds, count, LANES), np.float32)
        for kind in range(kinds):
            for lane in range(used):
                for j in range(count):
                    lanes[kind, j, lane] = fields[kind, first + lane, j]
        # Assigning a slice would treble the time that this takes to compile.
        for kind, values in enumerate(_solve(lanes)):
            for lane in range(used):
                solved[kind, first + lane] = values[lane]
    return solved
