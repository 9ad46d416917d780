"""One period's checked rows, merged over its files and reduced to a row a cell."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from ranflow.pipeline.cache import Members
from ranflow.pipeline.files import json_bytes
from ranflow.pipeline.fingerprints import digest
from ranflow.pipeline.frames import parquet_bytes, read_frame
from ranflow.pipeline.partitions import CheckedFile, merged, rows_of
from ranflow.poi.completeness import arrival, row_hours
from ranflow.poi.formulas import Formula, columns_needed
from ranflow.poi.membership import count_samples
from ranflow.poi.sums import cell_sums
from ranflow.readers.identity import unified

KEY = ["cell", "time", "part"]
SAMPLE_COLUMNS = ["cell", "time", "longitude", "latitude", "rsrp_dbm", "mdt"]


def counter_tally(
    period: str,
    files: Sequence[CheckedFile],
    formulas: Mapping[str, Formula],
    lone_interval_s: int | None,
    zone: str | None,
) -> Members:
    every = rows_of(period, files)
    every["cell"] = unified(every)
    rows = merged(every, files, KEY)
    rows["hours"] = row_hours(period, rows, files, lone_interval_s)
    offered = {}
    for name in rows.columns.intersection(columns_needed(formulas)):
        having = [i for i, file in enumerate(files) if name in file.columns]
        offered[name] = 1.0
        if len(having) < len(files):
            keys = every.loc[every["file"].isin(having), KEY].drop_duplicates()
            offered[name] = len(keys) / len(rows)
    sums = parquet_bytes(cell_sums(rows, formulas).reset_index())
    summary = {
        "digest": digest(sums),
        "rows": len(rows),
        "repeated": len(every) - len(rows),
        "arrival": asdict(arrival(period, rows, dict(sorted(offered.items())), zone)),
    }
    return {"table": sums, "summary": json_bytes(summary)}


def sample_tally(period: str, files: Sequence[CheckedFile], outlines: bytes) -> Members:
    """A phone at rest repeats its sample, so only a repeat in another file is a duplicate."""
    rows = rows_of(period, files)
    if len(files) > 1:
        turn = rows.groupby(["file", *SAMPLE_COLUMNS], dropna=False).cumcount()
        rows = rows[~rows[SAMPLE_COLUMNS].assign(turn=turn).duplicated()]
    counts = parquet_bytes(count_samples(rows, read_frame(outlines)))
    return {"table": counts, "summary": json_bytes({"digest": digest(counts), "rows": len(rows)})}
