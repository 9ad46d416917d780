import numpy as np
import pandas as pd

from ranflow.report.charts import Chart, chart_page
from ranflow.report.drift_page import drift_page

HOSTILE = "</script><script>alert(1)</script>"


def page(current):
    finding = {"kind": "input shifted", "message": HOSTILE, "severity": 2}
    finding |= {"ongoing": False, "where": [HOSTILE], "advice": ""}
    summary = {"period": "P", "simulated": True, "alert": True, "note": "", "findings": [finding]}
    reference = pd.DataFrame({HOSTILE: np.arange(50.0), "b": 1.0})
    return drift_page(summary, reference, reference.assign(**current), {HOSTILE: 2.0, "b": 0.0})


def test_names_stay_text_and_pages_are_repeatable():
    drawn = page({})
    assert "<script>alert" not in drawn
    assert "Simulated data" in drawn
    assert "(1 out of 2)" in drawn  # Evidently shows ranflow's verdict
    assert drawn.encode() == page({}).encode()


def test_empty_columns_still_give_a_page():
    assert "(1 out of 1)" in page({"b": np.nan})
    assert "Alert" in page({"b": np.nan, HOSTILE: np.nan})


def test_chart_text_stays_text():
    chart = Chart(HOSTILE, HOSTILE, "y", [{"name": HOSTILE, "y": np.array([1.5, np.nan])}])
    drawn = chart_page(HOSTILE, [chart], simulated=False)
    assert "<script>alert" not in drawn
    assert "\\u003c" not in drawn.partition("<figure")[2].partition("</figure>")[0]
    assert "[1.5, null]" in drawn
