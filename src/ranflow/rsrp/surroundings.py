"""What every cell measured within discs of several sizes around a point."""

from collections.abc import Sequence

import numpy as np
from numba import float32, njit

from ranflow.arrays import Floats, Ints
from ranflow.learn.fast_math import FAST_MATH
from ranflow.rsrp.tiles import INDOORS, RESIDUAL, TREND, WEIGHT, Tiles, X, Y, first_from

# Tile side and radius, from the outside in. The last disc is the point's own pixel.
DISCS_M = ((50, 105), (20, 45), (10, 23), (5, 12), (5, 7.5), (5, 3))
GROUPS = ("own", "site", "others")
# Weighted sums over a disc's entries. `level` is the residual plus the trend, `alike` counts the
# entries that are indoors if the point is, `ahead` is the offset away from the site, and
# `anomaly` is the residual less the same cell's in the disc outside.
SUMS = (
    *("weight", "residual", "level", "indoors", "alike", "alike level"),
    *("ahead", "ahead level", "anomaly"),
)
# A mean over less weight than this leans on the disc outside.
PRIOR = 0.2


def disc_sums(
    levels: Sequence[tuple[Tiles, Floats]],
    site_of: Ints,
    offsets: Floats,
    cell: Ints,
    site: Ints,
    places: Floats,
) -> Floats:
    """[point, `GROUPS`, disc, `SUMS`], from each disc's tiles and each cell's mean residual.

    The groups are the point's cell, the other cells of its site, and other sites' cells.
    """
    index = tuple(
        (one.strips, one.starts, one.columns, one.cells, pooled) for one, pooled in levels
    )
    return _disc_sums(index, np.array(DISCS_M, np.float32), site_of, offsets, cell, site, places)


@njit(fastmath=FAST_MATH, cache=True, nogil=True, error_model="numpy")
def _disc_sums(
    index: tuple[tuple[Ints, Ints, Ints, Ints, Floats], ...],
    discs: Floats,
    site_of: Ints,
    offsets: Floats,
    cell: Ints,
    site: Ints,
    places: Floats,
) -> Floats:
    sums = np.zeros((len(cell), len(GROUPS), len(discs), len(SUMS)), np.float32)
    zero, half, one = float32(0), float32(0.5), float32(1)
    # Each cell's weight and residual in this disc, and its mean in the last that it was heard in.
    in_disc, outer = np.zeros((len(site_of), 2), np.float32), offsets.copy()
    heard, heard_at = np.empty(len(site_of) + 1, np.int64), np.full(len(site_of), -1)
    for i in range(len(cell)):
        x, y, away_x, away_y = places[i, 0], places[i, 1], places[i, 2], places[i, 3]
        count, own_cell, own_site, indoors = 0, cell[i], site[i], places[i, 4]
        for disc in range(len(discs)):
            strips, starts, columns, cell_of, pooled = index[disc]
            side_m, radius_m = discs[disc, 0], discs[disc, 1]
            south, north = int((y - radius_m) / side_m), int((y + radius_m) / side_m)
            for strip in range(first_from(strips, 0, len(strips), south), len(strips)):
                if strips[strip] > north:
                    break
                gap_m = max(abs((float32(strips[strip]) + half) * side_m - y) - half * side_m, zero)
                chord_m = np.sqrt(max(radius_m * radius_m - gap_m * gap_m, zero))
                west, east = int((x - chord_m) / side_m), int((x + chord_m) / side_m)
                end = starts[strip + 1]
                for entry in range(first_from(columns, starts[strip], end, west), end):
                    at = np.uint64(entry)  # unsigned, or each use checks for a negative index
                    if columns[at] > east:
                        break
                    dx, dy = (pooled[at, X] - x) / radius_m, (pooled[at, Y] - y) / radius_m
                    weight = max(one - dx * dx - dy * dy, zero) ** 2 * pooled[at, WEIGHT]
                    other, level = np.uint64(cell_of[at]), pooled[at, RESIDUAL] + pooled[at, TREND]
                    heard[count] = other
                    count += heard_at[other] != i
                    heard_at[other] = i
                    in_disc[other, 0] += weight
                    in_disc[other, 1] += weight * pooled[at, RESIDUAL]
                    group = np.uint64(
                        (cell_of[at] != own_cell) * (1 + (site_of[other] != own_site))
                    )
                    alike = weight * (one - abs(indoors - pooled[at, INDOORS]))
                    ahead = weight * (dx * away_x + dy * away_y)
                    sums[i, group, disc, 2] += weight * level
                    sums[i, group, disc, 3] += weight * pooled[at, INDOORS]
                    sums[i, group, disc, 4] += alike
                    sums[i, group, disc, 5] += alike * level
                    sums[i, group, disc, 6] += ahead
                    sums[i, group, disc, 7] += ahead * level
            for slot in range(count):
                whose = heard[slot]
                weight, residual = in_disc[whose, 0], in_disc[whose, 1]
                kind = (whose != own_cell) * (1 + (site_of[whose] != own_site))
                sums[i, kind, disc, 0] += weight
                sums[i, kind, disc, 1] += residual
                sums[i, kind, disc, 8] += residual - weight * outer[whose]
                outer[whose] += (residual - weight * outer[whose]) / (weight + float32(PRIOR))
                in_disc[whose, 0] = in_disc[whose, 1] = 0
        for slot in range(count):
            outer[heard[slot]] = offsets[heard[slot]]
    return sums
