"""What a model was trained on, so that it can say when it is asked about something else."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ranflow.arrays import Bools
from ranflow.readers.measurements import ANTENNA

BAND_RATIO = 1.15
REACH_SHARE, MARGIN = 0.999, 1.25
HEIGHT_MARGIN_M, POWER_MARGIN_DB = 10, 6
FAR = "further from the site than was measured"


@dataclass(frozen=True)
class Scope:
    frequencies_mhz: list[float]
    heights_m: list[float]
    powers_dbm: list[float]
    reach_m: float
    """Of the measurements that are not strays."""
    furthest_m: float
    given: list[str]
    """The antenna's inputs that every training row had."""

    @classmethod
    def of(cls, links: pd.DataFrame, sound: Bools) -> Self:
        return cls(
            sorted(links["frequency_mhz"].round().unique().tolist()),
            links["height_m"].agg(["min", "max"]).tolist(),
            links["power_dbm"].agg(["min", "max"]).tolist(),
            MARGIN * float(links["distance_m"][sound].quantile(REACH_SHARE)),
            MARGIN * float(links["distance_m"].quantile(REACH_SHARE)),
            [name for bit, name in enumerate(ANTENNA) if not _blank(links, bit).any()],
        )

    def breaches(self, links: pd.DataFrame) -> dict[str, Bools]:
        distinct, which = np.unique(links["frequency_mhz"].to_numpy(), return_inverse=True)
        ratios = np.abs(np.log(distinct[:, None] / np.array(self.frequencies_mhz)))
        return {
            "another band": (ratios.min(axis=1) > np.log(BAND_RATIO))[which],
            FAR: links["distance_m"].to_numpy() > self.reach_m,
            "an antenna height unlike any measured": _beyond(
                links["height_m"], self.heights_m, HEIGHT_MARGIN_M
            ),
            "a power unlike any measured": _beyond(
                links["power_dbm"], self.powers_dbm, POWER_MARGIN_DB
            ),
            **{f"no {name}": _blank(links, ANTENNA.index(name)) for name in self.given},
        }


def _blank(links: pd.DataFrame, bit: int) -> Bools:
    return links["blanks"].to_numpy() & (1 << bit) > 0


def _beyond(column: pd.Series, limits: list[float], margin: float) -> Bools:
    values = column.to_numpy()
    return (values < limits[0] - margin) | (values > limits[1] + margin)
