"""Every model under the four splits, the ablation, and maps of held-out prediction and error."""

import pandas as pd

from ranflow.pipeline.files import write_bytes
from ranflow.pipeline.frames import write_csv
from ranflow.pipeline.stage import Stage
from ranflow.report.charts import chart_page
from ranflow.rsrp import paths
from ranflow.rsrp.charts import maps
from ranflow.rsrp.comparison import ablation, comparison, confusions, held_out_predictions, sampled
from ranflow.rsrp.params import RsrpParams
from ranflow.rsrp.stage_inputs import read_index, training_links


def run(stage: Stage, params: RsrpParams) -> None:
    params, seed = params.with_preset(), stage.shared.seed
    (links, ground), simulated = training_links(), read_index(paths.TRAINING_INDEX)["simulated"]
    points, outcomes = sampled(links, params.compare.max_rows, seed), []
    stage.say(f"comparing on {len(points):,} of the {len(links):,} training rows")
    for name, division, predictions in held_out_predictions(points, ground, params, seed):
        outcomes.append((name, division, predictions))
        if name == "mean":
            stage.say(f"scored the {division.split} split, fold {division.fold}")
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
