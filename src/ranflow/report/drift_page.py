"""Evidently's drift report, under ranflow's verdict and safe to open."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ranflow.report.pages import TEMPLATES, render

# Evidently only draws, and a histogram of this many rows looks like one of them all.
DRAWN_ROWS = 5000

_RANDOM_ID = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=metric_)[0-9a-f]{32}|(?<=\")[0-9a-f]{32}(?=\")"
)


def drift_page(
    summary: Mapping[str, Any],
    reference: pd.DataFrame,
    current: pd.DataFrame,
    severities: Mapping[str, float],
    path: Path | None = None,
) -> str:
    """Equal arguments give equal text. Columns are those of `severities`. `path` is `render`'s."""
    # Evidently raises on an empty column, and puts names into its script unescaped.
    drawn = {name: re.sub(r"[^\w .%-]", "_", name) for name in severities if current[name].count()}
    page = ""
    if drawn:
        reference, current = [
            frame[list(drawn)].iloc[:: 1 + len(frame) // DRAWN_ROWS].rename(columns=drawn)
            for frame in (reference, current)
        ]
        page = _evidently_page(
            reference, current, {safe: severities[name] for name, safe in drawn.items()}
        )
    # Of Evidently's scripts, the first holds the data and the last draws it.
    scripts = re.findall(r"<script>(.*?)</script>", page, re.DOTALL)
    ids: dict[str, str] = {}
    data, draw = (
        _RANDOM_ID.sub(lambda found: ids.setdefault(found[0], f"id{len(ids)}"), script)
        for script in (scripts[:1] + scripts[-1:] or ["", ""])
    )
    root = re.search(r"root_\w+", draw)
    return render(
        TEMPLATES / "drift.html", path, **summary, data=data, draw=draw, root=root and root[0]
    )


def _evidently_page(
    reference: pd.DataFrame, current: pd.DataFrame, severities: Mapping[str, float]
) -> str:
    # Evidently takes seconds to import, and most runs find their pages in the cache.
    from evidently import DataDefinition, Dataset, Report
    from evidently.legacy.calculations.stattests import StatTest, register_stattest
    from evidently.legacy.core import ColumnType
    from evidently.presets import DataDriftPreset
    from plotly.io import templates

    templates.default = "none"  # the usual one is copied into every chart, at 0.8 MB a page

    def verdict(_: pd.Series, column: pd.Series, __: object, limit: float) -> tuple[float, bool]:
        return severities[column.name], severities[column.name] > limit

    class DriftTable(DataDriftPreset):
        def generate_metrics(self, context: Any) -> list[Any]:
            return []  # the preset's own metrics would triple the time and never be drawn

        def render(self, context: Any, child_widgets: Any = None) -> list[Any]:
            return [super().render(context, child_widgets)[-1]]

    test = StatTest("ranflow", "change / largest usual", [ColumnType.Numerical], 1.0)
    register_stattest(test, verdict)
    definition = DataDefinition(numerical_columns=list(current))
    datasets = [
        Dataset.from_pandas(frame.reset_index(drop=True), definition)
        for frame in (current, reference)
    ]
    with np.errstate(invalid="ignore"):  # it correlates the columns, and one may be constant
        snapshot = Report([DriftTable(method=test.name)]).run(*datasets)
    return str(snapshot.get_html_str(as_iframe=False))
