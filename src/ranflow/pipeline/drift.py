"""Decides whether a period differs from the training periods more than they do among themselves.

Rows of one period are not independent, so a test that counts them as evidence cries wolf. Here a
period is one observation: a few statistics of each column, each held against a prediction interval
from the training periods, with the false alarm rate shared out among all of them.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from ranflow.arrays import Floats
from ranflow.pipeline import findings as kinds
from ranflow.pipeline.departures import FAR_SIGMA, UsualColumn
from ranflow.pipeline.files import json_bytes
from ranflow.pipeline.findings import MOST_NAMED, Finding
from ranflow.pipeline.frames import parquet_bytes, positions_in, read_frame
from ranflow.pipeline.store import pack, unpack

UNIT = "unit"
"""The column, if rows have one, that names what each is about. A unit has one row a period."""
LEAST_PERIODS = 4
MEMBERS = ("about", "columns", "seen", "usual")
# However steady the training periods were, a smaller change than these is not worth an alert.
LEAST_SHIFT_SIGMA = 0.25
LEAST_MISSING_SHARE = LEAST_ROW_SHARE = 0.1
LEAST_UNIT_SHARE = 0.01
# Fewer units than both of these may be one site that is down or closed, and so send no rows.
LEAST_REGION_UNITS, LEAST_REGION_SHARE = 10, 0.25
LEAST_FAR_SHARE = 0.005
LEAST_WORST_LOG = np.log(2.5)
LEAST_ERROR_SHARE = 0.25
# Minutes, percent, thousands and bytes. Bits to bytes alone is too like a very bad week.
UNIT_FACTORS = np.array([60, 100, 1000, 1024, 3600, 8000, 1e6, 8e6])

Role = Literal["input", "summary", "membership", "prediction", "error"]
"""A summary is worked out from the inputs, and a membership is the share of a unit that changed."""
Statistics = dict[str, float]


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


@dataclass(frozen=True)
class _Period:
    """One period's rows, held against the training periods."""

    rows: pd.DataFrame
    statistics: Statistics
    steps: dict[str, Floats]
    """Each row's departure from its unit's usual value, where more is worse."""
    strangers: dict[str, pd.Series]
    """The usual units that are `gone`, and the `new` ones that no other training period has."""


