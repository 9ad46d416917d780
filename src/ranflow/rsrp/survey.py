"""The measurements that a model predicts from, indexed by place."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ranflow.arrays import Arrays, Bools, Floats, Ints
from ranflow.rsrp.points import SAME_SITE_M, site_numbers
from ranflow.rsrp.tiles import REACH, RESIDUAL, TREND, WEIGHT, Tiles, X, Y

CASES = ("beside measurements", "unmeasured street", "new cell", "new site")
BESIDE_M = 15
MOVED_M = 50
# Levels are held in this unit, which suits a network.
UNIT_DB = 10.0
# A mean over few measurements is pulled towards 0 as if by this many more.
PRIOR_ROWS = 20
STORED = ("origin_m", "masts_m", "cell", "measured")


@dataclass(frozen=True)
class Located:
    """Points in a survey's terms. A cell or site that it lacks has the number after its last."""

    cell: Ints
    site: Ints
    places: Floats
    """x, y, the unit vector away from the site, and 1 if indoors."""

    def take(self, rows: Ints | Bools) -> "Located":
        return Located(self.cell[rows], self.site[rows], self.places[rows])


@dataclass(frozen=True)
class Survey:
    names: pd.Index
    """Of the cells, sorted."""
    origin_m: Floats
    masts_m: Floats
    """Each cell's x and y, like all others here from the origin."""
    cell: Ints
    measured: Floats
    """[measurement, `X`…`INDOORS`]"""
    visible: Bools
    indexes: dict[tuple[float, bool], Tiles]
    """Built when first needed, and shared with the surveys that hide some of this one."""

    @classmethod
    def of(cls, links: pd.DataFrame, residual: Floats, trend: Floats) -> Self:
        cell, names = pd.factorize(links["cell"], sort=True)
        at_m = links[["x_m", "y_m"]].to_numpy()
        origin_m = at_m.min(axis=0) // 900 * 900  # a multiple of every tile's side
        masts_m = links[["site_x_m", "site_y_m"]].groupby(cell).first().to_numpy() - origin_m
        columns = [*(at_m - origin_m).T, residual, trend, links["building_m"].to_numpy() > 0]
        measured = np.stack(columns, axis=1, dtype=np.float32)
        visible = np.ones(len(cell), dtype=bool)
        names = pd.Index(names, dtype="str")
        return cls(names, origin_m, masts_m, cell.astype(np.int32), measured, visible, {})

    def hiding(self, hidden: Bools) -> Self:
        return replace(self, visible=~hidden)

    def tiles(self, side_m: float, *, by_cell: bool) -> tuple[Tiles, Floats]:
        """The index, and what the visible measurements put in its entries."""
        key = (side_m, by_cell)
        if key not in self.indexes:
            x_m, y_m = self.measured[:, :2].T
            self.indexes[key] = Tiles.of(x_m, y_m, self.cell, side_m, by_cell=by_cell)
        if key not in self._pooled:
            self._pooled[key] = self.indexes[key].pooled(self.measured, self.visible)
        return self.indexes[key], self._pooled[key]

    @cached_property
    def _pooled(self) -> dict[tuple[float, bool], Floats]:
        return {}

    @cached_property
    def site_of(self) -> Ints:
        """For each cell, and last for one that the survey lacks."""
        sites = site_numbers(self.masts_m)
        return np.append(sites, sites.max() + 1)

    @cached_property
    def summaries(self) -> dict[str, Floats]:
        """By cell and by site: [number, (count, residual, level, focus x, focus y)].

        The focus is the middle of the strongest measurements, wherever the site is said to be.
        """
        tiles, pooled = self.tiles(20, by_cell=False)
        count, level = pooled[:, WEIGHT] ** 2, pooled[:, RESIDUAL] + pooled[:, TREND]
        heat = count * np.exp(1.2 * level.clip(-5, 3))
        terms = [count, count * pooled[:, RESIDUAL], count * level]
        terms += [heat * pooled[:, X], heat * pooled[:, Y], heat]
        summaries = {}
        for name, owner in {"cell": np.arange(len(self.site_of)), "site": self.site_of}.items():
            whose = owner[tiles.cells]
            sums = np.array([np.bincount(whose, one, owner[-1] + 1) for one in terms], float)
            sums[1:3] /= sums[0] + PRIOR_ROWS
            sums[3:5] /= sums[5].clip(1e-9)
            summaries[name] = sums[:5].T.astype(np.float32)
        return summaries

    def locate(self, links: pd.DataFrame) -> Located:
        codes, names = pd.factorize(links["cell"])
        cell = self.names.get_indexer(pd.Index(names, dtype="str"))[codes]
        cell[cell < 0] = len(self.names)
        at_m, mast_m = (
            links[[f"{end}x_m", f"{end}y_m"]].to_numpy() - self.origin_m for end in ("", "site_")
        )
        # What a cell measured before its antenna was moved says little of it now.
        moved_m = np.hypot(*(mast_m - self.masts_m.take(cell, axis=0, mode="clip")).T)
        cell[moved_m > MOVED_M] = len(self.names)
        like = cell.copy()
        if (new := cell == len(self.names)).any():
            masts = KDTree(self.masts_m)  # it answers `len(names)` where none is near
            like[new] = masts.query(mast_m[new], distance_upper_bound=SAME_SITE_M)[1]
        away = (at_m - mast_m) / links[["distance_m"]].to_numpy()
        columns = [*at_m.T, *away.T, links["building_m"].to_numpy() > 0]
        return Located(cell, self.site_of[like], np.stack(columns, axis=1, dtype=np.float32))

    def cases(self, at: Located) -> Ints:
        """Positions in `CASES`: how much of each point's answer has been measured."""
        case = np.where(self.summaries["site"][at.site, 0] > 0, 2, 3)
        if (known := self.summaries["cell"][at.cell, 0] > 0).any():
            case[known] = ~self.measured_within(at.take(known), BESIDE_M)
        return case

    def measured_within(self, at: Located, distance_m: float) -> Bools:
        """Whether the point's own cell was."""
        side_m = 5 if distance_m <= 5 * REACH else 30
        tiles, pooled = self.tiles(side_m, by_cell=True)
        return tiles.nearest(pooled, at.cell, at.places, 1, distance_m / side_m)[WEIGHT, :, 0] > 0

    def to_arrays(self) -> Arrays:
        arrays = {name: getattr(self, name) for name in STORED}
        return arrays | {"names": np.frombuffer("\0".join(self.names).encode(), np.uint8)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        names = pd.Index(arrays["names"].tobytes().decode().split("\0"), dtype="str")
        origin_m, masts_m, cell, measured = (arrays[name] for name in STORED)
        return cls(names, origin_m, masts_m, cell, measured, np.ones(len(cell), dtype=bool), {})
