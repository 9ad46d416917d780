import pandas as pd
import pytest

from ranflow.errors import InputError
from ranflow.workspace import promotions
from tests.poi.small import CELLS, day, drop, grades
from tests.workspace.challengers import in_this_process  # noqa: F401


def seesaw(number):
    """From the 7th, the best cells of one day are the worst of the next."""
    return day(number).replace(
        {"cell": dict(zip(CELLS, CELLS[::-1], strict=True)) if number % 2 else {}}
    )


def test_a_better_challenger_is_promoted_and_can_be_undone(trained):
    drop(trained, 7, *map(seesaw, range(7, 16)))
    trained.repro()
    champion, before, scores = (
        trained.outputs(),
        trained.json("models/poi/train/manifest.json"),
        grades(trained)["score"],
    )

    assert promotions.retrain(trained.root, "poi", print).startswith("Promoted")
    (record,) = trained.json("promotions.json")["promotions"][0]["contests"]
    model = trained.json("models/poi/train/manifest.json")
    assert record["champion"] == before["id"]
    assert record["challenger"] == model["id"] == grades(trained)["model"].iloc[-1]
    assert (model["periods"][0], model["periods"][-1]) == ("2026-03-08", "2026-03-12")
    assert record["tested_on"] == ["2026-03-13", "2026-03-14", "2026-03-15"]
    pd.testing.assert_series_equal(grades(trained)["score"], scores)
    assert {"params.yaml", "dvc.lock"} <= set(trained.run("git", "show", "--name-only").split())

    promotions.roll_back(trained.root, "poi", print)
    assert trained.outputs() == champion
    with pytest.raises(InputError, match="no promotion"):
        promotions.roll_back(trained.root, "poi", print)


def test_a_challenger_that_is_no_better_changes_nothing(trained):
    drop(trained, 8, *map(seesaw, range(8, 12)), *map(day, range(12, 17)))
    trained.set({"retrain.test_periods": 4})
    trained.repro()
    before = trained.outputs(), (trained / "params.yaml").read_bytes()
    assert promotions.retrain(trained.root, "poi", print).startswith("Kept")
    assert (trained.outputs(), (trained / "params.yaml").read_bytes()) == before


def test_broken_or_too_little_data_starts_no_challenger(trained):
    with pytest.raises(InputError, match="needs 4 complete periods"):
        promotions.retrain(trained.root, "poi", print)
    drop(trained, 8, day(8), day(9).eval("dl_prb_used = dl_prb_used / 100"), day(10))
    with pytest.raises(InputError, match=r"2026-03-09\.json: unit or definition changed"):
        promotions.retrain(trained.root, "poi", print)
