import numpy as np
import pandas as pd
import pytest
import rasterio
from pyproj import Transformer

from ranflow.cli import main
from ranflow.pipeline.files import read_json
from tests.coverage.small import CRS, HEADER, blocks, msi, write_raster, write_town

MAP = "--terrain terrain.tif --buildings buildings.tif --out out"
SITE = "--x 500502 --y 5000498 --height 30"
ROWS = ["a,500252,5000748,30,120,6,2600,15", "b,500752,5000248,30,300,14,2600,15"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_town(tmp_path)

    def run(arguments, *rows, header=HEADER, status=0):
        (tmp_path / "cells.csv").write_text("\n".join([header, *rows]) + "\n")
        with pytest.raises(SystemExit) as stopped:
            main(["coverage", *f"{arguments} {MAP}".split()])
        printed = "".join(capsys.readouterr())
        assert stopped.value.code == status, printed
        return printed

    return run


def sampled(name, *points):
    with rasterio.open(f"out/{name}.tif") as file:
        return [value for (value,) in file.sample(points)]


def test_one_antenna_in_degrees_lands_in_the_right_place(run, tmp_path):
    longitude, latitude = Transformer.from_crs(CRS, 4326, always_xy=True).transform(500502, 5000498)
    printed = run(f"map --longitude {longitude} --latitude {latitude} --height 30 --azimuth 90")
    assert "not calibrated" in printed
    with rasterio.open("out/rsrp.tif") as file:
        assert (file.crs, tuple(file.bounds)) == (CRS, (500_000, 5_000_000, 501_000, 5_001_000))
        covered = np.mean(file.read(1) >= -95)
    east, west = sampled("rsrp", (500_772, 5_000_498), (500_232, 5_000_498))
    assert east - west == pytest.approx(30, abs=0.1)
    assert read_json(tmp_path / "out/summary.json")["covered_share"] == pytest.approx(covered)
    assert (tmp_path / "out/holes.png").read_bytes().startswith(b"\x89PNG")


def test_a_network_names_its_servers_and_what_it_left_out(run, tmp_path):
    rows = [*ROWS, "</script>far,900000,5000000,30,0,6,2600,15", ",9e5,5e6,,,,,"]
    assert "2 of 4 antennas are off the map" in run("map --cells cells.csv", *rows)
    numbers = sampled("best_server", (500_352, 5_000_698), (500_702, 5_000_298))
    assert pd.read_csv("out/servers.csv").set_index("number")["cell"][numbers].tolist() == [
        "a",
        "b",
    ]
    assert "</script>far" not in (tmp_path / "out/index.html").read_text(encoding="utf-8")


def test_each_cell_takes_the_gain_and_tilt_of_its_antenna_file(run, tmp_path):
    (tmp_path / "antennas").mkdir()
    (tmp_path / "antennas/Panel.msi").write_text(msi("GAIN 18 dBi", tilt=6))
    row, point = "a,500502,5000498,30,90,{},2600,15,{}", (500_772, 5_000_498)
    levels = []
    for one in (row.format(6, ""), row.format("", "panel")):
        run("map --cells cells.csv --antenna antennas", one, header=f"{HEADER},antenna")
        levels += sampled("rsrp", point)
    assert levels[1] - levels[0] == pytest.approx(3, abs=0.02)


def test_a_plan_weighted_by_traffic_turns_to_the_traffic(run, tmp_path):
    traffic = np.zeros((200, 200), np.float32)
    traffic[10:50, 95:106] = 1
    write_raster(tmp_path / "traffic.tif", traffic)
    run(f"plan {SITE} --sectors 1 --traffic traffic.tif")
    assert pd.read_csv("out/changes.csv")["azimuth_deg"].tolist() == [0]
    assert pd.read_csv("out/screening.csv")["gain"].is_monotonic_decreasing


def test_nodata_for_no_building_is_never_taken_for_zero_unasked(run, tmp_path):
    buildings = np.where(blocks() > 0, blocks(), np.nan)
    write_raster(tmp_path / "buildings.tif", buildings, nodata=np.nan)
    assert "no height (nodata) where antenna stands" in run(f"map {SITE}", status=2)
    assert "taken to be 0" in run(f"map {SITE} --unknown-building 0")


@pytest.mark.parametrize(
    ("arguments", "row", "message"),
    [
        (
            "map --x 400000 --y 5000000 --height 30",
            "",
            "antenna is off the map, which spans x 500000",
        ),
        ("map --x 15.006 --y 45.158 --height 30", "", "degrees taken for metres"),
        ("map --x 500032 --y 5000968 --height 5", "", "inside a building 18.0 m high"),
        ("map --x 500032 --y 5000968", "", "has no height_m"),
        (f"map {SITE} --reach 50000", "", "over 2,000 pixels"),
        (f"map {SITE} --antenna none.msi", "", "none.msi: there is no such file"),
        ("map --cells cells.csv", "a,500252,5000748,30,0,6,2.6,15", "line 2: the frequency_mhz"),
        ("map --cells cells.csv", "a,500252,5000748,30,NE,6,2600,15", "the azimuth_deg of a"),
        ("map --cells cells.csv", "a,500252,5000748,30,0,,2600,15", "a has no tilt"),
        ("map --cells cells.csv --cell z", ROWS[0], "z: no cell or site"),
        ("plan --cells cells.csv --weight poi", ROWS[0], "no POI outline"),
        ("plan --cells cells.csv --tilt-range 9 2", ROWS[0], "the lower end comes first"),
    ],
)
def test_a_mistake_ends_with_its_cause(run, arguments, row, message):
    assert message in run(arguments, row, status=2)


def test_towns_far_apart_are_mapped_without_the_ground_between(run, tmp_path):
    far = (800_000, 5_301_000)
    write_raster(tmp_path / "dem.tif", np.full((200, 200), 100, np.float32), corner=far)
    write_raster(tmp_path / "bdsm.tif", blocks(), corner=far)
    rows = [ROWS[0], "b,800252,5300748,30,120,6,2600,15"]
    run("map --cells cells.csv --terrain dem.tif --buildings bdsm.tif", *rows)
    summary = read_json(tmp_path / "out/summary.json")
    assert (summary["area_km2"], summary["unknown_share"]) == (2, 0)
    here, there, between = sampled("rsrp", (500_452, 5_000_648), (800_452, 5_300_648), (6e5, 5.1e6))
    assert here == there
    assert np.isnan(between)


def test_a_new_site_joins_the_networks_carrier(run, tmp_path):
    (tmp_path / "roofs.csv").write_text("site,x_m,y_m,height_m\nnew,500752,5000748,30\n")
    rows = [row.replace("2600,15", "1800,18") for row in ROWS]
    printed = run("plan --cells cells.csv --candidates roofs.csv --reach 300", *rows)
    assert "given 1800 MHz" in printed
    assert "given 18 dBm" in printed
    printed = run(
        "plan --cells cells.csv --candidates roofs.csv --reach 300 --frequency 800", *rows
    )
    assert "given 800 MHz" in printed


def test_odd_tilts_are_named(run):
    header = HEADER.replace("tilt_deg", "Downtilt")
    printed = run("map --cells cells.csv", ROWS[0].replace(",6,", ",-6,"), header=header)
    assert "without mechanical_tilt_deg" in printed
    assert "point upwards" in printed


@pytest.mark.parametrize(
    ("change", "said", "status"),
    [
        ({"rsrp": [-90, 90] * 5}, "5 of its 10 samples are impossible", 2),
        ({"y": [5_000_500, 0] * 5}, "5 of 10 samples are off the map", 0),
        ({"frequency": [2600, 800] * 5}, "50% of the samples are not used", 0),
        ({"rsrp": None}, "the samples have no column of RSRP", 0),
    ],
)
def test_samples_that_calibrate_nothing_are_told_of(run, change, said, status):
    samples = {"cell": "a", "x": 500_100 + np.arange(10), "y": 5_000_500, "rsrp": -90}
    pd.DataFrame(samples | change).to_csv("drive.csv", index=False)
    assert said in run("map --cells cells.csv --measurements drive.csv", *ROWS, status=status)
