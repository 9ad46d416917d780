"""Evidently's drift report, under ranflow's verdict and safe to open."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ranflow.report.evidently_table import evidently_page
from ranflow.report.pages import TEMPLATES, render

# Evidently only draws, and a histogram of this many rows looks like one of them all.
DRAWN_ROWS = 5000


def drift_page(
    summary: Mapping[str, Any],
    reference: pd.DataFrame,
    current: pd.DataFrame,
    severities: Mapping[str, float],
    path: Path | None = None,
) -> str:
    """Equal arguments give equal text. Columns are those of `severities`. `path` is `render`'s."""
    # An empty column has nothing to draw, and Evidently puts names into its script unescaped.
    drawn = {name: re.sub(r"[^\w .%-]", "_", name) for name in severities if current[name].count()}
    page = ""
    if drawn:
        reference, current = [
            frame[list(drawn)].iloc[:: 1 + len(frame) // DRAWN_ROWS].rename(columns=drawn)
            for frame in (reference, current)
        ]
        page = evidently_page(
            reference, current, {safe: severities[name] for name, safe in drawn.items()}
        )
    # Of Evidently's scripts, the first holds the data and the last draws it.
    scripts = re.findall(r"<script>(.*?)</script>", page, re.DOTALL)
    data, draw = scripts[:1] + scripts[-1:] or ["", ""]
    root = re.search(r"root_\w+", draw)
    return render(
        TEMPLATES / "drift.html", path, **summary, data=data, draw=draw, root=root and root[0]
    )
