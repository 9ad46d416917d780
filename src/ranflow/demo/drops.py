"""Puts the city's files into a workspace, a week at a time, and takes them out again.

`simulated.json` records the seed, the scale, the planted faults and a hash of each file written.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from ranflow.demo.city import build_city
from ranflow.demo.edits import edits_in
from ranflow.demo.exports import Files, city_files, week_files
from ranflow.demo.faults import cells_in_week, plant_faults
from ranflow.demo.radio_links import build_links
from ranflow.demo.table_faults import misreported, table_faults
from ranflow.demo.traffic import monday_of, simulate_week
from ranflow.errors import InputError
from ranflow.pipeline.files import keep_folder, read_json, write_bytes, write_json
from ranflow.pipeline.fingerprints import file_digest
from ranflow.pipeline.periods import period_of
from ranflow.pipeline.raw import FOLDERS, files_in

RECORD = "simulated.json"


@dataclass
class Record:
    seed: int
    scale: float
    weeks: int = 0
    faults: list[dict[str, Any]] = field(default_factory=list)
    table_faults: dict[str, list[str]] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    format: int = 1
    edits: dict[str, dict[str, float]] = field(default_factory=dict)
    """By cell, the settings that the user has changed in the cell table."""


def read_record(raw: Path) -> Record | None:
    return Record(**read_json(raw / RECORD)) if (raw / RECORD).exists() else None


def add_weeks(raw: Path, record: Record, weeks: int, on_week: Callable[[str], None]) -> None:
    """Writes the weeks after those that the record has, and the city itself if it has none."""
    _refuse_beside_real_data(raw, record)
    city = build_city(record.seed, record.scale)
    links = build_links(city)
    faults = plant_faults(city, links)
    record.faults = [asdict(one) | {"first_period": _period(one.first_week)} for one in faults]
    record.table_faults = table_faults(city)

    def write(files: Files) -> None:
        for name, data in files:
            write_bytes(raw / name, data)
            record.files[name] = file_digest(raw / name)
            write_json(raw / RECORD, asdict(record))

    if record.weeks:
        record.edits = edits_in(
            raw, misreported(city, cells_in_week(city, faults, record.weeks - 1))
        )
    else:
        for folder in FOLDERS:
            keep_folder(raw / folder)
        write(city_files(city))
    for week in range(record.weeks, record.weeks + weeks):
        made = simulate_week(city, links, faults, week, record.edits)
        write(week_files(_period(week), replace(made, cells=misreported(city, made.cells))))
        record.weeks = week + 1
        write_json(raw / RECORD, asdict(record))
        on_week(_period(week))


def remove(raw: Path, record: Record) -> list[Path]:
    """Returns the files that are kept because they have changed since they were written."""
    ours = [path for path in files_in(raw) if path.relative_to(raw).as_posix() in record.files]
    kept = [path for path in ours if file_digest(path) not in record.files.values()]
    for path in [*(path for path in ours if path not in kept), raw / RECORD]:
        path.unlink()
    return kept


def _period(week: int) -> str:
    return period_of(monday_of(week), "week")


def _refuse_beside_real_data(raw: Path, record: Record) -> None:
    for path in files_in(raw):
        if path.relative_to(raw).as_posix() not in {RECORD, *record.files}:
            raise InputError(
                path,
                "this file is not the simulated city's, and the two must not mix",
                "Make another workspace for the city with `ranflow init`.",
            )
