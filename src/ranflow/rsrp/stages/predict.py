"""Predicts the measurements of each period after the training window, and keeps the record.

The training periods are predicted too, each with its own measurements hidden, to show the drift
stage what an ordinary period looks like. Of a long period, an even sample is predicted.
"""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ranflow.arrays import Bools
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
from ranflow.rsrp.sampling import drawn
from ranflow.rsrp.stage_inputs import period_measurements, read_index, training_links

if TYPE_CHECKING:
    from ranflow.rsrp.model import Model

# The drift stage needs about this many rows of a period.
DRIFT_ROWS = 5000
# More would not change a period's record.
RECORD_ROWS = 200_000
KEPT = ("simulated", "model", "id", "rows", "sampled_from", "held_out")
SCORED = ["rsrp_dbm", "predicted_dbm", "low_dbm", "high_dbm", "weak", "baseline_dbm"]


def run(stage: Stage, _: RsrpParams) -> None:
    read_index(paths.TRAINING_INDEX)
    periods = read_index(paths.VALIDATED_INDEX)["periods"]
    manifest = read_json(paths.MODEL / store.MANIFEST)
    timed = [name for name, one in periods.items() if one["kept_rows"] and name != paths.UNTIMED]
    trained = [period for period in timed if period in manifest["periods"]]
    last = max(set(manifest["periods"]) - {paths.UNTIMED}, default="")
    later = [period for period in timed if period > last]
    drift_share = _drift_share([periods[period] for period in trained])
    shares = dict.fromkeys(trained if later else [], drift_share) | {
        period: min(periods[period]["even_share"], RECORD_ROWS / periods[period]["rows"])
        for period in later
    }

    model = Once(_load_model)
    period_of_row = Once(lambda: training_links(["period"])["period"].to_numpy())

    def build(period: str) -> Members:
        rows, hidden = drawn(period_measurements(period), shares[period]), None
        if period in trained:
            hidden = period_of_row() == manifest["periods"].index(period)
        made = _predicted(model(), rows.assign(period=period), hidden)
        return {"rows": parquet_bytes(made.assign(model_id=manifest["id"]))}

    entries = {
        period: stage.cache.entry(
            (period, periods[period], manifest, share), partial(build, period)
        )
        for period, share in shares.items()
    }
    stage.build(entries.values(), "predicted period")
    keep_folder(paths.PREDICTIONS)
    for period, entry in entries.items():
        write_bytes(period_file(paths.PREDICTIONS, period), entry.read("rows"))
    index = {"periods": later, "trained": trained if later else [], "drift_share": drift_share}
    write_json(
        paths.PREDICTED_INDEX, index | {key: manifest[key] for key in ("simulated", "model")}
    )
    _report(stage, manifest, {period: periods[period]["rows"] for period in later})


def _drift_share(trained: list[Mapping[str, Any]]) -> float:
    """One share for all periods, so that a short one shows. A much longer one still has it."""
    wanted = DRIFT_ROWS * len(trained) / max(1, sum(one["rows"] for one in trained))
    return min([1, wanted, *(one["even_share"] / 4 for one in trained if one["even_share"] < 1)])


def _load_model() -> "Model":
    from ranflow.rsrp.model import Model  # numba is slow to import

    return Model.from_stored(store.load(paths.MODEL))


def _predicted(model: "Model", rows: pd.DataFrame, hidden: Bools | None) -> pd.DataFrame:
    links = model.described(points_of(rows, model.manifest["crs"]))
    answers = model.predict(links, hidden)
    given = rows.filter(["period", "time", "longitude", "latitude", "draw"])
    return pd.concat([given, answers], axis=1).assign(
        **links[["cell", "x_m", "y_m", "rsrp_dbm", "distance_m"]],
        baseline_dbm=model.baseline_dbm(links),
        error_db=(answers["predicted_dbm"] - links["rsrp_dbm"]).abs(),
    )


def _report(stage: Stage, manifest: Mapping[str, Any], counts: Mapping[str, int]) -> None:
    """`counts` has the number of usable rows of each unseen period."""
    files = {period: period_file(paths.PREDICTIONS, period) for period in counts}
    unseen = {period: read_frame(file, SCORED) for period, file in files.items()}

    def record(rows: pd.DataFrame) -> dict[str, float]:
        measured_dbm = rows["rsrp_dbm"].to_numpy(float)
        baseline = round(float(np.sqrt(np.mean((rows["baseline_dbm"] - measured_dbm) ** 2))), 4)
        figures = scores(measured_dbm, rows, manifest["weak_dbm"])
        return {"rows": len(rows), **figures, "baseline_rmse_db": baseline}

    metrics = {key: manifest[key] for key in KEPT}
    charts = []
    if unseen:
        whole = record(pd.concat(unseen.values())) | {"sampled_from": sum(counts.values())}
        metrics["unseen_periods"] = whole
        stage.say(
            f"RMSE on {len(unseen)} unseen periods: {whole['rmse_db']:.2f} dB, against "
            f"{whole['baseline_rmse_db']:.2f} for calibrated COST-231, "
            f"on {whole['rows']:,} of their {whole['sampled_from']:,} rows"
        )
        latest = read_frame(files[max(unseen)])
        charts = maps(max(unseen), latest, latest["predicted_dbm"].to_numpy())
    write_json(paths.METRICS, {"status": "trained"} | metrics)
    title = "The latest period" if unseen else "There is no period after the training window yet"
    page = chart_page(title, charts, simulated=manifest["simulated"], path=paths.LATEST_MAPS)
    write_bytes(paths.LATEST_MAPS, page.encode())
    curves = [{"period": period, **record(rows)} for period, rows in unseen.items()]
    plotted = pd.DataFrame(curves, columns=["period", "rmse_db", "baseline_rmse_db"])
    write_csv(paths.PLOTS / "error.csv", plotted)
