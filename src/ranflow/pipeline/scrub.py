"""Finds subscriber identifiers in a file, and copies its tables without them."""

import re
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pyarrow as pa
import pyarrow.parquet
from pyarrow.types import is_nested, is_primitive

from ranflow.errors import InputError
from ranflow.pipeline.files import replacing
from ranflow.pipeline.frames import csv_bytes
from ranflow.readers.inspect import any_tables
from ranflow.readers.layers import TEXT_SUFFIXES, is_layer_file
from ranflow.readers.options import InputOptions
from ranflow.readers.privacy import beside_their_names, mentions
from ranflow.readers.sources import reading, sources
from ranflow.readers.tables import PARQUET_SUFFIXES, TABLE_SUFFIXES, WORKBOOK_SUFFIXES, read_tables

OPENING_CHARACTERS = 2**18


def identifiers_in(path: Path, options: InputOptions) -> list[str]:
    """The headers that hold any. Text is read through only if its opening names one."""
    if path.suffix.lower() not in TABLE_SUFFIXES and not is_layer_file(path):
        return []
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
    suffix = out.suffix.lower()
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
