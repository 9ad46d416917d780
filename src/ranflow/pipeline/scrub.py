"""Finds subscriber identifiers in a file, and copies its tables without them."""

import re
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from ranflow.errors import InputError
from ranflow.pipeline.files import replacing
from ranflow.pipeline.frames import csv_bytes
from ranflow.readers.inspect import any_tables
from ranflow.readers.layers import is_layer_file
from ranflow.readers.options import InputOptions
from ranflow.readers.tables import TABLE_SUFFIXES, read_tables


def identifiers_in(path: Path, options: InputOptions) -> list[str]:
    """The headers that hold any. A file that is neither tables nor layers holds none."""
    if path.suffix.lower() not in TABLE_SUFFIXES and not is_layer_file(path):
        return []
    return sorted({header for table in any_tables(path, options) for header in table.private})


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
