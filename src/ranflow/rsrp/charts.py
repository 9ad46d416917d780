"""Maps of prediction and error, and each feature's density in weak and in good coverage."""

import numpy as np
import pandas as pd

from ranflow.arrays import Bools, Floats
from ranflow.report.charts import Chart

MAP_SQUARES = 90
BINS = 40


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
            traces.append({"name": label, "x": centres, "y": density, "fill": "tozeroy"})
        caption = f"Pearson's r with the RSRP is {r:+.2f}."
        charts.append(
            Chart(f"{rank}. {name}", str(name), "density", traces, {"height": 280}, caption)
        )
    return charts
