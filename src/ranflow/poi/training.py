"""From the training window's rows to a model, in the three steps that are stages.

Rows have `grade` and, where the following period is in the window too, `next_grade`. The last
quarter of the periods makes every choice: kernel width, hidden size, and the network's share.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ranflow.arrays import Bools, Floats, Ints
from ranflow.learn.genetic import Search
from ranflow.learn.genetic_mlp import GeneticMLPClassifier
from ranflow.learn.kernel_pca import KernelPCA
from ranflow.poi.grading import GRADES
from ranflow.poi.metrics import brier_scores
from ranflow.poi.model import TASKS, Model, network_inputs, of_all_grades, standardised_kpis
from ranflow.poi.params import PoiParams
from ranflow.poi.trend import Trend

VALIDATION_SHARE = 0.25
# Times 1 / features, which is scikit-learn's default and keeps far more components than help.
GAMMA_FACTORS = (0.003, 0.01, 0.03, 0.1, 0.3)
GAMMA_ROWS = 5000
# The networks have a few hundred weights, and more rows than this would only cost time.
MOST_EXAMPLES = 50_000
# A grade is a noiseless function of its own period's KPIs, so that network needs little restraint.
SAME_PERIOD_ALPHA = 0.01
# Alone, the network can be far off once the KPIs leave the range that it was trained on.
NETWORK_SHARE = 0.5
STANDARD_ERRORS = 2
TRANSITION_PRIOR = 0.5


@dataclass(frozen=True)
class Examples:
    rows: pd.DataFrame
    labels: Ints
    validation: Bools

    @classmethod
    def of(cls, task: str, rows: pd.DataFrame) -> "Examples":
        target = "grade" if task == "same_period" else "next_grade"
        rows = rows.dropna(subset=target)
        if len(rows) > MOST_EXAMPLES:
            rows = rows.sample(MOST_EXAMPLES, random_state=0).sort_index()
        periods = sorted(set(rows["period"]))
        late = periods[-max(1, round(len(periods) * VALIDATION_SHARE)) :]
        return cls(rows, _numbers(rows[target]), rows["period"].isin(late).to_numpy())


def fit_reducer(rows: pd.DataFrame, params: PoiParams, seed: int) -> KernelPCA:
    kpis = standardised_kpis(rows)
    gamma = params.reduce.gamma
    reducer = KernelPCA(params.reduce.variance, random_state=seed)
    if gamma == "auto":
        examples = Examples.of("same_period", rows.iloc[:: 1 + len(rows) // GAMMA_ROWS])
        gammas = [factor / kpis.shape[1] for factor in GAMMA_FACTORS]
        gamma = min(gammas, key=lambda one: _grading_error(reducer, one, examples))
    reducer.gamma = gamma
    return reducer.fit(kpis)


def search(
    task: str,
    rows: pd.DataFrame,
    reducer: KernelPCA,
    params: PoiParams,
    seed: int,
    resume: Mapping[int, Search] | None = None,
    on_generation: Callable[[int, Search], None] | None = None,
) -> dict[int, Search]:
    examples = Examples.of(task, rows)
    return network_for(task, params, seed).search(
        network_inputs(task, reducer, examples.rows),
        examples.labels,
        validation=examples.validation,
        resume=resume,
        on_generation=on_generation,
    )


def fit_model(
    rows: pd.DataFrame,
    reducer: KernelPCA,
    searches: Mapping[str, Mapping[int, Search]],
    params: PoiParams,
    seed: int,
) -> Model:
    networks = {}
    for task in TASKS:
        examples = Examples.of(task, rows)
        networks[task] = network_for(task, params, seed).fit(
            network_inputs(task, reducer, examples.rows),
            examples.labels,
            validation=examples.validation,
            searches=searches[task],
        )
    pairs, cut_sigma = Examples.of("next_period", rows), params.grading.cut_sigma
    counts = np.full((len(GRADES), len(GRADES)), TRANSITION_PRIOR)
    np.add.at(counts, (_numbers(pairs.rows["grade"]), pairs.labels), 1)
    if params.train.model == "auto":
        network = networks["next_period"]
        helps = _network_helps(network, searches["next_period"], reducer, pairs, cut_sigma)
        share = NETWORK_SHARE if helps else 0.0
    else:
        share = float(params.train.model == "ga_bp")
    transitions = counts / counts.sum(axis=1, keepdims=True)
    return Model(reducer, networks, Trend.fit(pairs.rows), transitions, share, cut_sigma)


def network_for(task: str, params: PoiParams, seed: int) -> GeneticMLPClassifier:
    return GeneticMLPClassifier(
        params.network.hidden,
        **params.search.model_dump(),
        epochs=params.train.epochs,
        target_mse=params.train.target_mse,
        loss=params.train.loss,
        alpha=SAME_PERIOD_ALPHA if task == "same_period" else params.train.alpha,
        random_state=seed,
    )


def _numbers(names: pd.Series) -> Ints:
    numbers: Ints = pd.Index(GRADES).get_indexer(names)
    return numbers


def _grading_error(reducer: KernelPCA, gamma: float, examples: Examples) -> float:
    """How much of the grade a kernel width loses, as a quick linear model sees it."""
    kpis, labels, late = standardised_kpis(examples.rows), examples.labels, examples.validation
    if len(set(labels[~late])) < 2:
        return 0.0
    linear = LogisticRegression(C=10, max_iter=1000)
    steps = make_pipeline(clone(reducer).set_params(gamma=gamma), StandardScaler(), linear)
    steps.fit(kpis[~late], labels[~late])
    return float(brier_scores(of_all_grades(steps, kpis[late]), labels[late]).mean())


def _network_helps(
    network: GeneticMLPClassifier,
    searches: Mapping[int, Search],
    reducer: KernelPCA,
    pairs: Examples,
    cut_sigma: float,
) -> bool:
    """Whether blending it in beats the trend alone on validation periods, by more than chance."""
    inputs, late = network_inputs("next_period", reducer, pairs.rows), pairs.validation
    if set(pairs.labels[~late]) != set(pairs.labels):
        return False
    early = clone(network).set_params(hidden=network.hidden_)
    early.fit(inputs[~late], pairs.labels[~late], searches=searches)
    trend: Floats = Trend.fit(pairs.rows[~late]).probabilities(pairs.rows[late], cut_sigma)
    blend = NETWORK_SHARE * of_all_grades(early, inputs[late]) + (1 - NETWORK_SHARE) * trend
    gains = brier_scores(trend, pairs.labels[late]) - brier_scores(blend, pairs.labels[late])
    # A POI's rows resemble each other, so each POI counts once.
    by_poi = pd.Series(gains).groupby(pairs.rows["poi"].to_numpy()[late]).mean()
    return bool(by_poi.mean() > STANDARD_ERRORS * by_poi.sem())
