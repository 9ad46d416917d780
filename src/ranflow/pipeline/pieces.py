"""A checked file's rows, stored in pieces of a few hours, so that no step holds a whole period."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from ranflow.pipeline.files import json_bytes
from ranflow.pipeline.fingerprints import digest
from ranflow.pipeline.frames import arrow_table, parquet_bytes
from ranflow.pipeline.periods import Length, period_of
from ranflow.pipeline.validation import Checked
from ranflow.readers.records import ORIGIN

SLOT = pd.Timedelta(hours=6)
# The reporting intervals that network managers offer, in seconds.
INTERVALS_S = (60, 300, 900, 1800, 3600, 86_400, 604_800)


def interval_s(times: Iterable[object]) -> int | None:
    """The longest reporting interval that fits the gaps between these times."""
    distinct = pd.DatetimeIndex(times).dropna().unique().round("min").unique().sort_values()
    gaps = np.diff(distinct.as_unit("s").asi8)
    return max(step for step in INTERVALS_S if not (gaps % step).any()) if len(gaps) else None


def cut(stretches: Iterable[Checked], length: Length) -> Iterator[tuple[str, bytes]]:
    """A cache entry's members: the pieces of good rows, `set_aside`, `results` and `summary`."""
    file = _Cutter(length)
    for stretch in stretches:
        yield from file.pieces_of(stretch)
    yield "set_aside", parquet_bytes(pd.concat(file.set_aside)) if file.set_aside else b""
    yield "results", json_bytes(file.results)
    yield "summary", json_bytes(file.summary())


def joined(pieces: Iterable[bytes], columns: list[str]) -> pd.DataFrame:
    tables = [pyarrow.parquet.ParquetFile(pa.BufferReader(piece)).read(columns) for piece in pieces]
    table = pa.concat_tables(tables, promote_options="permissive")
    return table.to_pandas(split_blocks=True)


class _Cutter:
    def __init__(self, length: Length) -> None:
        self._length = length
        self.results: list[list[Any]] = []
        self.set_aside: list[pd.DataFrame] = []
        self._columns: dict[str, None] = {}
        self._simulated = False
        self._stated_s: set[int] = set()
        self._minutes = pd.DatetimeIndex([], dtype="datetime64[us]")
        self._first_times: list[pd.Timestamp] = []
        self._rows: Counter[str] = Counter()
        self._pieces: dict[str, list[tuple[str, str, int]]] = defaultdict(list)
        self._hashes: dict[str, Any] = defaultdict(sha256)

    def pieces_of(self, stretch: Checked) -> Iterator[tuple[str, bytes]]:
        rows, bad = stretch.table.rows, stretch.reasons
        if "interval_s" in rows:
            self._stated_s.update(rows["interval_s"].unique().tolist())
        self._simulated |= bool(rows["simulated"].any())
        stored = [name for name in rows if name not in {"interval_s", "simulated"}]
        self._columns |= dict.fromkeys(name for name in stored if name not in ORIGIN)
        times = pd.DatetimeIndex(rows["time"])
        self._minutes = self._minutes.union(times.round("min").unique())
        slot_of_row, slots = pd.factorize(times.floor(SLOT), use_na_sentinel=False)
        periods = ["" if pd.isna(slot) else period_of(slot, self._length) for slot in slots]
        names, period_of_slot = np.unique(np.array(periods, str), return_inverse=True)
        period_of_row = period_of_slot[slot_of_row]
        self._rows.update(
            dict(zip(names.tolist(), np.bincount(period_of_row).tolist(), strict=True))
        )
        self.results += stretch.results(names.tolist(), period_of_row)
        if len(failed := rows.index.get_indexer(bad.index)):
            origins = rows[["sheet", "line"]].iloc[failed]
            self.set_aside.append(origins.assign(period=names[period_of_row[failed]], reason=bad))
        slot_of_row[failed] = -1

        table = arrow_table(rows).select(stored)
        for slot, positions in pd.Series(slot_of_row).groupby(slot_of_row).indices.items():
            if slot < 0:
                continue
            period, together = periods[slot], positions[-1] - positions[0] < len(positions)
            piece = table[positions[0] : positions[-1] + 1] if together else table.take(positions)
            name, data = f"rows {period} {len(self._pieces[period])}", _packed(piece)
            self._pieces[period].append((str(slots[slot]), name, len(piece)))
            self._hashes[period].update(data)
            self._first_times.append(pd.Timestamp(piece["time"].to_numpy().min()))
            yield name, data

    def summary(self) -> dict[str, Any]:
        """The fields of `CheckedFile`."""
        return {
            "columns": list(self._columns),
            "simulated": self._simulated,
            "interval_s": min(self._stated_s & {*INTERVALS_S}, default=interval_s(self._minutes)),
            "first_time": str(min(self._first_times)) if self._first_times else None,
            "rows": self._rows,
            "set_aside": Counter(
                period for rows in self.set_aside for period in rows["period"].tolist()
            ),
            "digests": {period: digest(one.digest()) for period, one in self._hashes.items()},
            "pieces": self._pieces,
        }


def _packed(table: pa.Table) -> bytes:
    """Split into byte streams, numbers are written four times as fast as with the defaults."""
    texts = [one.name for one in table.schema if pa.types.is_large_string(one.type)]
    sink = pa.BufferOutputStream()
    pyarrow.parquet.write_table(
        table,
        sink,
        compression="lz4",
        use_dictionary=texts,
        use_byte_stream_split=[
            one.name for one in table.schema if one.name not in texts and one.type != pa.bool_()
        ],
        write_statistics=False,
    )
    return bytes(sink.getvalue())
