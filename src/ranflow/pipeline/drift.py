"""Decides whether a period differs from the training periods more than they do among themselves.

Rows of one period are not independent, so a test that counts them as evidence cries wolf. Here a
period is one observation: a few statistics of each column, each held against a prediction interval
from the training periods, with the false alarm rate shared out among all of them.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from ranflow.arrays import Floats

LEAST_PERIODS = 4
# However steady the training periods were, a smaller change than these is not worth an alert.
LEAST_SHIFT_SIGMA = 0.25
LEAST_MISSING_SHARE = 0.1
LEAST_ROW_SHARE = 0.1
LEAST_ERROR_SHARE = 0.25

Role = Literal["input", "prediction", "error"]


@dataclass(frozen=True)
class Watched:
    column: str
    role: Role = "input"
    better: Literal["high", "low"] | None = None


@dataclass(frozen=True)
class Finding:
    kind: str
    column: str
    severity: float
    """The change as a multiple of the largest that would pass. Above 1 is an alert."""
    message: str


@dataclass(frozen=True)
class Verdict:
    findings: list[Finding]
    severities: dict[str, float]
    """Of each column's shift, alert or not."""
    note: str = ""
    """Why the findings raise no alert, or why there could be none."""

    def to_json(self) -> dict[str, Any]:
        return {
            "alert": bool(self.findings) and not self.note,
            "findings": [asdict(finding) for finding in self.findings],
            "note": self.note,
        }


class Reference:
    """The training periods. `rows` has `period` and the watched columns."""

    def __init__(
        self, rows: pd.DataFrame, watched: Sequence[Watched], false_alarm_rate: float
    ) -> None:
        self.rows = rows
        self.watched = [one for one in watched if rows[one.column].notna().any()]
        self._sorted = {one.column: np.sort(rows[one.column].dropna()) for one in self.watched}
        self._usual = pd.DataFrame([self._statistics(part) for _, part in rows.groupby("period")])
        self._tail = false_alarm_rate / 2 / max(1, self._usual.shape[1])

    def judge(self, rows: pd.DataFrame) -> Verdict:
        if len(self._usual) < LEAST_PERIODS:
            return Verdict([], {}, f"not judged: that needs {LEAST_PERIODS} training periods")
        now = self._statistics(rows)
        usual_rows = self._usual["rows"].mean()
        severity = abs(self._severity("rows", now, LEAST_ROW_SHARE * usual_rows))
        said = f"{len(rows):,} rows, against {usual_rows:,.0f} in a training period"
        findings, severities = [Finding("population changed", "rows", severity, said)], {}

        for one in self.watched:
            name, values = one.column, rows[one.column]
            if one.role == "input":
                severity = self._severity(f"{name} missing", now, LEAST_MISSING_SHARE)
                said = (
                    f"{name} is missing in {values.isna().mean():.0%} of rows, against "
                    f"{self.rows[name].isna().mean():.0%} in training"
                )
                findings.append(Finding("data missing", name, severity, said))
            if one.role == "error":
                least = LEAST_ERROR_SHARE * self.rows[name].mean()
                shift, average = max(self._severity(f"{name} level", now, least), 0), "mean"
            else:
                shift, average = self._severity(f"{name} level", now, LEAST_SHIFT_SIGMA), "median"
            severities[name] = abs(shift)
            said = (
                f"{name} {'rose' if shift > 0 else 'fell'}: {average} {values.agg(average):.5g}, "
                f"against {self.rows[name].agg(average):.5g} in training"
            )
            findings.append(Finding(_kind(one, rose=shift > 0), name, abs(shift), said))
        alerts = [finding for finding in findings if finding.severity > 1]
        return Verdict(sorted(alerts, key=lambda finding: -finding.severity), severities)

    def _statistics(self, rows: pd.DataFrame) -> dict[str, float]:
        statistics = {"rows": float(len(rows))}
        for one in self.watched:
            values = rows[one.column]
            level = values.dropna()
            if one.role != "error":  # the few large errors are the ones that count
                level = pd.Series(_normal_scores(self._sorted[one.column], level.to_numpy()))
            statistics[f"{one.column} level"] = level.mean()
            if one.role == "input":
                statistics[f"{one.column} missing"] = values.isna().mean()
        return statistics

    def _severity(self, statistic: str, now: dict[str, float], least: float) -> float:
        usual = self._usual[statistic].dropna()
        count = len(usual)
        if count < LEAST_PERIODS - 1 or np.isnan(now[statistic]):
            return 0.0
        reach = -stdtrit(count - 1, self._tail) * usual.std() * np.sqrt(1 + 1 / count)
        return round(float((now[statistic] - usual.mean()) / max(reach, least)), 2)


def _normal_scores(reference: Floats, values: Floats) -> Floats:
    """Each value's rank among the reference's, in σ, so that one wild row moves a mean little."""
    ranks = np.searchsorted(reference, values, "left") + np.searchsorted(reference, values, "right")
    scores: Floats = ndtri((ranks / 2 + 0.5) / (len(reference) + 1))
    return scores


def _kind(watched: Watched, *, rose: bool) -> str:
    if watched.role == "error":
        return "model error rose"
    if watched.role == "prediction" or not watched.better:
        return f"{watched.role} shifted"
    return "network better" if rose == (watched.better == "high") else "network worse"
