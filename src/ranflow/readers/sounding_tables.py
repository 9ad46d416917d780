"""Soundings in tables: a row for each path, for each bin or subcarrier, or for each snapshot."""

import re
from collections.abc import Container, Iterable

import numpy as np
import pandas as pd

from ranflow.arrays import Floats, Ints
from ranflow.errors import InputError
from ranflow.readers.catalogue import header_key
from ranflow.readers.columns import Columns
from ranflow.readers.numbers import UNREADABLE, read_numbers
from ranflow.readers.quantities import ANGLES, QUANTITIES, Convert
from ranflow.readers.records import is_simulated
from ranflow.readers.sounding_arrays import is_even, response, stated_axis
from ranflow.readers.sounding_layout import Layout
from ranflow.readers.sounding_types import PathLists, Series, Sounding

MOST_PADDED_VALUES = 50_000_000
# Rows that share this many evenly spaced delays are samples of a profile, noise and all.
LEAST_SAMPLED_BINS = 24
# Headers of what the paths of one snapshot may be sorted by, and of what tells links apart.
OF_A_PATH = (
    "path|(?<!ar)ray|cluster|order|depth|bounce|reflect|diffract|scatter|interact|material|type|"
    "los|fading|phase|doppler"
)
OF_A_LINK = (
    "(?:[rt]x|receiver|transmitter|link|ue|user|bs|cell|ant|antenna|array|position|location)+"
    "(?:id|index|idx|no|number|name)?|freq(?:uency)?(?:[kmg]?hz)?"
)


def headers_of(columns: Columns) -> dict[str, tuple[str, Convert]]:
    """The header of each quantity that the table has, and what converts its unit."""
    found: dict[str, tuple[str, Convert]] = {}
    for quantity, about in QUANTITIES.items():
        for spelling, convert in about.spellings():
            if quantity not in found and (headers := columns.headers(spelling)):
                found[quantity] = headers[0], convert
    return found


def is_sounding(headers: Iterable[str]) -> bool:
    """Whether these quantities make paths or responses, rather than ready-made series."""
    return {"delay_s", "power_w"} <= set(headers) or {"real", "imag"} <= set(headers)


def sounding_in(columns: Columns, layout: Layout) -> Sounding:
    headers = headers_of(columns)
    if columns.table.frame.empty:
        raise InputError(columns.table.where(), "the table has no rows", "Export it again.")
    _ask_for_units(columns, headers)
    if not is_sounding(headers):
        return series_in(columns)
    read = _numbers(columns, [header for header, _ in headers.values()])
    known = {name: convert(read[header].to_numpy()) for name, (header, convert) in headers.items()}
    clocks = _clocks(columns)
    which, snapshots = _snapshots(columns, clocks)
    about = Sounding(snapshots, bool(is_simulated(columns).any()))

    complex_values = "real" in known and "imag" in known
    values = (
        known["real"] + 1j * known["imag"] if complex_values else np.sqrt(known["power_w"].clip(0))
    )
    if "power_w" in known:
        _refuse(
            columns,
            known["power_w"] < 0,
            headers["power_w"][0],
            "is negative, so not a linear power",
        )
    if "delay_s" in known and not _is_sampled(known, len(snapshots)):
        _ask_about_groups(columns, which, read.columns)
        return _path_lists(columns, about, which, known, np.abs(values) ** 2)

    where = columns.table.where()
    # A carrier's frequency, the same in every row, is no axis.
    varying = {name: one if np.ptp(one) else one[0] for name, one in known.items()}
    quantity, along = stated_axis(where, varying, layout)
    along = along if along.ndim else along * _places(which)
    _refuse(columns, np.isnan(along), quantity, "is missing")
    distinct, place = np.unique(along, return_inverse=True)
    repeated = pd.Series(which * len(distinct) + place).duplicated().to_numpy()
    _refuse(columns, repeated, quantity, "comes twice in one snapshot")
    grid = _padded(columns, values, which, place, np.nan)
    return response(where, about, grid[:, None], quantity, distinct)


def series_in(columns: Columns, only: str | None = None) -> Series:
    """Every column that is mostly numbers, or `only` that one."""
    table, clocks = columns.table, _clocks(columns)
    for header in (*columns.headers("link"), *columns.headers("link id")):
        if (count := table.frame[header].nunique()) > 1:
            raise InputError(table.where(), f"it holds {count:,} links", "Give each a file.")
    used = {header for name, (header, _) in headers_of(columns).items() if name in clocks}
    used.update(*(columns.headers(name) for name in ("time", "date", "simulated")))
    names = [header for header in table.frame if header not in used]
    if only and (asked := columns.headers(only)):
        names = asked
    else:
        read = read_numbers(table, names, columns.options)
        numeric = read.columns[np.isfinite(read).sum() > (read == UNREADABLE).sum()]
        # An unnamed first column is the row numbers that pandas writes.
        names = [name for name in numeric if name != "column 1"]
        if only or not names:
            cause = f"there is no column '{only}'" if only else "no column holds numbers"
            known = ", ".join(map(str, names or table.frame.columns[:8]))
            raise InputError(table.where(), cause, f"Its columns are {known}.")
    values = _numbers(columns, names)
    lines = values.index
    if table.frame.shape[1] == 1 and len(lines) > (lines[-1] - lines[0]) * 2 / 3:
        lines = pd.RangeIndex(lines[0], lines[-1] + 1)  # here an empty line is a missing value
    snapshots = pd.DataFrame({"snapshot": np.arange(len(lines))} | clocks)
    values = values.reindex(lines).reset_index(drop=True)
    return Series(snapshots, bool(is_simulated(columns).any()), values)


