"""Fits each series' LS-SVM with the σ and γ that were found, and the models to compare it with."""

from functools import partial

from ranflow import __version__
from ranflow.channel import paths
from ranflow.channel.params import ChannelParams
from ranflow.learn.genetic import Search
from ranflow.pipeline import store
from ranflow.pipeline.cache import Members
from ranflow.pipeline.files import keep_folder, read_json
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.stage import Stage

ALWAYS = ("ga_lssvm", "ar", "smoothing")


def run(stage: Stage, params: ChannelParams) -> None:
    index, seed = read_json(paths.TRAINING_INDEX), stage.shared.seed
    chosen = {params.with_preset().forecast.model} - {"auto", "last_value"}
    names = sorted({*ALWAYS, *params.compare, *chosen})
    manifests, entries = {}, {}
    for link, window in index["links"].items():
        searched = store.load(paths.SEARCHES / link)
        manifests[link] = {
            "simulated": index["simulated"],
            "series": window["series"],
            "rows": window["rows"],
            "models": names,
            "ranflow": __version__,
            "code": stage.cache.code,
            "inputs": {"training": window["digest"], "search": searched.manifest["id"]},
            "params": {"seed": seed, "lags": params.lags, "search": searched.manifest["search"]},
        }
        entries[link] = stage.cache.entry(
            manifests[link], partial(_fitted, link, names, searched, params, seed)
        )
    stage.build(entries.values(), f"fitted {', '.join(names)} for link")

    keep_folder(paths.MODELS)
    for link, entry in entries.items():
        store.save(
            paths.MODELS / link, store.Stored(manifests[link], store.unpack(entry.read("models")))
        )


def _fitted(
    link: str, names: list[str], searched: store.Stored, params: ChannelParams, seed: int
) -> Members:
    from ranflow.channel.models import fit  # numba is slow to import

    parts = {}
    for number, (_, training) in enumerate(read_frame(paths.of_link(paths.TRAINING, link)).items()):
        search = Search.from_arrays(searched.parts[str(number)])
        for name in names:
            parts[f"{number}/{name}"] = fit(name, training.to_numpy(), params, seed, search)
    return {"models": store.pack(parts)}
