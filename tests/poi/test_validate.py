import shutil

import pandas as pd
import pytest

from ranflow.errors import InputError
from ranflow.pipeline import partitions
from ranflow.readers import delimited, records
from tests.poi.small import day, drop, grades

INDEX = "data/validated/poi/index.json"


def periods(workspace):
    workspace.repro("poi-validate")
    return workspace.json(INDEX)["periods"]


def test_how_rows_are_shared_among_files_changes_nothing(empty):
    rows = pd.concat([day(2), day(3)], ignore_index=True)
    drop(empty, "all", rows)
    whole = {period: one["digest"] for period, one in periods(empty).items()}
    drop(empty, "all", rows[:400].drop(columns=["dl_prb_used", "dl_prb_avail"]))
    drop(empty, "prb", rows[:400].drop(columns=["rrc_att", "rrc_succ"]))
    rows[300:][::-1].to_excel(empty / "data/raw/kpi/overlap.xlsx", index=False)
    assert {period: one["digest"] for period, one in periods(empty).items()} == whole
    assert empty.json("reports/poi/validation.json")["counter_rows"] == 576


def test_conflicting_rows_name_both_files(empty):
    drop(empty, "a", day(2))
    drop(empty, "b", day(2)[5:7].assign(rrc_att=9999))
    message = r"a\.csv, line 7: rrc_att of c00 at 2026-03-02 05:00:00 .* 9999 in .*b\.csv, line 2"
    with pytest.raises(InputError, match=message):
        periods(empty)


def test_impossible_rows_are_set_aside_with_their_reasons(empty):
    rows = day(2).astype({"time": object, "dl_prb_used": object})
    rows.loc[0, "rrc_att"] = -1
    rows.loc[1, ["rrc_att", "rrc_succ"]] = [100, 105]
    rows.loc[2, ["rrc_att", "rrc_succ"]] = [100, 104]  # within 2% + 2
    rows.loc[3, "time"], rows.loc[4, "dl_prb_used"], rows.loc[5, "dl_prb_used"] = "?", "oops", 99
    drop(empty, "a", rows)
    kwargs = {"column": "dl_prb_used", "max_value": 98}
    rule = {"type": "expect_column_values_to_be_between", "kwargs": kwargs}
    empty.set({"poi.validation.expectations": [rule]})
    assert periods(empty)["2026-03-02"]["rows"] == 283
    listed = pd.read_csv(empty / "reports/poi/set_aside.csv", index_col="line")["reason"]
    assert listed.str[:24].to_dict() == {
        2: "rrc_att is negative or n",
        3: "rrc_succ is above rrc_at",
        5: "no readable time",
        6: "dl_prb_used is negative ",
        7: "fails expect_column_valu",
    }


def test_one_bad_period_in_a_long_file_stops_the_run(empty):
    drop(empty, "a", *map(day, range(1, 29)), day(29).assign(rrc_att=-1))
    with pytest.raises(InputError, match="288 of the 288 rows of 2026-03-29 are impossible"):
        periods(empty)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows.assign(rrc_succ=None), "b.csv: the column for rrc_succ is empty"),
        (lambda rows: rows.assign(simulated=True), "a.csv: this is real data, but .*b.csv is sim"),
        (lambda rows: rows[:0], "b.csv: the file has a header but no rows"),
    ],
)
def test_a_bad_drop_is_named(empty, spoil, message):
    drop(empty, "a", day(2))
    drop(empty, "b", spoil(day(3)))
    with pytest.raises(InputError, match=message):
        periods(empty)


def test_a_column_gone_from_one_regions_file_stops_the_run(empty):
    drop(empty, "a", day(2), day(3)[:144])
    drop(empty, "b", day(3)[144:].drop(columns="rrc_att"))
    with pytest.raises(InputError, match=r"b\.csv: the column for rrc_att is gone"):
        periods(empty)


def test_a_misspelt_column_in_a_formula_is_named(empty):
    drop(empty, "a", day(2))
    empty.set({"poi.kpis.rrc_setup.formula": "rrc_suc / rrc_att"})
    with pytest.raises(InputError, match=r"poi\.kpis\.rrc_setup: no file .* 'rrc_suc'"):
        periods(empty)


def test_incomplete_periods_are_provisional(empty):
    drop(empty, "a", day(2), day(3)[:144], day(4), day(5).query("time.dt.hour < 18"))
    assert [one["provisional"] for one in periods(empty).values()] == [
        "",
        "6 of the usual 12 cells reported",
        "",
        "counters cover 75.0% of the period",
    ]


