import shutil

import pandas as pd
import pytest
import shapely

from ranflow.poi import sums
from ranflow.workspace.params import load_params
from tests.poi.small import grades
from tests.workspaces import params_in_manual


@pytest.fixture
def workspace(workspace):
    return workspace.keep_only("poi")


def test_hourly_counters_of_58_cells(workspace, public):
    shutil.copy(public("kpi/china-58cells-29d/cells_hourly.csv.xz"), workspace / "data/raw/kpi")
    workspace.set({"poi.period": "day"})
    workspace.repro()

    # The whole set's KPIs, as published with it.
    totals = sums.sum_columns(pd.read_parquet(workspace / "data/validated/poi/counters")).sum()
    formulas = load_params(workspace / "params.yaml").poi.formulas()
    kpis = sums.values(totals.to_frame().T, formulas).iloc[0]
    ratios = ["rrc_setup", "erab_setup", "access", "dl_prb_use", "ul_prb_use", "good_cqi"]
    published = [0.999616, 0.999383, 0.998999, 0.171093, 0.069509, 0.952474]
    assert list(kpis[ratios]) == pytest.approx(published, abs=1e-6)
    assert list(kpis[["dl_throughput", "ul_throughput"]]) == pytest.approx([21_473, 4675], abs=1)

    assert grades(workspace)["grade"].count() == 58 * 29
    assert len(list((workspace / "reports/poi/drift").glob("*.html"))) == 9
    metrics = workspace.json("reports/poi/metrics.json")
    assert metrics["same_period"]["kpca_ga_bp"]["accuracy"] >= 0.973
    record = metrics["next_period"]
    assert record["model"]["brier"] < record["transition_table"]["brier"]


@pytest.mark.slow
def test_daily_ratios_of_16_sites_as_the_manual_declares_them(workspace, public):
    shutil.copy(public("kpi/libyana-zte/aggregated_sites_traffic.xlsx"), workspace / "data/raw/kpi")
    workspace.set(params_in_manual("your-data.md", "Exports that have only ratios"))
    workspace.repro()
    assert grades(workspace).loc["2024-W22", "provisional"].all()
    assert "averaged over traffic" in (workspace / "reports/index.html").read_text()

    def drifted(period):
        findings = workspace.json(f"reports/poi/drift/{period}.json")["findings"]
        return "ping_pong" in [finding["column"] for finding in findings]

    assert [drifted("2025-W10"), drifted("2025-W11")] == [False, True]


@pytest.mark.parametrize(
    ("file", "cells", "kpis"),
    [
        ("sanmenxia-tdlte/tbKPI.xlsx", 323, 8),
        ("vendor-exports/zte_lte_hourly.xlsx", 24, 10),
        ("vendor-exports/nokia_netact_lte_hourly.xlsx", 18, 8),
    ],
)
def test_a_vendors_export_gives_grades_as_it_is(workspace, public, file, cells, kpis):
    shutil.copy(public(f"kpi/{file}"), workspace / "data/raw/kpi")
    workspace.repro()
    rows = grades(workspace)
    assert len(rows.index.unique("poi")) == cells
    assert rows["grade"].notna().mean() > 0.8
    assert 0.99 < rows["rrc_setup"].median() <= 1
    assert workspace.json("reports/poi/validation.json")["kpis"] == kpis


def test_the_real_cell_table_joins_on_names(workspace, public):
    shutil.copy(public("kpi/sanmenxia-tdlte/tbKPI.xlsx"), workspace / "data/raw/kpi")
    shutil.copy(public("kpi/sanmenxia-tdlte/tbCell.gbk.csv"), workspace / "data/raw/cells")
    workspace.repro("poi-features")
    unjoined = pd.read_csv(workspace / "reports/poi/unjoined.csv")
    assert unjoined["source"].value_counts().to_dict() == {"cells": 5504 - 323}


def test_real_samples_give_memberships(workspace, public):
    folder = public("kpi/shanghai-siping-mr")
    shutil.copy(folder / "siping_4g.csv", workspace / "data/raw/mdt")
    shutil.copy(folder / "siping_4g_new_gongcan.csv", workspace / "data/raw/cells")
    log = pd.read_csv(folder / "siping_4g.csv")[["MRTime", "CellID_1", "Longitude", "Latitude"]]
    west, south, east, north = box = (121.495, 31.283, 121.499, 31.287)
    (workspace / "data/raw/places/a.csv").write_text(f'poi,wkt\nCampus,"{shapely.box(*box)}"\n')
    days = pd.to_datetime(log["MRTime"], unit="ms").dt.floor("D")
    counters = log.assign(time=days, cell=log["CellID_1"], rrc_att=9, rrc_succ=9)
    counters[["time", "cell", "rrc_att", "rrc_succ"]].to_csv(
        workspace / "data/raw/kpi/a.csv", index=False
    )
    workspace.repro("poi-features")

    inside = log[log["Longitude"].between(west, east) & log["Latitude"].between(south, north)]
    counts = pd.read_parquet(workspace / "data/validated/poi/samples").query("poi == 'Campus'")
    expected = inside["CellID_1"].astype(str).value_counts().to_dict()
    assert counts.groupby("cell")["samples"].sum().to_dict() == expected
    assert "mdt" in set(pd.read_parquet(workspace / "data/features/poi/periods")["membership"])
