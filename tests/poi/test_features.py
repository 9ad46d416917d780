import numpy as np
import pandas as pd
import pytest
import shapely

from ranflow.poi.features import grade, measure
from ranflow.poi.formulas import parse
from ranflow.poi.grading import Scale, grades
from ranflow.poi.history import Memory
from ranflow.poi.membership import Network, count_samples, no_samples
from ranflow.poi.params import PoiParams
from ranflow.poi.sums import cell_sums

KPIS = {
    "setup": {
        "formula": "rrc_succ / rrc_att",
        "better": "high",
        "target": 0.9,
        "failures": "rrc_att - rrc_succ",
    },
    "prb": {"formula": "dl_prb_used / dl_prb_avail", "better": "low"},
    "coverage": {"formula": "mr_covered / mr_samples", "better": "high"},
}
PARAMS = PoiParams(kpis=KPIS, membership={"min_samples": 4})
SCALE = Scale({"setup": 0.9, "prb": 0.5}, {"setup": 0.1, "prb": -0.25}, {"setup": 1, "prb": 1})
NO_OUTLINES = pd.DataFrame(columns=["poi", "wkb"])
NO_CELLS = pd.DataFrame(
    columns=["cell", "cell_name", "longitude", "latitude", "azimuth_deg"]
).astype({"cell": "str", "cell_name": "str"})


def summed(params=PARAMS, **columns):
    rows = pd.DataFrame({"hours": 24.0, **columns})
    rows = rows.assign(time=rows.index).astype({"cell": "category"})
    spans = [rows[:1], rows[1:]]
    return cell_sums(spans, params.formulas()).assign(site="s", cell_name=lambda sums: sums.index)


def linked(*links):
    return Network(
        NO_OUTLINES,
        pd.DataFrame(links, columns=["poi", "cell", "share"]).astype({"cell": "str"}),
        NO_CELLS,
    )


def measured(cells, network=None, counts=None, params=PARAMS):
    counts = no_samples() if counts is None else counts
    return measure("2026-03-02", cells, counts, network or linked(), params)


def graded(cells, network, memory=None):
    memory = memory.aged(1, 2) if memory else Memory.blank()
    return grade(measured(cells, network), memory, SCALE, PARAMS, provisional=False, event=False)


def test_counters_are_summed_before_dividing_and_a_blank_takes_its_partner():
    cells = summed(cell="a", rrc_succ=[1, 900, np.nan], rrc_att=[2, 1000, 500])
    assert measured(cells).pois["setup"][0] == 901 / 1002


def test_no_attempts_is_missing_not_perfect():
    cells = summed(cell="a", rrc_succ=[0], rrc_att=0, dl_prb_used=0, dl_prb_avail=100)
    row = graded(cells, linked()).rows.iloc[0]
    assert row[["setup", "prb", "score", "grade"]].isna().all()
    assert row["causes"] == "its cells are silent"


def test_gauges_count_by_time_whatever_the_reporting_interval():
    cells = summed(
        cell=["a", *"bbbb"], hours=[1, *[0.25] * 4], dl_prb_used=[10, *[30] * 4], dl_prb_avail=100
    )
    assert measured(cells, linked(("p", "a", 1), ("p", "b", 1))).pois["prb"][0] == 0.2


def test_ratios_are_weighted_by_traffic_where_there_is_any():
    kinds = {kind: {"formula": f'{kind}("SR %")', "better": "high"} for kind in ("rate", "mean")}
    params = PoiParams(kpis=kinds)
    for traffic, expected in [({"traffic": [3, 1]}, [92.5, 95]), ({}, [95, 95])]:
        cells = summed(params, cell="a", **{"SR %": [90.0, 100]}, **traffic)
        assert list(measured(cells, params=params).pois.loc[0, ["rate", "mean"]]) == expected


@pytest.fixture
def town():
    """POIs along the equator: two with samples, one in a table, one before an antenna, one far."""
    spans = {"mdt": 0, "thin": 1, "listed": 2, "facing": 3, "far": 9}
    boxes = [shapely.box(x, -0.001, x + 0.002, 0.001).wkb for x in spans.values()]
    outlines = pd.DataFrame({"poi": list(spans), "wkb": boxes})
    samples = pd.DataFrame(
        [
            *[("a", 0.001, True, -100)] * 3,
            ("b", 0.001, True, -115),
            ("b", 0.001, False, -115),
            *[("b", 1.001, True, -90), ("b", 1.001, False, -90)] * 2,
            ("b", 5, True, -90),
        ],
        columns=["cell", "longitude", "mdt", "rsrp_dbm"],
    ).assign(latitude=0.0)
    cells = pd.DataFrame(
        [("a", "a", 2.999, 0, 90), ("b", "b", 2.999, 0, 270)], columns=NO_CELLS.columns
    )
    network = Network(outlines, linked(("listed", "a", 0.5)).links, cells)
    return network, count_samples([samples[:3], samples[3:]], outlines)


