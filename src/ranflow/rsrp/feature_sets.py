"""The inputs of the two published methods."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ranflow.arrays import Floats
from ranflow.radio.path_loss import cost231_loss_db, free_space_loss_db
from ranflow.readers.measurements import METRES, PIXEL
from ranflow.rsrp.empirical import geometry
from ranflow.rsrp.ground import Ground
from ranflow.rsrp.links import described, tilt_deg

STEPS = 4


def elman_inputs(links: pd.DataFrame) -> pd.DataFrame:
    """The fourteen."""
    distance_m, drop_m = links["distance_m"], links["drop_m"]
    slant_m = np.hypot(distance_m, drop_m)
    copied = [
        *(
            "azimuth_deg",
            "electrical_tilt_deg",
            "mechanical_tilt_deg",
            "frequency_mhz",
            "power_dbm",
        ),
        *("site_clutter", "clutter", "obstacles", "obstacle_height_m", "obstacle_distance_m"),
    ]
    columns = {
        "free_space_loss_db": free_space_loss_db(slant_m, links["frequency_mhz"]),
        "distance_m": distance_m,
        "slant_distance_m": slant_m,
        "drop_m": drop_m,
    }
    return pd.concat([pd.DataFrame(columns), links[copied]], axis=1).fillna(0).astype(np.float32)


def elman_sequences(links: pd.DataFrame, ground: Ground) -> Floats:
    """The fourteen at `STEPS` even steps from the antenna to the point, side by side."""
    steps = []
    for share in np.arange(1, STEPS) / STEPS:
        between = {
            name: links[f"site_{name}"] + share * (links[name] - links[f"site_{name}"])
            for name in [*METRES, "ground_m"]
        }
        blanks = dict.fromkeys(PIXEL, np.float32("nan"))
        steps.append(elman_inputs(described(links.assign(**blanks | between), ground)))
    return np.hstack([*steps, elman_inputs(links)])


def tree_features(links: pd.DataFrame, classes: Sequence[float]) -> pd.DataFrame:
    """COST-231's terms, the point's place in the beam, and a column for each clutter class."""
    distance_m, frequency_mhz, height_m, _ = link = geometry(links)
    drop_m, tilt = links["drop_m"].to_numpy(), tilt_deg(links)
    above_beam_m = drop_m - distance_m * np.tan(np.radians(tilt.clip(-80, 80)))
    columns = {
        "log_frequency": np.log10(frequency_mhz),
        "log_height": np.log10(height_m),
        "log_distance": np.log10(distance_m),
        "log_height_by_log_distance": np.log10(height_m) * np.log10(distance_m),
        "cost231_loss_db": cost231_loss_db(*link),
        "beam_height_m": above_beam_m,
        "log_beam_gap": np.log10(1 + np.abs(above_beam_m)),
        "slant_distance_m": np.hypot(distance_m, drop_m),
        "downtilt_deg": tilt,
        "off_azimuth_deg": links["off_azimuth_deg"].abs(),
        **{
            f"{end}clutter_{number:g}": links[f"{end}clutter"] == number
            for end in ("", "site_")
            for number in classes
        },
    }
    copied = [
        *("distance_m", "drop_m", "off_tilt_deg", "height_m", "azimuth_deg", "power_dbm"),
        *("electrical_tilt_deg", "mechanical_tilt_deg", "frequency_mhz"),
        *("ground_m", "building_m", "site_ground_m", "site_building_m"),
    ]
    return pd.concat([pd.DataFrame(columns), links[copied]], axis=1).astype(np.float32)
