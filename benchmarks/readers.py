"""Reading counters and joining samples, beside pandas and GeoPandas."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import shapely

from benchmarks.harness import Result, peak_memory_gb, public, timed
from ranflow.radio.areas import points_in_polygons
from ranflow.readers.catalogue import catalogue
from ranflow.readers.inspect import inspect_file
from ranflow.readers.options import InputOptions
from ranflow.readers.records import stream_counters
from ranflow.readers.sources import read_text


def every_column(path: Path) -> int:
    return inspect_file(Path(path), InputOptions(), keep_table=False).rows


def known_counters(path: Path) -> int:
    return sum(map(len, stream_counters(Path(path), catalogue().measures, InputOptions())))


def bench_csv() -> Iterator[Result]:
    """The 58 cells' hourly export, repeated under new cell ids up to 1 GB."""
    header, body = read_text(public("kpi/china-58cells-29d/cells_hourly.csv.xz")).split("\n", 1)
    with TemporaryDirectory() as folder:
        path = Path(folder, "counters.csv")
        with path.open("w", encoding="utf-8") as file:
            file.write(header + "\n")
            for copy in range(-(-(10**9) // len(body))):
                file.write(body.replace(",26019", f",{26019 + copy}"))
        theirs, rows = timed(lambda: len(pd.read_csv(path)), 2)
        for name, read in [
            ("every column parsed", every_column),
            ("the known counters", known_counters),
        ]:
            ours, counted = timed(partial(read, path), 2)
            assert counted == rows
            peak = peak_memory_gb(
                f"from benchmarks.readers import *\n{read.__name__}({str(path)!r})"
            )
            details = {"seconds": ours, "peer_seconds": theirs, "gb": peak, "rows": rows}
            yield Result(f"1 GB CSV, {name}", "pandas.read_csv", theirs / ours, 2, details)


def bench_xlsx() -> Iterator[Result]:
    for name in ["zte_lte_hourly", "nokia_netact_lte_hourly"]:
        path = public(f"kpi/vendor-exports/{name}.xlsx")
        ours, _ = timed(partial(inspect_file, path, InputOptions()))
        theirs, _ = timed(partial(pd.read_excel, path, sheet_name=None, engine="openpyxl"), 2)
        yield Result(f"xlsx, {name}", "pandas with openpyxl", theirs / ours, 5, {"seconds": ours})


def bench_join() -> Iterator[Result]:
    """Ten million samples, half of them near one of 10,000 POIs of 24 corners."""
    import geopandas

    rng = np.random.default_rng(0)
    centres = rng.uniform(0, 0.5, (10_000, 2))
    radii = rng.lognormal(np.log(0.001), 0.5, (10_000, 1)) * rng.uniform(0.6, 1, (10_000, 24))
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    corners = radii[..., None] * np.column_stack([np.cos(angles), np.sin(angles)])
    polygons = shapely.polygons(centres[:, None] + corners)
    near = rng.choice(centres, 5_000_000) + rng.normal(0, 0.001, (5_000_000, 2))
    x, y = rng.permutation(np.concatenate([near, rng.uniform(0, 0.5, near.shape)])).T.copy()

    ours, (owners, _) = timed(partial(points_in_polygons, x, y, polygons), 2)
    # The peer is not charged for making its points.
    frames = [geopandas.GeoDataFrame(geometry=one) for one in (shapely.points(x, y), polygons)]
    theirs, pairs = timed(lambda: len(geopandas.sjoin(*frames)), 1)
    assert pairs == len(owners)
    yield Result("Samples joined to POIs", "geopandas.sjoin", theirs / ours, 2, {"seconds": ours})
