"""One period's forecast, and how the forecast made for it turned out."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from ranflow.pipeline.frames import among
from ranflow.poi import metrics
from ranflow.poi.causes import NOTES
from ranflow.poi.grading import GRADES, grade_numbers

if TYPE_CHECKING:
    from ranflow.poi.model import Model

PROBABILITIES = [f"p_{grade}" for grade in GRADES]
GRADE_COLUMNS = [
    *("period", "poi", "score", "grade", "provisional", "next_period", *PROBABILITIES, *NOTES),
    *("name", "membership", "completeness", "missing_kpis", "in_training", "model", "simulated"),
]


def predicted(
    model: "Model | None", rows: pd.DataFrame, before: pd.DataFrame | None
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The rows with `PROBABILITIES` and `forecast_error`, and the period's tallies for the metrics.

    `before` holds the rows of the period just before. The error is its forecast's Brier score.
    """
    rows = rows.assign(**dict.fromkeys([*PROBABILITIES, "forecast_error"], float("nan")))
    scored, usable = rows["score"].notna(), rows[rows["usable"]]
    tallies: dict[str, Any] = {}
    if model is None or not scored.any():
        return rows, tallies
    rows.loc[scored, PROBABILITIES] = model.forecasts(rows[scored])["model"]

    if len(usable):
        actual = grade_numbers(usable["score"], model.cut_sigma)
        tallies["same_period"] = metrics.confusion(actual, model.same_period_grades(usable))
    if before is not None:
        before = before[before["usable"] & among(before["poi"], usable["poi"])]
    if before is not None and len(before):
        outcomes = usable[among(usable["poi"], before["poi"])]  # both are in order of POI
        actual = grade_numbers(outcomes["score"], model.cut_sigma)
        forecasts, scores = model.forecasts(before), before["score"].to_numpy()
        grades = grade_numbers(scores, model.cut_sigma)
        tallies["next_period"] = metrics.tally(forecasts, scores, grades, actual)
        rows.loc[outcomes.index, "forecast_error"] = metrics.brier_scores(
            forecasts["model"], actual
        )
    return rows, tallies
