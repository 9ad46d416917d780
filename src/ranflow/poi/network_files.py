"""The places and the cell table, each gathered from all of its files."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import pandas as pd
import shapely

from ranflow.errors import InputError
from ranflow.pipeline.cache import Entry, Members
from ranflow.pipeline.editions import in_force
from ranflow.pipeline.files import json_bytes
from ranflow.pipeline.frames import parquet_bytes
from ranflow.pipeline.partitions import SET_ASIDE_COLUMNS
from ranflow.pipeline.raw import RAW, files_in
from ranflow.pipeline.stage import Stage
from ranflow.poi.checks import cell_table_reasons
from ranflow.readers.layers import is_sidecar
from ranflow.readers.options import InputOptions
from ranflow.readers.places import read_places
from ranflow.readers.records import read_cells

CELL_COLUMNS = {
    "cell": "str",
    "cell_name": "str",
    "longitude": float,
    "latitude": float,
    "azimuth_deg": float,
}


def places_entry(stage: Stage) -> Entry:
    """`outlines`, `links`, `set_aside`, and `simulated` by file."""
    return _entry(stage, files_in(RAW / "places"), _places)


def cells_entry(stage: Stage) -> Entry:
    """`cells`, `set_aside`, and `simulated` by file."""
    return _entry(stage, in_force(files_in(RAW / "cells")), _cells)


def _entry(
    stage: Stage, paths: list[Path], build: Callable[[list[Path], InputOptions], Members]
) -> Entry:
    files = list(stage.cache.file_digests(paths).items())
    options = stage.shared.input
    return stage.cache.entry((build.__name__, files, options), partial(build, paths, options))


def _places(paths: list[Path], options: InputOptions) -> Members:
    read = {path.as_posix(): read_places(path, options) for path in paths if not is_sidecar(path)}
    outlines = _gathered(
        {name: one.outlines for name, one in read.items()}, {"poi": "str", "wkb": object}
    )
    links = _gathered(
        {name: one.links for name, one in read.items()},
        {"poi": "str", "cell": "str", "share": float},
    )
    # One name on several polygons is one place in several parts.
    parts = outlines.groupby("poi")["wkb"]
    joined = parts.agg(lambda wkb: shapely.union_all(shapely.from_wkb(wkb.to_numpy())).wkb)
    return {
        "outlines": parquet_bytes(joined.reset_index()),
        "links": parquet_bytes(_one_row_each(links, ["poi", "cell"])),
        "set_aside": _set_aside({name: one.set_aside for name, one in read.items()}),
        "simulated": json_bytes({name: one.simulated for name, one in read.items()}),
    }


def _cells(paths: list[Path], options: InputOptions) -> Members:
    good, set_aside, simulated = {}, {}, {}
    for path in paths:
        rows, name = read_cells(path, options), path.as_posix()
        reasons = cell_table_reasons(rows, path)
        good[name], simulated[name] = rows.drop(index=reasons.index), rows["simulated"].any()
        set_aside[name] = rows.loc[reasons.index].assign(reason=reasons)
    return {
        "cells": parquet_bytes(_one_row_each(_gathered(good, CELL_COLUMNS), ["cell"])),
        "set_aside": _set_aside(set_aside),
        "simulated": json_bytes(simulated),
    }


def _set_aside(frames: dict[str, pd.DataFrame]) -> bytes:
    rows = _gathered(frames, {"sheet": "str", "line": int, "reason": "str"})
    return parquet_bytes(rows.assign(period="")[SET_ASIDE_COLUMNS])


def _gathered(frames: dict[str, pd.DataFrame], columns: Mapping[str, object]) -> pd.DataFrame:
    named = [frame[list(columns)].assign(file=name) for name, frame in frames.items()]
    rows = pd.concat(named) if named else pd.DataFrame(columns=[*columns, "file"])
    return rows.astype({**columns, "file": "str"})


def _one_row_each(rows: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    rows = rows.drop_duplicates(rows.columns.drop("file")).sort_values(key, kind="stable")
    if len(twins := rows[rows.duplicated(key, keep=False)]):
        one, other = twins.iloc[0], twins.iloc[1]
        raise InputError(
            one["file"],
            f"{' and '.join(one[key])} is listed again, with other values, in {other['file']}",
            "Keep the current row only.",
        )
    return rows.drop(columns="file")
