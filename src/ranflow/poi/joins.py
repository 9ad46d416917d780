"""Puts one period's samples, cell table and links under the ids that its counters use."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from ranflow.pipeline.frames import among
from ranflow.poi.membership import ALL_PLACES, UNPLACED, Network, no_samples
from ranflow.readers.identity import matches

UNJOINED_COLUMNS = ["source", "cell", "rows", "problem"]
NAMES = ["cell", "cell_name"]


@dataclass(frozen=True)
class Joined:
    counts: pd.DataFrame
    network: Network
    unjoined: pd.DataFrame
    """`UNJOINED_COLUMNS`. These cells keep their own ids."""


def joined(cells: pd.DataFrame, counts: pd.DataFrame, network: Network) -> Joined:
    """The cell table goes between: it knows a sample's id and the name in the counters."""
    counters, table = cells.reset_index()[NAMES], network.cells
    of_table = matches(table, counters)

    def renamed(rows: pd.DataFrame) -> pd.DataFrame:
        theirs = rows[["cell"]].drop_duplicates().assign(cell_name=rows["cell"][:0])
        ids = matches(theirs, table).map(of_table).dropna().combine_first(matches(theirs, counters))
        return rows.assign(cell=rows["cell"].map(ids).astype("str").fillna(rows["cell"]))

    counts, links = renamed(counts), renamed(network.links).drop_duplicates(["poi", "cell"])
    samples = counts[counts["poi"].isin([ALL_PLACES, UNPLACED])].groupby("cell")["samples"].sum()
    rows = {
        ("mdt", "no counters"): samples.drop(cells.index, errors="ignore"),
        ("places", "no counters"): links["cell"].value_counts().drop(cells.index, errors="ignore"),
        ("cells", "no counters"): pd.Series(1, table["cell"]).drop(of_table.index),
        ("kpi", "not in the cell table"): pd.Series(1, cells.index).drop(of_table)[
            : len(cells) * bool(len(table))
        ],
    }
    unjoined = (
        pd.concat(rows, names=["source", "problem", "cell"])
        .rename("rows")
        .sort_index()
        .reset_index()
    )
    table = table[among(table["cell"], of_table.index)].assign(
        cell=lambda one: one["cell"].map(of_table)
    )
    return Joined(counts, Network(network.outlines, links, table), unjoined[UNJOINED_COLUMNS])


def links_in_service(
    cells: pd.DataFrame, lately: Sequence[pd.DataFrame], network: Network
) -> pd.DataFrame:
    """Of the cells that report now or did `lately`, and not those yet to open or long closed."""
    if network.links.empty:
        return network.links
    known = pd.concat([cells.reset_index()[NAMES], *lately]).drop_duplicates("cell")
    links = joined(known.set_index("cell"), no_samples(), network).network.links
    return links[among(links["cell"], known["cell"])]
