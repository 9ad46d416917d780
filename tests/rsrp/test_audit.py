import pytest

from ranflow.demo.city import build_city, to_degrees
from ranflow.demo.radio_links import build_links
from ranflow.demo.table_faults import misreported, table_faults
from ranflow.demo.traffic import simulate_week
from ranflow.readers.options import InputOptions
from ranflow.rsrp.audit import audit
from ranflow.rsrp.points import local_crs, points_of
from ranflow.rsrp.sources import read_measurements
from tests.rsrp.town import points, town


def findings(samples, cells):
    longitude, latitude = to_degrees(cells["x_m"].to_numpy(), cells["y_m"].to_numpy())
    table = cells.assign(longitude=longitude, latitude=latitude)
    rows = read_measurements([samples, table], InputOptions(), 0).rows
    return audit(points_of(rows, local_crs(rows))).groupby("finding")["cell"].agg(list).to_dict()


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_the_planted_faults_and_nothing_in_the_true_table(seed):
    city = build_city(seed)
    week = simulate_week(city, build_links(city), [], 0)
    assert findings(week.samples, week.cells) == {}
    assert findings(week.samples, misreported(city, week.cells)) == table_faults(city)


def test_two_cells_under_one_id():
    rows = town(across=8)
    far = rows["cell"] == "T63a"
    rows.loc[far, ["cell", "site_x_m", "site_y_m"]] = ["T00a", 10_000, 20_000]
    (found,) = audit(points(rows)).itertuples()
    assert (found.cell, found.finding) == ("T00a", "heard far from its site")
    assert found.detail.startswith("50% of its measurements")
