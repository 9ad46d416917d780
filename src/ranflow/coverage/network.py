"""A network on a map, and its layers of signal, worked out a block at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property, lru_cache, partial
from itertools import chain
from typing import Any, Self

import numpy as np
import pandas as pd
from rasterio.windows import Window

from ranflow.arrays import Bools, Floats, Ints
from ranflow.coverage.field import Cell, Mast, loss_db, reach_pixels, rsrp_dbm, trace_square
from ranflow.coverage.heights import HeightMap, outline_of
from ranflow.coverage.params import Propagation, Service
from ranflow.readers.grids import BLOCK, around, blocks, by_block, overlap, part, widened, within
from ranflow.readers.identity import id_keys
from ranflow.threads import threaded

MOST_OVERLAP = 4
BLOCKS_HELD = 16
UNKNOWN, OUT_OF_REACH = -1, -2
Level = tuple[int, tuple[slice, slice], Floats]
"""A cell's number, the part of a window that it reaches, and its RSRP there."""


@dataclass(frozen=True)
class Layers:
    """Where `server` is `UNKNOWN` or `OUT_OF_REACH`, levels are NaN. Off the map is the latter."""

    rsrp_dbm: Floats
    server: Ints
    """The strongest cell's position among the cells."""
    sinr_db: Floats
    """Against the other cells on the server's frequency."""
    overlap: Ints
    """Covering cells on that frequency near the server's level, with it, up to `MOST_OVERLAP`."""

    @classmethod
    def blank(cls, *shape: int) -> Self:
        rsrp, sinr = np.full((2, *shape), np.nan, np.float32)
        return cls(rsrp, np.full(shape, OUT_OF_REACH, np.int32), sinr, np.zeros(shape, np.uint8))

    def fill(self, here: object, other: "Layers", there: object) -> None:
        for name, values in vars(self).items():
            values[here] = getattr(other, name)[there]


def linear(level_db: Floats) -> Floats:
    return np.exp(level_db * np.float32(np.log(10) / 10))


