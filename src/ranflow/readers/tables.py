"""CSV, Parquet and Excel files as tables, with the header found and the clutter dropped."""

import csv
import lzma
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fsspec
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

from ranflow.errors import InputError

MAX_BYTES = 4 * 2**30
MAX_COLUMNS = 16_384
HEADER_WITHIN = 50
SEPARATORS = ",;\t|"
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "cp1252"]
TEXT_SUFFIXES = {".csv", ".tsv", ".txt"}
PACKED_SUFFIXES = {".gz", ".xz", ".bz2"}

_NUMBER = re.compile(r"[-+]?[\d.,]*\d%?")
_FOOTER = (
    r"(?i)(?:(?:grand )?totals?|sum|合计|总计)\W*(?:\d.*|records.*|rows.*)?|# .*|end of report.*"
)
_DAMAGED = (OSError, EOFError, lzma.LZMAError, zlib.error, pa.ArrowInvalid, CalamineError)


@dataclass(frozen=True)
class Table:
    """Rows under the file's own headers, indexed by their line in the file.

    Columns that the format types keep their type. The rest is stripped text, with blanks missing.
    """

    path: Path
    frame: pd.DataFrame
    sheet: str = ""
    separator: str = ""
    notes: tuple[str, ...] = ()
    """What was passed over."""

    def where(self, line: int | None = None) -> str:
        return location(self.path, self.sheet, line)


def location(path: Path | str, sheet: str = "", line: int | None = None) -> str:
    return f"{path}{f', sheet {sheet}' if sheet else ''}{f', line {line}' if line else ''}"


def read_tables(path: Path) -> list[Table]:
    """The file's table, or one for each sheet that holds any."""
    if not path.is_file():
        raise InputError(path, "there is no such file", "Check the path.")
    suffix = path.suffix.lower()
    try:
        if suffix in {".parquet", ".pq"}:
            tables = [_read_parquet(path)]
        elif suffix in {".xlsx", ".xlsm", ".xls", ".ods"}:
            tables = _read_workbook(path)
        elif suffix in TEXT_SUFFIXES | PACKED_SUFFIXES:
            tables = _read_delimited(path)
        else:
            raise InputError(
                path,
                f"ranflow does not read '{suffix}' files as tables",
                "Save it as CSV, Parquet or xlsx.",
            )
    except _DAMAGED as error:
        raise InputError(
            path, f"the file is damaged or cut short ({error})", "Copy or export it again."
        ) from error
    if not tables:
        raise InputError(path, "the file holds no table", "Copy or export it again.")
    return tables


def read_text(path: Path) -> str:
    """The text of a plain or compressed file, in whichever usual encoding it has."""
    packing = fsspec.utils.infer_compression(path.name.lower())
    with path.open("rb") as file:
        data = fsspec.compression.compr[packing](file, mode="rb").read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(path, f"it holds over {MAX_BYTES >> 30} GiB of text", "Split it.")
    readings = from_bytes(data, cp_isolation=ENCODINGS, threshold=1)  # likeliest first
    # Bytes are not valid UTF-8 by accident, however odd the text looks.
    text = min(readings, key=lambda one: one.encoding != "utf_8" or "\0" in str(one), default=None)
    if text is None:
        raise InputError(path, "this is not text in a known encoding", "Save it as UTF-8.")
    return str(text)


def _read_parquet(path: Path) -> Table:
    frame = pyarrow.parquet.read_table(path).to_pandas(ignore_metadata=True, date_as_object=False)
    frame.index += 1
    for name in frame.select_dtypes(["category", "object", "str", "bool"]):
        frame[name] = _stripped(frame[name].astype("str"))
    return Table(path, frame.dropna(how="all"))


