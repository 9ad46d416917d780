"""Cuts the tree features down: Z-scores, a variance filter, then Pearson's r or kernel PCA."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ranflow import learn
from ranflow.arrays import Arrays, Floats, Ints
from ranflow.rsrp.empirical import thinned
from ranflow.rsrp.feature_sets import tree_features
from ranflow.rsrp.params import Reduce

MOST_CLASSES = 32
KERNEL_ROWS = 10_000


@dataclass(frozen=True)
class Selection:
    classes: Floats
    mean: Floats
    scale: Floats
    correlation: Floats
    """With the RSRP. NaN for a feature that the variance filter dropped."""
    kept: Ints
    """Positions among the features."""
    kernel: "learn.KernelPCA | None" = None
    """Named through its package, which imports scikit-learn only when it is used."""

    @classmethod
    def fit(cls, links: pd.DataFrame, settings: Reduce, seed: int) -> Self:
        links = thinned(links)
        classes = np.sort(links["clutter"].value_counts().index[:MOST_CLASSES].to_numpy(float))
        features = tree_features(links, classes.tolist()).astype(float)
        varied = features.columns[features.var(ddof=0) > settings.min_variance]
        correlation = (
            features[varied].corrwith(links["rsrp_dbm"]).fillna(0).reindex(features.columns)
        )
        moments = (features.mean().to_numpy(), features.std(ddof=0).to_numpy())
        ranked = cls(classes, *moments, correlation.to_numpy(), np.arange(0))
        if settings.method == "pearson":
            return ranked.keeping(range(1, settings.keep + 1))
        ranked = ranked.keeping(range(1, len(varied) + 1))
        # At this width the kernel bends over the data's whole spread, and few components do.
        gamma = settings.gamma or 0.25 / len(varied)
        kernel = learn.KernelPCA(settings.variance, gamma=gamma, random_state=seed)
        sample = links.iloc[:: 1 + len(links) // KERNEL_ROWS]
        return replace(ranked, kernel=kernel.fit(ranked.apply(sample)))

    @property
    def ranking(self) -> Ints:
        """The features that passed the variance filter, most correlated first."""
        order = np.argsort(-np.abs(self.correlation), kind="stable")
        return order[: np.isfinite(self.correlation).sum()]

    def keeping(self, ranks: Sequence[int]) -> Self:
        """Those of these ranks, counted from 1, that exist."""
        ranking = self.ranking
        kept = ranking[[rank - 1 for rank in ranks if rank <= len(ranking)]]
        return replace(self, kept=kept, kernel=None)

    def features(self, links: pd.DataFrame) -> pd.DataFrame:
        return tree_features(links, self.classes.tolist())

    def apply(self, links: pd.DataFrame) -> Floats:
        """A blank counts as the mean."""
        kept = self.features(links).to_numpy()[:, self.kept]
        scores = np.nan_to_num((kept - self.mean[self.kept]) / self.scale[self.kept])
        return (self.kernel.transform(scores) if self.kernel else scores).astype(np.float32)

    def to_parts(self) -> dict[str, Arrays]:
        arrays = {name: value for name, value in vars(self).items() if name != "kernel"}
        return {"selection": arrays} | ({"kernel": self.kernel.to_arrays()} if self.kernel else {})

    @classmethod
    def from_parts(cls, parts: dict[str, Arrays]) -> Self:
        kernel = learn.KernelPCA.from_arrays(parts["kernel"]) if "kernel" in parts else None
        return cls(**parts["selection"], kernel=kernel)
