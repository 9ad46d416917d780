"""Which cells serve each POI in one period, and how much of each cell is the POI's."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import shapely

from ranflow.pipeline.frames import among
from ranflow.poi.params import Membership
from ranflow.radio.areas import points_in_polygons
from ranflow.radio.sectors import sector_outlines

COVERED_DBM = -110
# In place of a `poi`: all of a cell's positioned samples, wherever they lie, and all its others.
ALL_PLACES, UNPLACED = "", " "
COUNTS = ["samples", "mr_samples", "mr_covered"]
MEMBER_COLUMNS = ["poi", "cell", "contribution", "weight", "membership"]


@dataclass(frozen=True)
class Network:
    outlines: pd.DataFrame
    links: pd.DataFrame
    cells: pd.DataFrame

    @cached_property
    def pois(self) -> pd.Index:
        names = pd.concat([self.outlines["poi"], self.links["poi"]])
        return pd.Index(names, name="poi", dtype="str").unique().sort_values()


def count_samples(spans: Iterable[pd.DataFrame], outlines: pd.DataFrame) -> pd.DataFrame:
    """By `poi`, `cell` and `mdt`: the samples, those with an RSRP, and those that are covered."""
    polygons = shapely.from_wkb(outlines["wkb"].to_numpy())
    pois = pd.array([*outlines["poi"], ALL_PLACES, UNPLACED], "str")

    def counted(samples: pd.DataFrame) -> pd.DataFrame:
        x, y, rsrp = (samples[name].to_numpy() for name in ("longitude", "latitude", "rsrp_dbm"))
        place, sample = points_in_polygons(x, y, polygons)
        # Every sample counts once more, for its cell as a whole.
        place = np.append(place, len(polygons) + np.isnan(x + y))
        sample = np.append(sample, np.arange(len(x)))
        cell, cells = pd.factorize(samples["cell"])
        shape = (len(pois), len(cells), 2)
        keys = np.ravel_multi_index((place, cell[sample], samples["mdt"].to_numpy()[sample]), shape)
        groups, keys = pd.factorize(keys)
        place, cell, mdt = np.unravel_index(keys, shape)
        each = [None, ~np.isnan(rsrp[sample]), rsrp[sample] >= COVERED_DBM]
        counts = {
            name: np.bincount(groups, one).astype(int)
            for name, one in zip(COUNTS, each, strict=True)
        }
        return pd.DataFrame({"poi": pois[place], "cell": cells[cell], "mdt": mdt == 1, **counts})

    return pd.concat(map(counted, spans)).groupby(["poi", "cell", "mdt"], as_index=False).sum()


def no_samples() -> pd.DataFrame:
    types = {"poi": "str", "cell": "str", "mdt": bool} | dict.fromkeys(COUNTS, int)
    return pd.DataFrame(columns=list(types)).astype(types)


def members(
    cells: pd.DataFrame,
    counts: pd.DataFrame,
    network: Network,
    links: pd.DataFrame,
    settings: Membership,
) -> pd.DataFrame:
    """A row for each POI and serving cell, from the best source that the POI has.

    `contribution` is the cell's share of the POI, `weight` the POI's share of the cell, and
    `membership` names the source. `cells` is the period's, as `cell_sums` gives them, and `links`
    those of the network's that hold in it.
    """
    if network.pois.empty:
        return _own_units(cells, settings)
    active = network.cells[among(network.cells["cell"], cells.index[cells["active"]])]
    sources = {
        "mdt": lambda _: _sampled(counts[counts["mdt"]], settings.min_samples),
        "mdt+mr": lambda _: _sampled(counts, settings.min_samples),
        "table": lambda _: links.assign(amount=links["share"], weight=links["share"]),
        "geometry": lambda left: _overlapping(active, network.outlines, left),
    }
    found, left = [], network.pois
    for name, source in sources.items():
        if len(left):
            pairs = source(left)
            pairs = pairs[among(pairs["poi"], left)]
            found.append(pairs.assign(membership=name))
            left = left[~among(left, pairs["poi"])]
    pairs = pd.concat(found).sort_values(["poi", "cell"], ignore_index=True)
    pairs["contribution"] = pairs["amount"] / pairs.groupby("poi")["amount"].transform("sum")
    if settings.weighting == "whole":
        pairs["weight"] = 1.0
    return pairs[MEMBER_COLUMNS].astype({"poi": "str", "cell": "str"})


def _own_units(cells: pd.DataFrame, settings: Membership) -> pd.DataFrame:
    pairs = cells.reset_index()
    poi = pairs[settings.without_places].fillna(pairs["cell"])
    return pairs.assign(
        poi=poi,
        contribution=1 / poi.groupby(poi).transform("size"),
        weight=1.0,
        membership=np.where(poi == pairs["site"], "site", "cell"),
    )[MEMBER_COLUMNS]


def _sampled(counts: pd.DataFrame, least: int) -> pd.DataFrame:
    pairs = counts.groupby(["poi", "cell"], as_index=False).agg(amount=("samples", "sum"))
    totals = pairs[pairs["poi"] == ALL_PLACES].set_index("cell")["amount"]
    pairs["weight"] = pairs["amount"] / pairs["cell"].map(totals)
    return pairs[pairs.groupby("poi")["amount"].transform("sum") >= least]


def _overlapping(cells: pd.DataFrame, outlines: pd.DataFrame, pois: pd.Index) -> pd.DataFrame:
    outlines = outlines[among(outlines["poi"], pois)]
    polygons = shapely.from_wkb(outlines["wkb"].to_numpy())
    sectors = sector_outlines(*cells[["longitude", "latitude", "azimuth_deg"]].to_numpy(float).T)
    place, cell = shapely.STRtree(sectors).query(polygons, predicate="intersects")
    area = shapely.area(shapely.intersection(polygons[place], sectors[cell]))
    pairs = {
        "poi": outlines["poi"].array[place],
        "cell": cells["cell"].array[cell],
        "amount": area,
        "weight": area / shapely.area(sectors[cell]),
    }
    return pd.DataFrame(pairs)[area > 0]
