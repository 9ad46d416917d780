"""A trained model of any kind, with its error bars and all that it needs to predict."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ranflow.arrays import Arrays, Bools, Floats, Ints
from ranflow.pipeline.store import Stored
from ranflow.pipeline.workers import in_turn
from ranflow.rsrp import empirical
from ranflow.rsrp.audit import strays
from ranflow.rsrp.default import Default
from ranflow.rsrp.ground import Ground
from ranflow.rsrp.hiding import SPLITS, groups, held_out_rows
from ranflow.rsrp.intervals import OUTSIDE_DB, Calibration, Trial
from ranflow.rsrp.links import described
from ranflow.rsrp.metrics import scores
from ranflow.rsrp.params import FORMULAS, RsrpParams
from ranflow.rsrp.published import Parts, Prepared, fit_published, published_dbm
from ranflow.rsrp.rehearsal import Rehearser
from ranflow.rsrp.retuning import RETUNED, as_measured, measured_antennas
from ranflow.rsrp.scope import FAR, Scope
from ranflow.rsrp.survey import CASES, Survey

BASELINE = "cost231"
# A point this near to its cell's measurements is in scope, however far the site.
NEAR_M = 400
UNITS = {"_m": "m", "_deg": "degrees", "_mhz": "MHz", "_dbm": "dBm", "_db": "dB"}


@dataclass(frozen=True)
class Model:
    manifest: dict[str, Any]
    """With `model`, `weak_dbm`, `interval`, `scope`, and `held_out`: the scores for each case."""
    parts: Parts
    ground: Ground
    survey: Survey

    @classmethod
    def fit(
        cls,
        links: pd.DataFrame,
        ground: Ground,
        params: RsrpParams,
        seed: int,
        done: Prepared | None = None,
        rehearse: Rehearser = in_turn,
    ) -> Self:
        """On links that are `described` over this ground."""
        name, stray = params.model, strays(links)
        sound = ~stray | (stray.mean() > 0.5)
        if name == "default":
            default, survey, trial = Default.fit(
                links, rehearse, mapped=ground.whole, seed=seed, device=params.device
            )
            parts = default.to_parts()
            parts["antennas"] = {"settings": measured_antennas(links, survey.cell)}
        else:
            survey = Survey.of(links, *np.zeros((2, len(links))))
            hidden = held_out_rows(links, seed)
            parts = fit_published(name, links[~hidden], ground, params, seed, done or Prepared())
            case = survey.hiding(hidden).cases(survey.locate(links[hidden]))
            predicted_dbm = published_dbm(name, parts, links[hidden], ground)
            trial = Trial(np.flatnonzero(hidden), case, predicted_dbm, np.ones(len(case)))

        tried = links.take(trial.rows)
        hidden_groups = [groups(tried, split) for split in SPLITS]
        measured_dbm = tried["rsrp_dbm"].to_numpy(float)
        calibration = Calibration.fit(trial, measured_dbm, hidden_groups, params.weak_dbm)
        sample = empirical.thinned(links.assign(sound=sound))
        parts["calibration of errors"] = asdict(calibration)
        parts["physics"] = empirical.calibrate(BASELINE, sample[sample["sound"]])
        parts["baseline"] = empirical.calibrate(BASELINE, sample)
        manifest = {
            "model": name,
            "rows": len(links),
            "cells": len(survey.names),
            "inputs": {column: _unit(column) for column in links.select_dtypes("floating")},
            "weak_dbm": params.weak_dbm,
            "interval": params.interval,
            "scope": asdict(Scope.of(links, sound)),
            "held_out": _record(trial, tried, calibration, parts["baseline"], params),
        }
        return cls(manifest, parts, ground, survey)

    def predict(self, links: pd.DataFrame, hidden: Bools | None = None) -> pd.DataFrame:
        """`predicted_dbm`, its interval, `weak_probability`, `weak`, `case` and `outside`.

        The links are `described`. `hidden` marks training rows that it is not to lean on.
        """
        survey = self.survey if hidden is None else self.survey.hiding(hidden)
        answers = [
            self._answers(part, links.take(rows).reset_index(drop=True)).set_axis(rows)
            for rows, part in survey.by_region(links)
        ]
        return pd.concat(answers).sort_index() if len(answers) > 1 else answers[0]

    def physics_dbm(self, links: pd.DataFrame) -> Floats:
        """The formula fitted without strays, which the default falls back on far from a site."""
        return empirical.calibrated_dbm(BASELINE, self.parts["physics"], links)

    def baseline_dbm(self, links: pd.DataFrame) -> Floats:
        """The formula fitted to all the rows, since it is scored on all of them."""
        return empirical.calibrated_dbm(BASELINE, self.parts["baseline"], links)

    def described(self, points: pd.DataFrame) -> pd.DataFrame:
        traced = uses_obstacles(self.manifest["model"], self.ground)
        return described(points, self.ground, traced=traced)

    def _answers(self, survey: Survey, links: pd.DataFrame) -> pd.DataFrame:
        name, scope = self.manifest["model"], Scope(**self.manifest["scope"])
        case, predicted_dbm, spread_db, doubt_db = self._estimates(survey, links)
        calibration = Calibration(**self.parts["calibration of errors"])
        breaches, floor_dbm = scope.breaches(links), np.full(len(links), np.inf)
        if (far := breaches[FAR].copy()).any():
            far[far] = ~survey.measured_within(survey.locate(links[far]), NEAR_M)
            breaches[FAR], floor_dbm[far] = far, self.physics_dbm(links[far])
            if name == "default":
                # It learned this far out only from strays, which a new cell may have too.
                new = case >= CASES.index("new cell")
                unlearned = far & ~(new & (links["distance_m"].to_numpy() <= scope.furthest_m))
                predicted_dbm[unlearned] = floor_dbm[unlearned]
        breaches["too few such cases to calibrate on"] = ~calibration.trusted[case]
        if name in FORMULAS:
            breaches["outside the formula's range"] = ~empirical.in_range(name, links)

        beyond = np.logical_or.reduce(list(breaches.values()))
        answers = calibration.apply(
            *(case, predicted_dbm, spread_db),
            np.hypot(OUTSIDE_DB * beyond, np.nan_to_num(doubt_db)),
            share=self.manifest["interval"],
            weak_dbm=self.manifest["weak_dbm"],
        )
        answers["low_dbm"] = np.minimum(answers["low_dbm"], floor_dbm.round(2))
        outside = _listed(breaches | {RETUNED: ~np.isnan(doubt_db)})
        return pd.DataFrame(answers | {"case": pd.array(CASES, "str")[case], "outside": outside})

    def _estimates(
        self, survey: Survey, links: pd.DataFrame
    ) -> tuple[Ints, Floats, Floats, Floats]:
        """The case, the prediction and its spread, and the doubt that a changed antenna adds."""
        name, doubt_db = self.manifest["model"], np.full(len(links), np.nan)
        if name != "default":
            predicted_dbm = published_dbm(name, self.parts, links, self.ground)
            return survey.cases(survey.locate(links)), predicted_dbm, np.ones(len(links)), doubt_db
        case, predicted_dbm, spread_db = self._default.predict(survey, links)
        then = as_measured(links, self.parts["antennas"]["settings"][survey.locate(links).cell])
        if len(rows := then.index):
            now, then = links.take(rows), self.described(then)
            case[rows], then_dbm, spread_db[rows] = self._default.predict(survey, then)
            change_db = self.physics_dbm(now) - self.physics_dbm(then)
            predicted_dbm[rows] = then_dbm + change_db
            # Cells are mostly measured where they serve, which flattens the calibrated formula.
            raw_db = empirical.raw_dbm(BASELINE, now) - empirical.raw_dbm(BASELINE, then)
            doubt_db[rows] = np.abs(raw_db - change_db)
        return case, predicted_dbm, spread_db, doubt_db

    @cached_property
    def _default(self) -> Default:
        return Default.from_parts(self.parts)

    def to_stored(self) -> Stored:
        shared = {"map": self.ground.to_arrays(), "survey": self.survey.to_arrays()}
        return Stored(self.manifest, self.parts | shared)

    @classmethod
    def from_stored(cls, stored: Stored) -> Self:
        parts = dict(stored.parts)
        shared = Ground.from_arrays(parts.pop("map")), Survey.from_arrays(parts.pop("survey"))
        return cls(stored.manifest, parts, *shared)


def uses_obstacles(name: str, ground: Ground) -> bool:
    """The default has no use for those of the measured pixels."""
    return name != "default" or ground.whole


def _record(
    trial: Trial,
    tried: pd.DataFrame,
    calibration: Calibration,
    baseline: Arrays,
    params: RsrpParams,
) -> dict[str, dict[str, float]]:
    answers = pd.DataFrame(
        calibration.apply(
            *(trial.case, trial.predicted_dbm, trial.spread_db, np.zeros(len(tried))),
            share=params.interval,
            weak_dbm=params.weak_dbm,
        )
    )
    measured_dbm = tried["rsrp_dbm"].to_numpy(float)
    baseline_db = empirical.calibrated_dbm(BASELINE, baseline, tried) - measured_dbm
    record = {}
    for number in np.flatnonzero(calibration.trusted):
        rows = trial.case == number
        figures = scores(measured_dbm[rows], answers[rows], params.weak_dbm)
        del figures["in_interval"]  # these very rows set the interval
        rmse_db = round(float(np.sqrt(np.mean(baseline_db[rows] ** 2))), 4)
        record[CASES[number]] = {"rows": int(rows.sum()), **figures, "baseline_rmse_db": rmse_db}
    return record


def _listed(breaches: dict[str, Bools]) -> Any:
    """For each row, the reasons that hold for it."""
    codes, sets = pd.factorize(
        np.sum([rows << bit for bit, rows in enumerate(breaches.values())], 0)
    )
    said = ["; ".join(one for bit, one in enumerate(breaches) if held >> bit & 1) for held in sets]
    return pd.array(said, dtype="str")[codes]


def _unit(column: str) -> str:
    return next((unit for ending, unit in UNITS.items() if column.endswith(ending)), "")