def _numbers(columns: Columns, headers: list[str]) -> pd.DataFrame:
    values = read_numbers(columns.table, headers, columns.options)
    for header in headers:
        _refuse(columns, (values[header] == UNREADABLE).to_numpy(), header, "is not a number")
    return values


def _refuse(columns: Columns, bad: np.ndarray, header: str, what: str) -> None:
    if bad.any():
        where = columns.table.where(columns.table.frame.index[bad.argmax()])
        others = f" Another {bad.sum() - 1:,} rows are like it." * bool(bad.sum() > 1)
        raise InputError(where, f"'{header}' {what}", f"Mend or delete the row.{others}")


def _ask_for_units(columns: Columns, headers: dict[str, tuple[str, Convert]]) -> None:
    keys = {header_key(header): header for header in columns.table.frame}
    unitless = {
        quantity: keys[header_key(name)]
        for quantity in ("delay_s", "power_w", "frequency_hz", *ANGLES)
        for name in QUANTITIES[quantity].names
        if quantity not in headers and header_key(name) in keys
    }
    if "delay_s" in headers:
        unitless.pop("frequency_hz", None)
    if unitless and is_sounding([*headers, *unitless]):
        quantity, header = next(iter(unitless.items()))
        about = QUANTITIES[quantity]
        names = " or ".join(f"{about.names[0]}_{unit}" for unit in about.units if unit.isascii())
        fix = f"Rename it {names}, or give that name to it under input.columns in params.yaml."
        raise InputError(columns.table.where(), f"'{header}' does not say its unit", fix)


def _ask_about_groups(columns: Columns, which: Ints, used: Container[str]) -> None:
    """A column that cuts a snapshot's paths into blocks may tell snapshots or links apart."""
    snapshots = which.max() + 1
    for header, values in columns.table.frame.items():
        key = header_key(header)
        unclocked = snapshots == 1 and header not in used and not re.search(OF_A_PATH, key)
        if not ((of_a_link := re.fullmatch(OF_A_LINK, key)) or unclocked):
            continue
        groups = which + snapshots * (pd.factorize(values)[0] + 1)
        count = len(pd.unique(groups))
        in_blocks = count == 1 + np.count_nonzero(np.diff(groups))
        if snapshots < count <= len(which) / 2 and (of_a_link or in_blocks):
            raise InputError(
                columns.table.where(),
                f"'{header}' divides the paths into {count:,} groups, which would be merged",
                "Call it snapshot if it numbers them. If it tells links apart, give each a file. "
                "If it only describes a path, start its name with 'path'.",
            )


def _clocks(columns: Columns) -> dict[str, Floats]:
    """`snapshot`, and `time_s` or a `time` of unknown unit, as far as the table has them."""
    headers = headers_of(columns)
    clocks: dict[str, Floats] = {}
    for name in ("snapshot", "time_s"):
        if name in headers:
            header, convert = headers[name]
            clocks[name] = convert(_numbers(columns, [header])[header].to_numpy())
    if "time_s" not in clocks and columns.has("time"):
        plain = columns.numbers(["time"]).get("time")
        if plain is not None and not (plain == UNREADABLE).any():
            clocks["time"] = plain.to_numpy()
        else:
            times = columns.times()
            clocks["time_s"] = (times - times.min()).dt.total_seconds().to_numpy()
    for name, clock in clocks.items():
        _refuse(columns, np.isnan(clock), name, "is missing or unreadable")
    return clocks


def _snapshots(columns: Columns, clocks: dict[str, Floats]) -> tuple[Ints, pd.DataFrame]:
    """Each row's snapshot, as a position in a table of them. With no clock there is but one."""
    key = next(iter(clocks.values()), np.zeros(len(columns.table.frame)))
    _, first, which = np.unique(key, return_index=True, return_inverse=True)
    for name, clock in clocks.items():
        _refuse(columns, clock != clock[first][which], name, "differs within one snapshot")
    at_first = {name: clock[first] for name, clock in clocks.items()}
    return which, pd.DataFrame({"snapshot": np.arange(len(first))} | at_first)


def _is_sampled(known: dict[str, Floats], snapshots: int) -> bool:
    delays = np.unique(known["delay_s"])
    filled = len(known["delay_s"]) > 0.9 * len(delays) * snapshots
    return (
        filled
        and len(delays) >= LEAST_SAMPLED_BINS
        and is_even(delays)
        and not ANGLES.keys() & known
    )


def _path_lists(
    columns: Columns, about: Sounding, which: Ints, known: dict[str, Floats], power_w: Floats
) -> PathLists:
    place = _places(which)
    # A row with neither delay nor power pads a list, or stands for a snapshot with no path.
    padding = np.isnan(known["delay_s"]) & np.isnan(power_w)
    arrays = {name: known[name] for name in ("delay_s", *ANGLES) if name in known}
    arrays = {
        name: np.where(padding, 0, one) for name, one in (arrays | {"power_w": power_w}).items()
    }
    padded = {name: _padded(columns, one, which, place, 0) for name, one in arrays.items()}
    delay_s, power_w = padded.pop("delay_s"), padded.pop("power_w")
    return PathLists(about.snapshots, about.simulated, delay_s, power_w, padded)


def _places(which: Ints) -> Ints:
    """Each row's number within its snapshot."""
    return pd.Series(which).groupby(which).cumcount().to_numpy()


def _padded(
    columns: Columns, values: np.ndarray, which: Ints, place: Ints, fill: float
) -> np.ndarray:
    shape = (int(which.max()) + 1, int(place.max()) + 1)
    if shape[0] * shape[1] > MOST_PADDED_VALUES:
        cause = f"{shape[0]:,} snapshots of up to {shape[1]:,} rows each are too many to hold"
        raise InputError(columns.table.where(), cause, "Split it.")
    grid = np.full(shape, fill, dtype=values.dtype)
    grid[which, place] = values
    return grid
