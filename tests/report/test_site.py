"""The report in Chromium, opened from a disk."""

import json
import shutil
from contextlib import chdir
from urllib.parse import urlencode

import pandas as pd
import pytest
import shapely
from playwright.sync_api import expect

from ranflow.pipeline.files import write_json
from ranflow.report.charts import Chart, chart_page
from ranflow.workspace.runner import run_stage
from tests.channel.small import wandering
from tests.poi.small import CELLS, QUICK, day, drop, grades
from tests.report.browser import SCREEN, crawl
from tests.workspaces import Workspace

SCRIPT = "</script><script>alert(1)</script><b>"
FORMULA, CHINESE = '=HYPERLINK("x")', "万达广场"
POIS = [*(f"Place {number}" for number in range(8)), "__proto__", FORMULA, CHINESE, SCRIPT]
OUTLINES = [shapely.box(114 + n / 100, 30, 114.004 + n / 100, 30.004) for n in range(len(POIS))]


def run(workspace, *stages):
    """Without DVC, which would take longer than the stages."""
    with chdir(workspace.root):
        for name in stages:
            run_stage(name)


def steps(track, names):
    return [f"{track}-{name}" for name in names.split()]


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    """A cell for each of the `POIS`, of which the later ones are worse, and one channel link."""
    workspace = Workspace.create(tmp_path_factory.mktemp("town"))
    workspace.set(QUICK | {"poi.kpis.rrc_setup.unit": SCRIPT, "channel.compare": []})
    workspace.set({"channel.search.generations": 2, "channel.training_window.snapshots": 200})
    raw = workspace / "data/raw"
    for number in range(2, 8):
        rows = day(number)
        rows.loc[0, "rrc_att"] = -1
        drop(workspace, number, rows)
    features = [
        {"type": "Feature", "properties": {"poi": poi}, "geometry": outline.__geo_interface__}
        for poi, outline in zip(POIS, OUTLINES, strict=True)
    ]
    write_json(raw / "places/a.geojson", {"type": "FeatureCollection", "features": features})
    pd.DataFrame({"poi": POIS, "cell": CELLS, "share": 1}).to_csv(raw / "places/b.csv", index=False)
    pd.DataFrame({SCRIPT: wandering(230)}).to_csv(raw / "channel/链路.csv", index=False)
    run(workspace, "setup", *steps("poi", "validate features reduce search train predict drift"))
    run(workspace, *steps("channel", "validate features search train predict drift plot"), "report")
    return workspace


@pytest.fixture(scope="module")
def mailed(town, tmp_path_factory):
    """The reports, zipped and unzipped somewhere else."""
    folder = tmp_path_factory.mktemp("邮件 #1")
    archive = shutil.make_archive(town / "mail", "zip", town / "reports")
    shutil.unpack_archive(archive, folder)
    return folder


def open_poi(tab, reports, poi):
    page = tab.open(reports / "site/pois.html")
    page.goto(f"{page.url}#{urlencode({'poi': poi})}")
    page.wait_for_selector("#history svg")
    return page


def column(page, table, number):
    return page.locator(f"{table} tbody td:nth-child({number})")


def test_every_page_works_where_it_is_unpacked(tab, mailed):
    texts = crawl(tab, mailed)
    assert {path.relative_to(mailed).as_posix() for path in mailed.rglob("*.html")} == set(texts)
    for page in ("index.html", "site/pois.html", "site/channel.html", "channel/pages/链路.html"):
        assert SCRIPT in texts[page]
    assert CHINESE in texts["index.html"]
    assert "Drift is detected for" in texts["poi/drift/2026-03-07.html"]  # Evidently has drawn
    assert "rrc_att is negative or not a number\t6\t1,728" in texts["site/poi-checks.html"]
    assert not any("simulated" in text.lower() for text in texts.values())
    stored = sorted(path.name for path in mailed.rglob("*") if path.stat().st_size > 10**6)
    assert stored == ["evidently.js", "plotly.min.js"]


def test_the_first_screen_answers_for_every_track(tab, mailed):
    page = tab.open(mailed / "index.html")
    box = page.locator(".overview").bounding_box()
    assert box["y"] + box["height"] <= SCREEN["height"]
    expect(page.locator(".overview thead .said")).to_have_count(4)
    arrival = page.locator(".overview .answer").first
    expect(arrival).to_contain_text("1 row set aside: rrc_att is negative")
    expect(page.locator(".absent")).to_contain_text(["It needs files in data/raw/mdt", "No data"])
    expect(page.locator("#overdue")).to_have_attribute("data-due", "2026-03-09")
    expect(page.locator("#overdue")).to_be_visible()


def test_searching_filtering_and_sorting(tab, town, mailed):
    latest = grades(town).loc["2026-03-07"].rename(index={f"'{FORMULA}": FORMULA})
    latest = latest.sort_values("score")
    page = tab.open(mailed / "site/pois.html")
    names = column(page, "#list", 1)
    expect(names).to_have_text(list(latest.index))
    page.fill("#search", "广场")
    expect(names).to_have_text([CHINESE])
    page.fill("#search", "")
    page.click("#filters [value=low]")
    expect(names).to_have_text(list(latest.index[latest["grade"] == "low"]))
    page.click("#filters [value=all]")
    page.get_by_role("button", name="Score").dblclick()
    expect(names).to_have_text(list(latest.index[::-1]))


