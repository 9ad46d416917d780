"""How good a backtest's forecasts were. A figure that has no meaning is NaN."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

SCORES = ["rmse", "rmse_to_last_value", "mape", "correlation", "coverage"]
# A percentage of a value this small, against the series' usual size, says only that it was small.
NEAR_ZERO_SHARE = 0.01


def scores(backtest: pd.DataFrame, last_value: pd.Series) -> dict[str, float]:
    """Over the rows that have `actual` and `predicted`. MAPE is a share, not a percentage."""
    rows = backtest.dropna(subset=["actual", "predicted"])
    actual, predicted = rows["actual"], rows["predicted"]
    rmse, naive = (
        np.sqrt(((actual - one) ** 2).mean()) for one in (predicted, last_value[rows.index])
    )
    one_sided = (actual > 0).all() or (actual < 0).all()
    clear_of_zero = one_sided and actual.abs().min() > NEAR_ZERO_SHARE * actual.abs().mean()
    varied = actual.nunique() > 1 and predicted.nunique() > 1
    bounded = rows.dropna(subset="low")
    return {
        "rmse": rmse,
        "rmse_to_last_value": rmse / naive if naive > 0 else np.nan,
        "mape": ((actual - predicted) / actual).abs().mean() if clear_of_zero else np.nan,
        "correlation": actual.corr(predicted) if varied else np.nan,
        "coverage": bounded["actual"].between(bounded["low"], bounded["high"]).mean(),
    }


def shown(value: float, spec: str = ".4g") -> str:
    return "undefined" if pd.isna(value) else format(value, spec)


def verdict(score: Mapping[str, float], interval: float) -> str:
    return (
        f"RMSE {shown(score['rmse'])}, ratio to the last value's "
        f"{shown(score['rmse_to_last_value'], '.3g')}, MAPE {shown(score['mape'], '.2%')}, "
        f"correlation {shown(score['correlation'], '.4f')}. "
        f"The {interval:.0%} intervals held {shown(score['coverage'], '.0%')}."
    )