@pytest.mark.parametrize(
    ("days", "complete"),
    [(range(2, 10), [True, False]), ([2, 9, 16], [True] * 3), ([2], [False])],
    ids=["daily rows", "weekly rows", "no way to tell"],
)
def test_files_of_one_time_each_show_their_interval_together(empty, days, complete):
    empty.set({"poi.period": "week"})
    for number in days:
        drop(empty, number, day(number)[::24])
    assert [not one["provisional"] for one in periods(empty).values()] == complete


def test_too_little_history_still_gives_grades(empty):
    drop(empty, "a", day(2), day(3))
    empty.repro()
    assert grades(empty)["grade"].notna().sum() == 24
    assert grades(empty)["p_low"].isna().all()
    said = "raining window has 2 of the 5 complete days"
    assert said in empty.json("reports/poi/metrics.json")["status"]
    assert said in (empty / "reports/index.html").read_text()


@pytest.mark.parametrize(("day_of_change", "hours"), [("2026-03-29", 23), ("2026-10-25", 25)])
def test_a_day_on_which_the_clocks_change_is_whole(empty, day_of_change, hours):
    empty.set({"input.timezone": "Europe/Berlin"})
    times = pd.date_range(day_of_change, periods=hours, freq="h", tz="Europe/Berlin")
    rows = pd.DataFrame({"time": times.tz_localize(None), "cell": "a", "rrc_att": 2, "rrc_succ": 1})
    drop(empty, "local", rows)
    drop(empty, "utc", rows.assign(time=times.tz_convert("UTC")))
    found = periods(empty)[day_of_change]
    assert (found["rows"], found["repeated"], found["provisional"]) == (hours, hours, "")


def test_a_period_summed_in_many_small_steps_has_the_sums_of_its_rows(empty, monkeypatch):
    monkeypatch.setattr(delimited, "FIRST_BLOCK", 2000)
    monkeypatch.setattr(delimited, "BLOCK", 2000)
    monkeypatch.setattr(records, "STRETCH_VALUES", 1000)
    monkeypatch.setattr(partitions, "SPAN_VALUES", 100)
    rows = day(2).sample(frac=1, random_state=0).assign(unused=1.5)
    rows.loc[rows["time"].dt.hour < 6, "rrc_succ"] = None
    drop(empty, "a", rows[:200])
    drop(empty, "b", rows[150:])
    summary = periods(empty)["2026-03-02"]
    assert (summary["rows"], summary["repeated"], summary["provisional"]) == (288, 50, "")

    sums = pd.read_parquet(empty / "data/validated/poi/counters/2026-03-02.parquet")
    paired = rows.dropna().groupby("cell")["rrc_att"].sum()
    assert list(sums["rrc_setup|sum|rrc_att"]) == list(paired)
    used = rows.groupby("cell")["dl_prb_used"].sum()
    assert list(sums["dl_prb_use|sum|dl_prb_used"]) == pytest.approx(list(used))
    assert set(sums["hours"]) == {24}


def test_each_rules_results_are_kept_by_period(empty):
    rows = pd.concat([day(2), day(3)], ignore_index=True)
    rows.loc[[300, 301], "dl_prb_avail"] = -1
    drop(empty, "a", rows[:301])
    drop(empty, "b", rows[301:])
    periods(empty)
    results = pd.read_csv(empty / "reports/poi/expectations.csv")
    ours = results[results["columns"] == "dl_prb_avail"]
    assert ours[["folder", "partition", "rows", "failed"]].to_numpy().tolist() == [
        ["kpi", "2026-03-02", 288, 0],
        ["kpi", "2026-03-03", 288, 2],
    ]


def test_a_late_file_is_merged_with_rows_that_have_left_the_cache(empty):
    drop(empty, "a", day(2)[:200])
    periods(empty)
    shutil.rmtree(empty / ".ranflow/cache/poi-validate-scratch")
    drop(empty, "b", day(2)[190:])
    assert periods(empty)["2026-03-02"]["rows"] == 288


def test_a_share_of_the_users_own_that_is_far_over_1_is_set_aside(empty):
    rows = day(2).assign(**{"ho %": 0.99})
    rows.loc[3, "ho %"] = 99.5
    drop(empty, "a", rows)
    empty.set({"poi.kpis.rrc_setup.formula": 'rate("ho %")'})
    assert periods(empty)["2026-03-02"]["rows"] == 287


def test_one_vendors_late_file_makes_a_period_provisional(empty):
    drop(empty, "a", *(day(number)[:144].drop(columns="dl_prb_used") for number in (2, 3)))
    drop(empty, "b", day(2)[144:])
    assert periods(empty)["2026-03-03"]["provisional"] == "6 of the usual 12 cells reported"
    drop(empty, "c", day(3)[144:].drop(columns="dl_prb_used"))
    with pytest.raises(InputError, match="the column for dl_prb_used is gone"):
        periods(empty)
