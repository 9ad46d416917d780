"""One link's forecasts, backtests and comparison of models, from its stored models."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from ranflow.channel.forecaster import Forecaster
from ranflow.channel.forecasts import MODELS, Trace
from ranflow.channel.params import ChannelParams
from ranflow.pipeline.store import Stored

COMPARED_HORIZONS = (1, 2, 3, 5, 10, 20, 50)


def predicted(
    table: pd.DataFrame, about: Mapping[str, Any], stored: Stored, params: ChannelParams
) -> tuple[dict[str, pd.DataFrame], dict[str, dict[str, float]]]:
    """`forecasts`, one-step `backtests` of every row and `comparison`; and the blend's weights."""
    model, horizon = params.forecast.model, params.forecast.horizon
    frames: dict[str, list[pd.DataFrame]] = {"forecasts": [], "backtests": [], "comparison": []}
    weights, clocks, cut = {}, table[about["clocks"]], about["training_rows"][1]
    for number, name in enumerate(stored.manifest["series"]):
        trace = Trace.of(table[name], clocks, params, training_rows=cut, where=about["file"])
        fitted = {one: stored.parts[f"{number}/{one}"] for one in stored.manifest["models"]}
        forecaster = Forecaster(trace.values, trace.steps.cut, fitted)
        tested = trace.tested(forecaster, model, 1, start=0)
        tested["in_training"] = tested.index < trace.steps.cut
        frames["backtests"].append(tested.assign(series=name))
        frames["forecasts"].append(trace.coming(forecaster, model, horizon).assign(series=name))
        frames["comparison"].append(pd.DataFrame(_compared(trace, forecaster)).assign(series=name))
        weights[name] = forecaster.blend_weights()
    return {kind: pd.concat(parts, ignore_index=True) for kind, parts in frames.items()}, weights


def _compared(trace: Trace, forecaster: Forecaster) -> Iterator[dict[str, Any]]:
    longest = trace.params.forecast.horizon
    for horizon in sorted({min(one, longest) for one in (*COMPARED_HORIZONS, longest)}):
        for model in MODELS:
            if model in {"auto", "last_value", *forecaster.fitted}:
                # Earlier rows were forecast from inside the training window.
                tested = trace.tested(forecaster, model, horizon, trace.steps.cut + horizon - 1)
                yield {"model": model, "horizon": horizon, **trace.scores(tested, horizon)}
