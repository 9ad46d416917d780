"""Evidently's drift table, made of its own widgets and filled with ranflow's scores.

Its `DataDriftPreset` gives the same table in about a second, most of it spent on correlations that
are never shown and on checking plotly figures. This takes milliseconds.
"""

import sys
from collections.abc import Mapping
from importlib.util import find_spec, module_from_spec
from typing import Any

import numpy as np
import pandas as pd

from ranflow.arrays import Floats

BINS = 20
DASHBOARD = "drift_table"
COLOURS = {"reference": "#4d4d4d", "current": "#ed0400"}  # Evidently's own


def evidently_page(
    reference: pd.DataFrame, current: pd.DataFrame, severities: Mapping[str, float]
) -> str:
    """Without Evidently's script and font. It puts the columns' names into a script unescaped."""
    _skip_evidentlys_init()
    from evidently.legacy.model.dashboard import DashboardInfo
    from evidently.legacy.renderers import html_widgets as widgets
    from evidently.legacy.utils.dashboard import TemplateParams, file_html_template

    sides = [("reference", reference), ("current", current)]
    rows, charts = [], {}
    for number, name in enumerate(sorted(severities, key=lambda name: -severities[name])):
        edges, shares = _histograms({side: one[name].to_numpy(float) for side, one in sides})
        chart = widgets.plotly_data(title="", **_bars(edges, shares))
        chart.id = f"chart_{number}"  # in place of a random one
        charts[chart.id] = chart.dict()
        fields = {
            "column": name,
            **{side: {"x": edges.tolist(), "y": one} for side, one in shares.items()},
            "drift": "Detected" if severities[name] > 1 else "Not Detected",
            "score": severities[name],
        }
        details = widgets.RowDetails().with_part("DATA DISTRIBUTION", chart)
        rows.append(widgets.RichTableDataRow(fields, details))

    histograms = [
        widgets.ColumnDefinition(
            f"{side.title()} Distribution",
            side,
            widgets.ColumnType.HISTOGRAM,
            options={"xField": "x", "yField": "y", "color": colour},
        )
        for side, colour in COLOURS.items()
    ]
    drifted = sum(severity > 1 for severity in severities.values())
    table = widgets.rich_table_data(
        title=f"Drift is detected for {drifted / len(rows):.0%} of columns "
        f"({drifted} out of {len(rows)}).",
        columns=[
            widgets.ColumnDefinition("Column", "column"),
            *histograms,
            widgets.ColumnDefinition("Data Drift", "drift"),
            widgets.ColumnDefinition("Drift Score", "score"),
        ],
        data=rows,
    )
    table.id, table.additionalGraphs = DASHBOARD, []
    dashboard = DashboardInfo(name="Report", widgets=[table])
    params = TemplateParams(DASHBOARD, dashboard, charts, embed_font=False, embed_lib=False)
    return str(file_html_template(params))


def _histograms(columns: Mapping[str, Floats]) -> tuple[Floats, dict[str, list[float]]]:
    """Each one's percentage of rows in bins that they share, so that a shift shows at a glance."""
    finite = {side: one[np.isfinite(one)] for side, one in columns.items()}
    both = np.concatenate(list(finite.values()))
    low, high = (both.min(), both.max()) if len(both) else (0, 0)
    margin = max(abs(low), 1) / 2 * np.isclose(low, high, rtol=1e-9, atol=0)
    span = (low - margin, high + margin)
    shares = {
        side: (100 * np.histogram(one, BINS, span)[0] / max(len(one), 1)).round(3).tolist()
        for side, one in finite.items()
    }
    return np.linspace(*span, BINS + 1), shares


def _bars(edges: Floats, shares: Mapping[str, list[float]]) -> dict[str, Any]:
    middles = ((edges[:-1] + edges[1:]) / 2).tolist()
    bars = [
        {"type": "bar", "name": side, "x": middles, "y": one, "marker": {"color": COLOURS[side]}}
        for side, one in shares.items()
    ]
    return {"data": bars, "layout": {"yaxis": {"title": {"text": "Percent of rows"}}}}


def _skip_evidentlys_init() -> None:
    """Its `__init__` takes 5 s to import a web server, NLTK and much else that draws nothing.

    This lets its submodules be imported alone. `__init__` still runs once anything asks for a name
    of its own, such as `from evidently import Report`.
    """
    if "evidently" in sys.modules or not (spec := find_spec("evidently")):
        return
    package = sys.modules["evidently"] = module_from_spec(spec)

    def after_init(name: str) -> object:
        del vars(package)["__getattr__"]
        assert spec.loader
        spec.loader.exec_module(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = after_init
