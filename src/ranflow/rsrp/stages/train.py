"""Trains the model and calibrates its intervals. `ranflow rsrp predict` can read the result."""

from ranflow.learn.genetic import Search
from ranflow.pipeline import store
from ranflow.pipeline.fingerprints import file_digest
from ranflow.pipeline.frames import read_frame
from ranflow.pipeline.stage import Stage
from ranflow.rsrp import paths
from ranflow.rsrp.cells import KEY
from ranflow.rsrp.model import Model
from ranflow.rsrp.params import RsrpParams
from ranflow.rsrp.predictor import Predictor
from ranflow.rsrp.published import Prepared
from ranflow.rsrp.selection import Selection
from ranflow.rsrp.stage_inputs import read_index, training_links


def run(stage: Stage, params: RsrpParams) -> None:
    links, ground = training_links()
    reduced, searched = store.load(paths.SELECTION), store.load(paths.SEARCH)
    search = Search.from_arrays(searched.parts["search"]) if searched.parts else None
    done = Prepared(Selection.from_parts(dict(reduced.parts)), search)
    model = Model.fit(links, ground, params.with_preset(), stage.shared.seed, done)

    predictor = Predictor(model, read_frame(paths.TRAINING_CELLS).set_index(KEY)).recording(
        **read_index(paths.TRAINING_INDEX),
        code=stage.cache.code,
        hashes={"links": file_digest(paths.TRAINING_LINKS), "search": searched.manifest["id"]},
        input=stage.shared.input.model_dump(),
        seed=stage.shared.seed,
    )
    predictor.save(paths.MODEL)
    said = [f"{case} {one['rmse_db']:.2f}" for case, one in model.manifest["held_out"].items()]
    stage.say(f"{params.model} on {len(links):,} rows; held-out RMSE in dB: {', '.join(said)}")
