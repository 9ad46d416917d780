"""What was stored in format 1 must open, and answer as it did then. Never rewrite the samples."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ranflow import rsrp
from ranflow.channel.forecaster import Forecaster
from ranflow.coverage.heights import Heights
from ranflow.coverage.surrogate import Surrogate
from ranflow.coverage.tiles import Tile
from ranflow.pipeline import store
from ranflow.pipeline.files import read_json
from ranflow.poi.model import Model
from ranflow.workspace.params import load_params

SAMPLES = Path(__file__).parent / "samples/format-1"


def poi_answers(folder):
    columns = ["score", "level", "median", "volatility", "z.rrc_setup", "z.dl_prb_use"]
    rows = pd.DataFrame([[-0.9, -0.7, -0.8, 0.3, -1, -0.5]], columns=columns)
    return np.concatenate(list(Model.from_parts(store.load(folder).parts).forecasts(rows).values()))


def rsrp_answers(folder):
    points = pd.DataFrame({"cell": "T00a", "x": [10_010, 9990], "y": [20_100, 20_150]})
    return rsrp.Predictor.load(folder).predict(points)[["predicted_dbm", "low_dbm", "high_dbm"]]


def channel_answers(folder):
    fitted = {name.partition("/")[2]: part for name, part in store.load(folder).parts.items()}
    forecaster = Forecaster(20 + np.sin(np.arange(60) / 5), 40, fitted)
    return [forecaster.ahead(name, 2)[-1] for name in sorted(fitted)]


def coverage_answers(folder):
    flat = np.zeros((161, 161), np.float32)
    heights = Heights(flat, flat + 15 * (np.arange(161) % 12 < 4).astype(np.float32))
    return Surrogate.load(folder).gain(Tile(heights=heights, existing=flat > 0, height_m=30))[::18]


ANSWERS = {
    "poi": poi_answers,
    "rsrp": rsrp_answers,
    "channel": channel_answers,
    "coverage": coverage_answers,
}


@pytest.mark.parametrize("track", ANSWERS)
def test_a_model(track):
    then = read_json(SAMPLES / "answers.json")[track]
    np.testing.assert_allclose(ANSWERS[track](SAMPLES / track), then, rtol=1e-3, atol=1e-6)


def test_a_workspaces_params():
    assert len(load_params(SAMPLES / "params.yaml").poi.kpis) == 17