@dataclass(frozen=True)
class Reference:
    """All that judging needs of the training periods, which is much less than their rows."""

    watched: Sequence[Watched]
    false_alarm_rate: float
    columns: Mapping[str, UsualColumn]
    seen: pd.DataFrame
    """Each `UNIT`, and the number of `periods` that have it. Empty where rows have no units."""
    periods: int
    usual: pd.DataFrame
    """The statistics of each training period."""

    @classmethod
    def of(cls, rows: pd.DataFrame, watched: Sequence[Watched], false_alarm_rate: float) -> Self:
        """`rows` has `period`, the watched columns, and perhaps `UNIT`."""
        watched = [one for one in watched if rows[one.column].count()]
        codes, names = pd.factorize(rows.get(UNIT, pd.Series()).astype("str"))
        seen = pd.DataFrame({UNIT: names, "periods": np.bincount(codes)})
        units = codes if UNIT in rows else None
        columns = {
            one.column: UsualColumn.of(rows[one.column].to_numpy(float), units) for one in watched
        }
        places = rows.groupby("period").indices.values()
        draft = cls(watched, false_alarm_rate, columns, seen, len(places), pd.DataFrame())
        usual = [draft._period(rows.take(one), own=True).statistics for one in places]
        return replace(draft, usual=pd.DataFrame(usual))

    def to_members(self) -> dict[str, bytes]:
        arrays = {str(number): one.arrays for number, one in enumerate(self.columns.values())}
        about = {"watched": [*map(asdict, self.watched)], "rate": self.false_alarm_rate}
        tables = [parquet_bytes(self.seen), parquet_bytes(self.usual)]
        return dict(zip(MEMBERS, [json_bytes(about), pack(arrays), *tables], strict=True))

    @classmethod
    def from_members(cls, about: bytes, columns: bytes, seen: bytes, usual: bytes) -> Self:
        settings, arrays, table = json.loads(about), unpack(columns), read_frame(usual)
        watched = [Watched(**one) for one in settings["watched"]]
        usuals = {one.column: UsualColumn(arrays[str(i)]) for i, one in enumerate(watched)}
        return cls(watched, settings["rate"], usuals, read_frame(seen), len(table), table)

    def judge(self, rows: pd.DataFrame, known: Sequence[Finding] = ()) -> Verdict:
        """`known` is what the track has found by other means."""
        if self.periods < LEAST_PERIODS:
            note = f"{kinds.NOT_JUDGED}: that needs {LEAST_PERIODS} training periods"
            return Verdict([], {}, note)
        now = self._period(rows, own=False)
        found, severities = [*known, *self._about_units(now)], {}
        for one in self.watched:
            about = list(self._about_column(one, now))
            severities[one.column] = max(0, *(finding.severity for finding in about))
            # A column's first finding explains the others.
            found += [finding for finding in about if finding.severity > 1][:1]
        return Verdict(kinds.ranked(found), severities)

    def _period(self, rows: pd.DataFrame, *, own: bool) -> _Period:
        units, strangers = None, {}
        if len(self.seen):
            names, periods = rows[UNIT].astype("str"), self.seen["periods"].to_numpy()
            units = positions_in(self.seen[UNIT], names)
            absent = np.isin(np.arange(len(periods)), units, invert=True)
            strangers = {
                "gone": self.seen[UNIT][absent & (periods > self.periods / 2)],
                "new": names[np.append(periods, 0)[units] <= own],
            }
        found: Statistics = {"rows": len(rows)} | {key: len(one) for key, one in strangers.items()}
        steps = {}
        for one in self.watched:
            name, values = one.column, rows[one.column].to_numpy(float)
            if one.role == "error":  # the few large errors are the ones that count
                found[f"level of {name}"] = rows[name].mean()
                continue
            departures = self.columns[name].departures(values, units, own=own)
            found[f"level of {name}"] = departures.level
            if one.role == "input":
                found[f"missing in {name}"] = np.isnan(values).mean()
            if units is not None and one.bad_sign:
                steps[name] = one.bad_sign * departures.steps
                known = pd.Series(steps[name][~np.isnan(steps[name])])
                found[f"far in {name}"] = (known > FAR_SIGMA).mean()
                found[f"worst in {name}"] = np.log(np.maximum(known.max(), FAR_SIGMA))
        return _Period(rows, found, steps, strangers)

    def _severity(self, now: _Period, key: str, least: float, noise: float = 0) -> float:
        """Signed. `noise` is a spread that the statistic has however alike the periods are."""
        usual, value = self.usual[key].to_numpy(float), now.statistics[key]
        usual = usual[~np.isnan(usual)]
        if len(usual) < LEAST_PERIODS - 1 or np.isnan(value):
            return 0.0
        tests = self.usual.shape[1] - bool(now.strangers)  # units are counted in place of rows
        tail = self.false_alarm_rate / 2 / tests
        reach = prediction_reach(usual, tail, noise)
        if key.startswith("worst"):  # a largest value has Gumbel's long tail, not the normal one
            reach *= (np.log(tail) + np.euler_gamma) * np.sqrt(6) / np.pi / ndtri(tail)
        return round(float((value - usual.mean()) / max(reach, least)), 2)

    def _about_units(self, now: _Period) -> Iterator[Finding]:
        usual = self.usual["rows"].mean()
        if not now.strangers:
            severity = self._severity(now, "rows", LEAST_ROW_SHARE * usual)
            said = f"{len(now.rows):,} rows, against {usual:,.0f} in a training period"
            yield Finding(
                kinds.SHIFTED if severity > 0 else kinds.DATA_BROKEN, "rows", abs(severity), said
            )
        for key, names in now.strangers.items():
            # Where as many have come as gone, nothing is missing: cells were renamed or replaced.
            lost = len(names) > len(now.strangers["new"])
            lost &= len(names) >= min(LEAST_REGION_UNITS, LEAST_REGION_SHARE * usual)
            severity = self._severity(now, key, LEAST_UNIT_SHARE * usual)
            units = "1 unit is" if len(names) == 1 else f"{len(names):,} units are"
            said = f"{units} {key}, of {usual:,.0f} in a training period"
            kind = kinds.DATA_BROKEN if lost else kinds.CELLS_CHANGED
            yield Finding(kind, f"units {key}", severity, said, tuple(sorted(names)[:MOST_NAMED]))

    def _about_column(self, one: Watched, now: _Period) -> Iterator[Finding]:
        name, values, usual = one.column, now.rows[one.column], self.columns[one.column]
        if one.role == "error":
            severity = self._severity(now, f"level of {name}", LEAST_ERROR_SHARE * usual.mean)
            said = f"{name} averages {values.mean():.3g}, against {usual.mean:.3g} in training"
            yield Finding(kinds.MODEL_STALE, name, severity, said)
            return
        if one.role == "input":
            severity = self._severity(now, key := f"missing in {name}", LEAST_MISSING_SHARE)
            said = (
                f"{name} is missing in {now.statistics[key]:.0%} of rows, "
                f"against {usual.missing_share:.0%} in training"
            )
            yield Finding(kinds.DATA_BROKEN, name, severity, said)

        shift, median = self._severity(now, f"level of {name}", LEAST_SHIFT_SIGMA), values.median()
        figures = f"median {median:.5g}, against {usual.median:.5g}"
        if not (median - usual.median) * shift > 0:  # as in a column that is mostly 0
            figures = f"mean {values.mean():.5g}, against {usual.mean:.5g}"
        said = f"{name} {'rose' if shift > 0 else 'fell'}: {figures} in training"
        kind = _kind_of_shift(one, values, median, usual, rose=shift > 0)
        yield Finding(kind, name, abs(shift), said)
        if name in now.steps:
            yield self._about_few(one, now)

    def _about_few(self, one: Watched, now: _Period) -> Finding:
        name, steps = one.column, now.steps[one.column]
        judged, far = np.count_nonzero(~np.isnan(steps)), np.flatnonzero(steps > FAR_SIGMA)
        # Counting is noisy, and the few training periods may have been lucky.
        noise = np.sqrt(self.usual[f"far in {name}"].mean() * judged + 0.25) / max(judged, 1)
        severity = max(
            self._severity(now, f"far in {name}", LEAST_FAR_SHARE, noise),
            self._severity(now, f"worst in {name}", LEAST_WORST_LOG),
        )
        side = "above" if one.bad_sign > 0 else "below"
        said = f"{name} is far {side} its own usual value in {len(far):,} of {judged:,} units"
        kind = kinds.CELLS_CHANGED if one.role == "membership" else kinds.NETWORK_WORSE
        worst = far[np.argsort(-steps[far], kind="stable")[:MOST_NAMED]]
        sizes = tuple((steps[worst] / FAR_SIGMA).round(1).tolist())
        return Finding(kind, name, severity, said, tuple(now.rows[UNIT].iloc[worst]), sizes)


def prediction_reach(usual: Floats, tail: float, noise: float = 0) -> float:
    """How far above the mean of `usual` one more value lies with probability `tail`."""
    count = len(usual)
    return float(-stdtrit(count - 1, tail) * max(usual.std(ddof=1), noise) * np.sqrt(1 + 1 / count))


def _kind_of_shift(
    one: Watched, values: pd.Series, median: float, usual: UsualColumn, *, rose: bool
) -> str:
    if one.role == "membership":
        return kinds.CELLS_CHANGED
    if one.role == "input" and median == 0 and values.count() > 1 and not values.any():
        return kinds.DATA_BROKEN
    ratio = median / usual.median if usual.median else 0
    rescaled = ratio > 0 and np.isclose(max(ratio, 1 / ratio), UNIT_FACTORS, rtol=0.2).any()
    if one.role == "input" and (rescaled or (usual.constant and usual.median == 0)):
        return kinds.UNIT_CHANGED
    if not one.better:
        return kinds.SHIFTED
    return kinds.NETWORK_BETTER if rose == (one.better == "high") else kinds.NETWORK_WORSE
