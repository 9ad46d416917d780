"""One period's KPIs for each POI, and for each cell that serves it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ranflow.poi import sums
from ranflow.poi.formulas import Formula
from ranflow.poi.membership import ALL_PLACES, UNPLACED

SAMPLED = ["mr_samples", "mr_covered"]


def member_kpis(
    members: pd.DataFrame,
    cells: pd.DataFrame,
    counts: pd.DataFrame,
    formulas: Mapping[str, Formula],
    pois: pd.Index,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every formula by POI, and for each row of `members`.

    With no `pois`, cells or sites are the units, and all of a cell's samples are its unit's.
    """
    parts = sums.sum_columns(cells).reindex(members["cell"]).set_axis(members.index)
    parts = parts.mul(members["weight"], axis=0)
    index = pois if len(pois) else pd.Index(members["poi"], dtype="str").unique().sort_values()

    def by_poi(frame: pd.DataFrame) -> pd.DataFrame:
        return sums.values(frame.groupby(members["poi"]).sum(min_count=1).reindex(index), formulas)

    pairs = pd.MultiIndex.from_frame(
        members.assign(**{} if len(pois) else {"poi": ALL_PLACES})[["poi", "cell"]]
    )
    counts = counts.replace({"poi": {UNPLACED: ALL_PLACES}})
    sampled = counts.groupby(["poi", "cell"])[SAMPLED].sum().reindex(pairs).set_axis(members.index)
    counted = members["membership"].isin(["mdt", "mdt+mr", "cell", "site"])
    sampled = sampled.where(counted, axis=0).assign(hours=1.0)
    sampled = sums.totals(sampled, formulas, np.arange(len(sampled)), sampled.index)
    # Samples measure coverage in a place itself, but of a whole cell its histogram has them all.
    first, second = (sampled, parts) if len(pois) else (parts, sampled)
    return (
        by_poi(first).fillna(by_poi(second)),
        sums.values(first, formulas).fillna(sums.values(second, formulas)),
    )


def about_pois(members: pd.DataFrame, cells: pd.DataFrame, period_hours: int) -> pd.DataFrame:
    """By POI: its source of `membership`, the `completeness` of its data, and a cell's `name`."""
    reported = members["cell"].map(cells["hours"] / period_hours).fillna(0).clip(upper=1)
    groups = members.assign(completeness=members["contribution"] * reported).groupby("poi")
    about = groups.agg(membership=("membership", "first"), completeness=("completeness", "sum"))
    return about.assign(name=cells["cell_name"].reindex(about.index))
