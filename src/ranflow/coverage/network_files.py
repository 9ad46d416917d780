"""The rows of the cell table that concern the map, checked and kept as a cache entry."""

from functools import partial

import numpy as np

from ranflow.coverage.params import CoverageParams
from ranflow.coverage.tables import has_position
from ranflow.pipeline.cache import Entry, Members
from ranflow.pipeline.files import json_bytes
from ranflow.pipeline.fingerprints import digest
from ranflow.pipeline.frames import among, parquet_bytes
from ranflow.pipeline.partitions import SET_ASIDE_COLUMNS
from ranflow.pipeline.raw import RAW, files_in
from ranflow.pipeline.stage import Stage
from ranflow.readers.options import InputOptions

# A cell this near the map may serve part of it, so the maps' notes say that it is left out.
NEAR_M = 3000


def folder_digest(stage: Stage, name: str) -> str:
    return digest(list(stage.cache.file_digests(files_in(RAW / name)).items()))


def cells_entry(stage: Stage, params: CoverageParams) -> Entry:
    """`cells`, `set_aside` and `summary`. No row far from the map moves a byte of the first."""
    files = [folder_digest(stage, name) for name in ("maps", "cells", "antennas", "candidates")]
    inputs = (files, stage.shared.input, params.maps, params.antennas)
    return stage.cache.entry(inputs, partial(_checked, params, stage.shared.input))


def _checked(params: CoverageParams, options: InputOptions) -> Members:
    from ranflow.coverage.inputs import Inputs  # numba is slow to import

    inputs = Inputs.of_workspace(params, options)
    table = inputs.cell_table()
    network, sites = inputs.with_candidates(inputs.network(table))
    heights, (row, column) = network.heights, table[["row", "column"]].to_numpy().T
    near = heights.has(row, column, round(NEAR_M / heights.grid.pixel_m))
    reasons = {
        "no position": ~has_position(table),
        "the map has no height where it stands": heights.has(row, column) & table["roof_m"].isna(),
        "its height is unknown": table["roof_m"].notna()
        & ~among(table["cell"], [cell.name for cell in network.cells]),
    }
    why = table.assign(period="", reason=np.select(list(reasons.values()), list(reasons), ""))
    # The rows have passed their checks, and a line's number moves with every row above it.
    cells = table[near].assign(file=(RAW / "cells").as_posix(), sheet="", line=0)
    summary = {"cells": len(network.cells), "listed_cells": len(table), "candidates": len(sites)}
    return {
        "cells": parquet_bytes(cells),
        "set_aside": parquet_bytes(why.loc[why["reason"] != "", SET_ASIDE_COLUMNS]),
        "summary": json_bytes(summary),
    }
