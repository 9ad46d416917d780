"""Predicts the measurements of each period after the training window, and keeps the record.

The training periods are predicted too, each with its own measurements hidden, to show the drift
stage what an ordinary period looks like.
"""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ranflow.pipeline import store
from ranflow.pipeline.cache import Members
from ranflow.pipeline.files import keep_folder, read_json, write_bytes, write_json
from ranflow.pipeline.frames import parquet_bytes, read_frame, write_csv
from ranflow.pipeline.periods import period_file
from ranflow.pipeline.stage import Stage
from ranflow.pipeline.workers import Once
from ranflow.report.charts import chart_page
from ranflow.rsrp import paths
from ranflow.rsrp.charts import maps
from ranflow.rsrp.metrics import scores
from ranflow.rsrp.params import RsrpParams
from ranflow.rsrp.points import points_of
from ranflow.rsrp.stage_inputs import measurements, read_index

if TYPE_CHECKING:
    from ranflow.rsrp.model import Model

# The drift stage needs about this many rows of a period.
DRIFT_ROWS = 5000


def run(stage: Stage, _: RsrpParams) -> None:
    read_index(paths.TRAINING_INDEX)
    periods = read_index(paths.VALIDATED_INDEX)["periods"]
    manifest = read_json(paths.MODEL / store.MANIFEST)
    trained = [period for period in manifest["periods"] if period != paths.UNTIMED]
    later = [one for one in periods if one != paths.UNTIMED and one > max(trained, default="")]
    stride = 1 + sum(periods[one]["rows"] for one in trained) // (DRIFT_ROWS * len(trained) or 1)

    @Once
    def model() -> tuple["Model", pd.Series]:
        from ranflow.rsrp.model import Model  # numba is slow to import

        period_of_row = read_frame(paths.TRAINING_LINKS, ["period"])["period"]
        return Model.from_stored(store.load(paths.MODEL)), period_of_row

    def build(period: str) -> Members:
        (fitted, period_of_row), rows = model(), measurements([period])
        hidden = (period_of_row == period).to_numpy() if period in trained else None
        rows = rows[:: stride if period in trained else 1].reset_index(drop=True)
        return {"rows": parquet_bytes(_predicted(fitted, rows, hidden))}

    entries = {
        period: stage.cache.entry(
            (period, periods[period], manifest, stride), partial(build, period)
        )
        for period in (trained + later if later else [])
        if periods[period]["rows"]
    }
    stage.build(entries.values(), "predicted period")
    keep_folder(paths.PREDICTIONS)
    for period, entry in entries.items():
        write_bytes(period_file(paths.PREDICTIONS, period), entry.read("rows"))
    trained, later = ([one for one in some if one in entries] for some in (trained, later))
    index = {"periods": later, "trained": trained, "stride": stride}
    write_json(
        paths.PREDICTED_INDEX, index | {key: manifest[key] for key in ("simulated", "model")}
    )
    _report(stage, manifest, {period: read_frame(entries[period].read("rows")) for period in later})


def _predicted(model: "Model", rows: pd.DataFrame, hidden: Any) -> pd.DataFrame:
    points = points_of(rows, model.manifest["crs"])
    answers = model.predict(points, hidden)
    return pd.concat(
        [rows.filter(["period", "time", "longitude", "latitude"]), answers], axis=1
    ).assign(
        **points[["cell", "x_m", "y_m", "rsrp_dbm"]],
        distance_m=np.hypot(points["x_m"] - points["site_x_m"], points["y_m"] - points["site_y_m"]),
        baseline_dbm=model.physics_dbm(points),
        error_db=(answers["predicted_dbm"] - points["rsrp_dbm"]).abs(),
    )


def _report(stage: Stage, manifest: Mapping[str, Any], unseen: Mapping[str, pd.DataFrame]) -> None:
    def record(rows: pd.DataFrame) -> dict[str, float]:
        measured_dbm = rows["rsrp_dbm"].to_numpy(float)
        baseline = round(float(np.sqrt(np.mean((rows["baseline_dbm"] - measured_dbm) ** 2))), 4)
        figures = scores(measured_dbm, rows, manifest["weak_dbm"])
        return {"rows": len(rows), **figures, "baseline_rmse_db": baseline}

    metrics = {key: manifest[key] for key in ("simulated", "model", "id", "rows", "held_out")}
    charts = []
    if unseen:
        whole = metrics["unseen_periods"] = record(pd.concat(unseen.values()))
        stage.say(
            f"RMSE on {len(unseen)} unseen periods: {whole['rmse_db']:.2f} dB, against "
            f"{whole['baseline_rmse_db']:.2f} for calibrated COST-231"
        )
        latest = unseen[max(unseen)]
        charts = maps(max(unseen), latest, latest["predicted_dbm"].to_numpy())
    write_json(paths.METRICS, {"status": "trained"} | metrics)
    title = "The latest period" if unseen else "There is no period after the training window yet"
    page = chart_page(title, charts, simulated=manifest["simulated"], path=paths.LATEST_MAPS)
    write_bytes(paths.LATEST_MAPS, page.encode())
    curves = [{"period": period, **record(rows)} for period, rows in unseen.items()]
    plotted = pd.DataFrame(curves, columns=["period", "rmse_db", "baseline_rmse_db"])
    write_csv(paths.PLOTS / "error.csv", plotted)
