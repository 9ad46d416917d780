"""Back-propagation from the searched weights, the trend, and the choice between them."""

import pandas as pd

from ranflow import __version__
from ranflow.learn.genetic import Search
from ranflow.learn.kernel_pca import KernelPCA
from ranflow.pipeline import store
from ranflow.pipeline.files import read_json
from ranflow.pipeline.fingerprints import file_digest
from ranflow.pipeline.frames import read_frame, write_csv
from ranflow.pipeline.periods import spans
from ranflow.pipeline.stage import Stage
from ranflow.poi import paths
from ranflow.poi.model import TASKS
from ranflow.poi.params import PoiParams
from ranflow.poi.training import fit_model


def run(stage: Stage, params: PoiParams) -> None:
    params, window = params.with_preset(), read_json(paths.TRAINING_INDEX)
    plot = paths.PLOTS / "training.csv"
    if window["missing"]:
        store.save(paths.MODEL, store.Stored(window))
        write_csv(plot, pd.DataFrame(columns=["epoch", *TASKS]))
        return
    reduced, searched = store.load(paths.REDUCER), store.load(paths.SEARCHES)
    searches: dict[str, dict[int, Search]] = {task: {} for task in TASKS}
    for name, arrays in searched.parts.items():
        task, size = name.split("/")
        searches[task][int(size)] = Search.from_arrays(arrays)
    reducer = KernelPCA.from_arrays(reduced.parts["reducer"])
    model = fit_model(read_frame(paths.TRAINING_ROWS), reducer, searches, params, stage.shared.seed)

    hidden = {task: network.hidden_ for task, network in model.networks.items()}
    manifest = window | {
        "ranflow": __version__,
        "code": stage.cache.code,
        "inputs": {"rows": file_digest(paths.TRAINING_ROWS), "search": searched.manifest["id"]},
        "params": {
            "seed": stage.shared.seed,
            **params.model_dump(include={"network", "train"}),
            "search": searched.manifest["search"],
        },
        "reduce": reduced.manifest,
        "hidden": hidden,
        "network_share": model.network_share,
    }
    store.save(paths.MODEL, store.Stored(manifest, model.to_parts()))
    curves = {task: pd.Series(network.mse_by_epoch_) for task, network in model.networks.items()}
    write_csv(plot, pd.DataFrame(curves).ffill().reset_index(names="epoch"))
    stage.say(
        f"trained on {spans(window['periods'])}; the forecast is {1 - model.network_share:.0%} "
        f"score trend and {model.network_share:.0%} GA-BP ({hidden['next_period']} hidden neurons)"
    )
