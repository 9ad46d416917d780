"""Tables of links and of antennas, under ranflow's names, in metres or in degrees."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ranflow.errors import InputError
from ranflow.readers.catalogue import header_key, split_unit
from ranflow.readers.columns import Columns, tables_with
from ranflow.readers.coordinates import IN_DEGREES, declared_crs, to_wgs84
from ranflow.readers.options import InputOptions
from ranflow.readers.records import heard, positions, stacked, stretches

NEEDS = (
    "cell",
    "longitude|easting|site_longitude|site_x_m|rsrp_index",
    "latitude|northing|site_latitude|site_y_m|rsrp_index",
)
DEGREES, METRES = ["longitude", "latitude"], ["x_m", "y_m"]
PIXEL = ["ground_m", "building_m", "clutter"]
TILT_PARTS = ["electrical_tilt_deg", "mechanical_tilt_deg"]
ANTENNA = ["height_m", "azimuth_deg", *TILT_PARTS, "frequency_mhz", "power_dbm"]
MEASURED = ["rsrp_dbm", "path_loss_db"]
# What a drive test calls the receiver's own height and heading, and a cell table the antenna's.
OF_EITHER_END = {"height_m": {"height"}, "azimuth_deg": {"azimuth", "方位角"}}
MOBILE_MHZ = (300, 7125)
# A sample this far from its cell's frequency is of another cell with the same id.
OTHER_BAND_SHARE = 0.1
RASTER_SUFFIXES = {".tif", ".tiff"}


def at_site(names: list[str]) -> list[str]:
    return [f"site_{name}" for name in names]


def link_tables(path: Path, options: InputOptions) -> Iterator[Columns]:
    return tables_with(path, options, *NEEDS)


def is_measured(columns: Columns) -> bool:
    return any(map(columns.has, [*MEASURED, "rsrp_index"]))


def is_untimed(path: Path, options: InputOptions) -> bool:
    """Whether the file holds measurements that belong to no period."""
    first = next(link_tables(path, options))
    return is_measured(first) and not first.has("time")


def read_links(tables: Iterable[Columns]) -> pd.DataFrame:
    return pd.concat(stream_links(tables), ignore_index=True)


def stream_links(tables: Iterable[Columns], *, times: bool = False) -> Iterator[pd.DataFrame]:
    """`cell`, `ORIGIN`, whichever the file has of the numbers above and, if asked, any `time`.

    A row is one cell at one point. Positions and pixels may be given for the site as well. What
    was measured of 2G or 3G is blank.
    """

    def rows(columns: Columns) -> pd.DataFrame:
        signal, frame = heard(columns), _numbers(columns).drop(columns=of_receiver(columns))
        if doubt := _not_megahertz(columns, frame):
            if _is_joined(columns):
                raise doubt
            del frame["frequency_mhz"]  # the cell table has it
        if columns.has("rsrp_dbm") or columns.has("rsrp_index"):
            frame["rsrp_dbm"] = _single(signal["rsrp_dbm"].mask(signal["older"]))
        timed = {"time": columns.times()} if times and columns.has("time") else {}
        return frame.assign(cell=signal["cell"], **timed)

    return stretches(tables, rows)


def read_antennas(tables: Iterable[Columns]) -> pd.DataFrame:
    """A cell table, whose positions and pixels are the site's. `id` is the cell as written."""

    def rows(columns: Columns) -> pd.DataFrame:
        numbers = _numbers(columns)
        if doubt := _not_megahertz(columns, numbers):
            raise doubt
        own = [name for name in [*DEGREES, *METRES, *PIXEL] if name in numbers]
        sited = numbers.rename(columns=dict(zip(own, at_site(own), strict=True)))
        sited = sited.loc[:, ~sited.columns.duplicated(keep="last")]
        names = {"id": columns.ids("cell"), "cell_name": columns.ids("cell_name")}
        return sited.assign(cell=columns.cells(), **names)

    return stacked(tables, rows)


def of_receiver(columns: Columns) -> list[str]:
    """The columns that are not read: none if the table gives the site's position too."""
    if _is_joined(columns):
        return []
    return [
        name
        for name, words in OF_EITHER_END.items()
        for header in columns.headers(name)
        if header not in (name, columns.options.columns.get(name))
        and words & {header_key(header), header_key(split_unit(header)[0])}
    ]


def _is_joined(columns: Columns) -> bool:
    return columns.has("site_x_m") or columns.has("site_longitude")


def _numbers(columns: Columns) -> pd.DataFrame:
    """Positions are in WGS-84, unless they are metres in a system that nobody has declared."""
    crs = declared_crs(columns.table.path, columns.options)
    frame = columns.numbers(["easting", "northing", *at_site([*DEGREES, *METRES])])
    frame = frame.rename(columns={"easting": "x_m", "northing": "y_m"})
    if columns.has("longitude") or columns.has("rsrp_index") or (crs and "x_m" in frame):
        frame[DEGREES] = positions(columns)
    stated = at_site(DEGREES if crs in IN_DEGREES else METRES)
    if crs and set(stated) <= set(frame):
        x, y = frame[stated].to_numpy().T
        frame[at_site(DEGREES)] = np.column_stack(to_wgs84(x, y, crs))
    others = columns.numbers([*ANTENNA, *PIXEL, *at_site(PIXEL), "path_loss_db"])
    if columns.has("tilt_deg"):  # the whole, so what is not electrical counts as mechanical
        whole, parts = columns.numbers(["tilt_deg"])["tilt_deg"], others.reindex(columns=TILT_PARTS)
        electrical = parts[TILT_PARTS[0]].fillna(0 * whole)
        others[TILT_PARTS] = np.column_stack(
            [electrical, (whole - electrical).fillna(parts[TILT_PARTS[1]])]
        )
    return pd.concat([frame, _single(others)], axis=1)


def _not_megahertz(columns: Columns, numbers: pd.DataFrame) -> InputError | None:
    """Under a header with no unit, a band's or a channel's number could pass for a frequency."""
    for header in columns.headers("frequency_mhz"):
        if "hz" in header_key(header) or header == columns.options.columns.get("frequency_mhz"):
            continue
        given = numbers["frequency_mhz"][numbers["frequency_mhz"].between(0, 1e7, "neither")]
        odd = given[~given.between(*MOBILE_MHZ)]
        if len(odd) > len(given) / 10:
            return InputError(
                columns.table.where(odd.index[0]),
                f"'{header}' is {odd.iloc[0]:g}, which looks like a band, a channel number or GHz",
                "Give the frequency, with MHz or GHz in its header.",
            )
    return None


def _single(values: pd.DataFrame | pd.Series) -> pd.DataFrame | pd.Series:
    """Only positions need double precision, and a city has millions of rows."""
    with np.errstate(over="ignore"):
        return values.astype(np.float32)
