"""Pages of plotly charts that work offline. Traces are plain dicts in plotly's own schema."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np

from ranflow.report.pages import render

SCRIPT = "plotly.min.js"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#000000"]
DIGITS = 8


@dataclass(frozen=True)
class Chart:
    """Axis labels carry their units. `layout` adds to plotly's, key by key."""

    title: str
    x_label: str
    y_label: str
    traces: Sequence[Mapping[str, Any]]
    layout: Mapping[str, Any] = field(default_factory=dict)
    caption: str = ""


def chart_script() -> bytes:
    """What every page of charts expects to find as `SCRIPT` in its own folder."""
    return Path(
        str(distribution("plotly").locate_file(f"plotly/package_data/{SCRIPT}"))
    ).read_bytes()


def chart_page(title: str, charts: Sequence[Chart], *, simulated: bool) -> str:
    figures = [_plain({"data": chart.traces, "layout": _layout(chart)}) for chart in charts]
    return render(
        "charts.html",
        title=title,
        charts=charts,
        figures=figures,
        script=SCRIPT,
        simulated=simulated,
    )


def _layout(chart: Chart) -> dict[str, Any]:
    axes = {
        axis: {"title": {"text": label}, "automargin": True, **chart.layout.get(axis, {})}
        for axis, label in {"xaxis": chart.x_label, "yaxis": chart.y_label}.items()
    }
    legend = {"orientation": "h", "y": 1.02, "yanchor": "bottom"}
    common = {"colorway": COLOURS, "height": 400, "margin": {"t": 30, "r": 20}, "legend": legend}
    return {**common, **chart.layout, **axes}


def _plain(value: Any) -> Any:
    """JSON's types. Text is escaped, because plotly reads tags in it."""
    if isinstance(value, str):
        return html.escape(value, quote=False)
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, float | np.floating):
        return float(f"{value:.{DIGITS}g}") if np.isfinite(value) else None
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return [_plain(item) for item in value] if isinstance(value, Sequence) else value
