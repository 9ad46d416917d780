"""Counts are those that the data's own README gives."""

import numpy as np
import pandas as pd
import pytest

from ranflow import rsrp
from ranflow.errors import InputError
from ranflow.readers.options import InputOptions
from ranflow.rsrp.metrics import scores
from ranflow.rsrp.points import local_crs, points_of
from ranflow.rsrp.sources import read_measurements

pytestmark = pytest.mark.filterwarnings("ignore::ranflow.rsrp.DataWarning")


def test_south_bends_usable_rows(public):
    measured = read_measurements([public("drive-tests/south-bend-lte")], InputOptions(), 0.2)
    assert len(measured.rows) == 467 + 1082
    assert (measured.set_aside["reason"] == "the position is 0, 0").sum() == 2


def test_recifes_slipped_decimal_points(public):
    folder = public("drive-tests/recife-gsm1800")
    with pytest.raises(InputError, match=r"BTS_01 is 3,46\d km away .*BTSs_Data.csv, line 2"):
        rsrp.fit(folder)
    sites = pd.read_csv(folder / "BTSs_Data.csv", sep=";")
    sites.loc[:2, "lon"] *= 10
    rows = read_measurements([folder / "measurements.csv", sites], InputOptions(), 0).rows
    x, y, site_x, site_y = points_of(rows, local_crs(rows)).iloc[:, :4].to_numpy().T
    stated_m = 1000 * pd.read_csv(folder / "measurements.csv")["dist"][rows.index]
    np.testing.assert_allclose(np.hypot(x - site_x, y - site_y), stated_m, rtol=0.006, atol=3)


@pytest.mark.slow
@pytest.mark.parametrize(("split", "prototype_db"), [("block", 6.16), ("site", 9.07)])
def test_the_district_beats_the_prototypes_and_its_intervals_hold(public, split, prototype_db):
    rows = pd.read_parquet(public("huawei-rsrp/district.parquet"))
    tested = pd.read_parquet(public("huawei-rsrp/folds.parquet"))[split] == 0
    made = rsrp.fit(rows[~tested]).predict(rows[tested])
    figures = scores(made["RSRP"].to_numpy(), made, -103)
    assert figures["rmse_db"] < prototype_db
    assert 0.88 <= figures["in_interval"] <= 0.92
