"""Ways to turn a simulated network's first week into an input of another shape."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from benchmarks._nation import FIRST_MONDAY, Nation


def wide(_: Nation, raw: Path) -> None:
    table = pyarrow.csv.read_csv(raw / "kpi/000.csv")
    for number in range(940):
        table = table.append_column(f"more_{number}", table[f"other_{number % 20}"])
    pyarrow.csv.write_csv(table, raw / "kpi/000.csv")


def small_files(nation: Nation, raw: Path) -> None:
    (raw / "kpi/000.csv").unlink()
    rng, trouble = np.random.default_rng(0), nation.cells["trouble"].to_numpy()
    for hour in range(2016):
        table = nation.counters(FIRST_MONDAY, np.array([hour]), trouble, rng)
        pyarrow.csv.write_csv(table, raw / f"kpi/{hour:04}.csv")


def huge_cell(nation: Nation, raw: Path) -> None:
    samples = pyarrow.parquet.read_table(raw / "mdt/000.parquet")
    ours = np.flatnonzero(samples["cell"].to_numpy() == nation.cells["cell"][0])
    crowd = samples.take(np.sort(np.random.default_rng(0).choice(ours, 10_000_000)))
    pyarrow.parquet.write_table(pa.concat_tables([samples, crowd]), raw / "mdt/000.parquet")


ODD_SHAPES = {
    "a table of 1,000 counters": (1000, wide),
    "2,016 small files": (30, small_files),
    "one cell with 10 million samples": (30, huge_cell),
}
"""By name: the number of cells, and what changes the raw files."""