def test_a_poi_shows_its_own_history_cells_and_forecast(tab, town, mailed):
    expected = grades(town).xs(SCRIPT, level="poi")
    page = open_poi(tab, mailed, SCRIPT)
    expect(page.locator("#detail h1")).to_have_text(SCRIPT)
    expect(column(page, ".listing", 1).first).to_have_text(CELLS[-1])
    expect(page.locator(".chances")).to_be_visible()
    page.select_option("#history select", "rrc_setup")
    expect(page.locator("#history .ytitle")).to_have_text(f"rrc_setup ({SCRIPT})")

    saved = pd.read_csv(tab.download(page.locator("#history button")).path(), index_col="period")
    columns = ["score", "rrc_setup", "dl_prb_use"]
    pd.testing.assert_frame_equal(saved[columns], expected[columns], rtol=1e-6)


def test_the_map_leads_to_a_poi(tab, mailed):
    page = tab.open(mailed / "site/pois.html")
    page.fill("#search", "__proto__")  # the map centres on it
    page.click("#map canvas")
    expect(page.locator("#detail h1")).to_have_text("__proto__")
    page.keyboard.press("Escape")
    expect(page.locator("#list")).to_be_visible()


def test_exports_are_safe_and_whole(tab, mailed):
    page = tab.open(mailed / "site/pois.html")
    table = pd.read_csv(tab.download(page.locator("#csv")).path())
    assert set(table["poi"]) == {*POIS, f"'{FORMULA}"} - {FORMULA}
    assert table["score"].min() < -1
    assert not table["simulated"].any()

    for file in (tab.download(page.locator("#geojson")).path(), mailed / "poi/pois.geojson"):
        features = {
            one["properties"]["poi"]: one for one in json.loads(file.read_bytes())["features"]
        }
        drawn = [shapely.geometry.shape(features[poi]["geometry"]) for poi in POIS]
        assert shapely.hausdorff_distance(drawn, OUTLINES).max() < 1e-6

    listing = tab.open(mailed / "index.html").locator(".listing").first
    table = pd.read_csv(tab.download(listing.get_by_role("button", name="Export")).path())
    assert f"'{FORMULA}" in set(table["Name"])


@pytest.mark.slow
def test_a_new_period_rewrites_no_older_block_of_history(town, tmp_path):
    workspace = Workspace(shutil.copytree(town.root, tmp_path / "copy"))

    def tiles():
        return {path.name: path.read_bytes() for path in workspace.root.rglob("history-*.js")}

    before = tiles()
    drop(workspace, "later", day(25))
    run(workspace, *steps("poi", "validate features predict"), "report")
    assert before.items() < tiles().items()
    assert "Nothing came between 2026-03-07" in (workspace / "reports/index.html").read_text()


@pytest.mark.parametrize("placed", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_simulated_cells_on_their_first_partial_day(tab, workspace, placed):
    """There is no outline, no earlier period and no model."""
    workspace.keep_only("poi").set(QUICK)
    drop(workspace, "a", day(2).query("time.dt.hour < 12").assign(simulated=True))
    if placed:
        cells = pd.DataFrame(
            {"cell": CELLS, "longitude": 114.0, "latitude": 30.0, "simulated": True}
        )
        cells[1:].to_csv(workspace / "data/raw/cells/cells.csv", index=False)
    run(
        workspace, "setup", *steps("poi", "validate features reduce search train predict"), "report"
    )

    texts = crawl(tab, workspace / "reports")
    assert all("Simulated data" in text for text in texts.values())
    for said in ("Provisional: counters cover 50.0%", "There is no forecast yet", "No earlier"):
        assert said in texts["index.html"]
    assert ("1 with no position" if placed else "There is no map") in texts["site/pois.html"]
    download = tab.download(tab.open(workspace / "reports/site/pois.html").locator("#csv"))
    assert download.suggested_filename == "simulated-pois-2026-03-02.csv"
    assert pd.read_csv(download.path())["simulated"].all()
    page = open_poi(tab, workspace / "reports", CELLS[0])
    expect(page.locator("#detail")).to_contain_text("Provisional: 50% of its data came")


def test_a_page_outside_a_workspace_carries_its_scripts(tab, tmp_path):
    chart = Chart("Title", SCRIPT, "y", [{"y": [1, 2]}])
    (tmp_path / "a.html").write_bytes(chart_page("Title", [chart], simulated=True).encode())
    page = tab.open(tmp_path / "a.html")
    expect(page.locator(".xtitle")).to_have_text(SCRIPT)
    expect(page.locator(".annotation-text")).to_have_text("simulated data")


@pytest.mark.slow
def test_the_simulated_city_with_every_track(tab, workspace):
    windows = ("poi.training_window", "poi.grading.window", "rsrp.training_window")
    workspace.set({f"{window}.periods": 4 for window in windows})
    workspace.set({"rsrp.compare.models": ["forest"], "coverage.surrogate.tiles": 60})
    workspace.run("ranflow", "demo", "--weeks", "5", "--scale", "0.25")
    workspace.repro()
    texts = crawl(tab, workspace / "reports")
    assert {"site/coverage.html", "coverage/plan/index.html", "rsrp/latest.html"} <= set(texts)
    assert all("Simulated data" in text for text in texts.values())
    box = tab.open(workspace / "reports/index.html").locator(".overview").bounding_box()
    assert box["y"] + box["height"] <= SCREEN["height"]
