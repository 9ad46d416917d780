"""The expected values are the ones published with each data set."""

import numpy as np
import pytest

from ranflow.readers.inspect import inspect_file
from ranflow.readers.options import InputOptions
from tests.coverage.small import blocks, msi, write_raster

# File, kind, rows, and the sums of some columns.
EXPORTS = [
    (
        "china-58cells-29d/cells_hourly.csv.xz",
        "counters",
        40_368,
        {
            "RRC连接请求次数": 138_981_681,
            "RRC连接建立完成次数": 138_928_290,
            "E-RAB建立尝试总次数": 221_063_384,
            "E-RAB建立成功总次数": 220_927_036,
            "E-RAB异常释放总次数": 12_581,
            "小区PDCP层所发送的下行数据的总吞吐量比特": 630_291_079_978_936,
        },
    ),
    ("libyana-zte/*.xlsx", "counters", 6205, {"ps_traffic_volume_gb": 8_972_839.612}),
    ("enodeb-rangpur-2021/*.xlsx", "counters", 13_600, {"Total(GB)": 4_246_080.61}),
    (
        "sanmenxia-tdlte/tbKPI.xlsx",
        "counters",
        969,
        {
            "RRC连接建立完成次数 (无)": 33_529_412,
            "RRC连接请求次数（包括重发） (无)": 33_607_372,
            "E-RAB建立成功总次数 (无)": 30_546_357,
            "E-RAB建立尝试总次数 (无)": 30_555_691,
        },
    ),
    ("sanmenxia-tdlte/tbCell.gbk.csv", "cells", 5504, {"PCI": 1_329_761}),
    ("vendor-exports/zte*", "counters", 4032, {"RRC Setup Attempt Number (Def)": 4_095_547}),
    ("vendor-exports/nokia*", "counters", 3438, {"RRC stp att tot": 8_896_399}),
    (
        "vendor-exports/huawei*",
        "counters",
        999,
        {"特定两小区间切换出尝试次数 (无)": 644, "特定两小区间切换出成功次数 (无)": 641},
    ),
    (
        "vendor-exports/lte_site*",
        "counters",
        187,
        {"4G_PAYLOAD_TOTAL_MBYTE_IR(MB)": 2_236_752_269.89},
    ),
    ("pm-xml/etlexpmx*", "counters", None, {"M8013C5": 5483, "M8006C0": 9270, "M8006C1": 9257}),
    ("mr-xml/FDD*MRO_ZTE_OMC1*", "samples", 106, {"MR.LteScRSRP": 3275}),
    ("mr-xml/TD*MRO*", "samples", 401, {"MR.LteScRSRP": 14_560}),
    ("mr-xml/*OMC440601*", "table", 0, {}),
    ("shanghai-siping-mr/siping_4g.csv", "samples", 3479, {"Dbm_1": -264_756}),
    ("shanghai-siping-mr/*gongcan.csv", "cells", 39, {}),
    ("cork-drive-test/B_2019*", "samples", 2617, {"RSRP": -222_227}),
    ("cork-drive-test/B_2020*", "samples", 3574, {"RSRP": -284_271}),
    ("poi-polygons/xiamen*.shp", "places", 107, {}),
    ("poi-polygons/xiamen*.json", "places", 107, {}),
    ("poi-polygons/baidu_parks_bd09.csv", "places", 15, {}),
    ("poi-polygons/baidu_landmarks_wkt.csv", "places", 7, {}),
]


@pytest.fixture
def inspect(public):
    return lambda pattern: inspect_file(next(public("kpi").glob(pattern)), InputOptions())


@pytest.mark.parametrize(("file", "kind", "rows", "sums"), EXPORTS, ids=[one[0] for one in EXPORTS])
def test_real_exports(inspect, file, kind, rows, sums):
    found = inspect(file)
    assert found.kind == kind
    assert rows in {None, found.rows}
    assert found.table[list(sums)].sum().to_dict() == pytest.approx(sums, abs=0.01)


@pytest.mark.parametrize(
    ("file", "blanks"),
    [("sanmenxia*/tbKPI.xlsx", 463), ("vendor*/zte*", 10_064), ("vendor*/nokia*", 39_874)],
)
def test_blanks_and_nil_stay_missing(inspect, file, blanks):
    assert inspect(file).table.isna().sum().sum() == blanks


@pytest.mark.parametrize(
    ("file", "values", "total"),
    [
        ("32435_meas_results.xml", 3, 201),
        ("32435_type_and_r.xml", 6, 192),
        ("32435_no_measdata.xml", 0, 0),
        ("28532_meas_results.xml", 6, 213),
        ("28532_type_and_r.xml", 6, 192),
        ("C2019*", 12, 7404),
        ("A2018*", 27, 13_287),  # and one list
    ],
)
def test_3gpp_files(inspect, file, values, total):
    numbers = inspect(f"pm-xml/{file}").table.drop(columns="interval").select_dtypes(float)
    assert (numbers.count().sum(), numbers.sum().sum()) == (values, total)


def test_a_date_that_could_be_either_is_a_problem_and_stays_as_written(inspect):
    found = inspect("vendor-exports/huawei*")
    assert "day-first or month-first" in found.problems[0]
    assert found.table["开始时间"][0] == "01/11/2016 01:00:00"


def test_a_map_shows_its_layer_place_and_holes(tmp_path):
    heights = blocks()
    heights[:50] = -1
    found = inspect_file(write_raster(tmp_path / "bdsm.tif", heights, nodata=-1), InputOptions())
    row = found.table.iloc[0]
    assert (found.kind, row["layer"], row["crs"]) == ("map", "building_m", "EPSG:32633")
    assert (row["west"], row["south"], row["max"]) == (500_000, 5_000_000, 18)
    assert found.problems == ["about 25.0% of it has no value"]
    unnamed = inspect_file(write_raster(tmp_path / "city.tif", np.ones((9, 9))), InputOptions())
    assert "does not say what this map holds" in unnamed.problems[0]


@pytest.mark.parametrize("name", ["panel.msi", "panel.txt"])
def test_an_antenna_shows_its_cuts(tmp_path, name):
    (tmp_path / name).write_text(msi("GAIN 15 dBd", tilt=4))
    found = inspect_file(tmp_path / name, InputOptions())
    at_4 = found.table.query("angle_deg == 4")
    assert (found.kind, found.rows) == ("antenna", 720)
    assert at_4.to_numpy().tolist() == [["horizontal", 4, 0.05, 17.15], ["vertical", 4, 0, 17.15]]
