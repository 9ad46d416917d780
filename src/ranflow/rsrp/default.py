"""The default model: a physical trend, corrected from the measurements around each point.

It learns the correction by rehearsal. Part of the measurements is hidden in each of the ways that
prediction will meet, and is then predicted from the rest by the very code that serves.
"""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self

import numba
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ranflow.arrays import Arrays, Floats, Ints
from ranflow.learn.blend import Blend
from ranflow.rsrp.empirical import corrected, correction, raw_dbm, thinned
from ranflow.rsrp.hiding import BLOCK_M, blocks, folds, rehearsals
from ranflow.rsrp.intervals import Trial
from ranflow.rsrp.nearby import nearby_inputs, physical_inputs
from ranflow.rsrp.survey import UNIT_DB, Survey

# Epochs and weight decay. A cell's own measurements bear long training. Without them the truth of
# a whole site is one lesson, however many rows it has, and a second pass learns the sites by heart.
EXPERTS = {"measured": (4, 0.4), "new": (1, 1.0)}
MEMBERS = 3
LEAST_SITES_TO_FOLD = 12
REHEARSED_ROWS = (20_000, 400_000)
KNOT_SHARES = (0, 0.1, 0.4, 0.75, 0.9)
CHUNK_ROWS = 2048


@dataclass(frozen=True)
class Default:
    trend: Arrays
    experts: Mapping[str, Blend]
    """By the keys of `EXPERTS`: for cells that have measurements, and for those that have none."""

    @classmethod
    def fit(
        cls, links: pd.DataFrame, *, mapped: bool, seed: int, device: str
    ) -> tuple[Self, Survey, Trial]:
        """`mapped` says that the obstacles come from a whole map."""
        fitted, rng = _fit_trend(thinned(links), mapped=mapped), np.random.default_rng(seed)
        trend = _trend(fitted, links)
        residual = (links["rsrp_dbm"].to_numpy() - fitted["centre_dbm"]) / UNIT_DB - trend
        survey = Survey.of(links, residual, trend)
        at_m, site = survey.measured[:, :2], survey.site_of[survey.cell]

        each = min(len(links), int(np.clip(len(links) // 4, *REHEARSED_ROWS)))
        lessons: dict[str, list[tuple[Ints, Ints, Floats, Floats]]] = {name: [] for name in EXPERTS}
        for hidden, rows in rehearsals(at_m, survey.cell, site, each, rng):
            for name, chunk, case, base, x in _by_expert(
                fitted, survey.hiding(hidden), links.iloc[rows], lambda _, *inputs: inputs
            ):
                lessons[name].append((rows[chunk], case, base, x))

        # With whole sites in a fold, a member is scored on cells that it has never seen.
        group = site if site.max() >= LEAST_SITES_TO_FOLD else blocks(at_m, BLOCK_M)
        fold = folds(group, MEMBERS, rng)
        experts, trials = {}, []
        for name, (epochs, decay) in EXPERTS.items():
            rows, case, base, x = map(np.concatenate, zip(*lessons.pop(name), strict=True))
            parts = fold[rows] if np.ptp(fold[rows]) else np.arange(len(rows)) % MEMBERS
            experts[name], made, spread = Blend.fit(
                x,
                residual[rows] - base,
                parts,
                epochs=epochs,
                decay=decay,
                seed=seed,
                device=device,
            )
            trials.append((rows, case, _dbm(fitted, trend[rows] + base + made), UNIT_DB * spread))
        return cls(fitted, experts), survey, Trial(*map(np.concatenate, zip(*trials, strict=True)))

    def predict(self, survey: Survey, links: pd.DataFrame) -> tuple[Ints, Floats, Floats]:
        """Each link's case, prediction in dBm and spread in dB."""

        def answer(name: str, base: Floats, x: Floats) -> tuple[Floats, Floats]:
            made, spread = self.experts[name].predict(x)
            return base + made, spread

        case, (residual, spread) = np.empty(len(links), int), np.empty((2, len(links)))
        for _, rows, *found in _by_expert(self.trend, survey, links, answer):
            case[rows], residual[rows], spread[rows] = found
        return case, _dbm(self.trend, _trend(self.trend, links) + residual), UNIT_DB * spread

    def to_parts(self) -> dict[str, Arrays]:
        return {"trend": self.trend} | {name: one.to_arrays() for name, one in self.experts.items()}

    @classmethod
    def from_parts(cls, parts: Mapping[str, Arrays]) -> Self:
        return cls(parts["trend"], {name: Blend.from_arrays(parts[name]) for name in EXPERTS})


def _by_expert(
    fitted: Arrays,
    survey: Survey,
    links: pd.DataFrame,
    use: Callable[[str, Floats, Floats], tuple[Floats, Floats]],
) -> list[tuple[str, Ints, Ints, Floats, Floats]]:
    """For chunks of the links: the expert, their positions and cases, and what `use` returns.

    `use` takes the expert's name, the first guess at the residual, and [row, input].
    """
    at, trend = survey.locate(links), _trend(fitted, links)
    physical = physical_inputs(links, trend, mapped=bool(fitted["mapped"][0]))
    # Neighbours in the order find each other's tiles still in the processor's cache.
    column, row = (at.places[:, :2].T // 20).astype(np.int64)
    order = np.lexsort((at.places[:, 0], row, column // 8, row // 8, at.cell))
    new = survey.summaries["cell"][at.cell[order], 0] == 0

    def work(name: str, rows: Ints) -> tuple[str, Ints, Ints, Floats, Floats]:
        some = at.take(rows)
        base, inputs = nearby_inputs(survey, some, trend[rows], measured=name == "measured")
        x = np.stack([*physical[:, rows], *inputs.values()], dtype=np.float32).T
        return name, rows, survey.cases(some), *use(name, base, x)

    done = []
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as pool:
        for name, rows in zip(EXPERTS, (order[~new], order[new]), strict=True):
            if chunks := [rows[at : at + CHUNK_ROWS] for at in range(0, len(rows), CHUNK_ROWS)]:
                done.append(work(name, chunks[0]))  # alone, because it builds the indexes
                done += pool.map(work, [name] * len(chunks), chunks[1:])
    return done


def _fit_trend(links: pd.DataFrame, *, mapped: bool) -> Arrays:
    fitted = {
        "knots": np.quantile(np.log10(links["distance_m"].to_numpy(float)), KNOT_SHARES),
        "mapped": np.array([mapped]),
        "centre_dbm": links["rsrp_dbm"].to_numpy(float).mean(keepdims=True).astype(np.float32),
    }
    misses_db = links["rsrp_dbm"].to_numpy() - raw_dbm("cost231", links)
    return fitted | correction(_terms(fitted, links), misses_db)


def _trend(fitted: Arrays, links: pd.DataFrame) -> Floats:
    """COST-231 with a slope of its own for each range of distances, in the survey's unit."""
    trend = np.empty(len(links), np.float32)
    for start in range(0, len(links), 2**17):
        some = links.iloc[start : start + 2**17]
        level_dbm = raw_dbm("cost231", some) + corrected(fitted, _terms(fitted, some))
        trend[start : start + len(some)] = (level_dbm - fitted["centre_dbm"]) / UNIT_DB
    return trend


def _terms(fitted: Arrays, links: pd.DataFrame) -> Floats:
    log_distance = np.log10(links["distance_m"].to_numpy(float))
    log_height = np.log10(links["height_m"].to_numpy().clip(2))
    terms = [
        *(np.maximum(log_distance, knot) for knot in fitted["knots"]),
        *(log_height, log_height * log_distance),
        np.nan_to_num(np.cos(np.radians(links["off_azimuth_deg"].to_numpy(float)))),
        *(links[name].to_numpy() for name in ("pattern_db", "power_dbm")),
        links["building_m"].to_numpy() > 0,
        links["diffraction_db"].to_numpy() * fitted["mapped"],
    ]
    return np.stack(terms, dtype=float).T


def _dbm(fitted: Arrays, level: Floats) -> Floats:
    return fitted["centre_dbm"] + UNIT_DB * level
