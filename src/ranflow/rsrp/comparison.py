"""Every model under every split, on the same rows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ranflow.arrays import Bools, Ints
from ranflow.pipeline.workers import Once, Runner, in_turn
from ranflow.rsrp.ground import Ground
from ranflow.rsrp.hiding import folds, groups
from ranflow.rsrp.links import described
from ranflow.rsrp.metrics import confusion, scores
from ranflow.rsrp.model import Model
from ranflow.rsrp.params import MODELS, RsrpParams
from ranflow.rsrp.points import LEAST_ROWS, numbered_cells
from ranflow.rsrp.published import Prepared, fit_published, published_dbm
from ranflow.rsrp.sampling import outwards
from ranflow.rsrp.selection import Selection

FOLDS = 5
PUBLISHED_TEST_ROWS = 400
# With fewer, a held-out row has no measurement of its own cell nearby under any split.
LEAST_ROWS_A_CELL = 40
# The published ablation: the ranks taken out of the top ten, and those put in their place.
SWAPS = (((8, 9, 10), (20, 21, 22)), ((6, 7, 8), (17, 18, 19)), ((3, 4, 5), (14, 15, 16)))
KEYS = ["model", "split", "fold", "training_rows", "test_rows"]


@dataclass(frozen=True)
class Division:
    """Links to train and to test on, over a map that the test rows have added nothing to."""

    split: str
    fold: int
    training: pd.DataFrame
    test: pd.DataFrame
    ground: Ground

    @classmethod
    def of(
        cls, points: pd.DataFrame, ground: Ground, tested: Bools, split: str = "", fold: int = 0
    ) -> "Division":
        training, test = (points[rows].reset_index(drop=True) for rows in (~tested, tested))
        ground = ground if ground.whole else Ground.of_pixels(training)
        return cls(split, fold, described(training, ground), described(test, ground), ground)

    def predictions(self, name: str, params: RsrpParams, seed: int) -> pd.DataFrame:
        """A published model calls a point weak by its prediction alone, as published."""
        if name == "default":
            settings = params.model_copy(update={"model": name})
            return Model.fit(self.training, self.ground, settings, seed).predict(self.test)
        parts = fit_published(name, self.training, self.ground, params, seed, Prepared())
        return pd.DataFrame({"predicted_dbm": published_dbm(name, parts, self.test, self.ground)})


Outcome = tuple[str, Division, pd.DataFrame]
"""A model's name, and its predictions of the division's test rows."""
Inputs = Callable[[], tuple[pd.DataFrame, Ground]]
"""Gives the points and their map. It goes in each job, so a stage's reads them from a file."""


def sample_of(points: pd.DataFrame, most: int | None, seed: int) -> Bools:
    """Random rows of as many neighbouring cells as `most` rows can show."""
    if most is None or len(points) <= most:
        return np.ones(len(points), bool)
    cell, _, masts_m = numbered_cells(points)
    order = outwards(masts_m, seed)
    enough = 1 + np.bincount(cell)[order].cumsum().searchsorted(most)
    rows = np.flatnonzero(np.isin(cell, order[: max(enough, most // LEAST_ROWS_A_CELL)]))
    chosen = np.zeros(len(points), bool)
    chosen[np.random.default_rng(seed).choice(rows, most, replace=False)] = True
    return chosen


def divisions(inputs: Inputs, params: RsrpParams, seed: int) -> Iterator[Once[Division]]:
    """A split that would leave nothing to test or too little to train on is passed over."""
    points, _ = inputs()

    def divided(split: str, number: int) -> Division:
        points, ground = inputs()
        return Division.of(points, ground, _folds(points, split, seed) == number, split, number)

    for split in params.compare.splits:
        sizes = np.bincount(_folds(points, split, seed))[: params.compare.folds]
        for number in np.flatnonzero((sizes > 0) & (sizes <= len(points) - LEAST_ROWS)).tolist():
            yield Once(partial(divided, split, number))


def _folds(points: pd.DataFrame, split: str, seed: int) -> Ints:
    rng = np.random.default_rng(seed)
    if split != "400_a_cell":
        return folds(groups(points, split), FOLDS, rng)
    turn = points.sample(frac=1, random_state=rng).groupby("cell").cumcount().sort_index()
    return turn.to_numpy() // PUBLISHED_TEST_ROWS


def held_out_predictions(
    inputs: Inputs, params: RsrpParams, seed: int, run: Runner = in_turn
) -> list[Outcome]:
    """A job for each model and fold. The mean is always among the models, as the baseline."""
    names = MODELS if params.compare.models == "all" else [*params.compare.models, "mean"]
    trials = [
        (name, division)
        for division in divisions(inputs, params, seed)
        for name in dict.fromkeys(names)
    ]

    def predicted(name: str, division: Once[Division]) -> pd.DataFrame:
        return division().predictions(name, params, seed)

    made = run([partial(predicted, *trial) for trial in trials])
    return [(name, division(), one) for (name, division), one in zip(trials, made, strict=True)]


def comparison(outcomes: Iterable[Outcome], params: RsrpParams) -> pd.DataFrame:
    rows = [
        dict(zip(KEYS, (name, one.split, one.fold, len(one.training), len(one.test)), strict=True))
        | scores(one.test["rsrp_dbm"].to_numpy(float), predictions, params.weak_dbm)
        for name, one, predictions in outcomes
    ]
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=[*KEYS, "rmse_db", "pcrr"])


def rmse_by_split(table: pd.DataFrame) -> pd.DataFrame:
    """A row a model, with the mean over the folds."""
    return table.pivot_table("rmse_db", "model", "split", sort=False)


def confusions(outcomes: Iterable[Outcome]) -> pd.DataFrame:
    tables = {
        (name, one.split, one.fold): confusion(one.test["rsrp_dbm"], predictions["predicted_dbm"])
        for name, one, predictions in outcomes
    }
    return pd.concat(tables, names=KEYS[:3]).reset_index() if tables else pd.DataFrame(columns=KEYS)


def ablation(division: Division, params: RsrpParams, seed: int) -> pd.DataFrame:
    """The forest on the top ten features, then with each swap that there are features for."""
    settings = params.reduce.model_copy(update={"method": "pearson"})
    selection = Selection.fit(division.training, settings, seed)
    names, top = selection.features(division.test[:1]).columns, list(range(1, 11))
    choices = {"top ten": top} | {
        f"ranks {out[0]}–{out[-1]} swapped for {into[0]}–{into[-1]}": sorted({*top, *into} - {*out})
        for out, into in SWAPS
        if into[-1] <= len(selection.ranking)
    }
    rows = []
    for label, ranks in choices.items():
        chosen = Prepared(selection.keeping(ranks))
        parts = fit_published("forest", division.training, division.ground, params, seed, chosen)
        made = {"predicted_dbm": published_dbm("forest", parts, division.test, division.ground)}
        shares = pd.Series(parts["importance"]["shares"], names[parts["selection"]["kept"]])
        said = [f"{name} {share:.2f}" for name, share in shares.sort_values()[::-1].items()]
        figures = scores(
            division.test["rsrp_dbm"].to_numpy(float), pd.DataFrame(made), params.weak_dbm
        )
        rows.append(
            {"features": label, "split": division.split, **figures, "importances": "; ".join(said)}
        )
    return pd.DataFrame(rows)
