"""From the user's files to a network, its candidate sites and its demand."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
import shapely
from rasterio.windows import Window

from ranflow.coverage.demand import Demand
from ranflow.coverage.field import Cell
from ranflow.coverage.map_files import MapFiles, open_map
from ranflow.coverage.network import Network
from ranflow.coverage.params import CoverageParams
from ranflow.coverage.siting import Siting
from ranflow.coverage.tables import on_grid, read_candidates, read_cell_table
from ranflow.errors import InputError
from ranflow.pipeline.raw import RAW, all_simulated, files_in
from ranflow.readers.grids import within
from ranflow.readers.options import InputOptions
from ranflow.readers.places import read_places

UNCALIBRATED = (
    "The field model is not calibrated to measurements. Expect errors of about 20 dB, and use it "
    "to compare options rather than to read levels"
)
FAINT_PATTERN = 0.4

Table: TypeAlias = Sequence[Path] | pd.DataFrame
"""Files, or rows from `tables.typed_row`."""


@dataclass(frozen=True)
class Inputs:
    maps: MapFiles
    cells: Table = ()
    candidates: Table = ()
    antennas: Sequence[Path] = ()
    places: Sequence[Path] = ()
    params: CoverageParams = field(default_factory=CoverageParams)
    options: InputOptions = field(default_factory=InputOptions)

    @classmethod
    def of_workspace(cls, params: CoverageParams, options: InputOptions) -> Self:
        folders = (files_in(RAW / name) for name in ("cells", "candidates", "antennas", "places"))
        cells, candidates, antennas, places = folders
        maps = MapFiles.by_name(files_in(RAW / "maps"))
        return cls(maps, cells, candidates, antennas, places, params, options)

    def network(self) -> Network:
        heights, cells, notes = self._siting.heights, list[Cell](), list[str]()
        if len(table := self.cells):
            if not isinstance(table, pd.DataFrame):
                table = read_cell_table(table, self.options)
                first = table.drop_duplicates("simulated")
                simulated = dict(zip(first["where"], first["simulated"], strict=True))
                all_simulated(simulated | {"the map": heights.simulated})
            cells, notes = self._siting.cells(table)
        notes = [UNCALIBRATED, *heights.notes, *notes]
        return Network(heights, cells, self.params.propagation, self.params.service, notes)

    def with_candidates(self, network: Network) -> tuple[Network, list[Cell]]:
        """The network gains the notes on them."""
        if not len(table := self.candidates):
            return network, []
        if not isinstance(table, pd.DataFrame):
            table = read_candidates(table, self.options)
        sites, notes = self._siting.candidates(table, self.params.new_site)
        return replace(network, notes=[*network.notes, *notes]), sites

    def demand(self, window: Window, samples: pd.DataFrame) -> Demand:
        """By `plan.weight`. Traffic is a raster's if there is one, else the count of samples."""
        grid, weight = self._siting.heights.grid, self.params.plan.weight
        if weight == "area":
            return Demand.of_area(window)
        if weight == "poi":
            read = [read_places(path, self.options).outlines for path in self.places]
            rows = pd.concat(read) if read else pd.DataFrame(columns=["poi", "wkb"])
            outlines = (
                shapely.union_all(shapely.from_wkb(wkb)) for _, wkb in rows.groupby("poi")["wkb"]
            )
            demand = Demand.joined([Demand.of_place(outline, grid) for outline in outlines])
            demand = demand.take(within(window, demand.row, demand.column))
        elif self.maps.traffic:
            demand = Demand.of_rasters(self.maps.traffic, grid, window)
        else:
            located = on_grid(samples, grid, "the samples")
            row, column = located[["row", "column"]].to_numpy().T
            demand = Demand.of_points(row, column, np.ones(len(row)), window)
        if not len(demand):
            needed = "POI outline" if weight == "poi" else "traffic raster or positioned sample"
            cause = f"no {needed} lies within reach of the cells"
            raise InputError(f"the weight '{weight}'", cause, "Add some, or weight by area.")
        return demand

    @cached_property
    def _siting(self) -> Siting:
        return Siting(
            open_map(self.maps, self.params.maps, self.options), self.params.antennas, self.antennas
        )


def with_calibration(
    network: Network, numbers: dict[str, float], record: dict[str, Any]
) -> Network:
    """As `calibrate` left it, with a note of how far to trust it."""
    if not numbers:
        return replace(network, notes=[*network.notes, f"No calibration: {record['status']}"])
    note = (
        f"Calibrated to {record['samples']:,} samples. On held-out {record['held_out']} its RMSE "
        f"is {record['calibrated']['rmse_db']:.1f} dB, against {record['mean']['rmse_db']:.1f} dB "
        "for their mean"
    )
    notes = [note if one == UNCALIBRATED else one for one in network.notes]
    if (share := numbers["pattern_share"]) < FAINT_PATTERN:
        notes.append(
            f"The samples show only {share:.0%} of the antenna patterns, so aiming seems to matter "
            "little. Check the table's azimuths and tilts"
        )
    return replace(network, model=network.model.model_copy(update=numbers), notes=notes)