def _read_workbook(path: Path) -> list[Table]:
    tables = []
    with CalamineWorkbook.from_path(path) as workbook:
        for sheet in workbook.sheet_names:
            rows = workbook.get_sheet_by_name(sheet, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            top = [[str(cell).strip() for cell in row] for row in rows[:HEADER_WITHIN]]
            if (at := _header_row(top)) is None:
                continue
            columns = [_typed(cells) for cells in zip(*rows[at + 1 :], strict=True)]
            frame = pd.DataFrame(dict(enumerate(columns)), columns=range(len(top[at])))
            frame.index += at + 2
            tables.append(_tidy(path, frame, top, at, sheet=sheet))
    return tables


def _typed(cells: Sequence[Any]) -> pd.Series:
    if all(type(cell) in {float, int} or cell == "" for cell in cells):
        return pd.Series([None if cell == "" else cell for cell in cells], dtype=float)
    whole = (int(cell) if type(cell) is float and cell.is_integer() else cell for cell in cells)
    return _stripped(pd.Series([str(cell) for cell in whole], dtype="str"))


def _read_delimited(path: Path) -> list[Table]:
    text = read_text(path)
    lines = re.split(r"\r\n|\n|\r", text, maxsplit=HEADER_WITHIN)
    top_lines = [line[: csv.field_size_limit()] for line in lines[:HEADER_WITHIN]]
    separator = max(SEPARATORS, key=lambda mark: _regularity(_split(top_lines, mark)))
    top = _split(top_lines, separator)
    if (at := _header_row(top)) is None:
        return []
    if len(top[at]) > MAX_COLUMNS:
        raise InputError(path, f"it has over {MAX_COLUMNS:,} columns", "Export fewer.")

    # Rows may end in separators that the header lacks, or the other way round.
    named = max(i for i, cell in enumerate(top[at]) if cell) + 1
    widths = Counter(len(row) for row in top[at + 1 :] if len(row) >= named)
    width = max(widths, key=widths.__getitem__, default=len(top[at]))
    top[at] = (top[at] + [""] * width)[:width]
    names = [str(i) for i in range(width)]
    uneven: list[pyarrow.csv.InvalidRow] = []

    def keep_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven.append(row)
        return "skip"

    frame = pyarrow.csv.read_csv(
        pa.BufferReader(("\n".join(lines[at + 1 :]) + "\n").encode()),
        # Threads would hide the numbers of uneven rows.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**24),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=keep_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    ).to_pandas()
    numbers = pd.RangeIndex(1, len(frame) + len(uneven) + 1)
    frame.index = numbers.difference([row.number for row in uneven])
    if uneven:
        mended = {
            row.number: _mended(row.text, separator, width, named, (path, at + 1 + row.number))
            for row in uneven
        }
        extra = pd.DataFrame.from_dict(mended, "index", "str", names)
        frame = pd.concat([frame, extra]).sort_index()
    frame.index += at + 1
    frame = pd.DataFrame({name: _stripped(frame[name]) for name in frame})
    return [_tidy(path, frame, top, at, separator=separator)]


def _mended(text: str, separator: str, width: int, named: int, at: tuple[Path, int]) -> list[str]:
    """A row of the wrong length at the table's width, if no value is lost or made up by that."""
    cells = _split([text.replace("\n", " ")[: csv.field_size_limit()]], separator)[0]
    clutter = not any(cells) or re.fullmatch(_FOOTER, cells[0])
    if not clutter and (len(cells) < named or any(cells[width:])):
        raise InputError(
            location(at[0], line=at[1]),
            f"this row has {len(cells)} values but the header has {named}",
            "If the file was cut short, copy it again. Otherwise mend or delete the row.",
        )
    return (cells + [""] * width)[:width]


def _split(lines: list[str], separator: str) -> list[list[str]]:
    rows = (next(csv.reader([line], delimiter=separator), []) for line in lines)
    return [[cell.strip() for cell in row] for row in rows]


def _regularity(rows: list[list[str]]) -> tuple[int, int]:
    """How many rows share one width above 1, and that width: highest for the true separator."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _header_row(rows: list[list[str]]) -> int | None:
    """The first of the fullest rows that are mostly words. Titles are shorter."""
    words = [sum(bool(cell) and not _NUMBER.fullmatch(cell) for cell in row) for row in rows]
    filled = [sum(map(bool, row)) for row in rows]
    wordy = [i for i in range(len(rows)) if words[i] > 0.8 * filled[i]]
    return max(wordy, key=words.__getitem__, default=0 if any(filled) else None)


def _stripped(text: pd.Series) -> pd.Series:
    text = text.str.strip()
    return text.mask(text == "")


def _tidy(
    path: Path,
    frame: pd.DataFrame,
    top: list[list[str]],
    at: int,
    *,
    sheet: str = "",
    separator: str = "",
) -> Table:
    header = top[at]
    frame = frame.set_axis(_distinct(header), axis=1).dropna(how="all")
    empty = [name for name, cell in zip(frame, header, strict=True) if not cell]
    frame = frame.drop(columns=[name for name in empty if frame[name].isna().all()])

    notes = [f"line {i + 1} is above the header" for i in range(at) if any(top[i])]
    first = frame.iloc[:, 0].astype("str")
    clutter = first == next(filter(None, header))
    footer = first.tail(3).str.fullmatch(_FOOTER)[::-1].cummin().astype(bool)
    clutter[footer.index] |= footer
    notes += [f"line {line} is a footer or a repeated header" for line in frame.index[clutter]]
    if _starts_with_units(frame):
        clutter.iloc[0] = True
        notes.append(f"line {frame.index[0]} holds units")
    return Table(path, frame[~clutter], sheet, separator, tuple(notes))


def _starts_with_units(frame: pd.DataFrame) -> bool:
    """A row without a digit, above one that has them in most columns."""
    digits = [
        sum(bool(re.search(r"\d", str(cell))) for cell in row) for row in frame.head(2).to_numpy()
    ]
    return len(digits) == 2 and digits[0] == 0 and digits[1] > frame.shape[1] / 2


def _distinct(header: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(header, 1):
        name = cell or f"column {position}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} [{seen[name]}]")
    return names
