"""Kernel PCA of the training window's KPIs, with PCA beside it."""

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from ranflow.pipeline import store
from ranflow.pipeline.files import read_json
from ranflow.pipeline.frames import read_frame, write_csv
from ranflow.pipeline.stage import Stage
from ranflow.poi import paths
from ranflow.poi.model import standardised_kpis
from ranflow.poi.params import PoiParams
from ranflow.poi.training import fit_reducer


def run(stage: Stage, params: PoiParams) -> None:
    plot = paths.PLOTS / "variance.csv"
    if missing := read_json(paths.TRAINING_INDEX)["missing"]:
        store.save(paths.REDUCER, store.Stored({"missing": missing}))
        write_csv(plot, pd.DataFrame(columns=["components", "kpca", "pca"]))
        return
    rows = read_frame(paths.TRAINING_ROWS)
    reducer = fit_reducer(rows, params, stage.shared.seed)
    linear = PCA().fit(standardised_kpis(rows)).explained_variance_ratio_.cumsum()
    manifest = {
        "params": params.reduce.model_dump(),
        "gamma": reducer.gamma_,
        "kpca_components": reducer.n_components_,
        "kpca_variance": round(reducer.explained_variance_ratio_.sum(), 5),
        "pca_components": min(
            int(np.searchsorted(linear, params.reduce.variance)) + 1, len(linear)
        ),
    }
    store.save(paths.REDUCER, store.Stored(manifest, {"reducer": reducer.to_arrays()}))

    kernel = reducer.explained_variance_ratio_.cumsum()
    curves = pd.DataFrame({"kpca": pd.Series(kernel), "pca": pd.Series(linear)}).dropna()
    write_csv(plot, curves.set_axis(curves.index + 1).reset_index(names="components"))
    stage.say(
        f"{reducer.n_features_in_} KPIs to {reducer.n_components_} components with "
        f"{kernel[-1]:.1%} of the variance (gamma {reducer.gamma_:.3g}); "
        f"PCA needs {manifest['pca_components']}"
    )
