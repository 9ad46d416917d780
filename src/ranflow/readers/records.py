"""Counters, positioned samples and cell tables, under ranflow's names and in its units.

Every frame has `sheet` and `line`, which say where a row came from, and `simulated`. Counters and
samples come a stretch at a time.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ranflow.batches import batches
from ranflow.errors import InputError
from ranflow.readers.columns import Columns, tables_with
from ranflow.readers.coordinates import IN_DEGREES, declared_crs, to_wgs84
from ranflow.readers.options import InputOptions

ORIGIN = ["sheet", "line", "simulated"]
POSITION = ("longitude|easting", "latitude|northing")
COUNTER_NEEDS = ("time", "cell|site")
SAMPLE_NEEDS = ("time", "cell", "longitude|easting|rsrp_index", "latitude|northing|rsrp_index")
CELL_NEEDS = ("cell", *POSITION)
STRETCH_VALUES = 2**24

# Index 0 is anything below -140 dBm, and each other is a 1 dB bin (TS 36.133, table 9.1.4-1).
RSRP_INDEX_ZERO_DBM = -141
# What Android reports for a value that it does not have.
UNAVAILABLE = [-1, 2**31 - 1]
OLDER_NETWORKS = r"(?i)[23]G|GSM|GPRS|EDGE|UMTS|WCDMA|CDMA|EVDO.*|HS[DU]?PA\+?|TD-?SCDMA"
_MINUTES = {
    "": 1,
    "m": 1,
    "分": 1,
    "h": 60,
    "小": 60,
    "d": 1440,
    "天": 1440,
    "w": 10_080,
    "周": 10_080,
}


def stream_counters(
    path: Path, names: Collection[str], options: InputOptions
) -> Iterator[pd.DataFrame]:
    """The `names` that the file has, by `time`, `cell` and `part`. With no cells, sites serve.

    Rows also have `site`, `cell_name`, `suspect`, and `interval_s` if the file states it. A part
    is a neighbour relation or the like, or the second time round an hour that a clock repeats.
    """

    def rows(columns: Columns) -> pd.DataFrame:
        values, clock, sites = columns.numbers(names), columns.clock(), columns.sites()
        cells, parts = columns.cells(), columns.ids("part").fillna("")
        labels = {
            "time": clock["time"],
            "cell": cells if columns.has("cell") else sites,
            "part": parts,
            "lap": clock["lap"],
            "site": sites,
            "cell_name": columns.ids("cell_name"),
            "suspect": _flag(columns, "suspect"),
            "interval_s": _interval_s(columns.ids("interval")) if columns.has("interval") else 0,
        }
        frame = pd.concat([values, pd.DataFrame(labels, copy=False)], axis=1)
        columns.skip_the_rest()
        if columns.packed or columns.has("part"):
            # A network element also reports on its fans, its links and the like.
            return frame[values.notna().any(axis=1) | (cells.notna() & (parts == ""))]
        return frame

    unsure = []
    for frame in stretches(tables_with(path, options, *COUNTER_NEEDS), rows):
        if (either := frame["lap"] < 0).any():  # its twin may be in another stretch
            unsure.append(frame[either])
            frame = frame[~either]
        yield _with_laps(frame)
    if unsure:
        frame = pd.concat(unsure, ignore_index=True)
        laps = frame.groupby(["sheet", "cell", "part", "time"]).cumcount().clip(upper=1)
        yield _with_laps(frame.assign(lap=laps))


def _with_laps(frame: pd.DataFrame) -> pd.DataFrame:
    again = frame.pop("lap") == 1
    if again.any():
        frame.loc[again, "part"] += " again"
    return frame


def stream_samples(path: Path, options: InputOptions) -> Iterator[pd.DataFrame]:
    """`time`, `cell`, `longitude`, `latitude`, `rsrp_dbm`, and `mdt`: false for an MR sample.

    Samples of 2G and 3G are left out. A sample with no position has none here.
    """

    def rows(columns: Columns) -> pd.DataFrame:
        signal = heard(columns)
        reported = columns.ids("source").str.lower().isin(["mr", "mro"]) | columns.has("rsrp_index")
        frame = positions(columns).assign(
            rsrp_dbm=signal["rsrp_dbm"], time=columns.times(), cell=signal["cell"], mdt=~reported
        )
        columns.skip_the_rest()
        return frame[~signal["older"]] if signal["older"].any() else frame

    return stretches(tables_with(path, options, *SAMPLE_NEEDS), rows)


def heard(columns: Columns) -> pd.DataFrame:
    """`cell`, `rsrp_dbm`, and `older`: true for a sample of 2G or 3G."""
    names, cells = ["rsrp_dbm", "rsrp_index"], columns.cells()
    levels = columns.numbers(names).reindex(columns=names)
    rsrp_dbm = levels["rsrp_dbm"].mask(levels["rsrp_dbm"].isin(UNAVAILABLE))
    unknown = cells.isin(map(str, UNAVAILABLE))
    signal = {
        "cell": cells.mask(unknown) if unknown.any() else cells,
        "rsrp_dbm": rsrp_dbm.fillna(levels["rsrp_index"] + RSRP_INDEX_ZERO_DBM),
        "older": columns.ids("technology").str.fullmatch(OLDER_NETWORKS),
    }
    return pd.DataFrame(signal, copy=False)


def read_cells(path: Path, options: InputOptions) -> pd.DataFrame:
    """`cell`, `cell_name`, `longitude`, `latitude` and `azimuth_deg`, which an omni cell lacks."""

    def rows(columns: Columns) -> pd.DataFrame:
        azimuths = columns.numbers(["azimuth_deg"]).reindex(columns=["azimuth_deg"])
        return (
            positions(columns)
            .join(azimuths)
            .assign(cell=columns.cells(), cell_name=columns.ids("cell_name"))
        )

    return stacked(tables_with(path, options, *CELL_NEEDS), rows)


def positions(columns: Columns) -> pd.DataFrame:
    """`longitude` and `latitude` in WGS-84."""
    crs = declared_crs(columns.table.path, columns.options)
    projected = columns.has("easting") and (crs not in IN_DEGREES or not columns.has("longitude"))
    if projected and crs is None:
        raise InputError(
            columns.table.where(),
            "its positions are x and y, in a coordinate system that it does not name",
            "Declare it in params.yaml, such as input.crs: {mdt: EPSG:32650}.",
        )
    names = ["easting", "northing"] if projected else ["longitude", "latitude"]
    x, y = columns.numbers(names).reindex(columns=names).to_numpy(float).T
    with np.errstate(invalid="ignore"):
        longitude, latitude = to_wgs84(x, y, crs)
    unfixed = (x == 0) & (y == 0)  # stays so, for validation to find
    frame = pd.DataFrame({"longitude": longitude, "latitude": latitude}, columns.table.frame.index)
    frame[unfixed] = 0.0
    return frame


def stacked(tables: Iterable[Columns], rows: Callable[[Columns], pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(stretches(tables, rows), ignore_index=True)


def stretches(
    tables: Iterable[Columns], rows: Callable[[Columns], pd.DataFrame]
) -> Iterator[pd.DataFrame]:
    """An empty table is an error, but for the XML that a quiet network element writes."""

    def frames() -> Iterator[pd.DataFrame]:
        any_rows = False
        for columns in tables:
            table, frame = columns.table, rows(columns)
            any_rows |= len(table.frame) > 0 or table.may_be_empty
            origin = {"sheet": table.sheet, "line": frame.index, "simulated": is_simulated(columns)}
            yield pd.concat([frame, pd.DataFrame(origin, frame.index)], axis=1)
        if not any_rows:
            raise InputError(
                table.path, "the file has a header but no rows", "Export it again, or remove it."
            )

    for batch in batches(frames(), lambda frame: frame.size, STRETCH_VALUES):
        yield pd.concat(batch, ignore_index=True)


def is_simulated(columns: Columns) -> pd.Series:
    return _flag(columns, "simulated")


def _flag(columns: Columns, name: str) -> pd.Series:
    if not columns.has(name):
        return pd.Series(False, columns.table.frame.index)
    codes, distinct = pd.factorize(columns.raw(name))
    true = [str(one).lower() in {"true", "yes", "1", "1.0"} for one in distinct]
    return pd.Series(np.array([*true, False])[codes], columns.table.frame.index)


def _interval_s(text: pd.Series) -> int:
    """The shortest interval stated, as `15`, `1 hour` or `1天`. 0 if none is."""
    parts = (re.match(r"(\d{1,5}) ?(.?)", one.lower()) for one in text.dropna().unique())
    return min((60 * int(one[1]) * _MINUTES.get(one[2], 0) for one in parts if one), default=0)
