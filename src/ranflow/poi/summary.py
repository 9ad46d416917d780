"""The track's part of the report, from its stages' outputs."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ranflow.pipeline.files import read_json
from ranflow.pipeline.periods import length_of
from ranflow.pipeline.stage import Stage
from ranflow.poi import answers, paths
from ranflow.poi.explorer.history import write_history
from ranflow.poi.explorer.page import link_to, write_explorer
from ranflow.poi.explorer.places import GEOJSON
from ranflow.poi.latest import Latest
from ranflow.poi.params import PoiParams
from ranflow.report.charts import BY_PERIOD, Chart, lines
from ranflow.report.listings import Listing, counted, headed, read_output
from ranflow.report.sections import Answers, Section, TrackReport, gravest

WORST = 10
METHODS = {
    "model": "The forecast",
    "trend": "Score trend alone",
    "ga_bp": "KPCA-GA-BP alone",
    "kpca_ga_bp": "KPCA-GA-BP",
    "transition_table": "Baseline: grade transition table",
    "same_as_last": "Baseline: same as last period",
    "always_mid": "Baseline: always mid",
}
SCORES = {"brier": "Brier score", "accuracy": "Accuracy", "macro_f1": "Macro-F1"}
TASKS = {"same_period": "This period's grade", "next_period": "Next period's grade"}


def report(stage: Stage, params: PoiParams) -> TrackReport:
    """It also writes the map and table of POIs."""
    validated, features = read_json(paths.VALIDATED_INDEX), read_json(paths.FEATURES_INDEX)
    metrics, latest = read_json(paths.METRICS), Latest.read(list(features["periods"]))
    history, trust = write_history(stage, features), answers.trust(metrics)
    write_explorer(latest, features, history, params, trust)
    return TrackReport(
        validated["simulated"],
        Answers(
            answers.arrival(latest, validated, features),
            answers.worse(latest),
            answers.todo(latest, validated),
            gravest(trust, answers.grading(latest, features, validated["kpis"])),
        ),
        [_record(metrics, latest.period), _training(metrics, params)],
        latest.period,
        highlights=[Section("POI quality", [_worst(latest), _grades(history.counts, latest)])],
        home=link_to("Map and table"),
        downloads=[paths.GRADES, paths.CAUSES, GEOJSON, paths.UNJOINED, paths.METRICS],
    )


def _worst(latest: Latest) -> Listing:
    rows = latest.rows.dropna(subset="score").head(WORST)
    rows = rows.assign(
        poi=list(map(answers.poi_link, rows.itertuples())),
        grade=rows["grade"].mask(rows["provisional"], rows["grade"] + " (provisional)"),
        causes=rows["causes"].str.replace(r"; .*| \(reference.*", "", regex=True),
    )
    headers = {"poi": "Name", "grade": "Grade", "score": "Score (σ)", "change": "Change (σ)"}
    table = headed(rows, headers | {"causes": "First cause"})
    return Listing("The lowest scores", table, {"Score (σ)": "+.2f", "Change (σ)": "+.2f"})


def _grades(counts: pd.DataFrame, latest: Latest) -> Chart:
    traces = lines(counts, "period", {"high": "Graded high", "low": "Graded low"})
    caption = "The scale is frozen on the reference, so a network that gets worse gets more lows."
    labels = length_of(latest.period), f"{latest.noun}s"
    return Chart("Grades over time", *labels, traces, BY_PERIOD, caption)


def _record(metrics: Mapping[str, Any], period: str) -> Section:
    def methods(task: str, caption: str) -> Listing:
        record = metrics.get(task, {})
        rows = [
            {"Method": label, **record[name]} for name, label in METHODS.items() if name in record
        ]
        table = pd.DataFrame(rows).rename(columns=SCORES)
        caption = f"On {counted(record.get('rows', 0), 'row')} after the training window. {caption}"
        return Listing(TASKS[task], table, dict.fromkeys(SCORES.values(), ".3f"), caption)

    errors = Chart(
        "The forecast's error",
        length_of(period),
        "Brier score (0 is perfect)",
        lines(read_output(paths.PLOTS / "brier.csv"), "period", METHODS),
        BY_PERIOD,
    )
    published = "The published task. The report shows the formula's grade, which is its label."
    return Section(
        "Models beside their baselines",
        [
            methods("next_period", "A lower Brier score is better."),
            methods("same_period", published),
            errors,
        ],
    )


def _training(metrics: Mapping[str, Any], params: PoiParams) -> Section:
    def curves(file: str, x: str, labels: Mapping[str, str]) -> list[dict[str, Any]]:
        return lines(read_output(paths.PLOTS / file), x, labels)

    logarithmic = {"yaxis": {"type": "log", "tickformat": "~g"}}
    variance = Chart(
        "KPCA against PCA",
        "components",
        "share of the variance kept",
        curves("variance.csv", "components", {"kpca": "KPCA", "pca": "PCA"}),
        {"yaxis": {"tickformat": ".0%", "range": [0, 1.02]}},
        f"To pass {params.reduce.variance:.0%}, KPCA takes {metrics.get('kpca_components')} and "
        f"PCA {metrics.get('pca_components')}. KPCA's variance is that of its kernel's space.",
    )
    search = curves("search.csv", "generation", TASKS)
    descent = curves("training.csv", "epoch", TASKS)
    return Section(
        "Training",
        [
            variance,
            Chart("GA convergence", "generation", "best MSE", search, logarithmic),
            Chart("Back-propagation", "epoch", "training MSE", descent, logarithmic),
        ],
    )
