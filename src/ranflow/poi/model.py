"""The trained model: next period's probabilities by each method, and the published classifier."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ranflow.arrays import Arrays, Floats, Ints
from ranflow.learn.genetic_mlp import GeneticMLPClassifier
from ranflow.learn.kernel_pca import KernelPCA
from ranflow.poi.grading import GRADES, Z, grade_numbers
from ranflow.poi.history import RECENT
from ranflow.poi.trend import Trend

TASKS = ("same_period", "next_period")


@dataclass(frozen=True)
class Model:
    reducer: KernelPCA
    networks: dict[str, GeneticMLPClassifier]
    """By task."""
    trend: Trend
    transitions: Floats
    network_share: float
    """Of the forecast that comes from the network. The trend gives the rest."""
    cut_sigma: float

    def forecasts(self, rows: pd.DataFrame) -> dict[str, Floats]:
        """Probabilities of `GRADES` by method, baselines included, for rows that have a score."""
        inputs = network_inputs("next_period", self.reducer, rows)
        network = of_all_grades(self.networks["next_period"], inputs)
        trend = self.trend.probabilities(rows, self.cut_sigma)
        now = grade_numbers(rows["score"], self.cut_sigma)
        return {
            "model": self.network_share * network + (1 - self.network_share) * trend,
            "trend": trend,
            "ga_bp": network,
            "transition_table": self.transitions[now],
            "same_as_last": np.eye(len(GRADES))[now],
        }

    def same_period_grades(self, rows: pd.DataFrame) -> Ints:
        return self.networks["same_period"].predict(
            network_inputs("same_period", self.reducer, rows)
        )

    def to_parts(self) -> dict[str, Arrays]:
        numbers = [self.trend.usual_volatility, self.network_share, self.cut_sigma]
        forecast = {
            "trend": self.trend.coefficients,
            "transitions": self.transitions,
            "numbers": np.array(numbers),
        }
        networks = {task: network.to_arrays() for task, network in self.networks.items()}
        return {"reducer": self.reducer.to_arrays(), "forecast": forecast, **networks}

    @classmethod
    def from_parts(cls, parts: Mapping[str, Arrays]) -> "Model":
        forecast = parts["forecast"]
        usual_volatility, network_share, cut_sigma = forecast["numbers"]
        return cls(
            KernelPCA.from_arrays(parts["reducer"]),
            {task: GeneticMLPClassifier.from_arrays(parts[task]) for task in TASKS},
            Trend(forecast["trend"], usual_volatility),
            forecast["transitions"],
            network_share,
            cut_sigma,
        )


def standardised_kpis(rows: pd.DataFrame) -> Floats:
    kpis: Floats = rows[[name for name in rows if name.startswith(Z)]].fillna(0).to_numpy()
    return kpis


def network_inputs(task: str, reducer: KernelPCA, rows: pd.DataFrame) -> Floats:
    components = reducer.transform(standardised_kpis(rows))
    if task == "same_period":
        return components
    # arcsinh keeps one outage's score from setting the scale of all the others.
    return np.column_stack([components, np.arcsinh(rows[RECENT].fillna(0))])


def of_all_grades(network: GeneticMLPClassifier, inputs: Floats) -> Floats:
    """A column for every grade, though training may have lacked one."""
    probabilities = np.zeros((len(inputs), len(GRADES)))
    probabilities[:, network.classes_] = network.predict_proba(inputs)
    return probabilities
