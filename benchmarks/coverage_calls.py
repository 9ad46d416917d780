"""`coverage map` and `plan` through each way of calling them, and the stages on a nation's data."""

from collections.abc import Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from pyproj import Transformer
from scipy.ndimage import zoom

from benchmarks import _coverage_script as script
from benchmarks._cities import cells_at, lattice, real_city, write_map
from benchmarks._nation import FIRST_MONDAY, SITES_A_TOWN, Nation, _degrees
from benchmarks.harness import Result, beside, least_cost, peak_memory_gb, timed
from ranflow.coverage.geotiffs import cell_table
from ranflow.coverage.heights import HeightMap, Heights
from ranflow.coverage.inputs import Inputs
from ranflow.coverage.map_files import MapFiles
from ranflow.coverage.network import Network
from ranflow.coverage.request import Request
from ranflow.coverage.towns import simulate_town
from ranflow.workspace.create import create_workspace

COLUMNS = [
    "cell",
    "x_m",
    "y_m",
    "height_m",
    "azimuth_deg",
    "tilt_deg",
    "frequency_mhz",
    "power_dbm",
]
NATION_CRS, TOWN_PIXELS = "EPSG:32624", 1920


def _bilbao() -> Heights:
    return (city := real_city("bilbao")).read(city.grid.whole)


def _mountains() -> Heights:
    """5 km of simulated ridges, some 600 m from valley to peak, under a simulated town."""
    rng = np.random.default_rng(7)
    octaves = (zoom(rng.normal(0, 600 / side, (side, side)), 960 / side) for side in (6, 15, 40))
    buildings_m = np.tile(simulate_town(rng).buildings_m, (3, 3))
    return Heights((1000 + sum(octaves)).astype(np.float32), buildings_m)


CASES = {"3 cells": (_bilbao, 1), "108 cells": (_bilbao, 6), "48 cells, hills": (_mountains, 4)}


def bench_map() -> Iterator[Result]:
    for case in CASES:
        yield from _beside_the_script("map", case)


def bench_plan() -> Iterator[Result]:
    for case in CASES:
        yield from _beside_the_script("plan", case)


def _beside_the_script(work: str, case: str) -> Iterator[Result]:
    """The Python calls go first, and leave the kernels of both sides compiled and cached."""
    with TemporaryDirectory() as name:
        _write_case(folder := Path(name), case)
        files = {one: folder / f"{one}.tif" for one in ("terrain", "buildings")}
        inputs = Inputs(MapFiles(*([path] for path in files.values())), [folder / "cells.csv"])

        def in_python() -> tuple[float, float]:
            request, out = Request(Inputs(inputs.maps, inputs.cells)), folder / "out"
            if work == "map":
                return request.map(out)["covered_share"], 0
            summary = request.plan(out, None, lambda _: None)
            return summary["covered_before"], summary["served_after"] - summary["served_before"]

        options = [f"--{one}={path}" for one, path in (files | {"cells": inputs.cells[0]}).items()]
        commands = (
            ["ranflow", "coverage", work, *options, f"--out={folder / 'out'}"],
            ["benchmarks._coverage_script", work, name],
        )
        repeats = 2
        (ours_s, ours), (peer_s, peers) = (
            timed(one, repeats) for one in (in_python, partial(script.main, work, folder))
        )
        found = {"covered": [ours[0], peers[0]], "served_gain": [ours[1], peers[1]]}
        mine, theirs = (least_cost("python", "-m", *one, repeats=repeats) for one in commands)
    title, details = f"coverage {work}, {case}", {"s": ours_s, "peer_s": peer_s, **found}
    yield Result(f"{title}, Python", "a script", peer_s / ours_s, 2, details)
    yield beside(f"{title}, command", mine, "a script", theirs, 2)


def _write_case(folder: Path, case: str) -> None:
    (ground, across), rng = CASES[case], np.random.default_rng(0)
    heights = HeightMap.of_arrays(*vars(town := ground()).values())
    write_map(folder, "", town, "EPSG:32626", 0, heights.grid.north_m)
    cells = cells_at(heights, lattice(across, heights.grid.rows, rng), rng)
    cell_table(Network(heights, cells))[COLUMNS].to_csv(folder / "cells.csv", index=False)


def bench_nation() -> Iterator[Result]:
    """A week of 20 million samples from 100,000 cells, under the maps of 1 and of 10 towns."""
    nation = Nation.of(100_000)
    with TemporaryDirectory() as name:
        create_workspace(root := Path(name, "workspace"))
        nation.write_network(raw := root / "data/raw")
        rng, days = np.random.default_rng(0), pd.date_range(FIRST_MONDAY, periods=7)
        samples = pa.concat_tables(nation._samples(day, 20_000_000 // 7, rng) for day in days)
        pyarrow.parquet.write_table(samples, raw / "mdt/week.parquet")
        del samples
        for towns in (1, 10):
            _write_towns(nation, towns, raw / "maps")
            code = f"from benchmarks.coverage_calls import validate; validate({str(root)!r})"
            seconds, peak_gb = timed(partial(peak_memory_gb, code), 1)
            details = {"s": seconds, "peak_gb": peak_gb}
            title = f"coverage-validate memory, 20M samples, {towns} of 100 towns mapped"
            yield Result(title, "4 GB", 4 / peak_gb, 1, details)


def _write_towns(nation: Nation, count: int, folder: Path) -> None:
    town = simulate_town(np.random.default_rng(3))
    town = Heights(*(np.tile(one, (TOWN_PIXELS // len(one),) * 2) for one in vars(town).values()))
    to_map = Transformer.from_crs("EPSG:4326", NATION_CRS, always_xy=True)
    for number in range(count):
        cells = nation.cells[3 * SITES_A_TOWN * number :][: 3 * SITES_A_TOWN]
        x_m, y_m = to_map.transform(*_degrees(cells[["x_m", "y_m"]].mean().to_numpy()))
        half_m = 5 * TOWN_PIXELS / 2
        write_map(
            folder, f"-{number}", town, NATION_CRS, x_m - half_m, y_m + half_m, simulated="true"
        )


def validate(root: str) -> None:
    from ranflow.workspace.runner import run_stage

    with chdir(root):
        run_stage("coverage-validate")
