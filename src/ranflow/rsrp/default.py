"""The default model: a physical trend, corrected from the measurements around each point.

It learns the correction by rehearsal. Part of the measurements is hidden in each of the ways that
prediction will meet, and is then predicted from the rest by the very code that serves.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from operator import itemgetter
from typing import Self

import numpy as np
import pandas as pd

from ranflow.arrays import Arrays, Floats, Ints
from ranflow.learn.blend import Blend
from ranflow.rsrp.hiding import BLOCK_M, blocks, folds
from ranflow.rsrp.intervals import Trial
from ranflow.rsrp.nearby import EXPERTS, by_expert
from ranflow.rsrp.rehearsal import FIELDS, Rehearser, lessons
from ranflow.rsrp.survey import UNIT_DB, Survey
from ranflow.rsrp.trend import dbm_of, fit_trend, level_of, trend_of

# Epochs and weight decay. A cell's own measurements bear long training. Without them the truth of
# a whole site is one lesson, however many rows it has, and a second pass learns the sites by heart.
TRAINING = {"measured": (4, 0.4), "new": (1, 1.0)}
MEMBERS = 3
LEAST_SITES_TO_FOLD = 12


@dataclass(frozen=True)
class Default:
    trend: Arrays
    experts: Mapping[str, Blend]

    @classmethod
    def fit(
        cls, links: pd.DataFrame, rehearse: Rehearser, *, mapped: bool, seed: int, device: str
    ) -> tuple[Self, Survey, Trial]:
        """`mapped` says that the obstacles come from a whole map."""
        fitted = fit_trend(links, mapped=mapped)
        trend = trend_of(fitted, links)
        residual = level_of(fitted, links["rsrp_dbm"].to_numpy()) - trend
        survey = Survey.of(links, residual, trend)
        learned = lessons(links, survey, rehearse, mapped=mapped, seed=seed)

        # With whole sites in a fold, a member is scored on cells that it has never seen.
        site = survey.site_of[survey.cell]
        few = site.max() < LEAST_SITES_TO_FOLD
        group = blocks(survey.measured[:, :2], BLOCK_M) if few else site
        fold = folds(group, MEMBERS, np.random.default_rng(seed))
        experts, trials = {}, []
        for name in EXPERTS:
            rows, case, guess, x = itemgetter(*FIELDS)(learned.pop(name))
            epochs, decay = TRAINING[name]
            parts = fold[rows] if np.ptp(fold[rows]) else np.arange(len(rows)) % MEMBERS
            experts[name], made, spread = Blend.fit(
                x,
                residual[rows] - guess,
                parts,
                epochs=epochs,
                decay=decay,
                seed=seed,
                device=device,
            )
            trials.append(
                (rows, case, dbm_of(fitted, trend[rows] + guess + made), UNIT_DB * spread)
            )
        return cls(fitted, experts), survey, Trial(*map(np.concatenate, zip(*trials, strict=True)))

    def predict(self, survey: Survey, links: pd.DataFrame) -> tuple[Ints, Floats, Floats]:
        """Each link's case, prediction in dBm and spread in dB."""

        def answer(name: str, guess: Floats, x: Floats) -> tuple[Floats, Floats]:
            made, spread = self.experts[name].predict(x)
            return guess + made, spread

        trend, mapped = trend_of(self.trend, links), bool(self.trend["mapped"][0])
        case, (residual, spread) = np.empty(len(links), int), np.empty((2, len(links)))
        for _, rows, *found in by_expert(survey, links, trend, answer, mapped=mapped):
            case[rows], residual[rows], spread[rows] = found
        return case, dbm_of(self.trend, trend + residual), UNIT_DB * spread

    def to_parts(self) -> dict[str, Arrays]:
        return {"trend": self.trend} | {name: one.to_arrays() for name, one in self.experts.items()}

    @classmethod
    def from_parts(cls, parts: Mapping[str, Arrays]) -> Self:
        return cls(parts["trend"], {name: Blend.from_arrays(parts[name]) for name in EXPERTS})
