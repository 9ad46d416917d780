"""Groups of measurements to hold out: single rows, blocks of the map, whole cells, whole sites."""

from collections.abc import Iterator
from math import ceil

import numpy as np
import pandas as pd

from ranflow.arrays import Bools, Floats, Ints
from ranflow.rsrp.points import numbered_cells, site_numbers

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
    cell, _, masts_m = numbered_cells(points)
    return cell if split == "cell" else site_numbers(masts_m)[cell]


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
    at_m: Floats, cell: Ints, site: Ints, share: float, effort: float, rng: np.random.Generator
) -> Iterator[tuple[Bools, Ints]]:
    """Rounds that mimic the four cases: the rows to hide, and those of them to predict.

    A round hides little, so that the rest is as dense as prediction will find it. Over all rounds
    about `share` of the rows are predicted for each case. With an `effort` of 1 they come from all
    cells and sites, and with less from that share of the rounds.
    """

    def some(hidden: Bools, rounds_share: float) -> Ints:
        rows = np.flatnonzero(hidden)
        return rows[rng.random(len(rows)) < share / rounds_share]

    row_fold = folds(np.arange(len(cell)), GAP_ROUNDS, rng)
    sides_m = GAP_SIDES_M * ceil(max(effort, share) * GAP_ROUNDS / len(GAP_SIDES_M))
    for number, side_m in enumerate(sides_m):
        block = blocks(at_m + rng.uniform(0, side_m, 2).astype(at_m.dtype), side_m)
        hidden = folds(block, GAP_ROUNDS, rng) == rng.integers(GAP_ROUNDS)
        played = len(sides_m) / GAP_ROUNDS
        rows = np.union1d(some(hidden, played), some(row_fold == number, played))
        hidden[rows] = True
        yield hidden, rows
    cell_fold, site_fold = folds(cell, CELL_ROUNDS, rng), folds(site, CELL_ROUNDS, rng)
    for number in range(rounds := ceil(max(effort, share) * CELL_ROUNDS)):
        hidden = (cell_fold == number) | (site_fold == CELL_ROUNDS - 1 - number)
        yield hidden, some(hidden, rounds / CELL_ROUNDS)
