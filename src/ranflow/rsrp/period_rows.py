"""A period's measurements, joined to the cell table some hours at a time, and a sample of them."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import reduce

import numpy as np
import pandas as pd

from ranflow.pipeline.cache import Entry, Members
from ranflow.pipeline.files import json_bytes
from ranflow.pipeline.fingerprints import digest
from ranflow.pipeline.frames import parquet_bytes, positions_in, read_frame
from ranflow.pipeline.partitions import CheckedFile, spans_of
from ranflow.rsrp.cells import KEY
from ranflow.rsrp.joining import identities, joined, stop_if_degrees_as_metres
from ranflow.rsrp.sampling import draws, shares_by_cell
from ranflow.rsrp.set_aside import abridged, listed

Editions = Mapping[date, Entry]
"""The cell tables of a period, by the first day that each holds."""


def period_rows(
    period: str, files: Sequence[CheckedFile], editions: Editions, most: int | None
) -> Members:
    """`rows` in order of time, `set_aside` and `summary`.

    A row's `draw` is uniform from 0 up to 1, and every row is there whose draw is below the
    summary's `even_share`.
    """
    even_share, shares = _shares(period, files, most)
    names = pd.array([file.path for file in files], dtype="str")
    kept, usable, distinct = [], 0, 0
    set_aside: list[pd.DataFrame] = []
    for given, cells in _with_cell_tables(spans_of(period, files), editions):
        share = (
            1 if shares is None else shares.to_numpy()[positions_in(shares.index, given["cell"])]
        )
        rows, reasons = joined(given, cells, measured=True)
        stop_if_degrees_as_metres(rows, files[0].path)
        bad = listed(rows, reasons)
        bad = bad.assign(file=names[bad["file"].to_numpy()], period=period)
        set_aside = [abridged(pd.concat([*set_aside, bad]))]

        good, hashed = ~rows.index.isin(reasons.index), identities(rows)
        usable += int(good.sum())
        distinct += len(np.unique(hashed[good], return_counts=True)[1])  # which sorts, and is quick
        at = np.flatnonzero(good & (draws(hashed) < share))
        at = at[np.unique(hashed[at], return_index=True)[1]]
        rows = rows.drop(columns=["file", "sheet", "line"]).take(at).assign(draw=draws(hashed[at]))
        kept.append(rows.sort_values("time", kind="stable"))
    packed = parquet_bytes(pd.concat(kept))
    summary = {
        "rows": distinct,
        "repeated_rows": usable - distinct,
        "kept_rows": sum(map(len, kept)),
        "even_share": even_share,
        "digest": digest(packed),
    }
    return {"rows": packed, "set_aside": parquet_bytes(*set_aside), "summary": json_bytes(summary)}


def _shares(
    period: str, files: Sequence[CheckedFile], most: int | None
) -> tuple[float, pd.Series | None]:
    if most is None or sum(file.rows[period] for file in files) <= most:
        return 1.0, None
    counts = (span["cell"].value_counts() for span in spans_of(period, files, ["cell"]))
    return shares_by_cell(reduce(lambda one, other: one.add(other, fill_value=0), counts), most)


def _with_cell_tables(
    spans: Iterator[pd.DataFrame], editions: Editions
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame | None]]:
    packed = [entry.read("table") for entry in editions.values()]
    tables = [read_frame(one).set_index(KEY) if one else None for one in packed]
    changes = pd.DatetimeIndex(list(editions)[1:])
    for span in spans:
        if changes.empty:
            yield span, tables[0]
            continue
        for number, rows in span.groupby(changes.searchsorted(span["time"], side="right")):
            yield rows, tables[number]
