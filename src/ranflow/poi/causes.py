"""Why a POI scores as it does: the KPIs that pull it down, and the cells behind each."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ranflow.poi.grading import Scale
from ranflow.poi.params import Kpi, failures_of

MOST_KPIS = MOST_CELLS = 3
NOTABLE_SIGMA = -1.0
# A low grade names its KPIs even if none is notable, but not those that barely matter.
LEAST_SHARE_OF_WORST = 0.2
HELD = "held by a silent cell"
NOTES = ["causes", "cells", "missed_targets", "silent_cells"]
COLUMNS = [
    *("poi", "kpi", "group", "value", "reference", "sigma"),
    *("cell", "contribution", "cell_value", "failures"),
]


def causes(
    graded: pd.DataFrame, members: pd.DataFrame, scale: Scale, kpis: Mapping[str, Kpi]
) -> pd.DataFrame:
    """`COLUMNS`, worst first: a row for each POI, KPI and cell.

    Cells rank by the failures that fall to the POI. For a KPI that counts none, they rank by
    contribution times shortfall.
    """
    pulls, sigmas = scale.pulls(graded), scale.standardised(graded)
    telling = pulls.le(LEAST_SHARE_OF_WORST * pulls.min(axis=1), axis=0) & (pulls < 0)
    telling &= (sigmas <= NOTABLE_SIGMA).mask(graded["grade"] == "low", True, axis=0)
    ranks = pulls.where(telling).rank(axis=1, method="first")
    names = list(ranks)
    of_member = graded.index.get_indexer(members["poi"])
    kpi, member = np.nonzero(ranks.to_numpy()[of_member].T <= MOST_KPIS)
    poi, rows = of_member[member], members[["poi", "cell", "contribution"]].take(member)
    failures = members.reindex(columns=map(failures_of, names)).to_numpy(float)[member, kpi]
    shortfalls = -scale.standardised(members).to_numpy()[member, kpi] * rows["contribution"]
    table = rows.assign(
        kpi=pd.array(names, "str")[kpi],
        group=pd.array([kpis[name].group for name in names], "str")[kpi],
        value=graded[names].to_numpy()[poi, kpi],
        reference=np.array(list(scale.means.values()))[kpi],
        sigma=sigmas.to_numpy()[poi, kpi],
        cell_value=members[names].to_numpy()[member, kpi],
        failures=failures.round(1),
        rank=ranks.to_numpy()[poi, kpi],
        blame=np.where(np.isnan(failures), shortfalls, failures),
    )
    table = table.dropna(subset="blame").sort_values(
        ["poi", "rank", "blame"], ascending=[True, True, False], kind="stable"
    )
    place = table.groupby(["poi", "rank"]).cumcount()
    return table.loc[(place == 0) | ((place < MOST_CELLS) & (table["blame"] > 0)), COLUMNS]


def in_words(table: pd.DataFrame) -> pd.DataFrame:
    """By POI: its `causes`, and the `cells` behind the first."""
    each = table.drop_duplicates(["poi", "kpi"])
    kpis = [
        f"{row.kpi} {_brief(row.value)} (reference {_brief(row.reference)})"
        for row in each.itertuples()
    ]
    first = table[table["kpi"] == table.groupby("poi")["kpi"].transform("first")]
    cells = [
        row.cell if pd.isna(row.failures) else f"{row.cell} ({row.failures:,.0f} failures)"
        for row in first.itertuples()
    ]
    return pd.DataFrame({"causes": listed(each["poi"], kpis), "cells": listed(first["poi"], cells)})


def _brief(value: float) -> str:
    """Three digits, counted for a success rate from where it falls short of 1."""
    if 0.9 < value < 1:
        return f"{value:.5f}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def listed(pois: pd.Series, texts: list[str] | pd.Series) -> pd.Series:
    text = pd.Series(list(texts), pois.array, dtype="str")
    return (text + "; ").groupby(level=0).sum().astype("str").str.removesuffix("; ")


def missed_targets(rows: pd.DataFrame, kpis: Mapping[str, Kpi]) -> pd.Series:
    text = np.full(len(rows), "", object)
    for name, kpi in kpis.items():
        if kpi.target is not None:
            missed = (rows[name].to_numpy() - kpi.target) * kpi.sign < 0
            text[missed] += f"{name} {'<' if kpi.sign > 0 else '>'} {kpi.target:g}; "
    return pd.Series(text, rows.index, "str").str.removesuffix("; ")
