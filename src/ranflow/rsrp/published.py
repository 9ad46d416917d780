"""Every model but the default, by name. A fitted one is nothing but named arrays."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ranflow.arrays import Arrays, Bools, Floats
from ranflow.learn.genetic import Search
from ranflow.rsrp import empirical
from ranflow.rsrp.feature_sets import STEPS, elman_sequences
from ranflow.rsrp.ground import Ground
from ranflow.rsrp.hiding import folds, groups
from ranflow.rsrp.params import CALIBRATED, ELMAN, TABULAR, RsrpParams
from ranflow.rsrp.selection import Selection

# scikit-learn is slow to import, and the formulas do without it.
if TYPE_CHECKING:
    from ranflow.learn.genetic_elman import GeneticElmanRegressor

FOREST_SEED = 2018
BP_LAYERS = (256, 128, 64, 12)
NEURONS, SWITCHED_NEURONS = 8, 16

Parts = dict[str, Arrays]


@dataclass(frozen=True)
class Prepared:
    """What earlier stages have already worked out from the same rows."""

    selection: Selection | None = None
    search: Search | None = None


def fit_published(
    name: str, links: pd.DataFrame, ground: Ground, params: RsrpParams, seed: int, done: Prepared
) -> Parts:
    rsrp_dbm = links["rsrp_dbm"].to_numpy(float)
    if name in ELMAN:
        network, x = elman_network(name, params, seed), elman_sequences(links, ground)
        network.fit(x, rsrp_dbm, validation=validation_rows(links, seed), search=done.search)
        return {"elman": network.to_arrays()}
    if name in TABULAR:
        selection = done.selection or Selection.fit(links, params.reduce, seed)
        learned = _fit_tabular(name, selection.apply(links), links, params, seed)
        return selection.to_parts() | learned
    if name in CALIBRATED:
        return {"calibration": empirical.calibrate(name.removesuffix("_calibrated"), links)}
    return {"mean": {"dbm": rsrp_dbm.mean(keepdims=True)}} if name == "mean" else {}


def published_dbm(name: str, parts: Parts, links: pd.DataFrame, ground: Ground) -> Floats:
    if name in ELMAN:
        from ranflow.learn.genetic_elman import GeneticElmanRegressor

        network = GeneticElmanRegressor.from_arrays(parts["elman"])
        return network.predict(elman_sequences(links, ground))
    if name in TABULAR:
        from ranflow.learn.dense import network_output
        from ranflow.learn.trees import mean_of_trees

        x = Selection.from_parts(parts).apply(links)
        if name != "bp":
            return mean_of_trees(parts["trees"], x)
        return parts["target"]["mean"] + parts["target"]["scale"] * network_output(parts["bp"], x)
    if name in CALIBRATED:
        formula = name.removesuffix("_calibrated")
        return empirical.calibrated_dbm(formula, parts["calibration"], links)
    if name == "mean":
        return np.repeat(parts["mean"]["dbm"], len(links))
    return empirical.raw_dbm(name, links)


def elman_network(name: str, params: RsrpParams, seed: int) -> "GeneticElmanRegressor":
    from ranflow.learn.genetic_elman import GeneticElmanRegressor

    improved, search = name == "improved_ga_elman", params.search.model_dump()
    search["search_rows"] = search.pop("rows")
    search["generations"] *= name != "elman"
    return GeneticElmanRegressor(
        SWITCHED_NEURONS if improved else NEURONS,  # half of the switches start on
        steps=STEPS,
        switches=improved,
        max_layers=3 if improved else 1,
        epochs=params.train.epochs,
        device=params.device,
        random_state=seed,
        **search,
    )


def validation_rows(links: pd.DataFrame, seed: int) -> Bools:
    """A fifth of the blocks: rows side by side are too alike to judge a model by."""
    return folds(groups(links, "block"), 5, np.random.default_rng(seed)) == 4


def _fit_tabular(name: str, x: Floats, links: pd.DataFrame, params: RsrpParams, seed: int) -> Parts:
    from sklearn.ensemble import RandomForestRegressor

    from ranflow.learn.dense import fit_network
    from ranflow.learn.trees import pruned_tree, tree_arrays

    y, train = links["rsrp_dbm"].to_numpy(float), params.train
    if name == "cart":
        return {"trees": pruned_tree(x, y, validation_rows(links, seed), seed)}
    if name == "forest":
        forest = RandomForestRegressor(
            train.trees, min_samples_leaf=train.min_leaf_rows, n_jobs=-1, random_state=FOREST_SEED
        ).fit(x, y)
        importance = {"shares": forest.feature_importances_}
        return {"trees": tree_arrays(forest.estimators_), "importance": importance}
    mean, scale = y.mean(keepdims=True), y.std(keepdims=True).clip(1e-6)
    schedule = {"epochs": train.epochs, "batch": train.batch}
    weights = fit_network(
        x, (y - mean) / scale, BP_LAYERS, **schedule, seed=seed, device=params.device
    )
    return {"bp": weights, "target": {"mean": mean, "scale": scale}}
