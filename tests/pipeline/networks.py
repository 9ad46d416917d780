"""A simulated network's daily KPIs, and faults to plant in them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ranflow.pipeline import findings
from ranflow.pipeline.drift import Reference, Watched

KPIS = [f"kpi_{number}" for number in range(12)]
WATCHED = [Watched(name, better="high") for name in KPIS]
TRAINING_DAYS = 20


@dataclass
class Network:
    """Cells differ for good, in level and in noise. Days share a shift that lingers.

    Noise has heavy tails and is correlated across KPIs. Each cell has its own weekend, and a few
    cells and values are absent on any day.
    """

    rng: np.random.Generator
    cells: int = 1000
    day: int = 0

    def __post_init__(self):
        shape = (self.cells, len(KPIS))
        self.level = self.rng.normal(size=shape)
        self.noise = 0.3 * self.rng.lognormal(0, 0.3, shape)
        self.weekend = self.rng.normal(0.2, 0.15, shape)
        self.shift = self.rng.normal(0, 0.08, len(KPIS))

    def next_day(self):
        rng, self.day = self.rng, self.day + 1
        self.shift = 0.5 * self.shift + rng.normal(0, 0.07, len(KPIS))
        noise = 0.7 * rng.standard_t(5, self.level.shape) + 0.4 * rng.normal(size=(self.cells, 1))
        values = (
            90 + self.level + self.shift + self.weekend * (self.day % 7 >= 5) + self.noise * noise
        )
        values[rng.random(values.shape) < 0.005] = np.nan
        rows = pd.DataFrame(values, columns=KPIS)
        rows = rows.assign(period=self.day, unit=rows.index.astype("str"))
        return rows[rng.random(self.cells) > 0.002]

    def training(self):
        return pd.concat(self.next_day() for _ in range(TRAINING_DAYS))

    def reference(self):
        return Reference.of(self.training(), WATCHED, 0.02)


def _worse(rows):
    return rows.assign(kpi_3=rows["kpi_3"] - 3 * rows["kpi_3"].std() * (rows.index % 50 == 7))


FAULTS = {
    "a column 80% empty": (
        lambda rows: rows.assign(kpi_1=rows["kpi_1"].where(rows.index % 5 == 0)),
        findings.DATA_BROKEN,
    ),
    "a column of zeros": (lambda rows: rows.assign(kpi_1=0.0), findings.DATA_BROKEN),
    "2% of cells worse by 3 σ": (_worse, findings.NETWORK_WORSE),
    "all cells worse by 1 σ": (
        lambda rows: rows.assign(kpi_4=rows["kpi_4"] - 1),
        findings.NETWORK_WORSE,
    ),
    "percent turned to fraction": (
        lambda rows: rows.assign(kpi_2=rows["kpi_2"] / 100),
        findings.UNIT_CHANGED,
    ),
    "a region missing": (lambda rows: rows[rows.index % 20 != 0], findings.DATA_BROKEN),
    "new sites": (
        lambda rows: pd.concat([rows, rows[::30].assign(unit="new " + rows["unit"])]),
        findings.CELLS_CHANGED,
    ),
}