def test_each_poi_takes_the_best_source_of_membership_that_it_has(town):
    found = measured(summed(cell=["a", "b"], rrc_succ=[100, 200], rrc_att=[100, 400]), *town)
    members, pois = found.members.set_index(["poi", "cell"]), found.pois.set_index("poi")
    assert members["membership"].to_dict() == {
        ("facing", "a"): "geometry",
        ("listed", "a"): "table",
        ("mdt", "a"): "mdt",
        ("mdt", "b"): "mdt",
        ("thin", "b"): "mdt+mr",
    }
    assert members.loc["mdt", ["contribution", "weight"]].to_numpy().tolist() == [
        [0.75, 1],
        [0.25, 0.25],
    ]
    assert pois.loc["mdt", "setup"] == (100 + 200 / 4) / (100 + 400 / 4)
    assert pois.loc["mdt", "coverage"] == 3 / 5
    assert pois.loc["far"].isna().all()


def test_the_published_preset_counts_each_cell_whole(town):
    params = PARAMS.model_copy(update={"preset": "published"}).with_preset()
    cells = summed(cell=["a", "b"], rrc_succ=[100, 200], rrc_att=[100, 400])
    assert measured(cells, *town, params).pois.set_index("poi").loc["mdt", "setup"] == 300 / 500


def test_the_score_is_the_standardised_weighted_sum():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"setup": rng.random(99), "prb": rng.random(99), "coverage": 1.0})
    params = PoiParams(kpis=KPIS | {"prb": KPIS["prb"] | {"weight": 2}})
    z = (rows - rows.mean()) / rows.std(ddof=0)
    total = z["setup"] - 2 * z["prb"]
    np.testing.assert_allclose(Scale.fit(rows, params.kpis).scores(rows), total / total.std(ddof=0))
    assert list(grades(pd.Series([-1.01, -1, 1, 1.01]), 1)) == ["low", "mid", "mid", "high"]


def test_a_low_grade_names_its_kpis_and_its_cells_by_failures():
    cells = summed(cell=list("abc"), rrc_succ=[1, 700, 50], rrc_att=[10, 1000, 50])
    result = graded(cells, linked(*[("p", cell, 1) for cell in "abc"]))
    assert result.rows.loc[0, ["grade", "causes", "cells", "missed_targets"]].tolist() == [
        "low",
        "setup 0.708 (reference 0.9)",
        "b (300 failures); a (9 failures)",
        "setup < 0.9",
    ]


@pytest.mark.parametrize("rows_kept", [1, 2], ids=["absent", "all zero"])
def test_a_silent_cell_never_improves_a_grade_until_it_is_retired(rows_kept):
    network = linked(("p", "good", 1), ("p", "sick", 1))
    result = graded(summed(cell=["good", "sick"], rrc_succ=[100, 20], rrc_att=100), network)
    after = summed(cell=["good", "sick"], rrc_succ=[100, 0], rrc_att=[100, 0])[:rows_kept]
    scores, silent = [result.rows["score"][0]], []
    for _ in range(3):
        result = graded(after, network, result.memory)
        scores.append(result.rows["score"][0])
        silent.append(result.rows["silent_cells"][0])
    assert silent == ["sick", "sick", "sick" if rows_kept == 2 else ""]
    assert scores == pytest.approx([-3, -3, -3, 1])


@pytest.mark.parametrize(
    "text",
    ["__import__('os').system('ls')", "a.b", "a ** 9", "a[0]", "rate(a + b)", "1", "a / (b - b)"],
)
def test_a_formula_is_only_arithmetic(text):
    with pytest.raises(ValueError, match=r"not allowed|no column|by zero"):
        parse(text)


def test_a_cell_with_none_of_the_counters_is_not_a_silent_one():
    cells = summed(cell=["a", "idle", "nb-iot"], rrc_succ=[9, 0, np.nan], rrc_att=[10, 0, np.nan])
    assert cells["active"].to_dict() == {"a": True, "idle": False}


def test_a_cells_own_histogram_goes_before_a_few_of_its_samples():
    cells = summed(
        cell=["a", "b"], rrc_succ=1, rrc_att=1, mr_covered=[99, np.nan], mr_samples=[100, np.nan]
    )
    samples = {"cell": ["a", "a", "b", "b"], "rsrp_dbm": [-120.0, -90] * 2, "mdt": False}
    rows = pd.DataFrame(samples).assign(longitude=np.nan, latitude=np.nan)
    counts = count_samples([rows], NO_OUTLINES)
    assert measured(cells, counts=counts).pois["coverage"].tolist() == [0.99, 0.5]


def test_a_listed_cell_counts_only_while_it_is_in_service():
    cells = summed(cell=["a"], rrc_succ=9, rrc_att=10)
    network = linked(("p", "a", 1), ("p", "other", 1))
    assert measured(cells, network).pois["completeness"].tolist() == [1]
    lately = [pd.DataFrame({"cell": ["other"], "cell_name": "other"})]
    found = measure("2026-03-02", cells, no_samples(), network, PARAMS, lately)
    assert found.pois["completeness"].tolist() == [0.5]


@pytest.mark.parametrize(("used", "usable"), [(60, True), (60_000, False)])
def test_a_period_in_another_unit_is_not_remembered(used, usable):
    cells = summed(cell=["a", "b"], rrc_succ=9, rrc_att=10, dl_prb_used=used, dl_prb_avail=100)
    found = graded(cells, None)
    assert (found.rows["usable"].all(), len(found.memory.scores) > 0) == (usable, usable)
