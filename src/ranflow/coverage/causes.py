"""For a POI that is graded low, whether an antenna change can help."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ranflow.coverage.params import Fix

NOTABLE_SIGMA, OVERLOADED_SIGMA = -1.0, -2.0
ADVICE = {
    "outage": "No antenna change will help: a cell is silent. Restore it.",
    "load": "No antenna change will help: its cells are overloaded. Add capacity.",
    "other": "No antenna change is proposed: neither coverage nor load explains its grade.",
    "unknown": "No antenna change is proposed: it has no coverage KPI to judge by.",
}


def cause_of(graded: Mapping[str, Any], settings: Fix) -> str:
    """`coverage`, or a key of `ADVICE`, from a POI's row of standardised KPIs."""
    coverage, load = (
        pd.Series([graded.get(f"z.{name}") for name in names], dtype=float).min()
        for names in (settings.coverage_kpis, settings.load_kpis)
    )
    if graded["silent_cells"]:
        return "outage"
    missed = {target.partition(" ")[0] for target in graded["missed_targets"].split("; ")}
    overloaded = load <= OVERLOADED_SIGMA or missed & set(settings.load_kpis)
    if overloaded and not coverage < min(load, NOTABLE_SIGMA):
        return "load"
    return "unknown" if np.isnan(coverage) else "coverage" if coverage <= NOTABLE_SIGMA else "other"
