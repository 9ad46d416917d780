"""A network small enough to run the whole pipeline on in a second or two."""

import numpy as np
import pandas as pd

CELLS = [f"c{number:02}" for number in range(12)]
QUICK = {
    "poi.period": "day",
    "poi.grading.window.periods": 5,
    "poi.training_window.periods": 5,
    "poi.reduce.gamma": 0.01,
    "poi.search.generations": 3,
    "poi.network.hidden": 3,
    "poi.train.epochs": 10,
}


def day(number, seed=0):
    """Hourly counters for day `number` of March 2026. Later cells fail more."""
    rng = np.random.default_rng([number, seed])
    hours = pd.date_range(f"2026-03-{number:02}", periods=24, freq="h")
    rows = pd.MultiIndex.from_product([CELLS, hours], names=["cell", "time"]).to_frame(index=False)
    failing = np.repeat(np.linspace(0.01, 0.05, 12) * rng.lognormal(0, 0.2, 12), 24)
    attempts = rng.poisson(500, len(rows))
    return rows.assign(
        rrc_att=attempts,
        rrc_succ=rng.binomial(attempts, 1 - failing),
        dl_prb_used=(failing * rng.uniform(500, 1500, len(rows))).round(2).clip(max=95),
        dl_prb_avail=100,
    )


def drop(workspace, name, *frames):
    pd.concat(frames).to_csv(workspace / f"data/raw/kpi/{name}.csv", index=False)


def grades(workspace):
    return pd.read_csv(workspace / "reports/poi/grades.csv", index_col=["period", "poi"])
