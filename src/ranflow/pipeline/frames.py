"""Data frames to bytes and back. Equal frames give equal bytes, which is what DVC compares."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from ranflow.arrays import Bools, Ints
from ranflow.pipeline.files import write_bytes

Texts: TypeAlias = pd.Series | pd.Index | Sequence[str]
_FORMULA_START = r"^([=@\t\r]|[-+].*[^\d.,\n])"


def arrow_table(frame: pd.DataFrame) -> pa.Table:
    """Without pandas' metadata, which takes longer to write than a small frame does."""
    return pa.table({str(name): pa.array(one) for name, one in frame.items()})


def parquet_bytes(frame: pd.DataFrame) -> bytes:
    sink = pa.BufferOutputStream()
    pyarrow.parquet.write_table(arrow_table(frame).combine_chunks(), sink)
    return bytes(sink.getvalue())


def read_frame(source: bytes | Path, columns: list[str] | None = None) -> pd.DataFrame:
    file = pa.BufferReader(source) if isinstance(source, bytes) else source
    table = pyarrow.parquet.ParquetFile(file).read(columns, use_threads=False)
    return table.to_pandas(use_threads=False)


def write_frame(path: Path, frame: pd.DataFrame) -> None:
    write_bytes(path, parquet_bytes(frame))


def positions_in(known: Texts, texts: Texts) -> Ints:
    """Of each text among the `known`, or -1. pandas would make a Python object of each first."""
    found = pc.index_in(pa.array(texts, pa.large_string()), pa.array(known, pa.large_string()))
    return np.asarray(found.fill_null(-1))


def among(texts: Texts, known: Texts) -> Bools:
    """`isin`, which in pandas takes a second for 100,000 `known`."""
    return positions_in(known, texts) >= 0


def csv_bytes(
    frame: pd.DataFrame, *, header: bool = True, digits: int = 8, separator: str = ","
) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""

    def as_text(text: pd.Series) -> pd.Series:
        return text.astype("str").str.replace(_FORMULA_START, r"'\1", regex=True)

    safe = frame.copy()
    for name in frame.select_dtypes(["str", "object"]):
        safe[name] = as_text(frame[name])
    for name in frame.select_dtypes("floating"):  # five times as fast as `float_format`
        spelt = [f"{value:.{digits}g}" for value in frame[name].astype(float).tolist()]
        safe[name] = pd.Series(spelt, frame.index, object).mask(frame[name].isna().to_numpy())
    safe.columns = as_text(frame.columns.to_series())
    text = safe.to_csv(sep=separator, index=False, header=header, lineterminator="\n")
    return str(text).encode()


def write_csv(path: Path, frame: pd.DataFrame) -> None:
    write_bytes(path, csv_bytes(frame))
