"""Estimators that know nothing of radio or files, with scikit-learn's interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ranflow.learn.genetic_elman import GeneticElmanRegressor
    from ranflow.learn.genetic_lssvr import LSSVR, GeneticLSSVR, GridLSSVR
    from ranflow.learn.genetic_mlp import GeneticMLPClassifier
    from ranflow.learn.kernel_pca import KernelPCA

__all__ = [
    "LSSVR",
    "GeneticElmanRegressor",
    "GeneticLSSVR",
    "GeneticMLPClassifier",
    "GridLSSVR",
    "KernelPCA",
]

# Loaded on first use, so that a stage which needs one estimator does not import the others.
_MODULES = {
    "GeneticElmanRegressor": "genetic_elman",
    "GeneticMLPClassifier": "genetic_mlp",
    "KernelPCA": "kernel_pca",
    **dict.fromkeys(["GeneticLSSVR", "GridLSSVR", "LSSVR"], "genetic_lssvr"),
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
