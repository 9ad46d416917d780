"""The latest period's POIs, beside their grades before and the coverage track's fixes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ranflow.pipeline.files import read_json
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.periods import period_file
from ranflow.poi import paths

FIXES = Path("reports/coverage/fixes")
EFFECTS = ("served_before", "served_after", "lost_elsewhere_ha", "gained_elsewhere_ha")


@dataclass(frozen=True)
class Latest:
    period: str
    previous: str
    """Empty if there is none."""
    rows: pd.DataFrame
    """The predict stage's, worst first, with `previous_grade`, the score's `change`, and `fix`."""
    fixes: list[dict[str, Any]]
    """Of the antenna changes: the `poi`, the `page` of maps, and the `EFFECTS`."""

    @classmethod
    def read(cls, periods: Sequence[str]) -> "Latest":
        *_, previous, period = ["", *periods]
        rows = read_frame(period_file(paths.PREDICTED, period))
        before = read_frame(period_file(paths.PREDICTED, previous)) if previous else rows[:0]
        before, fixes = before.set_index("poi").reindex(rows["poi"]), _fixes(period)
        rows = rows.assign(
            name=rows["name"].where(rows["name"] != rows["poi"]).astype("str"),
            previous_grade=before["grade"].array,
            change=rows["score"] - before["score"].to_numpy(),
            fix=rows["poi"].map({one["poi"]: one["advice"] for one in fixes}).astype("str"),
        )
        planned = [
            {"poi": one["poi"], "page": FIXES / one["page"], **{key: one[key] for key in EFFECTS}}
            for one in fixes
            if one.get("page")
        ]
        rows = rows.sort_values("score", kind="stable", ignore_index=True)
        return cls(period, previous, rows, planned)

    @property
    def noun(self) -> str:
        """What is graded."""
        sources = set(self.rows["membership"].dropna())
        return sources.pop() if sources in ({"cell"}, {"site"}) else "POI"

    @property
    def low(self) -> pd.DataFrame:
        return self.rows[self.rows["grade"] == "low"]

    @property
    def silent(self) -> pd.DataFrame:
        return self.rows[self.rows["silent_cells"] != ""]


def _fixes(period: str) -> list[dict[str, Any]]:
    path = FIXES / "summary.json"
    summary = read_json(path) if path.exists() else {}
    return list(summary["pois"]) if summary.get("period") == period else []
