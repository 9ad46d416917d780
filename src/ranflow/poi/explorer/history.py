"""Each POI's scores and KPIs over time, in tiles of a few periods by a few hundred POIs.

A new period changes only the last block of tiles, so the cache and DVC both keep the others, and
opening a POI loads one small file from each block.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from ranflow.pipeline.files import json_bytes, write_bytes
from ranflow.pipeline.frames import positions_in, read_frame
from ranflow.pipeline.periods import DAYS, first_day, length_of, period_file
from ranflow.pipeline.stage import Stage
from ranflow.poi import paths
from ranflow.poi.explorer.packing import DATA, packed_numbers, script, shards
from ranflow.poi.grading import GRADES

PERIODS_A_BLOCK = 13
MOST_BLOCKS = 9
"""Two years of weeks. `grades.csv` has the periods before."""


@dataclass(frozen=True)
class History:
    columns: list[str]
    blocks: list[dict[str, Any]]
    """The `periods` of each, and its number of `shards`."""
    counts: pd.DataFrame
    """By `period`, the POIs of each grade."""


def write_history(stage: Stage, index: Mapping[str, Any]) -> History:
    """`index` is the features stage's."""
    columns, blocks, counts = ["score", "provisional", *index["kpis"]], [], []
    grouped = [list(periods) for _, periods in groupby(index["periods"], _block_of)]
    for periods in grouped[-MOST_BLOCKS:]:
        digests = {period: index["periods"][period]["digest"] for period in periods}
        entry = stage.cache.entry((digests, columns), partial(_block, periods, columns))
        about = entry.json("about")
        names = list(map(str, range(about["shards"])))
        for name, tile in zip(names, entry.read_all(names), strict=True):
            write_bytes(DATA / f"history-{periods[0]}-{name}.js", tile)
        blocks.append({"periods": periods, "shards": about["shards"]})
        counts += about["counts"]
    return History(columns, blocks, pd.DataFrame(counts))


def _block_of(period: str) -> int:
    return first_day(period).toordinal() // (PERIODS_A_BLOCK * DAYS[length_of(period)])


def _block(periods: Sequence[str], columns: list[str]) -> Iterator[tuple[str, bytes]]:
    frames = [
        read_frame(period_file(paths.PERIOD_FEATURES, period), ["poi", "grade", *columns])
        for period in periods
    ]
    pois = pd.Index(pd.concat(rows["poi"] for rows in frames).unique())
    values = np.full((len(pois), len(columns), len(periods)), np.nan, np.float32)
    for number, rows in enumerate(frames):
        values[positions_in(pois, rows["poi"]), :, number] = rows[columns].to_numpy(np.float32)
    tiles = list(shards(pois))
    for number, chosen in enumerate(tiles):
        tile = {"pois": pois[chosen].tolist(), "values": packed_numbers(values[chosen])}
        yield str(number), script(tile)
    counts = [
        {"period": period, **{grade: (rows["grade"] == grade).sum() for grade in GRADES}}
        for period, rows in zip(periods, frames, strict=True)
    ]
    yield "about", json_bytes({"shards": len(tiles), "counts": counts})
