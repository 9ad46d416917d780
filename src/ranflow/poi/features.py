"""One period from its sums to its grades."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ranflow.pipeline.frames import among
from ranflow.poi import causes, history
from ranflow.poi.completeness import LEAST_CELL_SHARE, hours_in
from ranflow.poi.grading import Scale, Z, grades
from ranflow.poi.history import Memory
from ranflow.poi.joins import joined, links_in_service
from ranflow.poi.kpis import about_pois, member_kpis
from ranflow.poi.membership import Network, members
from ranflow.poi.params import PoiParams

# A whole network this far from its reference has a counter in another unit.
ABSURD_SIGMA = 10


@dataclass(frozen=True)
class Measured:
    """A period's KPIs, which need no other period's."""

    pois: pd.DataFrame
    members: pd.DataFrame
    active: pd.DataFrame
    unjoined: pd.DataFrame


@dataclass(frozen=True)
class Graded:
    rows: pd.DataFrame
    causes: pd.DataFrame
    memory: Memory


def measure(
    period: str,
    cells: pd.DataFrame,
    counts: pd.DataFrame,
    network: Network,
    params: PoiParams,
    lately: Sequence[pd.DataFrame] = (),
) -> Measured:
    """`lately` has the cells of the periods just before."""
    links = links_in_service(cells, lately, network)
    join = joined(cells, counts, network)
    counts, network = join.counts, join.network
    serving = members(cells, counts, network, links, params.membership)
    by_poi, by_member = member_kpis(serving, cells, counts, params.formulas(), network.pois)
    about = about_pois(serving, cells, hours_in(period))
    return Measured(
        by_poi[list(params.kpis)].join(about).reset_index(),
        serving.join(by_member),
        cells.index[cells["active"]].to_frame(index=False),
        join.unjoined,
    )


def whole(pois: pd.DataFrame) -> pd.Series:
    return pois["completeness"] >= LEAST_CELL_SHARE


def grade(
    measured: Measured,
    memory: Memory,
    scale: Scale,
    params: PoiParams,
    *,
    provisional: bool,
    event: bool,
) -> Graded:
    """`memory` has been aged to this period. A row is `usable` for learning and for judging."""
    active = pd.Index(measured.active["cell"])
    silent = memory.silent(active)
    rows = measured.pois.set_index("poi")
    rows = rows.reindex(rows.index.union(pd.Index(silent["poi"].unique(), name="poi")))
    scores = history.capped(scale.scores(rows), silent)

    rows = rows.join(memory.recent(scores)).assign(
        grade=grades(scores, params.grading.cut_sigma),
        provisional=~whole(rows) | provisional,
        turnover=memory.turnover(measured.members),
        missing_kpis=rows[list(scale.means)].isna().sum(axis=1),
        missed_targets=causes.missed_targets(rows, params.kpis),
    )
    rows["usable"] = ~rows["provisional"] & scores.notna() & (not event)
    rows["usable"] &= not abs(scores.median()) > ABSURD_SIGMA
    table = causes.causes(rows, measured.members, scale, params.kpis)
    idle = measured.members[~among(measured.members["cell"], active)]
    quiet = (
        pd.concat([silent, idle])[["poi", "cell"]].drop_duplicates().sort_values(["poi", "cell"])
    )
    rows = rows.join(causes.in_words(table))
    rows["silent_cells"] = causes.listed(quiet["poi"], quiet["cell"])
    rows[causes.NOTES] = rows[causes.NOTES].astype("str").fillna("")

    held = scores < scale.scores(rows)
    ungraded = scores.isna()
    rows.loc[held, "causes"] = (f"{causes.HELD}; " + rows["causes"]).str.removesuffix("; ")
    rows.loc[ungraded, "causes"] = "no KPI could be scored"
    rows.loc[ungraded & rows["membership"].isna(), "causes"] = "no serving cell found"
    rows.loc[ungraded & (rows["silent_cells"] != ""), "causes"] = "its cells are silent"

    rows = rows.join(scale.standardised(rows).add_prefix(Z))
    after = memory.with_period(measured.members, active, scores, rows["usable"])
    return Graded(rows.reset_index(), table, after)
