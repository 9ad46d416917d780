"""CSV and its kin, a block at a time on all cores."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, compress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ranflow.errors import InputError
from ranflow.readers.layout import FOOTER, HEADER_WITHIN, Tidier, distinct, header_row
from ranflow.readers.numbers import NO_VALUE
from ranflow.readers.sources import Source, damaged, location, too_large
from ranflow.readers.table import MAX_COLUMNS, Table
from ranflow.threads import threaded

SEPARATORS = ",;\t|"
FIRST_BLOCK, BLOCK = 2**20, 2**25
MAX_LINE = 2**22
LINES_IN_A_VALUE = 100

_WHOLE = r"-?(?:0|[1-9]\d{0,14})"
_DECIMAL = r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?"
_SURELY_DECIMAL = r"^-?0\.|\.(?:\d\d?|\d{4,})$"  # 1.234 may be over a thousand
_BLANKS = ["", *(case(word) for word in NO_VALUE for case in (str.lower, str.upper))]

_Columns = dict[str, pa.ChunkedArray]


@dataclass(frozen=True)
class _Grid:
    separator: str
    width: int
    named: int
    """Rows may end in separators that the header lacks, or the other way round."""
    labels: frozenset[str]
    """The columns, by number, that stay text whatever they hold."""
    numeric: dict[str, pa.DataType] = field(default_factory=dict)
    skipped: frozenset[str] = frozenset()


@dataclass(frozen=True)
class _Block:
    frame: pd.DataFrame
    """Indexed by row within the block, from 1."""
    uneven: list[pyarrow.csv.InvalidRow]


def stream_delimited(
    source: Source, is_text: Callable[[str], bool], is_wanted: Callable[[str], bool]
) -> Iterator[Table]:
    """The first block shows which columns are plain numbers, to be read so or skipped."""
    blocks = _blocks(source, source.text())
    lines = next(blocks, "").split("\n", HEADER_WITHIN)
    separator = max(SEPARATORS, key=lambda mark: _regularity(_split(lines[:HEADER_WITHIN], mark)))
    top = _split(lines[:HEADER_WITHIN], separator)
    if (at := header_row(top)) is None:
        return
    if lines[at].count(separator) > MAX_COLUMNS:
        raise too_large(source.where, f"{MAX_COLUMNS:,} columns")
    named = max(i for i, cell in enumerate(top[at]) if cell) + 1
    widths = Counter(len(row) for row in top[at + 1 :] if len(row) >= named)
    width = max(widths, key=widths.__getitem__, default=len(top[at]))
    tidier = Tidier(source.where, top[:at], (top[at] + [""] * width)[:width])
    names = distinct(tidier.header)
    labels = frozenset(str(number) for number, name in enumerate(names) if is_text(name))
    grid = _Grid(separator, width, named, labels)
    lines_before = at + 1

    def table(block: _Block) -> Table:
        nonlocal lines_before
        frame = _with_uneven_rows(block, grid, source, lines_before)
        frame.index += lines_before
        lines_before += len(frame)
        frame, notes = tidier.tidy(frame.set_axis(list(map(int, frame)), axis=1))
        return Table(source.path, frame, source.member, separator, notes)

    first = table(_parse("\n".join(lines[at + 1 :]) or "\n", grid))
    yield first
    if second := next(blocks, ""):
        numeric = _numeric(first.frame, names, grid)
        # The first column shows footers.
        skipped = {at for at in numeric if at != "0" and not is_wanted(names[int(at)])}
        grid = replace(grid, numeric=numeric, skipped=frozenset(skipped))
        yield from map(table, threaded(partial(_parse, grid=grid), chain([second], blocks)))
    tidier.finish()


def _blocks(source: Source, text: io.TextIOWrapper) -> Iterator[str]:
    """Each ends with a row, which a line break inside quotes does not."""
    size = FIRST_BLOCK
    while block := text.read(size):
        quotes = block.count('"') if '"' in block else 0
        ending = []
        for _ in range(LINES_IN_A_VALUE):
            ending.append(text.readline(MAX_LINE))
            if len(ending[-1]) == MAX_LINE:
                raise too_large(source.where, f"{MAX_LINE >> 20} MiB a line")
            if (quotes := quotes + ending[-1].count('"')) % 2 == 0:
                break
        block += "".join(ending)
        if block.endswith("\0"):
            raise damaged(source.where, "it ends in zero bytes, as an unfinished copy does")
        if not ending[-1] and block.rstrip("\n").rpartition("\n")[2].count('"') % 2 and quotes % 2:
            raise damaged(source.where, "it ends inside quotes")
        yield block
        size = BLOCK


def _split(lines: list[str], separator: str) -> list[list[str]]:
    limit = csv.field_size_limit()
    rows = (next(csv.reader([line[:limit]], delimiter=separator), []) for line in lines)
    return [[cell.strip() for cell in row] for row in rows]


def _regularity(rows: list[list[str]]) -> tuple[int, int]:
    """How many rows share one width above 1, and that width: highest for the true separator."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _numeric(sample: pd.DataFrame, names: list[str], grid: _Grid) -> dict[str, pa.DataType]:
    types = {}
    for position, name in enumerate(names):
        if name not in sample or str(position) in grid.labels:
            continue
        values = sample[name]
        if values.dtype == "str":
            values = values[~values.isin(_BLANKS)].dropna()
        if values.dtype != "str" or values.str.fullmatch(_WHOLE).all():
            types[str(position)] = pa.int64()
        elif values.str.fullmatch(_DECIMAL).all() and values.str.contains(_SURELY_DECIMAL).any():
            types[str(position)] = pa.float64()
    return types


