import shutil

import pandas as pd
import pytest

from ranflow.poi import sums
from ranflow.workspace.params import load_params
from tests.poi.small import grades
from tests.workspaces import params_in_manual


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
