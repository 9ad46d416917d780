"""Puts each row's antenna beside it, and finds the rows that cannot be a link."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from pyproj import Geod

from ranflow.arrays import Bools, Floats, Ints
from ranflow.errors import InputError
from ranflow.pipeline.rules import first_reasons
from ranflow.readers.measurements import ANTENNA, DEGREES, METRES, OTHER_BAND_SHARE, at_site
from ranflow.rsrp.cells import OF_CELL, positions_of
from ranflow.rsrp.points import ASSUMED, POSITIONS, axes_of
from ranflow.rsrp.sampling import hashes
from ranflow.rsrp.set_aside import NO_POSITION, NO_RSRP

# LTE's timing advance reaches 100 km.
LONGEST_LINK_M = 150_000
LONGEST_DEGREE_M = 111_700
# These three are spelt out only for the rows that they strike.
UNKNOWN, TOO_FAR, FAULTY = "unknown", "too far", "faulty"


def joined(
    rows: pd.DataFrame, cells: pd.DataFrame | None, *, measured: bool
) -> tuple[pd.DataFrame, pd.Series]:
    """The rows with their antennas, and the reason for each that cannot be used.

    What a row says of its own antenna stands if it gives the site too, or is to be predicted. A
    path loss becomes the power that it would leave.
    """
    axes = axes_of(rows)
    ends = [*axes, *at_site(axes)]
    failures, at = {}, np.full(len(rows), -1)
    if cells is not None:
        at = positions_of(rows["cell"], cells)
        if "frequency_mhz" in rows and "frequency_mhz" in cells and ends[2] not in rows:
            apart = (rows["frequency_mhz"] / _taken(cells["frequency_mhz"], at, rows) - 1).abs()
            failures["the cell table has this id on another band"] = apart > OTHER_BAND_SHARE
        bare = _blank(rows, ends[2:3]) if ends[2] in rows else np.ones(len(rows), bool)
        listed = ANTENNA if measured else ["frequency_mhz"]
        rows = _with_antennas(rows, cells, at, dict.fromkeys(listed, bare))
    rows = rows.assign(**{name: np.nan for name in ends if name not in rows})
    unsited = _blank(rows, ends[2:])
    if cells is not None:
        failures[UNKNOWN] = unsited & (at < 0)
    failures[f"the cell has no position in {'degrees' if axes == DEGREES else 'metres'}"] = unsited
    failures[NO_POSITION] = _blank(rows, axes)
    if measured:
        rows = _with_power(rows)
        failures[NO_RSRP] = _blank(rows, ["rsrp_dbm"])
    failures[TOO_FAR] = _too_far(rows, ends)

    if cells is not None:
        failures = {FAULTY: np.append(cells["reason"].notna(), False)[at]} | failures
    reasons = first_reasons(failures, rows.index)
    if len(reasons):
        bad = rows.index.get_indexer(reasons.index)
        reasons = _in_full(reasons, rows[["cell", *ends]].take(bad), cells, at[bad])
    return rows, reasons


def identities(rows: pd.DataFrame) -> Ints:
    """Equal for a measurement that is there twice: it would be predicted from itself."""
    return hashes(rows.filter(["time", "cell", *axes_of(rows), "rsrp_dbm"]))


def stop_if_mixed_axes(axes: dict[str, list[str]]) -> None:
    if len(examples := {one[0]: name for name, one in axes.items()}) > 1:
        raise InputError(
            examples["x_m"],
            f"its positions are in metres, but those of {examples['longitude']} are in degrees",
            "Give all measurements in one or the other.",
        )


def stop_if_degrees_as_metres(rows: pd.DataFrame, where: str) -> None:
    if axes_of(rows) == DEGREES or (np.abs(rows["x_m"].to_numpy()) > 180).all():
        return
    length_m = pd.Series(_length_m(rows[POSITIONS]))
    if 0 < length_m.median() < 0.5 and rows[METRES].abs().median().max() <= 180:
        raise InputError(
            where,
            "x and y are read as metres, but they look like degrees",
            "Name those columns longitude and latitude.",
        )


def _with_antennas(
    rows: pd.DataFrame, cells: pd.DataFrame, at: Ints, overruled: Mapping[str, Bools]
) -> pd.DataFrame:
    """The table fills blanks, and replaces the values that are `overruled`."""
    columns = {"cell": _taken(cells["cell"], at, rows).fillna(rows["cell"])}
    for name in cells.columns.intersection(OF_CELL):
        if name not in rows:
            columns[name] = _taken(cells[name], at, rows)
        elif (open_to := _blank(rows, [name]) | overruled.get(name, False)).any():
            listed = _taken(cells[name], at, rows)
            columns[name] = rows[name].mask(open_to & listed.notna(), listed)
    return rows.assign(**columns)


def _taken(column: pd.Series, at: Ints, rows: pd.DataFrame) -> pd.Series:
    return pd.Series(column.array.take(at, allow_fill=True), rows.index, copy=False)


def _blank(rows: pd.DataFrame, names: list[str]) -> Bools:
    return np.logical_or.reduce([np.isnan(rows[name].to_numpy(float)) for name in names])


def _with_power(rows: pd.DataFrame) -> pd.DataFrame:
    if "path_loss_db" not in rows:
        return rows
    given = rows.reindex(columns=["rsrp_dbm", "path_loss_db", "power_dbm"]).astype(np.float32)
    left_dbm = given["power_dbm"].fillna(ASSUMED["power_dbm"]) - given["path_loss_db"]
    return rows.drop(columns="path_loss_db").assign(rsrp_dbm=given["rsrp_dbm"].fillna(left_dbm))


def _too_far(rows: pd.DataFrame, ends: list[str]) -> Bools:
    """A geodesic is slow to work out, so only the rows that could be too far get one."""
    east, north, site_east, site_north = (rows[name].to_numpy(float) for name in ends)
    unit_m = 1 if ends[0] in METRES else LONGEST_DEGREE_M
    far = unit_m * (np.abs(east - site_east) + np.abs(north - site_north)) > LONGEST_LINK_M
    if far.any():
        far[far] = _length_m(rows.loc[far, ends]) > LONGEST_LINK_M
    return far


def _in_full(
    reasons: pd.Series, bad: pd.DataFrame, cells: pd.DataFrame | None, at: Ints
) -> pd.Series:
    said = reasons.mask(reasons == UNKNOWN, "cell " + bad["cell"] + " is not in the cell table")
    if (far := reasons == TOO_FAR).any():
        said[far] = _why_far(bad[far], list(bad.columns[1:]))
    if cells is not None:
        place, fault = (_taken(cells[name], at, bad) for name in ("place", "reason"))
        said = said.mask(far & (at >= 0), said + " (" + place + ")")
        said = said.mask(reasons == FAULTY, fault + " in " + place)
    return said


def _length_m(ends: pd.DataFrame) -> Floats:
    east, north, site_east, site_north = (ends[name].to_numpy(float) for name in ends)
    if ends.columns[0] in METRES:
        return np.hypot(east - site_east, north - site_north)
    return Geod(ellps="WGS84").inv(east, north, site_east, site_north)[2]


def _why_far(far: pd.DataFrame, ends: list[str]) -> pd.Series:
    length_km = pd.Series(_length_m(far[ends]) / 1000, far.index)
    typical_km = length_km.groupby(far["cell"]).transform("median").map("{:,.0f}".format)
    reasons = "the site of cell " + far["cell"] + " is " + typical_km.astype("str") + " km away"
    swapped = _length_m(far[[ends[1], ends[0], *ends[2:]]]) <= LONGEST_LINK_M
    return reasons.mask(swapped, f"{ends[0]} and {ends[1]} are swapped, here or for the site")
