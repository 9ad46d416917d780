"""A simulated network of any size, as quick to write as it can be. Its physics is crude.

For every 100,000 cells a week has 16.8 million rows of 60 counters and 20 million positioned
samples, among 20,000 POIs. Towns of 1,000 cells stand 60 km apart.
"""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import shapely

from ranflow.pipeline.files import write_json

FIRST_MONDAY = pd.Timestamp("2026-01-05")
HOURS, COUNTERS, SAMPLES_A_CELL, CELLS_A_POI, SITES_A_TOWN = 168, 60, 200, 5, 333
# Open sea, where nobody can take it for a real country.
CORNER_DEG, DEGREE_M = np.array([-40.0, 25.0]), np.array([98_000.0, 110_800.0])
BLOCK_ROWS = 200_000
# Attempts for each RRC attempt, and the share that fails.
PROCEDURES = {
    "rrc": (1, 0.003),
    "erab": (1.3, 0.002),
    "volte": (0.05, 0.004),
    "intra_ho": (0.12, 0.006),
    "inter_ho": (0.25, 0.01),
    "srvcc": (0.005, 0.02),
}


@dataclass(frozen=True)
class Nation:
    cells: pd.DataFrame
    places_m: np.ndarray
    """Each POI's centre, in front of every fifth cell."""

    @classmethod
    def of(cls, count: int) -> "Nation":
        rng = np.random.default_rng(0)
        site, sector = np.divmod(np.arange(count), 3)
        town, spot = np.divmod(np.arange(site[-1] + 1), SITES_A_TOWN)
        sites_m = 60_000 * np.c_[np.divmod(town, 10)] + 500 * np.c_[np.divmod(spot, 18)]
        sites_m = sites_m + rng.uniform(-80, 80, sites_m.shape)
        cells = pd.DataFrame(
            {
                "cell": [f"SIM{a:06}-{b + 1}" for a, b in zip(site, sector, strict=True)],
                "site": [f"SIM{number:06}" for number in site],
                "x_m": sites_m[site, 0],
                "y_m": sites_m[site, 1],
                "height_m": rng.integers(20, 40, len(sites_m))[site],
                "azimuth_deg": rng.integers(0, 120, len(sites_m))[site] + 120 * sector,
                "electrical_tilt_deg": rng.integers(3, 8, count),
                "mechanical_tilt_deg": 0,
                "frequency_mhz": 2600,
                "power_dbm": 15.2,
                "users": rng.lognormal(6, 0.5, count),
                "trouble": rng.lognormal(0, 0.4, count),
            }
        )
        hosts = cells[::CELLS_A_POI]
        return cls(cells, _away(hosts, np.radians(hosts["azimuth_deg"].to_numpy()), 170))

    def write_network(self, raw: Path) -> None:
        longitude, latitude = _degrees(self.cells[["x_m", "y_m"]].to_numpy()).T
        table = self.cells.drop(columns=["x_m", "y_m", "users", "trouble"])
        table = table.assign(longitude=longitude, latitude=latitude, simulated=True)
        table.to_csv(raw / "cells/cells.csv", index=False)
        circles = shapely.buffer(shapely.points(self.places_m), 110, quad_segs=3)
        features = [
            {
                "type": "Feature",
                "properties": {"poi": f"Sim place {number:05}", "simulated": True},
                "geometry": shapely.geometry.mapping(outline),
            }
            for number, outline in enumerate(shapely.transform(circles, _degrees))
        ]
        write_json(
            raw / "places/places.geojson", {"type": "FeatureCollection", "features": features}
        )

    def write_week(self, raw: Path, week: int, *, light: bool = False) -> None:
        """A `light` week has daily rows and a tenth of the samples, but as many cells and POIs."""
        rng, monday = np.random.default_rng([1, week]), FIRST_MONDAY + pd.Timedelta(weeks=week)
        trouble = self.cells["trouble"].to_numpy() * rng.lognormal(0, 0.2, len(self.cells))
        hours = np.arange(0, HOURS, 24 if light else 1)
        blocks = np.array_split(hours, min(len(hours), 1 + len(hours) * len(trouble) // BLOCK_ROWS))
        tables = (self.counters(monday, block, trouble, rng) for block in blocks)
        first, options = next(tables), pyarrow.csv.WriteOptions(quoting_style="none")
        with pyarrow.csv.CSVWriter(
            raw / f"kpi/{week:03}.csv", first.schema, write_options=options
        ) as file:
            for table in chain([first], tables):
                file.write(table)
        count = round(SAMPLES_A_CELL * len(self.cells) / (70 if light else 7))
        days = [self._samples(monday + pd.Timedelta(days=day), count, rng) for day in range(7)]
        pyarrow.parquet.write_table(pa.concat_tables(days), raw / f"mdt/{week:03}.parquet")

    def counters(
        self, monday: pd.Timestamp, hours: np.ndarray, trouble: np.ndarray, rng: np.random.Generator
    ) -> pa.Table:
        hour, cell = np.repeat(hours, len(trouble)), np.tile(np.arange(len(trouble)), len(hours))
        load = self.cells["users"].to_numpy()[cell] * (1.1 + np.sin(hour / 24 * 2 * np.pi))
        trouble = trouble[cell]

        def about(mean: np.ndarray) -> np.ndarray:
            return (mean * (0.8 + 0.4 * rng.random(len(cell), np.float32))).astype(np.int64)

        columns = {
            "time": monday.to_datetime64().astype("M8[s]") + 3600 * hour,
            **{name: pa.array(self.cells[name]).take(cell) for name in ("site", "cell")},
        }
        for name, (share, failing) in PROCEDURES.items():
            tried = columns[f"{name}_att"] = about(share * load)
            columns[f"{name}_succ"] = (tried - rng.poisson(tried * failing * trouble)).clip(0)
        columns["context_succ"] = columns["rrc_succ"]
        for name, share in {
            "erab_drops": 3e-3,
            "volte_drops": 1e-4,
            "context_drops": 2e-3,
            "rrc_reest_att": 4e-3,
        }.items():
            columns[name] = rng.poisson(share * load * trouble)
        for way, size in {"dl": 1, "ul": 0.12}.items():
            bits = columns[f"{way}_bits"] = about(size * 1e6 * load)
            columns[f"{way}_last_tti_bits"] = bits // 5
            columns[f"{way}_ms"] = about(bits * trouble / (size * 40_000))
            columns[f"{way}_prb_used"] = about(3 * size**0.4 * load).clip(0, 10_000) / 100
            columns[f"{way}_prb_avail"] = np.full(len(cell), 100)
        reports = columns["cqi_reports"] = about(20 * load)
        columns["cqi_good"] = (reports - about(0.05 * reports * trouble)).clip(0)
        for number in range(COUNTERS + 3 - len(columns)):
            columns[f"other_{number}"] = about(load / (1 + number) ** 1.5)
        return pa.table(columns | {"simulated": np.ones(len(cell), bool)})

    def _samples(self, day: pd.Timestamp, count: int, rng: np.random.Generator) -> pa.Table:
        chosen = rng.integers(len(self.cells), size=count)
        cells = self.cells[["x_m", "y_m", "azimuth_deg"]].take(chosen)
        off_beam, distance_m = rng.normal(0, 0.55, count), 15 + rng.rayleigh(150, count)
        points_m = _away(cells, np.radians(cells["azimuth_deg"].to_numpy()) + off_beam, distance_m)
        shadow_db = 6 * np.sin(points_m[:, 0] / 45) * np.cos(points_m[:, 1] / 60)
        loss_db = 35 * np.log10(distance_m) + np.minimum(9 * off_beam**2, 25) + shadow_db
        longitude, latitude = _degrees(points_m).T
        columns = {
            "time": day.to_datetime64().astype("M8[s]") + np.sort(rng.integers(86_400, size=count)),
            "cell": pa.array(self.cells["cell"]).take(chosen),
            "longitude": longitude,
            "latitude": latitude,
            "rsrp_dbm": (-12 - loss_db + rng.normal(0, 4, count)).round().clip(-140, -44),
            "simulated": np.ones(count, bool),
        }
        return pa.table(columns)


def _away(cells: pd.DataFrame, bearing: np.ndarray, distance_m: np.ndarray | float) -> np.ndarray:
    steps_m = distance_m * np.array([np.sin(bearing), np.cos(bearing)])
    return cells[["x_m", "y_m"]].to_numpy() + steps_m.T


def _degrees(points_m: np.ndarray) -> np.ndarray:
    return (CORNER_DEG + points_m / DEGREE_M).round(6)
