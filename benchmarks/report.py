"""The report stage, and its map and table in Chromium, with 20,000 POIs."""

import sys
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import shapely

from benchmarks._nation import Nation
from benchmarks.harness import Result, peak_memory_gb, timed
from ranflow.pipeline.files import read_json, write_json
from ranflow.pipeline.frames import read_frame, write_frame
from ranflow.pipeline.periods import period_file, shifted
from ranflow.poi import paths
from ranflow.workspace.runner import run_stage
from tests.report.browser import Tab, chromium
from tests.workspaces import Workspace

CELLS, COPIES, FIRST = 1000, 100, "2026-W02"
STAGE_S, STAGE_GB, PAGE_S = 10, 2, 1


def spread_out(rows: pd.DataFrame) -> pd.DataFrame:
    """`COPIES` of a town's table, each under its own names and half a degree from the next."""
    copy = np.arange(COPIES).repeat(len(rows))
    rows, steps = pd.concat([rows] * COPIES, ignore_index=True), np.c_[np.divmod(copy, 10)] / 2
    for name in rows.columns.intersection(["poi", "cell"]):
        rows[name] += " of town " + pd.Series(copy).astype("str")
    if "longitude" in rows:
        rows[["longitude", "latitude"]] += steps
    if "wkb" in rows:
        shapes = shapely.from_wkb(rows["wkb"].to_numpy())
        moves = steps.repeat(shapely.get_num_coordinates(shapes), axis=0)
        rows["wkb"] = shapely.to_wkb(shapely.transform(shapes, lambda degrees: degrees + moves))
    return rows


def write_first_week(raw: Path) -> dict[Path, pd.DataFrame]:
    """The stages grade one town. Returns, by folder, the tables of a country of such towns."""
    town = Nation.of(CELLS)
    town.write_network(raw)
    town.write_week(raw, 0, light=True)
    for step in ("validate", "features", "reduce", "search", "train", "predict"):
        run_stage(f"poi-{step}")
    for path in (paths.OUTLINES, paths.CELLS):
        write_frame(path, spread_out(read_frame(path)))
    folders = (paths.PERIOD_FEATURES, paths.PREDICTED, paths.PERIOD_MEMBERS, paths.COUNTER_SUMS)
    return {folder: spread_out(read_frame(period_file(folder, FIRST))) for folder in folders}


def write_weeks(tables: dict[Path, pd.DataFrame], weeks: int) -> None:
    """Each with the first week's values. Only the last two need more than their features."""
    periods = [shifted(FIRST, week) for week in range(weeks)]
    for folder, rows in tables.items():
        for period in periods if folder == paths.PERIOD_FEATURES else periods[-2:]:
            if not period_file(folder, period).exists() or period == FIRST:
                write_frame(period_file(folder, period), rows)
    for path in (paths.VALIDATED_INDEX, paths.FEATURES_INDEX):
        index = read_json(path)
        write_json(path, index | {"periods": dict.fromkeys(periods, index["periods"][FIRST])})


def page_seconds(reports: Path) -> dict[str, float]:
    with chromium() as browser:
        tab = Tab(browser)
        page = tab.page

        def search() -> None:
            page.fill("#search", "00123 town")
            page.locator("#count", has_not_text="20,000 of").wait_for()

        def open_poi(number: int) -> None:
            page.evaluate("(link) => link.click()", page.query_selector_all("#list td a")[number])
            name = page.locator("#list td a").nth(number).text_content()
            page.wait_for_function(
                "(name) => document.querySelector('#detail:has(svg) h1')?.innerText == name",
                arg=name,
            )

        actions = {
            "load the map and table": partial(tab.open, reports / "site/pois.html"),
            "sort by name": page.locator("#list th button").first.click,
            "search": search,
            "open a POI": partial(open_poi, 0),
            "open another POI": partial(open_poi, 1),
            "load the front page": partial(tab.open, reports / "index.html"),
        }
        seconds = {name: timed(action, 1)[0] for name, action in actions.items()}
    assert not tab.faults, tab.faults
    return seconds


def bench_20000_pois() -> Iterator[Result]:
    with TemporaryDirectory() as folder, chdir(folder), redirect_stdout(StringIO()):
        workspace = Workspace.create(Path(folder)).keep_only("poi")
        run_stage("setup")
        tables, seconds = write_first_week(workspace / "data/raw"), {}
        command = partial(workspace.run, sys.executable, "-m", "ranflow", "stage", "report")
        for weeks in (8, 51, 52):
            write_weeks(tables, weeks)
            seconds[f"{weeks} weeks"] = timed(command, 1)[0]
        code = f"import os, shutil; os.chdir({folder!r}); shutil.rmtree('.ranflow/cache/report')"
        gb = peak_memory_gb(f"from {run_stage.__module__} import *\n{code}\nrun_stage('report')")
        site_mb = sum(path.stat().st_size for path in Path("reports/site").rglob("*.*")) / 1e6
        pages = page_seconds(workspace / "reports")
    details = seconds | {"gb_with_no_cache": gb, "site_mb": site_mb}
    name = "The report stage, 20,000 POIs, week 52"
    yield Result(name, f"{STAGE_S} s", STAGE_S / seconds["52 weeks"], 1, details)
    yield Result(f"{name}, memory", f"{STAGE_GB} GB", STAGE_GB / gb, 1)
    name = "The report's slowest action in Chromium, 20,000 POIs"
    yield Result(name, f"{PAGE_S} s", PAGE_S / max(pages.values()), None, pages)