def by_mast(cells: Iterable[Cell]) -> list[tuple[Mast, list[int]]]:
    """The cells' numbers on each mast, in an order that finds the heights still in memory."""
    numbers = defaultdict(list)
    for number, cell in enumerate(cells):
        numbers[cell.mast].append(number)
    return sorted(numbers.items(), key=lambda one: (one[0].row // BLOCK, one[0].column))


def cover(network: "Network", window: Window) -> Layers:
    """A pixel is unknown if the path from any cell in reach of it is."""
    layers, service = Layers.blank(window.height, window.width), network.service
    shape, unknown = layers.server.shape, np.zeros(layers.server.shape, bool)
    strongest = cache(lambda _: np.full((MOST_OVERLAP, *shape), -np.inf, np.float32))
    servers = cache(lambda _: np.zeros(shape, np.int32))
    totals_mw = cache(lambda _: np.zeros(shape, np.float64))
    for number, here, level_dbm in _levels(network, window):
        carrier = network.cells[number].frequency_mhz
        totals_mw(carrier)[here] += linear(level_dbm)
        np.copyto(servers(carrier)[here], number, where=level_dbm > strongest(carrier)[0][here])
        for rank in strongest(carrier):
            rank[here], level_dbm = (
                np.maximum(rank[here], level_dbm),
                np.minimum(rank[here], level_dbm),
            )

    for carrier in sorted({cell.frequency_mhz for cell in network.cells}):
        ranks, best_dbm = strongest(carrier), strongest(carrier)[0]
        others_mw = (totals_mw(carrier) - linear(best_dbm)).clip(0)
        sinr_db = best_dbm - 10 * np.log10(
            service.load * others_mw + 10 ** (service.noise_dbm / 10)
        )
        rivals = ranks >= np.maximum(best_dbm - service.overlap_db, service.covered_dbm)
        wins = np.isfinite(best_dbm) & ~(best_dbm <= layers.rsrp_dbm)
        layers.fill(wins, Layers(best_dbm, servers(carrier), sinr_db, rivals.sum(axis=0)), wins)
        unknown |= np.isnan(best_dbm)
    layers.fill(unknown, replace(Layers.blank(1), server=np.array([UNKNOWN])), 0)
    layers.fill(~network.heights.mask(window), Layers.blank(1), 0)
    return layers


def _levels(network: "Network", window: Window) -> Iterator[Level]:
    model, heights = network.model, network.heights

    def of_mast(mast_and_cells: tuple[Mast, list[int]]) -> list[Level]:
        mast, numbers = mast_and_cells
        if not (piece := overlap(square := mast.window(network.reach), window)):
            return []
        paths = trace_square(model, heights, mast, part(piece, square))
        loss_at, here = cache(partial(loss_db, model, paths)), part(piece, window)
        cells = ((number, network.cells[number]) for number in numbers)
        return [
            (number, here, rsrp_dbm(model, cell, paths, loss_at(cell.frequency_mhz)))
            for number, cell in cells
        ]

    return chain.from_iterable(threaded(of_mast, by_mast(network.cells)))


@dataclass(frozen=True)
class Network:
    heights: HeightMap
    cells: Sequence[Cell]
    model: Propagation = field(default_factory=Propagation)
    service: Service = field(default_factory=Service)
    notes: Sequence[str] = ()
    """What was assumed or left out."""
    cover: Callable[["Network", Window], Layers] = cover
    """A stage puts its cache around this."""

    def __reduce__(self) -> tuple[Any, ...]:
        """A job takes it without the blocks that it holds."""
        return type(self), tuple(getattr(self, one.name) for one in fields(self))

    def only(self, numbers: Iterable[int]) -> Self:
        return replace(self, cells=[self.cells[number] for number in numbers])

    def lacking(self, names: Iterable[str]) -> list[str]:
        """Those that are no cell's and no site's."""
        known = {name for cell in self.cells for name in (cell.name, cell.site)}
        return [name for name in names if name not in known]

    @property
    def reach(self) -> int:
        return reach_pixels(self.model, self.heights)

    @cached_property
    def masts(self) -> Ints:
        """Each cell's row, and each cell's column."""
        return np.array([(c.mast.row, c.mast.column) for c in self.cells], int).reshape(-1, 2).T

    @property
    def window(self) -> Window:
        """The part of the map that the cells reach."""
        whole = self.heights.grid.whole
        return around(*self.masts, margin=self.reach).intersection(whole) if self.cells else whole

    def reaching(self, window: Window) -> Ints:
        return np.flatnonzero(within(widened(window, self.reach), *self.masts))

    def blocks(self, window: Window | None = None) -> list[Window]:
        """The map's blocks that any cell reaches, in reading order, of those in a window."""
        whole, reached = self.heights.grid.whole, set[Window]()
        for mast in {cell.mast for cell in self.cells}:
            reached.update(blocks(mast.window(self.reach)))
        return [
            block.intersection(whole)
            for block in sorted(reached, key=Window.toranges)
            if overlap(block, window or whole) and (self.heights.extent & outline_of(block)).area
        ]

    def reached(self, window: Window) -> Bools:
        """Which of a window's pixels are on the map and within reach of a cell."""
        reached = np.zeros((window.height, window.width), bool)
        for mast in {self.cells[number].mast for number in self.reaching(window)}:
            reached[part(mast.window(self.reach).intersection(window), window)] = True
        return reached & self.heights.mask(window)

    def layers(self, window: Window | None = None) -> Layers:
        """All in memory at once: 13 bytes a pixel. By default, over `self.window`."""
        window = window or self.window
        layers = Layers.blank(window.height, window.width)
        if wanted := overlap(window, self.heights.grid.whole):
            for block in blocks(wanted):
                piece = block.intersection(wanted)
                layers.fill(part(piece, window), self._block(block), part(piece, block))
        return layers

    def at(self, row: Ints, column: Ints) -> Layers:
        """At these pixels of the map."""
        layers = Layers.blank(len(row))
        for block, here in by_block(row, column):
            there = row[here] - block.row_off, column[here] - block.col_off
            layers.fill(here, self._block(block), there)
        return layers

    @cached_property
    def _block(self) -> Callable[[Window], Layers]:
        @lru_cache(BLOCKS_HELD)
        def layers(block: Window) -> Layers:
            numbers = self.reaching(block := block.intersection(self.heights.grid.whole))
            found = self.cover(self.only(numbers), block)
            renumbered = np.array([*numbers, OUT_OF_REACH, UNKNOWN], np.int32)
            return replace(found, server=renumbered[found.server])

        return layers


def cell_keys(cells: Iterable[Cell]) -> pd.Index:
    """Their `id_keys`, by which other files' spellings find them."""
    return pd.Index(id_keys(pd.Series([cell.name for cell in cells], dtype="str")))
