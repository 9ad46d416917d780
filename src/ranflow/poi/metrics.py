"""Forecasts against what happened, beside the baselines: tallied by period, then added up."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ranflow.arrays import Floats, Ints
from ranflow.poi.grading import GRADES

WATCHED_SHARE = 0.1
LOW = GRADES.index("low")


def brier_scores(probabilities: Floats, actual: Ints) -> Floats:
    """For each row, summed over the grades: 0 is perfect and 2 is confidently wrong."""
    scores: Floats = np.square(probabilities - np.eye(len(GRADES))[actual]).sum(axis=1)
    return scores


def confusion(actual: Ints, predicted: Ints) -> Ints:
    size = len(GRADES)
    return np.bincount(actual * size + predicted, minlength=size**2).reshape(size, size)


def tally(
    forecasts: Mapping[str, Floats], scores: Floats, grades: Ints, actual: Ints
) -> dict[str, Any]:
    """One period's sums. `scores` and `grades` are those of the period before it."""
    candidates = np.flatnonzero(grades != LOW)
    watched = int(np.ceil(WATCHED_SHARE * len(candidates)))
    turned = actual[candidates] == LOW

    def caught(risk: Floats) -> int:
        return int(turned[np.argsort(-risk[candidates], kind="stable")[:watched]].sum())

    return {
        "rows": len(actual),
        "brier": {name: brier_scores(p, actual).sum() for name, p in forecasts.items()},
        "confusion": {name: confusion(actual, p.argmax(axis=1)) for name, p in forecasts.items()},
        "newly_low": {
            "events": int(turned.sum()),
            "in_top_tenth_by_model": caught(forecasts["model"][:, LOW]),
            "in_top_tenth_by_last_score": caught(-scores),
        },
    }


def next_period_metrics(tallies: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    rows = sum(one["rows"] for one in tallies)
    metrics: dict[str, Any] = {"periods": len(tallies), "rows": rows}
    for name in tallies[0]["brier"]:
        matrix = np.sum([one["confusion"][name] for one in tallies], axis=0)
        brier = sum(one["brier"][name] for one in tallies) / rows
        metrics[name] = {"brier": round(brier, 5), **accuracy_and_f1(matrix)}
    return metrics | {
        "newly_low": pd.DataFrame([one["newly_low"] for one in tallies]).sum().to_dict()
    }


def same_period_metrics(matrix: Ints) -> dict[str, Any]:
    commonest = np.zeros_like(matrix)
    commonest[:, GRADES.index("mid")] = matrix.sum(axis=1)
    return {
        "rows": matrix.sum(),
        "kpca_ga_bp": accuracy_and_f1(matrix),
        "always_mid": accuracy_and_f1(commonest),
    }


def accuracy_and_f1(matrix: Ints) -> dict[str, float]:
    """Macro-F1 takes the grades that occur or are predicted."""
    mentions = matrix.sum(axis=0) + matrix.sum(axis=1)
    f1 = 2 * matrix.diagonal()[mentions > 0] / mentions[mentions > 0]
    return {"accuracy": round(matrix.trace() / matrix.sum(), 5), "macro_f1": round(f1.mean(), 5)}
