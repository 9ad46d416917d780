"""Bad input is named with its rows, and is never trained on."""

import numpy as np
import pandas as pd
import pytest
from pyproj import Geod

from ranflow.errors import InputError
from ranflow.pipeline.validation import reasons
from ranflow.readers.options import InputOptions
from ranflow.rsrp.checks import RANGES, impossible, rules
from ranflow.rsrp.ground import Ground
from ranflow.rsrp.links import described
from ranflow.rsrp.points import local_crs, points_of
from ranflow.rsrp.set_aside import abridged, in_words
from ranflow.rsrp.sources import read_measurements
from tests.rsrp.town import CELL_COLUMNS, points, town

CELLS = pd.DataFrame({"cell": ["A", "B"], "lon": [-34.9, -34.91], "lat": -8.07, "freq": 1800})
ROWS = pd.DataFrame(
    {"cell": ["A", "B"] * 5, "lon": -34.9, "lat": -8.06, "rsrp": -80.0 - np.arange(10)}
)


def read(*tables, limit=0.2):
    return read_measurements(tables, InputOptions(), limit)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"rsrp": 12}, "the RSRP is not in dBm"),
        ({"rsrp": -200}, "the RSRP is not in dBm"),
        ({"rsrp": np.nan}, "no RSRP"),
        ({"lon": 0, "lat": 0}, "the position is 0, 0"),
        ({"lon": np.nan}, "no position"),
        ({"lon": -8.06, "lat": -34.9}, "longitude and latitude are swapped"),
        ({"lon": 30, "lat": 114}, "swapped with the longitude"),
        ({"cell": "C"}, "cell C is not in the cell table"),
        ({"cell": None}, "no cell id"),
        ({"freq": 700}, "on another band"),
    ],
)
def test_a_bad_row_is_set_aside_with_its_line(change, reason, tmp_path):
    rows = ROWS.assign(freq=1805.0)
    rows.loc[3, list(change)] = list(change.values())
    rows.to_csv(tmp_path / "drive.csv", index=False)
    measured = read(tmp_path / "drive.csv", CELLS)
    (said,) = in_words(measured.set_aside)
    assert "drive.csv, line 5: " in said
    assert reason in said
    assert measured.rows["rsrp_dbm"].tolist() == ROWS["rsrp"].drop(3).tolist()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"lon": [-3.49, -34.91]}, r"site of cell A is 3,46\d km away \(the data frame, line 1\)"),
        ({"height": [30, -4]}, "height is not in metres from 0 to 700 in the data frame, line 2"),
        ({"lon": 0, "lat": 0}, "site's position is 0, 0"),
        ({"cell": "A"}, "listed again"),
    ],
)
def test_a_bad_cell_table_stops_the_run(change, cause):
    with pytest.raises(InputError, match=cause):
        read(ROWS, CELLS.assign(**change))


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        ([ROWS], "no position in degrees"),
        ([CELLS], "no column of RSRP"),
        ([ROWS.assign(rsrp=np.nan), CELLS], "no RSRP"),
        ([ROWS, CELLS, town(1)], "in metres, but those of"),
        (
            [one.rename(columns={"lon": "x", "lat": "y"}) for one in (ROWS, CELLS)],
            "look like degrees",
        ),
    ],
)
def test_tables_that_do_not_fit_together(tables, cause, tmp_path):
    paths = [tmp_path / f"{number}.csv" for number in range(len(tables))]
    for table, path in zip(tables, paths, strict=True):
        table.to_csv(path, index=False)
    with pytest.raises(InputError, match=cause):
        read(*paths)


def test_a_cell_is_found_by_its_eci_its_name_or_its_bare_id():
    cells = CELLS.assign(cell=["1", "2"], site="1000", cell_name=["North", "South"])
    rows = ROWS[:4].assign(cell=["256001", "1000-2", "north", "2"])
    assert read(rows, cells).rows["cell"].tolist() == ["1000-1", "1000-2"] * 2


def test_a_copied_file_counts_once_and_a_path_loss_becomes_a_power():
    losses = ROWS.drop(columns="rsrp").assign(path_loss=100.0 + np.arange(10))
    measured = read(losses, losses, CELLS.assign(rs_power=20))
    assert measured.rows["rsrp_dbm"].tolist() == ROWS["rsrp"].tolist()


def test_degrees_become_true_metres_with_north_up():
    rows = read(ROWS, CELLS).rows
    link = points_of(rows, local_crs(rows)).iloc[0]
    # A hundredth of a degree of latitude is 1,105.96 m there.
    offset_m = [link["x_m"] - link["site_x_m"], link["y_m"] - link["site_y_m"]]
    assert offset_m == pytest.approx([0, 1105.96], abs=0.05)


@pytest.mark.parametrize("longitude", [75, 104.5, 130])
def test_distances_and_bearings_are_true_across_a_country(longitude):
    east, north, _ = Geod(ellps="WGS84").fwd(longitude, 45, 100, 2000)
    cells = pd.DataFrame({"cell": ["A"], "lon": longitude, "lat": 45, "azimuth": 90})
    rows = read(pd.DataFrame({"cell": ["A"], "lon": east, "lat": north, "rsrp": -90}), cells).rows
    points = points_of(rows, "+proj=tmerc +lon_0=104 +lat_0=35 +datum=WGS84")
    link = described(points, Ground.of_pixels(points)).iloc[0]
    assert link[["distance_m", "off_azimuth_deg"]].tolist() == pytest.approx([2000, 10], abs=0.2)


def test_a_site_on_another_continent_is_refused():
    with pytest.raises(InputError, match="cell A: its site is too far east or west"):
        points_of(read(ROWS, CELLS).rows, "+proj=tmerc +lon_0=55 +datum=WGS84")


def test_a_long_list_of_bad_rows_is_cut_short_but_counted(monkeypatch):
    monkeypatch.setattr("ranflow.rsrp.set_aside.MOST_LISTED", 2)
    set_aside = read(ROWS.assign(cell=["A"] + ["C"] * 9), CELLS, limit=1).set_aside
    short = abridged(set_aside.assign(period=""))
    assert short[["line", "rows"]].to_numpy().tolist() == [[2, 1], [3, 1], [4, 7]]
    assert "lines 2, 3, 4 and 6 more: cell C is not" in in_words(short)[0]


def test_the_commands_and_great_expectations_find_the_same_rows():
    rng = np.random.default_rng(0)
    columns = {
        name: rng.choice([low, high, np.nan, low - 1, np.inf], 300, p=[0.4, 0.4, 0.16, 0.02, 0.02])
        for name, (low, high, _) in RANGES.items()
    }
    rows = pd.DataFrame(columns).assign(cell=pd.array(["A", None] + ["B"] * 298, dtype="str"))
    assert 100 < len(impossible(rows)) < 250
    pd.testing.assert_series_equal(impossible(rows), reasons(rows, rules(rows), "rows"))


def test_the_cell_table_describes_the_antenna_of_a_measurement_with_no_site():
    rows = town(2)
    drive = rows[["cell", "x", "y", "rsrp"]].assign(height_m=1.5, frequency_mhz=2585)
    joined = points(drive, rows[CELL_COLUMNS])
    assert (set(joined["height_m"]), set(joined["frequency_mhz"])) == ({25}, {2600})
