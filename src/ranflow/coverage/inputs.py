"""From the user's files to a network, its candidate sites and its demand."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeAlias

import pandas as pd
import shapely

from ranflow.coverage.demand import Demand
from ranflow.coverage.field import Cell
from ranflow.coverage.field_model import UNCALIBRATED, notes_on
from ranflow.coverage.map_files import MapFiles, open_map
from ranflow.coverage.network import Network
from ranflow.coverage.params import CoverageParams
from ranflow.coverage.siting import Siting
from ranflow.coverage.tables import read_candidates, read_cell_table
from ranflow.errors import InputError
from ranflow.pipeline.editions import in_force
from ranflow.pipeline.raw import RAW, all_simulated, files_in
from ranflow.readers.options import InputOptions
from ranflow.readers.places import read_places

Table: TypeAlias = Sequence[Path] | pd.DataFrame
"""Files, or rows that are already read."""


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
        return cls(maps, in_force(cells), candidates, antennas, places, params, options)

    def cell_table(self) -> pd.DataFrame:
        """As `Siting.located` leaves it."""
        if not isinstance(table := self.cells, pd.DataFrame):
            table = read_cell_table(table, self.options)
            simulated = table.groupby("file")["simulated"].any().to_dict()
            all_simulated(simulated | {"the map": self._siting.heights.simulated})
        return self._siting.located(table)

    def network(self, table: pd.DataFrame | None = None) -> Network:
        """Of the whole `cell_table`, or of some of its rows."""
        heights, cells, notes = self._siting.heights, list[Cell](), list[str]()
        if len(self.cells):
            cells, notes = self._siting.cells(self.cell_table() if table is None else table)
        notes = [UNCALIBRATED, *heights.notes, *notes]
        return Network(heights, cells, self.params.propagation, self.params.service, notes)

    def with_candidates(self, network: Network) -> tuple[Network, list[Cell]]:
        """The network gains the notes on them."""
        if not len(table := self.candidates):
            return network, []
        if not isinstance(table, pd.DataFrame):
            table = read_candidates(table, self.options)
        sites, notes = self._siting.candidates(table, self.params.new_site, network.cells)
        return replace(network, notes=[*network.notes, *notes]), sites

    def demand(self, network: Network, samples: pd.DataFrame) -> Demand:
        """In the network's reach, by `plan.weight`. With no raster, samples show the traffic."""
        grid, weight = network.heights.grid, self.params.plan.weight
        if weight == "area":
            return Demand.of_reach(network)
        if weight == "poi":
            read = [read_places(path, self.options).outlines for path in self.places]
            rows = pd.concat(read) if read else pd.DataFrame(columns=["poi", "wkb"])
            outlines = (
                shapely.union_all(shapely.from_wkb(wkb)) for _, wkb in rows.groupby("poi")["wkb"]
            )
            places = [Demand.of_place(outline, grid) for outline in outlines]
            demand = Demand.joined(places).reached_by(network)
        elif self.maps.traffic:
            demand = Demand.of_reach(network).weighted_by(self.maps.traffic, grid)
        else:
            demand = Demand.of_samples(*samples[["row", "column"]].to_numpy().T).reached_by(network)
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
    notes = [*notes_on(numbers, record), *(one for one in network.notes if one != UNCALIBRATED)]
    return replace(network, model=network.model.model_copy(update=numbers), notes=notes)
