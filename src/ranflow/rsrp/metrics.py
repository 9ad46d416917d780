"""How far predictions are from measurements."""

import numpy as np
import pandas as pd

from ranflow.arrays import Bools, Floats

BAND_CUTS_DBM = (-115, -105, -95, -85)
BANDS = ("below -115", "-115 to -105", "-105 to -95", "-95 to -85", "-85 and up")


def scores(measured_dbm: Floats, predictions: pd.DataFrame, weak_dbm: float) -> dict[str, float]:
    """Of `predicted_dbm`, and of `weak`, `low_dbm` and `high_dbm` where those are given."""
    predicted_dbm = predictions["predicted_dbm"].to_numpy(float)
    miss_db = np.abs(predicted_dbm - measured_dbm)
    called = np.asarray(predictions.get("weak", predicted_dbm < weak_dbm), dtype=bool)
    figures = {
        "rmse_db": np.sqrt(np.mean(miss_db**2)),
        "mae_db": miss_db.mean(),
        "mape": np.mean(miss_db / np.abs(measured_dbm).clip(1)),
        "mse_db2": np.mean(miss_db**2),
        "within_5_db": np.mean(miss_db <= 5),
        "pcrr": pcrr(measured_dbm < weak_dbm, called),
    }
    if "low_dbm" in predictions:
        low_dbm, high_dbm = predictions[["low_dbm", "high_dbm"]].to_numpy().T
        figures["in_interval"] = np.mean((low_dbm <= measured_dbm) & (measured_dbm <= high_dbm))
        figures["interval_db"] = np.mean(high_dbm - low_dbm)
    return {name: round(float(value), 4) for name, value in figures.items()}


def pcrr(weak: Bools, called: Bools) -> float:
    """The F1 score of the weak class. With nothing weak and nothing called so, it has no value."""
    total = int(weak.sum() + called.sum())
    return 2 * int((weak & called).sum()) / total if total else np.nan


def confusion(measured_dbm: Floats, predicted_dbm: Floats) -> pd.DataFrame:
    """Counts, with a row for each measured band and a column for each predicted one."""
    measured, predicted = (np.digitize(one, BAND_CUTS_DBM) for one in (measured_dbm, predicted_dbm))
    counts = np.bincount(len(BANDS) * measured + predicted, minlength=len(BANDS) ** 2)
    return pd.DataFrame(counts.reshape(len(BANDS), -1), pd.Index(BANDS, name="measured"), BANDS)
