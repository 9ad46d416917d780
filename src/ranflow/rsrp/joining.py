"""Puts each row's antenna beside it, and finds the rows that cannot be a link."""

import numpy as np
import pandas as pd
from pyproj import Geod

from ranflow.arrays import Floats
from ranflow.errors import InputError
from ranflow.readers.measurements import DEGREES, METRES, at_site
from ranflow.rsrp.cells import OF_CELL, looked_up
from ranflow.rsrp.checks import first_reasons
from ranflow.rsrp.points import ASSUMED, axes_of
from ranflow.rsrp.set_aside import NO_POSITION, NO_RSRP

# LTE's timing advance reaches 100 km.
LONGEST_LINK_M = 150_000
OTHER_BAND_SHARE = 0.1
UNKNOWN = " is not in the cell table"


def joined(
    rows: pd.DataFrame, cells: pd.DataFrame | None, *, measured: bool
) -> tuple[pd.DataFrame, pd.Series]:
    """The rows with their antennas, and the reason for each that cannot be used.

    What a row says of its own antenna stands. A path loss becomes the power that it would leave.
    """
    axes = axes_of(rows)
    ends = [*axes, *at_site(axes)]
    failures, faulty, listed = {}, pd.Series(dtype="str"), None
    if cells is not None:
        listed = looked_up(cells, rows["cell"])
        if "frequency_mhz" in rows and "frequency_mhz" in listed and ends[2] not in rows:
            apart = (rows["frequency_mhz"] / listed["frequency_mhz"] - 1).abs()
            failures["the cell table has this id on another band"] = apart > OTHER_BAND_SHARE
        faulty = (listed["reason"] + " in " + listed["place"]).dropna()
        rows = rows.assign(
            cell=listed["cell"].fillna(rows["cell"]),
            **{
                name: rows[name].fillna(listed[name]) if name in rows else listed[name]
                for name in listed.columns.intersection(OF_CELL)
            },
        )
    rows = rows.assign(**{name: np.nan for name in ends if name not in rows})
    unsited = rows[ends[2:]].isna().any(axis=1)
    if listed is not None:
        failures[UNKNOWN] = unsited & listed["place"].isna()
    unit = "degrees" if axes == DEGREES else "metres"
    failures[f"the cell has no position in {unit}"] = unsited
    failures[NO_POSITION] = rows[axes].isna().any(axis=1)
    if measured:
        rows = _with_power(rows)
        failures[NO_RSRP] = rows["rsrp_dbm"].isna()

    reasons = faulty.combine_first(first_reasons(failures, rows.index))
    reasons = reasons.mask(reasons == UNKNOWN, "cell " + rows["cell"][reasons.index] + UNKNOWN)
    far = rows.loc[_length_m(rows[ends]) > LONGEST_LINK_M, ["cell", *ends]]
    if len(far := far.drop(index=reasons.index, errors="ignore")):
        where = "" if listed is None else (" (" + listed["place"][far.index] + ")").fillna("")
        reasons = pd.concat([reasons, _why_far(far, ends) + where]).sort_index()
    return rows, reasons.astype("str")


def without_repeats(rows: pd.DataFrame) -> pd.DataFrame:
    """A measurement that is there twice would be predicted from itself, and look easy."""
    key = rows.filter(["time", "cell", *axes_of(rows), "rsrp_dbm"])
    repeated = pd.util.hash_pandas_object(key, index=False).duplicated()
    return rows[~repeated] if repeated.any() else rows


def stop_if_mixed_axes(axes: dict[str, list[str]]) -> None:
    if len(examples := {one[0]: name for name, one in axes.items()}) > 1:
        raise InputError(
            examples["x_m"],
            f"its positions are in metres, but those of {examples['longitude']} are in degrees",
            "Give all measurements in one or the other.",
        )


def stop_if_degrees_as_metres(rows: pd.DataFrame, where: str) -> None:
    if axes_of(rows) == METRES:
        length_m = pd.Series(_length_m(rows[[*METRES, *at_site(METRES)]]))
        if 0 < length_m.median() < 0.5 and rows[METRES].abs().median().max() <= 180:
            raise InputError(
                where,
                "x and y are read as metres, but they look like degrees",
                "Name those columns longitude and latitude.",
            )


def _with_power(rows: pd.DataFrame) -> pd.DataFrame:
    given = rows.reindex(columns=["rsrp_dbm", "path_loss_db", "power_dbm"]).astype(np.float32)
    left_dbm = given["power_dbm"].fillna(ASSUMED["power_dbm"]) - given["path_loss_db"]
    rows = rows.drop(columns="path_loss_db", errors="ignore")
    return rows.assign(rsrp_dbm=given["rsrp_dbm"].fillna(left_dbm))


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
