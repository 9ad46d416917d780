"""Trains the model and calibrates its intervals. `ranflow rsrp predict` can read the result."""

from collections.abc import Iterator, Sequence
from functools import partial

from ranflow.learn.genetic import Search
from ranflow.pipeline import store
from ranflow.pipeline.cache import Members, unbuilt
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.stage import Stage
from ranflow.rsrp import paths
from ranflow.rsrp.cells import KEY
from ranflow.rsrp.model import Model
from ranflow.rsrp.params import RsrpParams
from ranflow.rsrp.predictor import Predictor
from ranflow.rsrp.published import Prepared
from ranflow.rsrp.rehearsal import Lessons, Rehearsal
from ranflow.rsrp.selection import Selection
from ranflow.rsrp.stage_inputs import read_index, training_links, training_map


def run(stage: Stage, params: RsrpParams) -> None:
    index, links = read_index(paths.TRAINING_INDEX), training_links()
    reduced, searched = store.load(paths.SELECTION), store.load(paths.SEARCH)
    search = Search.from_arrays(searched.parts["search"]) if searched.parts else None
    done = Prepared(Selection.from_parts(dict(reduced.parts)), search)
    rehearse = partial(_rehearsed, stage)
    model = Model.fit(
        links, training_map(), params.with_preset(), stage.shared.seed, done, rehearse
    )
    hashes = {"links": index.pop("links"), "search": searched.manifest["id"]}

    predictor = Predictor(model, read_frame(paths.TRAINING_CELLS).set_index(KEY)).recording(
        **index,
        code=stage.cache.code,
        hashes=hashes,
        input=stage.shared.input.model_dump(),
        seed=stage.shared.seed,
    )
    predictor.save(paths.MODEL)
    said = [f"{case} {one['rmse_db']:.2f}" for case, one in model.manifest["held_out"].items()]
    stage.say(f"{params.model} on {len(links):,} rows; held-out RMSE in dB: {', '.join(said)}")


def _rehearsed(stage: Stage, jobs: Sequence[Rehearsal]) -> Iterator[Lessons]:
    entries = [stage.cache.entry(job.digest(), partial(_packed, job)) for job in jobs]
    stage.say(f"{len(unbuilt(entries)):,} of {len(entries):,} regions need new nearby features")
    stage.build(entries, "rehearsed region")
    return (store.unpack(entry.read("lessons")) for entry in entries)


def _packed(job: Rehearsal) -> Members:
    return {"lessons": store.pack(job())}
