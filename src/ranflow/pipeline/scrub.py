"""Finds subscriber identifiers in a file, and copies its tables without them."""

import re
from glob import escape
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pyarrow as pa
import pyarrow.parquet
from pyarrow.types import is_nested, is_primitive

from ranflow.errors import InputError
from ranflow.pipeline.files import replacing
from ranflow.pipeline.frames import csv_bytes
from ranflow.readers.inspect import any_tables
from ranflow.readers.layers import SIDECAR_SUFFIXES, TEXT_SUFFIXES, is_layer_file
from ranflow.readers.measurements import RASTER_SUFFIXES
from ranflow.readers.options import InputOptions
from ranflow.readers.privacy import (
    LONG_ID,
    beside_their_names,
    mentions,
    named_in,
    without_mentions,
)
from ranflow.readers.sources import reading, sources
from ranflow.readers.tables import PARQUET_SUFFIXES, TABLE_SUFFIXES, WORKBOOK_SUFFIXES, read_tables
from ranflow.readers.variables import ARRAY_SUFFIXES

OPENING_CHARACTERS = 2**18
IMPERSONAL_SUFFIXES = {*RASTER_SUFFIXES, *ARRAY_SUFFIXES, ".ovr", ".png", ".jpg", ".jpeg"}
# A note may give a ticket's number, but seldom several, or one as long as an IMSI.
SEVERAL, IMSI_DIGITS = 3, 14


def identifiers_in(path: Path, options: InputOptions) -> list[str]:
    """The headers that hold any. Text is read through only if its opening names one."""
    if path.suffix.lower() not in TABLE_SUFFIXES and not is_layer_file(path):
        return _in_other_file(path, options)
    found: set[str] = set()
    suspect = is_layer_file(path) and path.suffix.lower() not in TEXT_SUFFIXES
    with reading(path, pa.ArrowException):
        for source in [] if suspect else sources(path):
            if path.suffix.lower() in PARQUET_SUFFIXES:
                suspect = _parquet_mentions(path, options.private_columns)
            elif source.suffix in WORKBOOK_SUFFIXES | PARQUET_SUFFIXES:
                suspect = True
            elif b"\0\0" not in source.file.peek():  # which no text has
                opening = source.text().read(OPENING_CHARACTERS)
                if mentions(opening, options.private_columns):
                    suspect = True
                    found.update(beside_their_names(opening))
    if suspect:
        found.update(header for table in any_tables(path, options) for header in table.private)
    return sorted(found)


def _in_other_file(path: Path, options: InputOptions) -> list[str]:
    """Of a note, a backup or the like, only text can be checked."""
    suffix = path.suffix.lower()
    if suffix in IMPERSONAL_SUFFIXES or (
        suffix in SIDECAR_SUFFIXES
        and any(map(is_layer_file, path.parent.glob(f"{escape(path.stem)}.*")))
    ):
        return []
    with reading(path):
        for source in sources(path):
            if b"\0\0" in source.file.peek():
                raise InputError(path, "ranflow does not read this kind of file", "")
            opening = source.text().read(OPENING_CHARACTERS)
            ids = re.findall(LONG_ID, opening)
            if len(ids) >= SEVERAL or any(len(one) >= IMSI_DIGITS for one in ids):
                return named_in(opening, options.private_columns)
    return []


def _parquet_mentions(path: Path, declared: list[str]) -> bool:
    """In any header or value of text. Numbers can only be identifiers by their header."""
    schema = pyarrow.parquet.read_schema(path)
    if mentions(" ".join(schema.names), declared) or any(is_nested(one) for one in schema.types):
        return True
    texts = [one.name for one in schema if not is_primitive(one.type)]
    batches = pyarrow.parquet.ParquetFile(path, read_dictionary=texts).iter_batches(
        2**20, columns=texts
    )
    values = (column.unique() for batch in batches for column in batch.columns)
    return any(mentions(str(one.to_pylist()), declared) for one in values)


def write_scrubbed(path: Path, out: Path, options: InputOptions) -> list[str]:
    """A CSV a sheet, with values as they were spelt. Returns the headers that held identifiers."""
    tables = list(any_tables(path, options)) if is_layer_file(path) else read_tables(path, options)
    tables, suffix = list(map(without_mentions, tables)), out.suffix.lower()
    if suffix != ".zip" and (suffix != ".csv" or len(tables) > 1):
        fix = "End the name in .zip, or for a single table in .csv."
        raise InputError(
            out, f"{path.name} holds {len(tables)} tables, which are copied as CSV", fix
        )
    copies = {
        f"{number}-{re.sub(r'[^0-9A-Za-z]+', '-', table.sheet)}.csv": csv_bytes(
            table.frame, digits=16, separator=table.separator or ","
        )
        for number, table in enumerate(tables, 1)
    }
    with replacing(out) as draft:
        if suffix == ".csv":
            draft.write_bytes(*copies.values())
        else:
            with ZipFile(draft, "w", ZIP_DEFLATED) as archive:
                for name, data in copies.items():
                    archive.writestr(name, data)
    return sorted({header for table in tables for header in table.private})
