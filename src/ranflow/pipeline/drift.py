"""Decides whether a period differs from the training periods more than they do among themselves.

Rows of one period are not independent, so a test that counts them as evidence cries wolf. Here a
period is one observation: a few statistics of each column, each held against a prediction interval
from the training periods, with the false alarm rate shared out among all of them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from ranflow.arrays import Floats, Ints
from ranflow.pipeline import findings as kinds
from ranflow.pipeline.departures import FAR_SIGMA, UsualColumn
from ranflow.pipeline.findings import Finding

UNIT = "unit"
"""The column, if rows have one, that names what each is about. A unit has one row a period."""
LEAST_PERIODS = 4
MOST_NAMED = 10
# However steady the training periods were, a smaller change than these is not worth an alert.
LEAST_SHIFT_SIGMA = 0.25
LEAST_MISSING_SHARE = LEAST_ROW_SHARE = 0.1
LEAST_UNIT_SHARE = 0.01
LEAST_FAR_SHARE = 0.005
LEAST_WORST_LOG = np.log(2.5)
LEAST_ERROR_SHARE = 0.25
# Minutes, percent, thousands and bytes. Bits to bytes alone is too like a very bad week.
UNIT_FACTORS = np.array([60, 100, 1000, 1024, 3600, 8000, 1e6, 8e6])

Role = Literal["input", "summary", "membership", "prediction", "error"]
"""A summary is worked out from the inputs, and a membership is the share of a unit that changed."""
Statistics = dict[tuple[str, str], float]


@dataclass(frozen=True)
class Watched:
    column: str
    role: Role = "input"
    better: Literal["high", "low"] | None = None

    @property
    def bad_sign(self) -> int:
        """Of the change in a few units that is worth an alert. 0 if none is."""
        return 1 if self.role == "membership" else {"high": -1, "low": 1, None: 0}[self.better]


@dataclass(frozen=True)
class Verdict:
    findings: list[Finding]
    severities: dict[str, float]
    """Of each column's largest change, alert or not."""
    note: str = ""
    """Why the findings raise no alert, or why there could be none."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


class Reference:
    """The training periods. `rows` has `period`, the watched columns, and perhaps `UNIT`."""

    def __init__(
        self, rows: pd.DataFrame, watched: Sequence[Watched], false_alarm_rate: float
    ) -> None:
        self.rows, self.watched = rows, [one for one in watched if rows[one.column].count()]
        periods = rows["period"].nunique()
        self._seen = rows[UNIT].value_counts() if UNIT in rows else None
        self._regulars = None if self._seen is None else self._seen.index[self._seen > periods / 2]
        units = self._units(rows)
        self._columns = {
            one.column: UsualColumn(rows[one.column].to_numpy(float), units) for one in self.watched
        }
        parts = (self._statistics(part, own=True) for _, part in rows.groupby("period"))
        self._usual = pd.DataFrame(list(parts))
        self._tail = false_alarm_rate / 2 / max(1, self._usual.shape[1])

    def judge(self, rows: pd.DataFrame) -> Verdict:
        if len(self._usual) < LEAST_PERIODS:
            return Verdict([], {}, f"not judged: that needs {LEAST_PERIODS} training periods")
        now = self._statistics(rows, own=False)
        found, severities = list(self._about_units(rows, now)), {}
        for one in self.watched:
            about = list(self._about_column(one, rows, now))
            severities[one.column] = max(0, *(finding.severity for finding in about))
            # A column's first finding explains the others.
            found += [finding for finding in about if finding.severity > 1][:1]
        return Verdict(kinds.ranked(found), severities)

    def _units(self, rows: pd.DataFrame) -> Ints | None:
        return None if self._seen is None else self._seen.index.get_indexer(rows[UNIT])

    def _strangers(self, rows: pd.DataFrame, *, own: bool) -> tuple[pd.Index, pd.Index]:
        """The usual units that are gone, and the units that no other training period has."""
        new = rows[UNIT][rows[UNIT].map(self._seen).fillna(0) <= own]
        return pd.Index(self._regulars).difference(rows[UNIT]), pd.Index(new)

    def _departures(self, one: Watched, rows: pd.DataFrame, units: Ints, *, own: bool) -> pd.Series:
        values: Floats = rows[one.column].to_numpy(float)
        steps = one.bad_sign * self._columns[one.column].departures(values, units, own=own)
        return pd.Series(steps, rows[UNIT].array).dropna()

    def _statistics(self, rows: pd.DataFrame, *, own: bool) -> Statistics:
        units = self._units(rows)
        found: Statistics = {("rows", "count"): len(rows)}
        if units is not None:
            gone, new = self._strangers(rows, own=own)
            found = {("rows", "gone"): len(gone), ("rows", "new"): len(new)}
        for one in self.watched:
            name, values = one.column, rows[one.column]
            if one.role == "error":  # the few large errors are the ones that count
                found[name, "level"] = values.mean()
                continue
            found[name, "level"] = self._columns[name].level(values.to_numpy(float), units, own=own)
            if one.role == "input":
                found[name, "missing"] = values.isna().mean()
            if units is not None and one.bad_sign:
                steps = self._departures(one, rows, units, own=own)
                found[name, "far"] = (steps > FAR_SIGMA).mean()
                found[name, "worst"] = np.log(np.maximum(steps.max(), FAR_SIGMA))
        return found

    def _severity(
        self, now: Statistics, key: tuple[str, str], least: float, noise: float = 0
    ) -> float:
        """Signed. `noise` is a spread that the statistic has however alike the periods are."""
        usual = self._usual[key].dropna()
        count = len(usual)
        if count < LEAST_PERIODS - 1 or np.isnan(now[key]):
            return 0.0
        reach = -stdtrit(count - 1, self._tail) * max(usual.std(), noise) * np.sqrt(1 + 1 / count)
        if key[1] == "worst":  # a largest value has Gumbel's long tail, not the normal one
            reach *= (np.log(self._tail) + np.euler_gamma) * np.sqrt(6) / np.pi / ndtri(self._tail)
        return round(float((now[key] - usual.mean()) / max(reach, least)), 2)

    def _about_units(self, rows: pd.DataFrame, now: Statistics) -> Iterator[Finding]:
        usual = len(self.rows) / len(self._usual)
        if self._seen is None:
            severity = self._severity(now, ("rows", "count"), LEAST_ROW_SHARE * usual)
            said = f"{len(rows):,} rows, against {usual:,.0f} in a training period"
            yield Finding(
                kinds.SHIFTED if severity > 0 else kinds.DATA_BROKEN, "rows", abs(severity), said
            )
            return
        gone, new = self._strangers(rows, own=False)
        # Where as many have come as gone, nothing is missing: cells were renamed or replaced.
        gone_kind = kinds.CELLS_CHANGED if len(new) >= len(gone) else kinds.DATA_BROKEN
        for key, kind, names in [("gone", gone_kind, gone), ("new", kinds.CELLS_CHANGED, new)]:
            severity = self._severity(now, ("rows", key), LEAST_UNIT_SHARE * usual)
            said = f"{len(names):,} units are {key}, of {usual:,.0f} in a training period"
            yield Finding(kind, f"units {key}", severity, said, tuple(sorted(names)[:MOST_NAMED]))

    def _about_column(self, one: Watched, rows: pd.DataFrame, now: Statistics) -> Iterator[Finding]:
        name, values, before = one.column, rows[one.column], self.rows[one.column]
        if one.role == "error":
            severity = self._severity(now, (name, "level"), LEAST_ERROR_SHARE * before.mean())
            said = f"{name} averages {values.mean():.3g}, against {before.mean():.3g} in training"
            yield Finding(kinds.MODEL_STALE, name, severity, said)
            return
        if one.role == "input":
            severity = self._severity(now, (name, "missing"), LEAST_MISSING_SHARE)
            shares = values.isna().mean(), before.isna().mean()
            said = (
                f"{name} is missing in {shares[0]:.0%} of rows, against {shares[1]:.0%} in training"
            )
            yield Finding(kinds.DATA_BROKEN, name, severity, said)

        shift, usual = self._severity(now, (name, "level"), LEAST_SHIFT_SIGMA), self._columns[name]
        said = (
            f"{name} {'rose' if shift > 0 else 'fell'}: median {values.median():.5g}, "
            f"against {usual.median:.5g} in training"
        )
        yield Finding(_kind_of_shift(one, values, usual, rose=shift > 0), name, abs(shift), said)

        if (name, "far") in now and (units := self._units(rows)) is not None:
            steps = self._departures(one, rows, units, own=False)
            far = steps[steps > FAR_SIGMA].sort_values(ascending=False)
            # Counting is noisy, and the few training periods may have been lucky.
            noise = np.sqrt(self._usual[name, "far"].mean() * len(steps) + 0.25) / max(
                len(steps), 1
            )
            severity = max(
                self._severity(now, (name, "far"), LEAST_FAR_SHARE, noise),
                self._severity(now, (name, "worst"), LEAST_WORST_LOG),
            )
            side = "above" if one.bad_sign > 0 else "below"
            said = (
                f"{name} is far {side} its own usual value in {len(far):,} of {len(steps):,} units"
            )
            kind = kinds.CELLS_CHANGED if one.role == "membership" else kinds.NETWORK_WORSE
            yield Finding(kind, name, severity, said, tuple(far.index[:MOST_NAMED]))


def _kind_of_shift(one: Watched, values: pd.Series, usual: UsualColumn, *, rose: bool) -> str:
    if one.role == "membership":
        return kinds.CELLS_CHANGED
    if one.role == "input" and values.count() > 1 and (values.dropna() == 0).all():
        return kinds.DATA_BROKEN
    ratio = values.median() / usual.median if usual.median else 0
    rescaled = ratio > 0 and np.isclose(max(ratio, 1 / ratio), UNIT_FACTORS, rtol=0.2).any()
    if one.role == "input" and (rescaled or (usual.constant and usual.median == 0)):
        return kinds.UNIT_CHANGED
    if not one.better:
        return kinds.SHIFTED
    return kinds.NETWORK_BETTER if rose == (one.better == "high") else kinds.NETWORK_WORSE
