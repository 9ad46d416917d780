"""Forecasts and rolling backtests of one series, as tables."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ranflow.arrays import Floats
from ranflow.channel import models
from ranflow.channel.forecaster import BRIDGE, Forecaster
from ranflow.channel.metrics import scores
from ranflow.channel.names import NEVER_NEGATIVE
from ranflow.channel.params import ChannelParams, ModelName
from ranflow.channel.steps import NO_ROW, Steps, steps_of, why_unfit
from ranflow.errors import InputError

MODELS: tuple[str, ...] = get_args(ModelName)
MOST_STEPS = 2_000_000


@dataclass(frozen=True)
class Trace:
    """One series on even steps, and the settings to forecast it by."""

    name: str
    values: Floats
    time_s: Floats
    steps: Steps
    params: ChannelParams
    seed: int
    where: str

    @classmethod
    def of(
        cls,
        values: ArrayLike,
        snapshots: pd.DataFrame | None = None,
        params: ChannelParams | None = None,
        *,
        training_rows: int | None = None,
        seed: int = 0,
        where: str = "the series",
    ) -> "Trace":
        """`snapshots` has each value's `time_s`. Without it they are evenly spaced."""
        column, params = pd.Series(values, dtype=float), (params or ChannelParams()).with_preset()
        if not 0 < len(column) <= MOST_STEPS:
            cause = f"it has {len(column):,} values, and ranflow takes 1 to {MOST_STEPS:,}"
            raise InputError(where, cause, "Split it, or give one with values.")
        if snapshots is None:
            snapshots = pd.DataFrame({"snapshot": range(len(column))})
        if len(snapshots) != len(column):
            raise ValueError(f"{len(snapshots)} snapshots do not match {len(column)} values")
        steps = steps_of(snapshots, training_rows or params.training_window.of(len(column)), where)
        time_s = steps.of(snapshots.reindex(columns=["time_s"])["time_s"])
        values = steps.of(column.where(np.isfinite(column)))
        return cls(str(column.name or "value"), values, time_s, steps, params, seed, where)

    def backtest(self, horizon: int = 1, model: str | None = None) -> pd.DataFrame:
        """Each row after the training window, with what was forecast `horizon` steps before."""
        model = model or self.params.forecast.model
        # The first forecast is made before the window ends, and the model may know no more.
        forecaster = self.forecaster([model], self.steps.cut - horizon + 1, horizon)
        return self.tested(forecaster, model, horizon)

    def forecast(self, horizon: int = 1, model: str | None = None) -> pd.DataFrame:
        """The next `horizon` steps. The intervals come from the backtest."""
        model = model or self.params.forecast.model
        rows = self.coming(self.forecaster([model], self.steps.cut, horizon), model, horizon)
        if rows["predicted"].isna().any():
            cause = f"over {BRIDGE} values at its end are missing, so there is nothing to go on"
            raise InputError(self.where, cause, "Delete those rows to forecast from before them.")
        if model != "auto":  # which learns as it goes
            refitted = self.coming(
                self.forecaster([model], len(self.values), horizon), model, horizon
            )
            rows[["predicted", "low", "high"]] += (
                refitted["predicted"] - rows["predicted"]
            ).to_numpy()[:, None]
        return self._bounded(rows)

    def compare(self, horizon: int = 1, names: Iterable[str] = MODELS) -> pd.DataFrame:
        """Each model's backtest scores, and the seconds that fitting and forecasting took."""
        rows = {}
        for name in names:
            start = time.perf_counter()
            tested = self.backtest(horizon, name)
            rows[name] = self.scores(tested, horizon) | {"seconds": time.perf_counter() - start}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model").reset_index()

    def scores(self, tested: pd.DataFrame, horizon: int) -> dict[str, float]:
        naive = Forecaster(self.values, self.steps.cut, {})
        return scores(tested, self.tested(naive, "last_value", horizon)["predicted"])

    def forecaster(self, names: Iterable[str], cut: int, horizon: int) -> Forecaster:
        """With these models fitted to the first `cut` steps."""
        training = self.values[: max(0, cut)]
        if unfit := why_unfit(training, self.params.lags, horizon):
            raise InputError(self.where, unfit, "Give a longer series, or a shorter horizon.")
        if unknown := set(names) - set(MODELS):
            raise ValueError(
                f"there is no model {unknown.pop()!r}: choose from {', '.join(MODELS)}"
            )
        needed = ["ga_lssvm" if name == "auto" else name for name in names]
        fitted = {name: models.fit(name, training, self.params, self.seed) for name in needed}
        return Forecaster(self.values, cut, fitted)

    def tested(
        self, forecaster: Forecaster, model: str, horizon: int, start: int | None = None
    ) -> pd.DataFrame:
        """The backtest of models that are already fitted, indexed by step."""
        targets = np.flatnonzero(self.steps.rows != NO_ROW)
        targets = targets[targets >= (self.steps.cut if start is None else start)]
        known = {"row": self.steps.rows[targets], "actual": self.values[targets]}
        rows = forecaster.at(model, targets, horizon, self.params.forecast.coverage)
        return self._bounded(pd.DataFrame(known).join(rows), self.time_s[targets]).set_axis(targets)

    def coming(self, forecaster: Forecaster, model: str, horizon: int) -> pd.DataFrame:
        """The forecast of models that are already fitted."""
        ahead, coverage = np.arange(1, horizon + 1), self.params.forecast.coverage
        forecaster = forecaster.latest()
        last = np.array([len(forecaster.values) - 1])
        each = pd.concat(
            forecaster.at(model, last + step, step, coverage) for step in ahead.tolist()
        )
        predicted = each["predicted"].to_numpy()
        # Each step has its own few errors to go by, but a later one is never the surer.
        half = np.maximum.accumulate(each["high"].to_numpy() - predicted)
        rows = pd.DataFrame({"step": ahead, "row": self.steps.rows.max() + ahead})
        rows = rows.assign(predicted=predicted, low=predicted - half, high=predicted + half)
        return self._bounded(rows, self.time_s[-1] + ahead * (self.steps.step_s or np.nan))

    def _bounded(self, rows: pd.DataFrame, time_s: Floats | None = None) -> pd.DataFrame:
        if NEVER_NEGATIVE.fullmatch(self.name) and not (self.values[: self.steps.cut] < 0).any():
            rows[["predicted", "low", "high"]] = rows[["predicted", "low", "high"]].clip(lower=0)
        return rows.assign(time_s=time_s) if self.steps.step_s and time_s is not None else rows
