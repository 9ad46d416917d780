"""Every model's forecasts from every step of one series, each from what was known by that step."""

from collections.abc import Iterator, Mapping
from functools import cache
from operator import methodcaller

import numpy as np
import pandas as pd

from ranflow.arrays import Arrays, Floats, Ints
from ranflow.channel.intervals import half_widths
from ranflow.channel.models import next_value
from ranflow.channel.steps import filled
from ranflow.learn.autoregression import Autoregression
from ranflow.learn.running import fading_mean, recent, shifted
from ranflow.threads import threaded

# What the default blends, beside the last value and the GA LS-SVM.
AUTOREGRESSIONS = (
    Autoregression(order=2, memory=50, shrinkage=10),
    Autoregression(order=10, memory=200, shrinkage=8),
    Autoregression(order=20, memory=600, shrinkage=2),
    Autoregression(order=12, memory=100, shrinkage=0.05),  # for series with next to no noise
)
SMOOTHING_MEMORIES = (2, 20)
# A part's weight is its mean squared error over about this many steps, to this power. Errors of
# longer forecasts overlap, so it takes more of them.
RECORD_MEMORY, RECORD_POWER = 10, -4
USUAL_MEMORY, USUAL_LIMIT = 50, 3.0
# A forecast may reach this many steps further than asked, to cross missing values.
BRIDGE = 10
# Twenty times the longest memory: what lies further back has a billionth of the weight.
REMEMBERED_VALUES = 12_000


class Forecaster:
    """`values` has NaN for what is missing, and the `fitted` models learned its first `cut`."""

    def __init__(self, values: Floats, cut: int, fitted: Mapping[str, Arrays]) -> None:
        self.values, self.cut, self.fitted = values, cut, fitted
        self._observed, self._filled = np.isfinite(values), filled(values)
        self._latest = np.maximum.accumulate(np.where(self._observed, np.arange(len(values)), -1))
        self._paths: dict[str, tuple[Iterator[Floats], list[Floats]]] = {}
        self.ahead = cache(self._ahead)

    def at(
        self, model: str, targets: Ints, horizon: int, coverage: float | None = None
    ) -> pd.DataFrame:
        """`predicted`, `low` and `high`, from the last value at least `horizon` steps earlier.

        Targets may lie past the end. One that is too far from any value gets no forecast.
        """
        origins = self._latest[(targets - horizon).clip(0, len(self.values) - 1)]
        reach = np.where((origins >= 0) & (targets >= horizon), targets - origins, 0)
        predicted, half = np.full((2, len(targets)), np.nan)
        for step in np.unique(reach[(reach > 0) & (reach <= horizon + BRIDGE)]).tolist():
            chosen, forecasts = reach == step, self.ahead(model, step)
            predicted[chosen] = forecasts[origins[chosen]]
            if coverage:
                errors = self._errors(forecasts, step)
                half[chosen] = half_widths(errors, step, coverage)[origins[chosen]]
        return pd.DataFrame(
            {"predicted": predicted, "low": predicted - half, "high": predicted + half}
        )

    def latest(self) -> "Forecaster":
        """One that forecasts the same from the last step, from only as much as still counts."""
        if len(observed := np.flatnonzero(self._observed)) <= REMEMBERED_VALUES:
            return self
        start = int(observed[-REMEMBERED_VALUES])
        return Forecaster(self.values[start:], max(1, self.cut - start), self.fitted)

    def blend_weights(self, step: int = 1) -> dict[str, float]:
        """The mean weight of each kind of part in the default, after the training window."""
        names, parts = zip(*self._parts(step), strict=True)
        weights = self._weights(np.column_stack(parts), step)[self.cut - 1 :].mean(axis=0)
        return pd.Series(weights).groupby(list(names)).sum().round(3).to_dict()

    def _ahead(self, model: str, step: int) -> Floats:
        """From each step, the forecast of `step` steps on."""
        if model == "auto":
            parts = np.column_stack([part for _, part in self._parts(step)])
            change = (parts - self._filled[:, None]) * self._weights(parts, step)
            return self._filled + change.sum(axis=1)
        if model == "last_value":
            return self._filled
        # A model has seen the future of its training window, so there the last value stands in.
        start = max(0, self._latest[self.cut - 1])
        if model == "smoothing":
            later = fading_mean(self.values, self.fitted[model]["memory"][0])[start:]
        else:
            coming, made = self._paths.setdefault(model, (self._fed_back(model, start), []))
            made += [next(coming) for _ in range(len(made), step)]
            later = made[step - 1]
        return np.concatenate([self._filled[:start], later])

    def _fed_back(self, model: str, start: int) -> Iterator[Floats]:
        """Step after step, with each forecast taken as the next value."""
        predict = next_value(model, self.fitted[model])
        windows = recent(self._filled, int(self.fitted[model]["series"][2]), self._filled[0])[
            start:
        ]
        while True:
            windows = np.column_stack([windows[:, 1:], predict(windows)])
            yield windows[:, -1].copy()

    def _parts(self, step: int) -> Iterator[tuple[str, Floats]]:
        yield "last_value", self._filled
        for memory in SMOOTHING_MEMORIES:
            yield "smoothing", fading_mean(self._filled, memory)
        # An outlier is unlike anything that the learned parts have seen. An autoregression might
        # carry it on and a kernel machine say anything, so neither may go far beyond the usual.
        usual = fading_mean(np.abs(self._errors(self._filled, step)), USUAL_MEMORY)
        limit = USUAL_LIMIT * np.nan_to_num(shifted(usual, 1))
        low, high = self._filled - limit, self._filled + limit
        rising = np.diff(self._filled, prepend=self._filled[0]) > 0
        ahead = methodcaller("ahead", self._filled, self._observed, step)
        for part in threaded(ahead, AUTOREGRESSIONS):
            yield "autoregression", np.where(rising, part.clip(max=high), part.clip(min=low))
        yield "ga_lssvm", self.ahead("ga_lssvm", step).clip(low, high)

    def _weights(self, parts: Floats, step: int) -> Floats:
        record = fading_mean(self._errors(parts, step) ** 2, RECORD_MEMORY * step**0.5)
        record = np.nan_to_num(record) + 1e-200
        weights = (record.min(axis=1, keepdims=True) / record) ** -RECORD_POWER
        return weights / weights.sum(axis=1, keepdims=True)

    def _errors(self, forecasts: Floats, step: int) -> Floats:
        """At the step where each shows, for forecasts from one observed value to another."""
        made = np.where(self._observed, forecasts.T, np.nan).T
        return (self.values - shifted(made, step).T).T
