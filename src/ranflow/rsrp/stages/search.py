"""The genetic search, if the model is one of the GA-Elman networks."""

import pandas as pd

from ranflow.pipeline import store
from ranflow.pipeline.checkpoints import Checkpoint
from ranflow.pipeline.fingerprints import file_digest
from ranflow.pipeline.frames import write_csv
from ranflow.pipeline.stage import Stage
from ranflow.rsrp import paths
from ranflow.rsrp.params import ELMAN, RsrpParams

COLUMNS = ["best", "mean", "validation"]


def run(stage: Stage, params: RsrpParams) -> None:
    params, seed, plot = params.with_preset(), stage.shared.seed, paths.PLOTS / "search.csv"
    if params.model not in ELMAN:
        store.save(paths.SEARCH, store.Stored({}))
        write_csv(plot, pd.DataFrame(columns=["generation", *COLUMNS]))
        stage.say(f"the model is {params.model}, which has no genetic search")
        return
    from ranflow.rsrp.feature_sets import elman_sequences
    from ranflow.rsrp.hiding import held_out_rows
    from ranflow.rsrp.published import elman_network, validation_rows
    from ranflow.rsrp.stage_inputs import training_links, training_map

    links, ground = training_links(), training_map()
    links = links[~held_out_rows(links, seed)]
    network = elman_network(params.model, params, seed)
    checkpoint = Checkpoint(stage, (file_digest(paths.TRAINING_INDEX), network.get_params()))
    search = network.search(
        elman_sequences(links, ground),
        links["rsrp_dbm"].to_numpy(float),
        validation=validation_rows(links, seed),
        resume=checkpoint.searches.get(0),
        on_generation=lambda state: checkpoint(0, state),
    )
    store.save(
        paths.SEARCH, store.Stored(params.search.model_dump(), {"search": search.to_arrays()})
    )
    curves = pd.DataFrame(search.history * network.y_scale_, columns=COLUMNS)
    write_csv(plot, curves.reset_index(names="generation"))
    best = curves["best"]
    stage.say(
        f"MAE {best.iloc[0]:.2f} to {best.iloc[-1]:.2f} dB in {search.generation} generations"
    )
