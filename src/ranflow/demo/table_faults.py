"""Mistakes that are planted in the city's cell table. The antennas themselves are as they were."""

import pandas as pd

from ranflow.demo.city import City

MOVED_M = 1200
TURNED_DEG = 180
KINDS = ("site in the wrong place", "swapped sectors", "wrong azimuth", "zero height")


def table_faults(city: City) -> dict[str, list[str]]:
    """The cells that each kind strikes, at sites of their own."""
    sectors = city.cells.groupby("site")["cell"].agg(list)
    sites = city.rng(5).choice(len(sectors), len(KINDS), replace=False)
    struck = zip(KINDS, sites, (3, 2, 1, 1), strict=True)
    return {kind: sectors.iloc[site][:count] for kind, site, count in struck}


def misreported(city: City, cells: pd.DataFrame) -> pd.DataFrame:
    moved, swapped, turned, flat = (
        cells["cell"].isin(some) for some in table_faults(city).values()
    )
    cells = cells.copy()
    towards_middle = 1 - 2 * (cells.loc[moved, "x_m"] > city.side_m / 2)
    cells.loc[moved, "x_m"] += MOVED_M * towards_middle
    cells.loc[swapped, "azimuth_deg"] = cells.loc[swapped, "azimuth_deg"].to_numpy()[::-1]
    cells.loc[turned, "azimuth_deg"] = (cells.loc[turned, "azimuth_deg"] + TURNED_DEG) % 360
    cells.loc[flat, "height_m"] = 0
    return cells
