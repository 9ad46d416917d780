"""The genetic search for the σ and γ of each series' LS-SVM."""

from functools import partial

import pandas as pd

from ranflow.channel import paths
from ranflow.channel.charts import relative_best
from ranflow.channel.params import ChannelParams
from ranflow.pipeline import store
from ranflow.pipeline.cache import Members
from ranflow.pipeline.checkpoints import Checkpoint
from ranflow.pipeline.files import keep_folder, read_json
from ranflow.pipeline.frames import read_frame, write_csv
from ranflow.pipeline.stage import Stage


def run(stage: Stage, params: ChannelParams) -> None:
    params, entries = params.with_preset(), {}
    for link, window in read_json(paths.TRAINING_INDEX)["links"].items():
        inputs = (window, params.lags, params.search, stage.shared.seed)
        entries[link] = stage.cache.entry(inputs, partial(_searches, stage, link, params, inputs))
    stage.build(entries.values(), "searched for link")

    keep_folder(paths.SEARCHES)
    curves = []
    for link, entry in entries.items():
        searches = store.unpack(entry.read("searches"))
        store.save(
            paths.SEARCHES / link, store.Stored({"search": params.search.model_dump()}, searches)
        )
        curves += [relative_best(search["history"]) for search in searches.values()]
    summary = pd.DataFrame(curves, columns=range(params.search.generations + 1), dtype=float)
    summary = pd.DataFrame({"median": summary.median(), "best": summary.min()}).dropna()
    write_csv(paths.PLOTS / "search.csv", summary.reset_index(names="generation"))


def _searches(stage: Stage, link: str, params: ChannelParams, inputs: object) -> Members:
    from ranflow.channel.models import Examples, searched  # numba is slow to import

    checkpoint, searches = Checkpoint(stage, inputs), {}
    for number, (_, training) in enumerate(read_frame(paths.of_link(paths.TRAINING, link)).items()):
        problem = Examples.of(training.to_numpy(), params.lags).problem(stage.shared.seed)
        resume, save = checkpoint.searches.get(number), partial(checkpoint, number)
        searches[str(number)] = searched(problem, params, resume, save).to_arrays()
    return {"searches": store.pack(searches)}
