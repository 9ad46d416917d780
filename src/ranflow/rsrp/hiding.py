"""Groups of measurements to hold out: single rows, blocks of the map, whole cells, whole sites."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ranflow.arrays import Bools, Floats, Ints
from ranflow.rsrp.points import site_numbers

SPLITS = ("row", "block", "cell", "site")
BLOCK_M = 100
GAP_ROUNDS, GAP_SIDES_M = 12, (60, 100, 160)
CELL_ROUNDS = 20
# A published model gives up one in this many rows, blocks, cells and sites to its error bars.
HELD_OUT_OF = 20


def groups(points: pd.DataFrame, split: str) -> Ints:
    """A number for each row, which the rows that must stay together share."""
    if split == "row":
        return np.arange(len(points))
    if split == "block":
        return blocks(points[["x_m", "y_m"]].to_numpy(), BLOCK_M)
    cell = pd.factorize(points["cell"], sort=True)[0]
    if split == "cell":
        return cell
    return site_numbers(points[["site_x_m", "site_y_m"]].groupby(cell).first().to_numpy())[cell]


def blocks(at_m: Floats, side_m: float) -> Ints:
    column, row = np.floor(at_m.T / side_m).astype(np.int64)
    return pd.factorize((row << 32) + column, sort=True)[0]


def folds(group: Ints, count: int, rng: np.random.Generator) -> Ints:
    """Each row's fold. Folds hold equally many groups."""
    return (rng.permutation(group.max() + 1) % count).astype(np.int8)[group]


def held_out_rows(links: pd.DataFrame, seed: int) -> Bools:
    """Some of each kind of group, where there are enough of them to spare one."""
    rng = np.random.default_rng(seed)
    drawn = [folds(groups(links, split), HELD_OUT_OF, rng) == HELD_OUT_OF - 1 for split in SPLITS]
    return np.logical_or.reduce([rows for rows in drawn if rows.mean() < 0.2])


def rehearsals(
    at_m: Floats, cell: Ints, site: Ints, each: int, rng: np.random.Generator
) -> Iterator[tuple[Bools, Ints]]:
    """Rounds that mimic the four cases: the rows to hide, and those of them to predict.

    A round hides little, so that the rest is as dense as prediction will find it. Over all
    rounds about `each` rows are predicted for each case, from all cells and sites.
    """
    share = min(1.0, each / len(cell))

    def some(hidden: Bools) -> Ints:
        rows = np.flatnonzero(hidden)
        return rows[rng.random(len(rows)) < share]

    row_fold = folds(np.arange(len(cell)), GAP_ROUNDS, rng)
    for number in range(GAP_ROUNDS):
        side_m = GAP_SIDES_M[number % len(GAP_SIDES_M)]
        block = blocks(at_m + rng.uniform(0, side_m, 2).astype(at_m.dtype), side_m)
        hidden = folds(block, GAP_ROUNDS, rng) == rng.integers(GAP_ROUNDS)
        rows = np.union1d(some(hidden), some(row_fold == number))
        hidden[rows] = True
        yield hidden, rows

    cell_fold, site_fold = folds(cell, CELL_ROUNDS, rng), folds(site, CELL_ROUNDS, rng)
    for number in range(CELL_ROUNDS):
        hidden = (cell_fold == number) | (site_fold == CELL_ROUNDS - 1 - number)
        yield hidden, some(hidden)
