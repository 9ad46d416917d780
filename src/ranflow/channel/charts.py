"""The track's charts, for a link's page and for the commands' `--plots`."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from ranflow.arrays import Arrays, Floats
from ranflow.report.charts import COLOURS, DASHES, Chart, with_unit

MOST_POINTS = 3000
SHOWN_RANGE_DB = 50


def profile_charts(image: Arrays, notes: list[str]) -> list[Chart]:
    """The first two of a sounding's notes are its noise rule and its resolution."""
    if not image or np.isnan(image["power_db"]).all():
        return []
    top_db = np.nanmax(image["power_db"])
    heatmap = {
        "type": "heatmap",
        "x": image["snapshot"],
        "y": image["delay_ns"],
        "z": image["power_db"].T,
        "zmin": max(top_db - SHOWN_RANGE_DB, np.nanmin(image["power_db"])),
        "zmax": top_db,
        "colorscale": "Viridis",
        "colorbar": {"title": {"text": "dB"}},
    }
    caption = " ".join(f"{note}." for note in notes[:2])
    return [Chart("Delay profile over time", "snapshot", "delay (ns)", [heatmap], caption=caption)]


def series_charts(snapshots: pd.DataFrame, values: pd.DataFrame) -> list[Chart]:
    clock = "time_s" if "time_s" in snapshots else "snapshot"
    rows = snapshots[clock].sort_values().index[:: 1 + len(values) // MOST_POINTS]
    return [
        Chart(
            name,
            with_unit(clock),
            with_unit(name),
            [_line(name, snapshots[clock][rows], values[name][rows])],
        )
        for name in values
        if values[name].notna().any()
    ]


def forecast_charts(
    name: str, tested: pd.DataFrame, coming: pd.DataFrame, caption: str
) -> list[Chart]:
    """The backtest, continued by the forecast, and its residuals."""
    tested = tested.tail(MOST_POINTS)
    rows = pd.concat([tested, coming], ignore_index=True)
    x, residual = rows["row"], (rows["actual"] - rows["predicted"]).rename("residual")
    dots = {"mode": "markers", "marker": {"size": 3, "color": COLOURS[0]}}
    forecast = [
        *_band(x, rows["low"], rows["high"]),
        _line("actual", x, rows["actual"], COLOURS[0]),
        _line("backtest", tested["row"], tested["predicted"], COLOURS[1], "dot"),
        _line("forecast", coming["row"], coming["predicted"], COLOURS[2])
        | {"mode": "lines+markers", "marker": {"size": 3}},
    ]
    half = (rows["high"] - rows["predicted"]).where(residual.notna())
    residuals = [*_band(x, -half, half), _line("actual − predicted", x, residual) | dots]
    return [
        Chart(
            f"{name}: backtest and forecast", "snapshot", with_unit(name), forecast, caption=caption
        ),
        Chart(
            f"{name}: residuals",
            "snapshot",
            with_unit(name),
            residuals,
            caption="Dots outside the band are misses.",
        ),
    ]


def search_chart(histories: dict[str, Floats]) -> Chart:
    traces = [
        _line(name, np.arange(len(one)), relative_best(one), dash=dash)
        for (name, one), dash in zip(histories.items(), cycle(DASHES))
    ]
    caption = "The LS-SVM's error in the genetic search for σ and γ."
    return Chart(
        "GA convergence", "generation", "best RMSE, relative to the first", traces, caption=caption
    )


def relative_best(history: Floats) -> Floats:
    return history[:, 0] / (history[0, 0] or 1)


def _line(
    name: str, x: Any, y: Any, colour: str | None = None, dash: str = "solid"
) -> dict[str, Any]:
    line = {"width": 1.4, "color": colour, "dash": dash}
    return {"name": name, "x": x, "y": y, "mode": "lines", "line": line}


def _band(x: Any, low: Any, high: Any) -> list[dict[str, Any]]:
    edge = {"mode": "lines", "line": {"width": 0}, "x": x, "name": "interval"}
    return [
        edge | {"y": low, "showlegend": False},
        edge | {"y": high, "fill": "tonexty", "fillcolor": "rgba(230, 159, 0, 0.3)"},
    ]
