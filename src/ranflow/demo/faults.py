"""The faults that are planted in the city, each where it will show. Once begun, they last."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ranflow.demo.city import City
from ranflow.demo.radio_links import OUTSIDE, Links

EXTRA_TILT_DEG = 12
CONGESTION_FACTOR = 5.0


@dataclass(frozen=True)
class Fault:
    kind: str
    first_week: int
    """Counted from 0. All begin after the default training window."""
    poi: str
    cell: str
    """For a site that opens, the site."""


def plant_faults(city: City, links: Links) -> list[Fault]:
    """Each strikes the main cell of a POI of its own, among those that depend most on one cell."""
    rsrp = links.rsrp_dbm(city.cells)
    second, first = np.argsort(rsrp, axis=1)[:, -2:].T
    spots = np.arange(len(rsrp))
    pairs = pd.DataFrame(
        {
            "place": links.place,
            "cell": links.cell[spots, first],
            "lead_db": rsrp[spots, first] - rsrp[spots, second],
            "too_far_db": 12 * ((links.depression_deg[spots, first] - 19) / 10) ** 2,
        }
    )[links.place != OUTSIDE]
    # What a POI stands to lose: the cell's lead over the next best, as far as tilting can take it.
    stake = (
        pairs[["lead_db", "too_far_db"]].min(axis=1).groupby([pairs["place"], pairs["cell"]]).sum()
    )
    ranked = stake.sort_values(ascending=False).reset_index()
    ranked = ranked.assign(
        poi=city.places["poi"].to_numpy()[ranked["place"]],
        site=city.cells["site"].to_numpy()[ranked["cell"]],
        cell=city.cells["cell"].to_numpy()[ranked["cell"]],
    )
    chosen = ranked.drop_duplicates("poi").drop_duplicates("site").itertuples()
    weeks = {"over-tilted cell": 13, "congestion": 14, "silent cell": 15, "site opens": 13}
    return [
        Fault(kind, week, one.poi, one.site if kind == "site opens" else one.cell)
        for (kind, week), one in zip(weeks.items(), chosen, strict=False)
    ]


def cells_in_week(city: City, faults: list[Fault], week: int) -> pd.DataFrame:
    """The cell table as it then stands, with `built` and `on_air`."""
    cells = city.cells.assign(built=True, on_air=True)
    for fault in faults:
        struck = (cells["cell"] == fault.cell) & (week >= fault.first_week)
        if fault.kind == "over-tilted cell":
            cells.loc[struck, "mechanical_tilt_deg"] += EXTRA_TILT_DEG
        elif fault.kind == "silent cell":
            cells.loc[struck, "on_air"] = False
        elif fault.kind == "site opens" and week < fault.first_week:
            cells.loc[cells["site"] == fault.cell, ["built", "on_air"]] = False
    return cells


def demand_factors(city: City, faults: list[Fault], week: int) -> pd.Series:
    crowded = [one.poi for one in faults if one.kind == "congestion" and week >= one.first_week]
    return city.places["poi"].isin(crowded).map({True: CONGESTION_FACTOR, False: 1.0})
