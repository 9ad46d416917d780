"""The track's charts: maps of prediction and error, the features, and the models' scores."""

from itertools import cycle

import numpy as np
import pandas as pd

from ranflow.arrays import Bools, Floats
from ranflow.report.charts import BY_PERIOD, SYMBOLS, Chart, lines, with_unit

MAP_SQUARES = 90
BINS = 40
ROW_PX = 20


def maps(title: str, points: pd.DataFrame, predicted_dbm: Floats) -> list[Chart]:
    """Means over squares, of rows that have `x_m`, `y_m` and `rsrp_dbm`."""
    at_m = points[["x_m", "y_m"]].to_numpy()
    # A few stray positions would squeeze all the others into a corner.
    low, high = np.quantile(at_m, [0.005, 0.995], axis=0)
    squares = int(np.clip(len(points) ** 0.5, 20, MAP_SQUARES))
    side_m = 5 * np.ceil(max(*(high - low), 1) / squares / 5)
    edges = [
        np.arange(start, end + side_m + 1, side_m) for start, end in zip(low, high, strict=True)
    ]
    counts = np.histogramdd(at_m, edges)[0]
    east_km, north_km = (((edge[:-1] + side_m / 2) / 1000).round(4) for edge in edges)

    def chart(name: str, values: Floats, unit: str, **colours: object) -> Chart:
        means = np.histogramdd(at_m, edges, weights=values)[0] / np.where(counts, counts, np.nan)
        trace = {"type": "heatmap", "x": east_km, "y": north_km, "z": means.T.round(1), **colours}
        return Chart(
            f"{title}: {name}",
            "x (km)",
            "y (km)",
            [trace | {"colorbar": {"title": {"text": unit}}, "hoverongaps": False}],
            {"yaxis": {"scaleanchor": "x"}, "height": 480},
            f"The mean in each {side_m:g} m square, of {len(points):,} unseen measurements.",
        )

    error_db = predicted_dbm - points["rsrp_dbm"].to_numpy()
    return [
        chart("prediction", predicted_dbm, "dBm", colorscale="Viridis"),
        chart("predicted less measured", error_db, "dB", colorscale="RdBu", zmin=-15, zmax=15),
    ]


def densities(features: pd.DataFrame, correlation: pd.Series, weak: Bools) -> list[Chart]:
    """For the features that `correlation` lists, in its order."""
    charts = []
    for rank, (name, r) in enumerate(correlation.items(), 1):
        values = features[name].dropna()
        edges = np.histogram_bin_edges(values, BINS, tuple(values.quantile([0.002, 0.998])))
        traces = []
        for label, rows in {"good": ~weak, "weak": weak}.items():
            counts = np.histogram(features[name][rows].dropna(), edges)[0]
            density = counts / max(counts.sum(), 1) / np.diff(edges)
            centres = (edges[:-1] + edges[1:]) / 2
            line = {"mode": "lines", "line": {"dash": "dash" if label == "weak" else "solid"}}
            traces.append({"name": label, "x": centres, "y": density, "fill": "tozeroy", **line})
        caption = f"Pearson's r with the RSRP is {r:+.2f}."
        charts.append(
            Chart(f"{rank}. {name}", with_unit(name), "density", traces, {"height": 280}, caption)
        )
    return charts


def errors(curves: pd.DataFrame, length: str) -> Chart:
    labels = {"rmse_db": "The model", "baseline_rmse_db": "Baseline: calibrated COST-231"}
    traces = lines(curves, "period", labels)
    return Chart("Error after the training window", length, "RMSE (dB)", traces, BY_PERIOD)


def search(curves: pd.DataFrame) -> Chart:
    labels = {"best": "Best", "mean": "Mean", "validation": "Best, on validation rows"}
    return Chart("GA convergence", "generation", "MAE (dB)", lines(curves, "generation", labels))


def comparison(means: pd.DataFrame) -> Chart:
    """Of the `rmse_db` of each `model` under each `split`."""
    order = means.groupby("model")["rmse_db"].mean().sort_values().index
    traces = [
        {"name": f"{split} split", "x": rows["rmse_db"], "y": rows["model"], "mode": "markers"}
        | {"marker": {"symbol": symbol, "size": 8}}
        for (split, rows), symbol in zip(means.groupby("split", sort=False), cycle(SYMBOLS))
    ]
    caption = "Random rows flatter a model. Whole cells and sites show how it does somewhere new."
    return Chart("Error by split", "RMSE (dB)", "", traces, _a_row_each(order), caption)


def confusion(title: str, counts: pd.DataFrame) -> Chart:
    """`counts` has a row for each measured band and a column for each predicted one."""
    heatmap = {"type": "heatmap", "x": counts.columns, "y": counts.index, "z": counts.to_numpy()}
    heatmap |= {"texttemplate": "%{z}", "colorscale": [[0, "#f4f8fc"], [1, "#56b4e9"]]}
    return Chart(
        f"Measurements by band: {title}",
        "predicted (dBm)",
        "measured (dBm)",
        [heatmap | {"showscale": False}],
        {"xaxis": {"type": "category"}, "yaxis": {"type": "category"}, "height": 480},
    )


def ranking(table: pd.DataFrame) -> Chart:
    """Of each `feature`'s `pearson_r`, and whether it is `kept`."""
    groups = {"kept": (table["kept"], ""), "left out": (~table["kept"], "/")}
    traces = [
        {"type": "bar", "orientation": "h", "name": name, "marker": {"pattern": {"shape": shape}}}
        | {"x": table["pearson_r"][rows], "y": table["feature"][rows]}
        for name, (rows, shape) in groups.items()
    ]
    layout = _a_row_each(pd.Index(table["feature"])) | {"barmode": "overlay"}
    return Chart("The tree models' features", "Pearson's r with the RSRP", "", traces, layout)


def _a_row_each(names: pd.Index) -> dict[str, object]:
    axis = {"categoryorder": "array", "categoryarray": names[::-1], "dtick": 1}
    return {"yaxis": axis, "height": 100 + ROW_PX * len(names)}
