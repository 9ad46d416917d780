"""Tables in the form that `static/data.js` reads, whole or in shards of a few hundred POIs."""

from base64 import b64encode
from collections.abc import Iterator
from zlib import crc32

import numpy as np
import pandas as pd

from ranflow.arrays import Floats, Ints
from ranflow.report.pages import SITE, call_script

DATA = SITE / "pois"
POIS_A_SHARD = 400
BUCKETS = 2**16


def script(value: object) -> bytes:
    return call_script("receive", value)


def packed_numbers(values: Floats | pd.Series) -> str:
    """Seven digits of each, far quicker to write and to read than JSON's numbers."""
    return b64encode(np.asarray(values, "<f4").tobytes()).decode()


def packed(table: pd.DataFrame) -> list[tuple[str, str | list[str]]]:
    return [
        (
            name,
            packed_numbers(column) if column.dtype.kind in "fiub" else column.fillna("").tolist(),
        )
        for name, column in table.items()
    ]


def buckets(pois: pd.Series | pd.Index) -> Ints:
    """A POI's shard is its bucket modulo the number of shards, whichever other POIs there are."""
    codes, names = pd.factorize(pois)
    return np.array([crc32(name.encode()) % BUCKETS for name in names.tolist()], int)[codes]


def shards(pois: pd.Series | pd.Index) -> Iterator[Ints]:
    """For each shard, the positions of its POIs."""
    count = 1 + pois.nunique() // POIS_A_SHARD
    shard = buckets(pois) % count
    return (np.flatnonzero(shard == number) for number in range(count))
