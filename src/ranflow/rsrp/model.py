"""A trained model of any kind, with its error bars and all that it needs to predict."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from ranflow.arrays import Bools, Floats, Ints
from ranflow.pipeline.store import Stored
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
    ) -> Self:
        """On links that are `described` over this ground."""
        name, stray = params.model, strays(links)
        sound = ~stray | (stray.mean() > 0.5)
        if name == "default":
            default, survey, trial = Default.fit(
                links, mapped=ground.whole, seed=seed, device=params.device
            )
            parts = default.to_parts()
        else:
            survey = Survey.of(links, *np.zeros((2, len(links))))
            hidden = held_out_rows(links, seed)
            parts = fit_published(name, links[~hidden], ground, params, seed, done or Prepared())
            case = survey.hiding(hidden).cases(survey.locate(links[hidden]))
            predicted_dbm = published_dbm(name, parts, links[hidden], ground)
            trial = Trial(np.flatnonzero(hidden), case, predicted_dbm, np.ones(len(case)))

        tried = links.iloc[trial.rows]
        hidden_groups = [groups(tried, split) for split in SPLITS]
        measured_dbm = tried["rsrp_dbm"].to_numpy(float)
        calibration = Calibration.fit(trial, measured_dbm, hidden_groups, params.weak_dbm)
        sample = empirical.thinned(links.assign(sound=sound))
        parts["calibration of errors"] = asdict(calibration)
        parts["physics"] = empirical.calibrate(BASELINE, sample[sample["sound"]])
        manifest = {
            "model": name,
            "rows": len(links),
            "cells": len(survey.names),
            "inputs": {column: _unit(column) for column in links.select_dtypes("floating")},
            "weak_dbm": params.weak_dbm,
            "interval": params.interval,
            "scope": asdict(Scope.of(links, sound)),
            "held_out": _record(trial, tried, calibration, sample, params),
        }
        return cls(manifest, parts, ground, survey)

    def predict(self, points: pd.DataFrame, hidden: Bools | None = None) -> pd.DataFrame:
        """`predicted_dbm`, its interval, `weak_probability`, `weak`, `case` and `outside`.

        `hidden` marks training rows that the prediction is not to lean on.
        """
        name, scope = self.manifest["model"], Scope(**self.manifest["scope"])
        links = described(points, self.ground, traced=name != "default" or self.ground.whole)
        survey = self.survey if hidden is None else self.survey.hiding(hidden)
        case, predicted_dbm, spread_db = self._estimates(survey, links)

        calibration = Calibration(**self.parts["calibration of errors"])
        breaches = scope.breaches(links)
        far = breaches[FAR] = breaches[FAR].copy()
        far[far] = ~survey.measured_within(survey.locate(links[far]), NEAR_M)
        breaches["too few such cases to calibrate on"] = ~calibration.trusted[case]
        if name in FORMULAS:
            breaches["outside the formula's range"] = ~empirical.in_range(name, links)
        physics_dbm = self.physics_dbm(points[far])
        if name == "default":
            # It learned this far out only from strays, which a new cell may have too.
            lesson = (case >= CASES.index("new cell")) & (
                links["distance_m"].to_numpy() <= scope.furthest_m
            )
            predicted_dbm[far] = np.where(lesson[far], predicted_dbm[far], physics_dbm)

        outside = _listed(breaches)
        extra_db, weak_dbm = OUTSIDE_DB * (outside != ""), self.manifest["weak_dbm"]
        answers = calibration.apply(
            case,
            predicted_dbm,
            spread_db,
            extra_db,
            share=self.manifest["interval"],
            weak_dbm=weak_dbm,
        )
        answers.loc[far, "low_dbm"] = np.minimum(answers["low_dbm"][far], physics_dbm.round(2))
        return answers.assign(case=pd.array(CASES, dtype="str")[case], outside=outside)

    def physics_dbm(self, points: pd.DataFrame) -> Floats:
        """The baseline, which is also what the default falls back on far from a site."""
        links = described(points, self.ground, traced=False)
        return empirical.calibrated_dbm(BASELINE, self.parts["physics"], links)

    def _estimates(self, survey: Survey, links: pd.DataFrame) -> tuple[Ints, Floats, Floats]:
        if (name := self.manifest["model"]) == "default":
            return self._default.predict(survey, links)
        predicted_dbm = published_dbm(name, self.parts, links, self.ground)
        return survey.cases(survey.locate(links)), predicted_dbm, np.ones(len(links))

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


def _record(
    trial: Trial,
    tried: pd.DataFrame,
    calibration: Calibration,
    training: pd.DataFrame,
    params: RsrpParams,
) -> dict[str, dict[str, float]]:
    answers = calibration.apply(
        *(trial.case, trial.predicted_dbm, trial.spread_db, np.zeros(len(tried))),
        share=params.interval,
        weak_dbm=params.weak_dbm,
    )
    measured_dbm, fitted = (
        tried["rsrp_dbm"].to_numpy(float),
        empirical.calibrate(BASELINE, training),
    )
    baseline_db = empirical.calibrated_dbm(BASELINE, fitted, tried) - measured_dbm
    record = {}
    for number in np.flatnonzero(calibration.trusted):
        rows = trial.case == number
        figures = scores(measured_dbm[rows], answers[rows], params.weak_dbm)
        del figures["in_interval"]  # these very rows set the interval
        baseline = round(float(np.sqrt(np.mean(baseline_db[rows] ** 2))), 4)
        record[CASES[number]] = {"rows": int(rows.sum()), **figures, "baseline_rmse_db": baseline}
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
