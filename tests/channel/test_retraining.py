import numpy as np
import pandas as pd
import pytest

from ranflow.errors import InputError
from ranflow.workspace import promotions
from tests.channel.small import wandering
from tests.channel.test_stages import QUICK, drop, report
from tests.workspace.challengers import in_this_process  # noqa: F401


@pytest.mark.slow
def test_each_link_has_its_own_contest_and_a_promotion_can_be_undone(workspace):
    workspace.keep_only("channel").set(
        QUICK | {"channel.training_window.snapshots": 140, "channel.forecast.model": "ar"}
    )
    steady = wandering(345)
    zigzag = 100 + 4 * (-1) ** np.arange(205) + np.random.default_rng(0).normal(size=205)
    links = {
        "changed": np.r_[steady[:140], zigzag],
        "odd spell": np.r_[steady[:140], zigzag[:140], steady[280:]],
        "short": steady[:170],
    }
    for name, values in links.items():
        drop(workspace, f"{name}.csv", pd.DataFrame({"level": values}))
    workspace.repro()
    champion, before = workspace.outputs(), report(workspace, "forecasts").set_index("link")

    promoted, kept = promotions.retrain(workspace.root, "channel", print).splitlines()
    assert promoted.startswith("Promoted channel changed model")
    assert kept.startswith("Kept channel odd-spell model")
    (contest,) = workspace.json("promotions.json")["promotions"][0]["contests"]
    assert contest["tested_on"] == [f"changed.from-0000{row}" for row in (280, 300, 320)]
    assert workspace.json("models/channel/train/changed/manifest.json")["rows"] == [140, 280]
    after = report(workspace, "forecasts").set_index("link")
    assert set(after.loc["changed", "model_id"]) == {contest["challenger"]}
    pd.testing.assert_frame_equal(after.drop("changed"), before.drop("changed"))

    promotions.roll_back(workspace.root, "channel", print)
    assert workspace.outputs() == champion

    for name in ("changed", "odd spell"):
        values = np.r_[steady[:300], steady[300:] * 1000]
        drop(workspace, f"{name}.csv", pd.DataFrame({"level": values}))
    with pytest.raises(InputError, match="unit or definition changed"):
        promotions.retrain(workspace.root, "channel", print)
