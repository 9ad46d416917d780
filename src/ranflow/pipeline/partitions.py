"""Raw files cut into periods: a file may hold many periods, and a period many files."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby
from pathlib import Path

import numpy as np
import pandas as pd

from ranflow.batches import batches
from ranflow.errors import InputError
from ranflow.pipeline import pieces
from ranflow.pipeline.cache import Entry, Members
from ranflow.pipeline.frames import read_frame, write_csv
from ranflow.pipeline.periods import Length
from ranflow.pipeline.raw import RAW, files_in
from ranflow.pipeline.stage import Stage
from ranflow.pipeline.validation import EXPECTATIONS, SET_ASIDE, Ruled, checked, results_table
from ranflow.readers.sources import location

SET_ASIDE_COLUMNS = ["file", "sheet", "line", "period", "reason"]
RECORDS = ["summary", "set_aside", "results"]
# Small files share a job, and with it the cost of each rule.
JOB_BYTES = 2**26
# Any file costs as much as this many bytes more.
FILE_BYTES = 2**19
SPAN_VALUES = 2**24

Read = Callable[[Path], Iterable[Ruled]]
"""A file's stretches, whose rows have `time` and `ORIGIN`. There are none if it is of no use."""


@dataclass(frozen=True)
class CheckedFile:
    path: str
    record: Entry
    store: Entry
    """The rows, which are read from the file again if they are wanted after this has expired."""
    columns: list[str]
    simulated: bool
    interval_s: int | None
    """The time from one row to the next, if the file shows it."""
    first_time: str | None
    rows: dict[str, int]
    """By period, set aside or not. Rows with no time are under the empty name."""
    set_aside: dict[str, int]
    digests: dict[str, str]
    """Of each period's good rows."""
    pieces: dict[str, list[tuple[str, str, int]]]
    """By period: the start of each piece's hours, its name in `store`, and its number of rows."""

    def set_aside_rows(self) -> pd.DataFrame:
        return read_frame(self.record.read("set_aside")).assign(file=self.path)[SET_ASIDE_COLUMNS]


def check_files(
    stage: Stage, folder: Path, read: Read, settings: object, length: Length
) -> list[CheckedFile]:
    """Reads only the files that were not checked before under these `settings`."""
    stores, records = {}, {}
    for path, contents in stage.cache.file_digests(files_in(folder)).items():
        inputs = (path, contents, settings, length)
        stores[path] = stage.cache.scratch_entry(inputs, partial(_cut, path, read, length))
        records[path] = stage.cache.entry(inputs, partial(_record, stores[path]))
    new = [
        path for path in stores if not (records[path].path.exists() or stores[path].path.exists())
    ]
    jobs = [
        partial(_store_together, {path: stores[path] for path in paths}, read, length)
        for paths in batches(new, lambda path: FILE_BYTES + path.stat().st_size, JOB_BYTES)
    ]
    if new:
        stage.say(f"checking new files in {folder.name}: {len(new):,}")
    list(stage.run(jobs, "checked batch"))
    return [
        CheckedFile(path.as_posix(), record, stores[path], **record.json("summary"))
        for path, record in records.items()
    ]


def by_period(files: Iterable[CheckedFile]) -> dict[str, list[CheckedFile]]:
    """Each period's files, the one with most of its rows first."""
    periods = defaultdict(list)
    for file in files:
        for period in file.digests:
            periods[period].append(file)
    return {
        period: sorted(files, key=lambda file: -file.rows[period])
        for period, files in sorted(periods.items())
    }


def spans_of(
    period: str, files: Sequence[CheckedFile], only: Collection[str] | None = None
) -> Iterator[pd.DataFrame]:
    """The period's good rows from all its files, some hours at a time and in one layout.

    Rows of one time come together. `file` is a position in `files`.
    """
    offered = dict.fromkeys(name for file in files for name in file.columns)
    columns = [name for name in offered if only is None or name in only]
    slots = defaultdict(list)
    for number, file in enumerate(files):
        for start, name, rows in file.pieces[period]:
            slots[start].append((number, name, rows))
    in_order = (slots[start] for start in sorted(slots))
    enough = SPAN_VALUES // len(offered)
    for span in batches(in_order, lambda slot: sum(rows for *_, rows in slot), enough):
        wanted = sorted(chain.from_iterable(span), key=lambda piece: piece[0])
        stored = (
            piece
            for number, group in groupby(wanted, key=lambda piece: piece[0])
            for piece in files[number].store.read_all([name for _, name, _ in group])
        )
        rows = pieces.joined(stored, [*columns, "sheet", "line"])
        numbers, _, counts = zip(*wanted, strict=True)
        lacking = dict.fromkeys((name for name in columns if name not in rows), np.nan)
        yield rows.assign(**lacking, file=np.repeat(numbers, counts))


def expectation_results(
    files: Sequence[CheckedFile], more: Iterable[Sequence[object]] = ()
) -> pd.DataFrame:
    """How many rows each rule saw and failed, by folder and period. `more` are a track's own."""
    results = (
        [Path(file.path).relative_to(RAW).parts[0], *result]
        for file in files
        for result in file.record.json("results")
    )
    return results_table(chain(results, more), simulated=any(file.simulated for file in files))


def write_checks(
    stage: Stage, folder: Path, files: Sequence[CheckedFile], tables: Iterable[Entry]
) -> int:
    """Returns the number of rows set aside. The entries of `tables` have their own `set_aside`."""
    faulty = [file.set_aside_rows() for file in files if file.set_aside]
    set_aside = pd.concat([*(read_frame(one.read("set_aside")) for one in tables), *faulty])
    write_csv(folder / SET_ASIDE, set_aside)
    write_csv(folder / EXPECTATIONS, expectation_results(files))
    if len(set_aside):
        stage.say(f"{len(set_aside):,} impossible rows are set aside: see {folder / SET_ASIDE}")
    return len(set_aside)


def stop_if_too_many_set_aside(files: Sequence[CheckedFile], limit: float, param: str) -> None:
    """The share counts in each period, and in each file for its rows with no time."""
    periods = sorted({period for file in files for period in file.set_aside} - {""})
    groups = [("", [file]) for file in files if "" in file.set_aside]
    groups += [(period, [file for file in files if period in file.rows]) for period in periods]
    for period, group in groups:
        bad = sum(file.set_aside.get(period, 0) for file in group)
        rows = sum(file.rows[period] if period else sum(file.rows.values()) for file in group)
        if bad > limit * rows:
            worst = max(group, key=lambda file: file.set_aside.get(period, 0))
            reasons = worst.set_aside_rows().groupby("period").get_group(period)
            first = reasons[reasons["reason"] == reasons["reason"].mode()[0]].iloc[0]
            raise InputError(
                location(worst.path, first["sheet"], first["line"]),
                f"{first['reason']}. In all, {bad:,} of the {rows:,} rows of "
                f"{period or 'this file'} are impossible, over the {limit * 100:g}% allowed",
                f"Mend or remove the file, or raise {param}.",
            )


def _cut(path: Path, read: Read, length: Length) -> Iterator[tuple[str, bytes]]:
    return pieces.cut(checked(read(path)), length)


def _record(store: Entry) -> Members:
    return dict(zip(RECORDS, store.read_all(RECORDS), strict=True))


def _store_together(stores: Mapping[Path, Entry], read: Read, length: Length) -> None:
    stretches = checked(chain.from_iterable(map(read, stores)))
    for path, of_file in groupby(stretches, key=lambda one: Path(one.table.where)):
        replace(stores[path], build=partial(pieces.cut, of_file, length)).fill()
