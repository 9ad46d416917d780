"""Excel and OpenDocument workbooks, a table a sheet."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import Any
from zipfile import ZipFile, is_zipfile

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook

from ranflow.readers.layout import HEADER_WITHIN, Tidier, header_row
from ranflow.readers.sources import MAX_WHOLE_BYTES, Source, check_unpacked_size, too_large
from ranflow.readers.table import Table

MAX_CELLS = 50_000_000


def stream_workbook(source: Source) -> Iterator[Table]:
    data = source.whole()
    if is_zipfile(io.BytesIO(data)):
        _check_size(source, data)
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            rows = sheet.to_python(skip_empty_area=False)
            top = [[str(cell).strip() for cell in row] for row in rows[:HEADER_WITHIN]]
            if (at := header_row(top)) is None:
                continue
            columns = [_typed(cells) for cells in zip(*rows[at + 1 :], strict=True)]
            frame = pd.DataFrame(dict(enumerate(columns)), columns=range(len(top[at])))
            frame.index += at + 2
            label = f"{source.member}, {name}".removeprefix(", ")
            tidier = Tidier(f"{source.where}, in {name}", top[:at], top[at])
            frame, notes = tidier.tidy(frame)
            tidier.finish()
            yield Table(source.path, frame, label, notes=notes)


def _check_size(source: Source, data: bytes) -> None:
    """A sheet is held as a full grid, so one stray cell far out would take all the memory."""
    with ZipFile(io.BytesIO(data)) as archive:
        unpacked = sum(info.file_size for info in archive.infolist())
        check_unpacked_size(source.where, unpacked, len(data))
        if unpacked > 2 * MAX_WHOLE_BYTES:
            raise too_large(source.where, f"{2 * MAX_WHOLE_BYTES >> 30} GiB unpacked")
        for name in archive.namelist():
            with archive.open(name) as part:
                extent = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if extent:
                columns = sum(26**i * (letter - 64) for i, letter in enumerate(extent[1][::-1]))
                if columns * int(extent[2]) > MAX_CELLS:
                    raise too_large(
                        source.where, f"{MAX_CELLS:,} cells a sheet, empty ones included"
                    )


def _typed(cells: Sequence[Any]) -> pd.Series:
    values = set(cells)
    if all(type(value) in {float, int} for value in values - {""}):
        return pd.Series([np.nan if cell == "" else cell for cell in cells], dtype=float)
    text = {value: _text(value) for value in values}
    return pd.Series(list(map(text.get, cells)), dtype="str")


def _text(value: Any) -> str | None:
    return str(int(value) if type(value) is float and value.is_integer() else value).strip() or None
