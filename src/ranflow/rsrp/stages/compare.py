"""Every model under the four splits, the ablation, and maps of held-out prediction and error."""

from functools import partial

import pandas as pd

from ranflow.pipeline import store
from ranflow.pipeline.cache import Entry, Members
from ranflow.pipeline.files import write_bytes
from ranflow.pipeline.frames import parquet_bytes, read_frame, write_csv
from ranflow.pipeline.stage import Stage
from ranflow.pipeline.workers import Once
from ranflow.report.charts import chart_page
from ranflow.rsrp import paths
from ranflow.rsrp.charts import maps
from ranflow.rsrp.comparison import (
    ablation,
    comparison,
    confusions,
    held_out_predictions,
    sample_of,
)
from ranflow.rsrp.ground import Ground
from ranflow.rsrp.params import RsrpParams
from ranflow.rsrp.points import POSITIONS
from ranflow.rsrp.stage_inputs import read_index, training_links, training_map


def run(stage: Stage, params: RsrpParams) -> None:
    params, seed = params.with_preset(), stage.shared.seed
    index, most = read_index(paths.TRAINING_INDEX), params.compare.max_rows
    sample = stage.cache.entry((index, most, seed), partial(_sample, most, seed))
    inputs, simulated = Once(partial(_inputs, sample)), index["simulated"]
    points, _ = inputs()
    stage.say(
        f"comparing on {len(points):,} of the {sum(index['regions']):,} training rows, "
        f"from {points['cell'].nunique():,} neighbouring cells"
    )
    outcomes = held_out_predictions(inputs, params, seed, partial(stage.run, doing="scored model"))
    write_csv(paths.COMPARISON, comparison(outcomes, params).assign(simulated=simulated))
    write_csv(paths.CONFUSION, confusions(outcomes).assign(simulated=simulated))

    forests = [division for name, division, _ in outcomes if name == "forest"]
    swaps = ablation(forests[0], params, seed) if forests else pd.DataFrame(columns=["features"])
    write_csv(paths.ABLATION, swaps.assign(simulated=simulated))
    charts = [
        chart
        for name, division, predictions in outcomes
        if name == outcomes[0][0] and not division.fold
        for chart in maps(
            f"{name}, {division.split} split",
            division.test,
            predictions["predicted_dbm"].to_numpy(),
        )
    ]
    page = chart_page(
        "Held-out prediction and error", charts, simulated=simulated, path=paths.SPLIT_MAPS
    )
    write_bytes(paths.SPLIT_MAPS, page.encode())


def _sample(most: int | None, seed: int) -> Members:
    points = training_links(chosen=sample_of(training_links(["cell", *POSITIONS]), most, seed))
    return {
        "points": parquet_bytes(points),
        "map": store.pack({"map": training_map().under(points).to_arrays()}),
    }


def _inputs(sample: Entry) -> tuple[pd.DataFrame, Ground]:
    points, ground = sample.read_all(["points", "map"])
    return read_frame(points), Ground.from_arrays(store.unpack(ground)["map"])
