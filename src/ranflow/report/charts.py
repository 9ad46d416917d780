"""Plotly charts that work offline. Traces are plain dicts in plotly's own schema."""

import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ranflow.report.pages import TEMPLATES, render

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#000000"]
DASHES = ["solid", "dash", "dot", "dashdot", "longdash"]
SYMBOLS = ["circle", "square", "diamond", "triangle-up", "x", "triangle-down", "star"]
FROM_ZERO: dict[str, Any] = {"yaxis": {"rangemode": "tozero"}}
BY_PERIOD = {"xaxis": {"type": "category", "nticks": 8}, **FROM_ZERO}
MOST_MARKERS = 30
DIGITS = 8
UNITS = {
    **{"db": "dB", "dbm": "dBm", "dbi": "dBi", "deg": "°", "mhz": "MHz"},
    **{unit: unit for unit in ("m", "km", "s", "ms", "ns")},
}


@dataclass(frozen=True)
class Chart:
    """Axis labels carry their units. `layout` adds to plotly's, key by key."""

    title: str
    x_label: str
    y_label: str
    traces: Sequence[Mapping[str, Any]]
    layout: Mapping[str, Any] = field(default_factory=dict)
    caption: str = ""

    @property
    def empty(self) -> bool:
        return not self.traces

    def figure(self) -> dict[str, Any]:
        axes = {
            axis: {"title": {"text": label}, **self.layout.get(axis, {})}
            for axis, label in {"xaxis": self.x_label, "yaxis": self.y_label}.items()
        }
        layout = {"colorway": COLOURS, "height": 340, **self.layout, **axes}
        return _plain({"data": self.traces, "layout": layout})


def chart_page(
    title: str, charts: Sequence[Chart], *, simulated: bool, path: Path | None = None
) -> str:
    """See `render` for `path`."""
    return render(TEMPLATES / "charts.html", path, title=title, charts=charts, simulated=simulated)


def lines(table: pd.DataFrame, x: str, labels: Mapping[str, str]) -> list[dict[str, Any]]:
    """A trace for each labelled column that has a value, told apart by more than its colour."""
    drawn = [name for name in labels if name in table and table[name].notna().any()]
    mode = "lines+markers" if len(table) <= MOST_MARKERS else "lines"
    return [
        {"name": labels[name], "x": table[x], "y": table[name], "mode": mode}
        | {"line": {"dash": dash}, "marker": {"symbol": symbol}}
        for name, dash, symbol in zip(drawn, cycle(DASHES), cycle(SYMBOLS))
    ]


def with_unit(name: str) -> str:
    """`mean_delay_ns` as `mean_delay (ns)`."""
    return re.sub(rf"_({'|'.join(UNITS)})$", lambda found: f" ({UNITS[found[1]]})", name)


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
