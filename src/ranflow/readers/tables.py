"""Any file of tables, by its format's reader."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from lxml.etree import XMLSyntaxError
from pyarrow.types import is_floating, is_integer
from python_calamine import CalamineError

from ranflow.errors import InputError
from ranflow.readers.catalogue import catalogue, header_key
from ranflow.readers.delimited import stream_delimited
from ranflow.readers.layout import stripped
from ranflow.readers.options import InputOptions
from ranflow.readers.privacy import without_identifiers
from ranflow.readers.sources import PACKED_SUFFIXES, Source, reading, sources
from ranflow.readers.table import Table, WholeFile
from ranflow.readers.workbooks import stream_workbook
from ranflow.readers.xml_files import stream_xml

TEXT_SUFFIXES = {".csv", ".tsv", ".txt"}
WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".ods"}
PARQUET_SUFFIXES = {".parquet", ".pq"}
TABLE_SUFFIXES = {".xml", ".zip"}.union(
    TEXT_SUFFIXES, WORKBOOK_SUFFIXES, PARQUET_SUFFIXES, PACKED_SUFFIXES
)
PARQUET_VALUES = 2**23


def stream_tables(path: Path, options: InputOptions) -> Iterator[Table]:
    """A table for each sheet, member and stretch of the file, without subscriber identifiers."""
    file, empty = WholeFile(partial(stream_tables, path, options)), True
    with reading(path, pa.ArrowException, CalamineError, XMLSyntaxError):
        for source in sources(path):
            for table in _stream(source, options, file):
                empty = False
                yield without_identifiers(replace(table, file=file), options.private_columns)
    if empty:
        raise InputError(path, "the file holds no table", "Copy or export it again.")


def read_tables(path: Path, options: InputOptions | None = None) -> list[Table]:
    """One whole table for each sheet or member."""
    tables = []
    stream = stream_tables(path, options or InputOptions())
    for _, group in groupby(stream, key=lambda table: table.sheet):
        pieces = list(group)
        frame = pd.concat([piece.frame for piece in pieces])
        frame = frame.astype(dict.fromkeys(frame.columns[frame.dtypes == "object"], "str"))
        notes = tuple(dict.fromkeys(note for piece in pieces for note in piece.notes))
        private = tuple(header for piece in pieces for header in piece.private)
        tables.append(replace(pieces[0], frame=frame, notes=notes, private=private))
    return tables


def _stream(source: Source, options: InputOptions, file: WholeFile) -> Iterator[Table]:
    labels = cache(lambda: catalogue().label_keys(options.columns))

    def is_label(header: str) -> bool:
        return header_key(header) in labels()

    def is_wanted(header: str) -> bool:
        return header in file.wanted.get(source.member, [header]) or is_label(header)

    if source.suffix in PARQUET_SUFFIXES:
        return _stream_parquet(source, is_wanted)
    if source.suffix in WORKBOOK_SUFFIXES:
        return stream_workbook(source)
    # Network elements name their files by time, so a packed one may have no suffix to go by.
    if source.suffix == ".xml" or source.file.peek().startswith(b"<?xml"):
        return stream_xml(source)
    if source.suffix in TEXT_SUFFIXES or source.path.suffix.lower() in PACKED_SUFFIXES:
        return stream_delimited(source, is_label, is_wanted)
    raise InputError(
        source.where,
        f"ranflow does not read '{source.suffix}' files as tables",
        "Save it as CSV, Parquet or xlsx.",
    )


def _stream_parquet(source: Source, is_wanted: Callable[[str], bool]) -> Iterator[Table]:
    packed = source.path.suffix.lower() not in PARQUET_SUFFIXES
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(source.whole()) if packed else source.path)
    before = 0
    for batch in file.iter_batches(PARQUET_VALUES // max(len(file.schema), 16)):
        kept = [
            number
            for number, field in enumerate(batch.schema)
            if is_wanted(field.name) or not (is_integer(field.type) or is_floating(field.type))
        ]
        frame = batch.select(kept).to_pandas(ignore_metadata=True, date_as_object=False)
        frame.index += before + 1
        before += len(frame)
        for name in frame.select_dtypes("bool"):  # which pandas would spell one by one
            frame[name] = pd.array(["False", "True"], "str").take(frame[name].to_numpy(int))
        for name in frame.select_dtypes(["category", "object", "str"]):
            frame[name] = stripped(frame[name].astype("str"))
        yield Table(source.path, frame.dropna(how="all"), source.member)
