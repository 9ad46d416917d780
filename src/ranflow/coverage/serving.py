"""The chance that a place is served, and the planner's compiled loops that sum it for plans."""

from typing import Any

import numpy as np
from numba import njit
from numba.extending import register_jitable

from ranflow.arrays import Floats, Ints
from ranflow.learn.fast_math import FAST_MATH

CHUNK = 1024


@register_jitable(fastmath=FAST_MATH, error_model="numpy")
def served_chance(level: Any, quality: Any) -> Any:
    """That a place passes both thresholds, given its RSRP and SINR as multiples of them.

    Each is a logistic curve with a spread of 3.9 dB. A hard threshold would let the planner win by
    lifting pixels a hair over it, which is far finer than the model's error.
    """
    level, quality = level * level, quality * quality
    return level / (level + np.float32(1)) * (quality / (quality + np.float32(1)))


@njit(cache=True, fastmath=FAST_MATH)
def levels_of_others(
    points: Ints, starts: Ints, cell: Ints, levels: Floats, carrier: Ints, carriers: int
) -> Floats:
    """[carrier, (strongest, total), point]. Cells that are to be left out have the carrier -1."""
    others = np.empty((carriers, 2, len(points)), np.float32)
    for at, point in enumerate(points):
        for on in range(carriers):
            strongest = total = np.float32(0)
            for link in range(np.uint64(starts[point]), np.uint64(starts[point + 1])):
                level = levels[link] * np.float32(carrier[cell[link]] == on)
                strongest, total = max(strongest, level), total + level
            others[on, 0, at], others[on, 1, at] = strongest, total
    return others


@njit(cache=True, fastmath=FAST_MATH, error_model="numpy")
def served_by_plans(
    settings: Ints,
    carrier: Ints,
    tables: Floats,
    power: Floats,
    others: Floats,
    weights: Floats,
    ceiling: Floats,
    load: float,
    noise: float,
) -> Floats:
    """`Outcome.of` for many plans, a chunk of points at a time so that its tables stay in cache."""
    served = np.zeros(len(settings))
    # Rows unpacked from one array would lose their layout in numba, and the loops their vectors.
    best, rest = np.empty(CHUNK, np.float32), np.empty(CHUNK, np.float32)
    server, against = np.empty(CHUNK, np.float32), np.empty(CHUNK, np.float32)
    for start in range(0, len(weights), CHUNK):
        count = min(CHUNK, len(weights) - start)
        weight, most = weights[start:], ceiling[start:]
        for plan in range(len(settings)):
            server[:], against[:] = 0, 0
            for on in range(len(others)):
                strongest, total = others[on, 0, start:], others[on, 1, start:]
                for i in range(count):
                    best[i], rest[i] = strongest[i], total[i] - strongest[i]
                for member in range(len(carrier)):
                    azimuth, tilt, option = settings[plan, member]
                    own, scale = tables[member], power[member, option]
                    across, down, floor = own[azimuth, start:], own[tilt, start:], own[-1, start:]
                    if carrier[member] == on and scale > 0:
                        for i in range(count):
                            level = max(across[i] * down[i], floor[i]) * scale
                            best[i], rest[i] = max(best[i], level), rest[i] + min(best[i], level)
                for i in range(count):
                    against[i] = rest[i] if best[i] > server[i] else against[i]
                    server[i] = max(server[i], best[i])
            chunk = np.float32(0)
            for i in range(count):
                chance = served_chance(server[i], server[i] / (load * against[i] + noise))
                chunk += weight[i] * min(chance, most[i])
            served[plan] += chunk
    return served
