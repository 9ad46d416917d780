"""Holds the cell table against where each cell is really heard."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ranflow.arrays import Bools
from ranflow.radio.geometry import bearing_deg, wrapped_deg
from ranflow.readers.measurements import METRES
from ranflow.rsrp.points import MASTS, numbered_cells, offsets_m, site_numbers

COLUMNS = ["cell", "finding", "detail", "measurements"]
LEAST_ROWS = 30
# A site is misplaced when nine tenths of a cell's measurements are further from it than both of
# the first two limits, and that many other sites stand nearer to them.
LEAST_GAP_M, GAP_IN_SPREADS, NEARER_SITES = 300, 2, 3
# A measurement is a stray beyond both this distance and this many times that from its site to the
# third nearest. Strays are often another cell's, filed under an id that the two share.
STRAY_M, STRAY_SPACINGS, LEAST_STRAY_SHARE = 1000, 3, 0.1
# Nearer than this, an error in the position is a large one in the bearing.
NEAREST_M = 30
WRONG_DEG, MATCH_DEG = 60, 45
LEAST_FOCUS, MOST_AHEAD_SHARE = 0.5, 0.2


def strays(points: pd.DataFrame) -> Bools:
    """The measurements that lie implausibly far from their site."""
    number, _, masts_m = numbered_cells(points)
    sites = KDTree(masts_m[np.unique(site_numbers(masts_m), return_index=True)[1]])
    spacing_m = sites.query(masts_m, [NEARER_SITES + 1])[0][:, 0]  # infinite if there are too few
    return np.hypot(*offsets_m(points)) > np.maximum(STRAY_M, STRAY_SPACINGS * spacing_m)[number]


def footprints(points: pd.DataFrame) -> pd.DataFrame:
    """For each cell: its stated antenna, where its signal is, and whether it is `misplaced`."""
    number, names = pd.factorize(points["cell"], sort=True)
    stated = [*MASTS, "height_m", "azimuth_deg", "frequency_mhz"]
    cells = points[stated].groupby(number).first()
    east_m, north_m = (pd.Series(one, points.index) for one in offsets_m(points))
    distance_m = np.hypot(east_m, north_m)
    centre_m = points[METRES].groupby(number).median()
    from_centre_m = np.hypot(*(points[name] - centre_m[name].to_numpy()[number] for name in METRES))

    # The amplitude, with most of the distance's part taken out, shows the antenna's pattern.
    stray = pd.Series(strays(points), points.index)
    weight = 10 ** (points["rsrp_dbm"] / 20) * distance_m.where((distance_m > NEAREST_M) & ~stray)
    weight = weight.clip(upper=weight.groupby(number).quantile(0.95).to_numpy()[number])
    off_deg = wrapped_deg(bearing_deg(east_m, north_m) - points["azimuth_deg"])
    east, north, ahead = (
        (weight * part).groupby(number).sum() / weight.groupby(number).sum()
        for part in (east_m / distance_m, north_m / distance_m, np.abs(off_deg) <= MATCH_DEG)
    )
    cells = cells.assign(
        measurements=np.bincount(number),
        site=site_numbers(cells[MASTS].to_numpy()),
        gap_m=distance_m.groupby(number).quantile(0.1),
        away_m=np.hypot(*(centre_m.to_numpy() - cells[MASTS].to_numpy()).T),
        stray_share=stray.groupby(number).mean(),
        stray_m=distance_m.where(stray).groupby(number).median(),
        signal_deg=bearing_deg(east, north),
        focus=np.hypot(east, north),
        ahead_share=ahead,
    )
    masts = KDTree(cells.groupby("site")[MASTS].first())
    nearer = masts.query_ball_point(centre_m, 0.99 * cells["away_m"], return_length=True)
    least_m = (GAP_IN_SPREADS * from_centre_m.groupby(number).median()).clip(LEAST_GAP_M)
    misplaced = (cells["gap_m"] > least_m) & (nearer >= NEARER_SITES)
    return cells.assign(misplaced=misplaced & (cells["measurements"] >= LEAST_ROWS)).set_axis(names)


def audit(points: pd.DataFrame) -> pd.DataFrame:
    """A row for each suspect entry. They are leads to check, and nothing is changed."""
    cells = footprints(points)
    rows = [(*found, cells["measurements"][found[0]]) for found in _findings(cells)]
    return pd.DataFrame(rows, columns=COLUMNS).sort_values(COLUMNS[:2], ignore_index=True)


def _findings(cells: pd.DataFrame) -> Iterator[tuple[str, str, str]]:
    for name in cells.index[cells["height_m"] == 0]:
        yield name, "zero height", "the antenna's height is 0 m"
    for name, away_m in cells.loc[cells["misplaced"], "away_m"].items():
        yield name, "site in the wrong place", f"its measurements centre {away_m:,.0f} m away"
    for cell in cells[
        ~cells["misplaced"] & (cells["stray_share"] > LEAST_STRAY_SHARE)
    ].itertuples():
        said = f"{cell.stray_share:.0%} of its measurements are about {cell.stray_m:,.0f} m away"
        yield cell.Index, "heard far from its site", f"{said}: a second cell may share its id"

    turned = cells[
        ~cells["misplaced"]
        & (cells["measurements"] >= LEAST_ROWS)
        & (np.abs(wrapped_deg(cells["signal_deg"] - cells["azimuth_deg"])) > WRONG_DEG)
        & (cells["focus"] > LEAST_FOCUS)
        & (cells["ahead_share"] < MOST_AHEAD_SHARE)
    ]
    partners: dict[str, str] = {}
    for _, sectors in turned.groupby(["site", "frequency_mhz"], dropna=False):
        for one, other in combinations(sectors.itertuples(), 2):
            crossed = [one.signal_deg - other.azimuth_deg, other.signal_deg - one.azimuth_deg]
            if (np.abs(wrapped_deg(np.array(crossed))) <= MATCH_DEG).all():
                partners |= {one.Index: other.Index, other.Index: one.Index}
    for cell in turned.itertuples():
        said = (
            f"the table says {cell.azimuth_deg:.0f}°, but the signal is at {cell.signal_deg:.0f}°"
        )
        if partner := partners.get(cell.Index):
            yield cell.Index, "swapped sectors", f"{said}, where {partner} should point"
        else:
            yield cell.Index, "wrong azimuth", said
