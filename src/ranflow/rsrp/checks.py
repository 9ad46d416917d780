"""What makes a row impossible by itself."""

import numpy as np
import pandas as pd

from ranflow.pipeline.rules import (
    AZIMUTH,
    OF_SAMPLES,
    ON_EARTH,
    Ranges,
    Rule,
    in_ranges,
    out_of_range,
    present,
)
from ranflow.readers.measurements import DEGREES, METRES, at_site

OF_A_PLACE: Ranges = {
    **ON_EARTH,
    "x_m": (-1e8, 1e8, "the x is not in metres"),
    "y_m": (-1e8, 1e8, "the y is not in metres"),
    "ground_m": (-500, 9000, "the ground level is not in metres from -500 to 9,000"),
    "building_m": (0, 1000, "the building height is not in metres from 0 to 1,000"),
    "clutter": (0, 10_000, "the clutter class is not a number from 0 to 10,000"),
}
RANGES: Ranges = {
    **OF_SAMPLES,
    "path_loss_db": (20, 220, "the path loss is not in dB from 20 to 220"),
    "height_m": (0, 700, "the antenna's height is not in metres from 0 to 700"),
    **AZIMUTH,
    "electrical_tilt_deg": (-90, 90, "the electrical tilt is not in degrees"),
    "mechanical_tilt_deg": (-90, 90, "the mechanical tilt is not in degrees"),
    "frequency_mhz": (30, 100_000, "the frequency is not in MHz from 30 to 100,000"),
    "power_dbm": (-60, 90, "the power is not in dBm from -60 to 90"),
    **OF_A_PLACE,
    **{
        f"site_{name}": (low, high, reason.replace("the", "the site's", 1))
        for name, (low, high, reason) in OF_A_PLACE.items()
    },
}


def with_offsets(rows: pd.DataFrame, *, measured: bool) -> pd.DataFrame:
    """In metres 0, 0 may be a site or a point to predict, but a measurement there is a blank."""
    pairs = {"from_null_island": DEGREES, "site_from_null_island": at_site(DEGREES)}
    if measured and "longitude" not in rows:
        pairs["from_null_island"] = METRES
    return rows.assign(
        **{
            name: np.abs(rows[east].to_numpy()) + np.abs(rows[north].to_numpy())
            for name, (east, north) in pairs.items()
            if east in rows and north in rows
        }
    )


def rules(rows: pd.DataFrame) -> list[Rule]:
    """For Great Expectations, on rows `with_offsets`."""
    return [present("cell", "no cell id"), *in_ranges(RANGES, rows)]


def impossible(rows: pd.DataFrame) -> pd.Series:
    """What `rules` would find, for a command that would take longer to import them than to run."""
    return out_of_range(RANGES, rows, {"no cell id": rows["cell"].isna()})
