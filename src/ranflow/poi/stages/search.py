"""The genetic search for each network's starting weights, at each hidden size."""

import pandas as pd

from ranflow.arrays import Arrays
from ranflow.learn.kernel_pca import KernelPCA
from ranflow.pipeline import store
from ranflow.pipeline.checkpoints import Checkpoint
from ranflow.pipeline.files import read_json
from ranflow.pipeline.fingerprints import file_digest
from ranflow.pipeline.frames import read_frame, write_csv
from ranflow.pipeline.stage import Stage
from ranflow.poi import paths
from ranflow.poi.model import TASKS
from ranflow.poi.params import PoiParams
from ranflow.poi.training import search


def run(stage: Stage, params: PoiParams) -> None:
    plot = paths.PLOTS / "search.csv"
    if missing := read_json(paths.TRAINING_INDEX)["missing"]:
        store.save(paths.SEARCHES, store.Stored({"missing": missing}))
        write_csv(plot, pd.DataFrame(columns=["generation", *TASKS]))
        return
    rows, stored, seed = (
        read_frame(paths.TRAINING_ROWS),
        store.load(paths.REDUCER),
        stage.shared.seed,
    )
    reducer = KernelPCA.from_arrays(stored.parts["reducer"])
    inputs = (
        file_digest(paths.TRAINING_ROWS),
        stored.manifest,
        params.search,
        params.network,
        seed,
    )

    parts: dict[str, Arrays] = {}
    curves = {}
    for task in TASKS:
        checkpoint = Checkpoint(stage, (task, inputs))
        searches = search(task, rows, reducer, params, seed, dict(checkpoint.searches), checkpoint)
        parts |= {f"{task}/{size}": one.to_arrays() for size, one in searches.items()}
        curve = curves[task] = min((one.history[:, 0] for one in searches.values()), key=min)
        stage.say(f"{task}: MSE {curve[0]:.4f} to {curve[-1]:.4f} in {len(curve) - 1} generations")
    store.save(paths.SEARCHES, store.Stored({"search": params.search.model_dump()}, parts))
    write_csv(plot, pd.DataFrame(curves).reset_index(names="generation"))
