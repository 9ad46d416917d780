"""The measurements that a model predicts from, indexed by place."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ranflow.arrays import Arrays, Bools, Floats, Ints
from ranflow.readers.measurements import METRES
from ranflow.rsrp.points import MASTS, SAME_SITE_M, numbered_cells, site_numbers
from ranflow.rsrp.regions import REGION_ROWS, regions
from ranflow.rsrp.tiles import REACH, RESIDUAL, TREND, WEIGHT, Tiles, X, Y

CASES = ("beside measurements", "unmeasured street", "new cell", "new site")
BESIDE_M = 15
MOVED_M = 50
# No input draws on another cell's measurements from further than this.
AFFECTING_M = 180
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
    site_of: Ints
    """For each cell, and last for one that the survey lacks."""
    cell: Ints
    measured: Floats
    """[measurement, `X`…`INDOORS`]"""
    visible: Bools
    indexes: dict[tuple[float, bool], Tiles]
    """Built when first needed, and shared with the surveys that hide some of this one."""

    @classmethod
    def of(cls, links: pd.DataFrame, residual: Floats, trend: Floats) -> Self:
        cell, names, masts_m = numbered_cells(links)
        at_m = [links[name].to_numpy() for name in METRES]
        origin_m = np.array([one.min() for one in at_m]) // 900 * 900  # a multiple of every tile
        columns = [*(one - start for one, start in zip(at_m, origin_m, strict=True))]
        columns += [residual, trend, links["building_m"].to_numpy() > 0]
        measured = np.stack(columns, axis=1, dtype=np.float32)
        return cls._whole(names, origin_m, masts_m - origin_m, cell.astype(np.int32), measured)

    @classmethod
    def _whole(
        cls, names: Iterable[str], origin_m: Floats, masts_m: Floats, cell: Ints, measured: Floats
    ) -> Self:
        sites, visible = site_numbers(masts_m), np.ones(len(cell), dtype=bool)
        site_of, names = np.append(sites, sites.max() + 1), pd.Index(names, dtype="str")
        return cls(names, origin_m, masts_m, site_of, cell, measured, visible, {})

    def hiding(self, hidden: Bools) -> Self:
        return replace(self, visible=~hidden)

    def by_region(self, links: pd.DataFrame) -> Iterator[tuple[Ints, Self]]:
        """Positions of links, each lot with as much of the survey as can affect their answers."""
        if len(self.cell) <= 2 * REGION_ROWS:
            yield np.arange(len(links)), self
            return
        at, nearest = self.locate(links), self._masts.query(self._mast_m(links))[1]
        region = self.region_of[nearest]
        for number in np.unique(region):
            rows = np.flatnonzero(region == number)
            needed = self.affecting(at.places[rows], at.site[rows])
            parts = {name: getattr(self, name)[needed] for name in ("cell", "measured", "visible")}
            yield rows, replace(self, **parts, indexes={})

    def affecting(self, places: Floats, sites: Ints) -> Ints:
        """The measurements of the cells of these sites, and of any cell heard near these places."""
        needed = np.isin(self.site_of, sites)
        needed[self._index(AFFECTING_M, by_cell=False).cells_beside(places)] = True
        return np.flatnonzero(needed[self.cell])

    def tiles(self, side_m: float, *, by_cell: bool) -> tuple[Tiles, Floats]:
        """The index, and what the visible measurements put in its entries."""
        key, index = (side_m, by_cell), self._index(side_m, by_cell=by_cell)
        if key not in self._pooled:
            self._pooled[key] = index.pooled(self.measured, self.visible)
        return index, self._pooled[key]

    def _index(self, side_m: float, *, by_cell: bool) -> Tiles:
        if (key := (side_m, by_cell)) not in self.indexes:
            x_m, y_m = self.measured[:, :2].T
            self.indexes[key] = Tiles.of(x_m, y_m, self.cell, side_m, by_cell=by_cell)
        return self.indexes[key]

    @cached_property
    def _pooled(self) -> dict[tuple[float, bool], Floats]:
        return {}

    @cached_property
    def region_of(self) -> Ints:
        """For each cell."""
        return regions(self.masts_m + self.origin_m, self.cell)

    @cached_property
    def _masts(self) -> KDTree:
        return KDTree(self.masts_m)

    def _mast_m(self, links: pd.DataFrame) -> Floats:
        return np.column_stack([links[name] for name in MASTS]) - self.origin_m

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
        at_m = np.column_stack([links[name] for name in METRES]) - self.origin_m
        mast_m = self._mast_m(links)
        # What a cell measured before its antenna was moved says little of it now.
        moved_m = np.hypot(*(mast_m - self.masts_m.take(cell, axis=0, mode="clip")).T)
        cell[moved_m > MOVED_M] = len(self.names)
        like = cell.copy()
        if (new := cell == len(self.names)).any():
            # The tree answers `len(names)` where no mast is near.
            like[new] = self._masts.query(mast_m[new], distance_upper_bound=SAME_SITE_M)[1]
        length_m = links["distance_m"].to_numpy() * links["stretch"].to_numpy()
        away = (at_m - mast_m) / length_m[:, None]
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
        names = arrays["names"].tobytes().decode().split("\0")
        return cls._whole(names, *(arrays[name] for name in STORED))
