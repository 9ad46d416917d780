"""Ranks the tree features, keeps the best or their kernel components, and draws their densities."""

import numpy as np
import pandas as pd

from ranflow.pipeline import store
from ranflow.pipeline.files import write_bytes
from ranflow.pipeline.frames import write_csv
from ranflow.pipeline.stage import Stage
from ranflow.report.charts import chart_page
from ranflow.rsrp import paths
from ranflow.rsrp.charts import densities
from ranflow.rsrp.empirical import MOST_ROWS
from ranflow.rsrp.hiding import held_out_rows
from ranflow.rsrp.params import RsrpParams
from ranflow.rsrp.points import POSITIONS
from ranflow.rsrp.selection import Selection
from ranflow.rsrp.stage_inputs import read_index, training_links


def run(stage: Stage, params: RsrpParams) -> None:
    shown = ~held_out_rows(training_links(["cell", *POSITIONS]), stage.shared.seed)
    links = training_links(chosen=shown & (shown.cumsum() % (1 + shown.sum() // MOST_ROWS) == 0))
    selection = Selection.fit(links, params.reduce, stage.shared.seed)
    store.save(paths.SELECTION, store.Stored(params.reduce.model_dump(), selection.to_parts()))

    features, simulated = selection.features(links), read_index(paths.TRAINING_INDEX)["simulated"]
    correlation = pd.Series(selection.correlation, features.columns).iloc[selection.ranking]
    ranking = correlation.rename("pearson_r").rename_axis("feature").reset_index()
    kept = np.isin(selection.ranking, selection.kept)
    write_csv(paths.RANKING, ranking.assign(kept=kept, simulated=simulated))
    charts = densities(features, correlation, links["rsrp_dbm"].to_numpy() < params.weak_dbm)
    page = chart_page(
        "Features in weak and in good coverage", charts, simulated=simulated, path=paths.DENSITIES
    )
    write_bytes(paths.DENSITIES, page.encode())
    result = (
        f"{selection.kernel.n_components_} kernel components" if selection.kernel else kept.sum()
    )
    stage.say(f"{len(correlation)} of {features.shape[1]} features vary; kept {result}")