def _parse(text: str, grid: _Grid) -> _Block:
    data = text.encode()
    if grid.numeric:
        with suppress(pa.ArrowInvalid):  # a block that belies the first one is read as text
            return _parse_as(data, grid, grid.numeric)
    return _parse_as(data, grid, {})


def _parse_as(data: bytes, grid: _Grid, numeric: dict[str, pa.DataType]) -> _Block:
    every = [str(i) for i in range(grid.width)]
    names = [name for name in every if name not in grid.skipped]
    uneven: list[pyarrow.csv.InvalidRow] = []

    def keep_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven.append(row)
        return "skip"

    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        # Arrow's own threads would hide the numbers of uneven rows.
        pyarrow.csv.ReadOptions(column_names=every, use_threads=False, block_size=MAX_LINE),
        pyarrow.csv.ParseOptions(
            delimiter=grid.separator,
            newlines_in_values=b'"' in data,
            ignore_empty_lines=False,
            invalid_row_handler=keep_aside,
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            include_columns=names,
            column_types=dict.fromkeys(names, pa.string()) | numeric,
            null_values=_BLANKS,
        ),
    )
    columns = dict(zip(names, table.columns, strict=True))
    columns |= _stripped({name: one for name, one in columns.items() if name not in numeric})
    if not numeric:  # the first column shows footers
        columns |= _whole({name: columns[name] for name in names[1:] if name not in grid.labels})
    frame = pa.table(columns).to_pandas(use_threads=False)
    lines = pd.RangeIndex(1, len(frame) + len(uneven) + 1)
    frame.index = lines.difference([row.number for row in uneven]) if uneven else lines
    return _Block(frame, uneven)


def _stripped(columns: _Columns) -> _Columns:
    text = pc.utf8_trim_whitespace(_end_to_end(columns))
    return _apart(pc.if_else(pc.equal(text, ""), None, text), list(columns))


def _whole(columns: _Columns) -> _Columns:
    """Those that hold only whole numbers, as numbers: pandas is slow over each column of text."""
    whole = pc.match_substring_regex(_end_to_end(columns), f"^{_WHOLE}$").fill_null(False)
    if not len(whole):
        return {}
    by_column = np.asarray(whole).reshape(len(columns), -1)
    wanted = dict(compress(columns.items(), map(np.all, by_column)))
    return _apart(_end_to_end(wanted).cast(pa.int64()), list(wanted))


def _end_to_end(columns: _Columns) -> pa.ChunkedArray:
    """So that a thousand short columns cost no more calls than one."""
    return pa.chunked_array([part for one in columns.values() for part in one.chunks], pa.string())


def _apart(values: pa.ChunkedArray, names: list[str]) -> _Columns:
    rows = len(values) // max(len(names), 1)
    return {name: values.slice(number * rows, rows) for number, name in enumerate(names)}


def _with_uneven_rows(
    block: _Block, grid: _Grid, source: Source, lines_before: int
) -> pd.DataFrame:
    """A row of the wrong length is brought to the table's if that loses or invents no value."""
    mended = {}
    for row in block.uneven:
        cells = _split([row.text.replace("\n", " ")], grid.separator)[0]
        clutter = not any(cells) or FOOTER.fullmatch(cells[0])
        if not clutter and (len(cells) < grid.named or any(cells[grid.width :])):
            raise InputError(
                location(source.path, source.member, lines_before + row.number),
                f"this row has {len(cells)} values but the header has {grid.named}",
                "If the file was cut short, copy it again. Otherwise mend or delete the row.",
            )
        cells += [""] * grid.width
        mended[row.number] = [cells[int(at)] or None for at in block.frame]
    if not mended:
        return block.frame
    extra = pd.DataFrame.from_dict(mended, "index", "str", block.frame.columns).dropna(
        axis=1, how="all"
    )
    frame = block.frame.astype(dict.fromkeys(extra, "str"))
    return pd.concat([frame, extra]).sort_index()
