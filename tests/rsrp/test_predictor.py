import numpy as np
import pandas as pd
import pytest

from ranflow import rsrp
from ranflow.errors import InputError
from ranflow.rsrp.params import MODELS, RsrpParams
from ranflow.rsrp.predictor import ANSWERS
from tests.rsrp.town import CELL_COLUMNS, NOISE_DB, points, town

pytestmark = pytest.mark.filterwarnings("ignore::ranflow.rsrp.DataWarning")
UNSEEN = town(40, seed=1)
QUICK = RsrpParams(search={"population": 10, "generations": 3}, train={"epochs": 3, "trees": 5})


def rmse_db(made):
    return np.sqrt(np.mean((made["predicted_dbm"] - made["rsrp"]) ** 2))


def width_db(made):
    return made["high_dbm"] - made["low_dbm"]


def test_it_finds_the_shadows_and_its_error_bars_hold(predictor):
    made = predictor.predict(UNSEEN)
    assert NOISE_DB < rmse_db(made) < 1.4 * NOISE_DB
    assert made["rsrp"].between(made["low_dbm"], made["high_dbm"]).mean() == pytest.approx(
        0.9, abs=0.035
    )
    weak = made["rsrp"] < -103
    assert made["weak_probability"].mean() == pytest.approx(weak.mean(), abs=0.02)
    assert (made["weak"] == weak).mean() > 0.9


def test_each_case_is_recognised_and_less_is_known_of_a_new_site(predictor):
    some = UNSEEN[UNSEEN["cell"] == "T05a"]
    new_cell = predictor.predict(some.assign(cell="new"))
    new_site = predictor.predict(some.assign(cell="new", site_x_m=some["site_x_m"] + 100))
    assert set(predictor.predict(some)["case"]) == {"beside measurements", "unmeasured street"}
    assert (set(new_cell["case"]), set(new_site["case"])) == ({"new cell"}, {"new site"})
    record = predictor.manifest["held_out"]
    assert record["beside measurements"]["rmse_db"] < record["new site"]["rmse_db"]
    assert record["new site"]["rmse_db"] < record["new site"]["baseline_rmse_db"]


def test_a_cell_that_has_moved_is_not_predicted_from_its_old_measurements(predictor):
    moved = UNSEEN.loc[:0, CELL_COLUMNS].assign(site_x_m=10_150)
    made = predictor.predict(UNSEEN.loc[:5, ["cell", "x", "y"]], cells=moved)
    assert set(made["case"]) == {"new site"}


def test_a_point_gets_one_answer_alone_in_a_batch_and_in_any_order(predictor):
    rows = pd.concat([UNSEEN, UNSEEN[::9].assign(cell="new")], ignore_index=True)
    whole = predictor.predict(rows)
    shuffled = predictor.predict(rows.sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(shuffled.sort_index(), whole, check_exact=True)
    alone = pd.concat([predictor.predict(rows.loc[[at]]) for at in rows.index[::200]])
    pd.testing.assert_frame_equal(alone, whole[::200], check_exact=True)


def test_a_large_survey_answers_a_region_at_a_time_as_it_would_whole(
    predictor, monkeypatch, tmp_path
):
    predictor.save(tmp_path)
    large = rsrp.Predictor.load(tmp_path)
    rows = pd.concat([UNSEEN, UNSEEN[::9].assign(cell="new"), UNSEEN[::99].assign(y=90_000)])
    whole = predictor.predict(rows)
    for module in ("survey", "regions"):
        monkeypatch.setattr(f"ranflow.rsrp.{module}.REGION_ROWS", 1000)
    parts = large.model.survey.by_region(large.model.described(points(UNSEEN)))
    assert min(len(part.cell) for _, part in parts) < 0.8 * len(town())
    pd.testing.assert_frame_equal(large.predict(rows), whole, check_exact=True)


def test_a_changed_antenna_moves_the_prediction_as_the_formula_says(predictor):
    some = UNSEEN[UNSEEN["cell"] == "T05a"]
    usual = predictor.predict(some)
    louder = predictor.predict(some.assign(power_dbm=18))
    np.testing.assert_allclose(louder["predicted_dbm"], usual["predicted_dbm"] + 3, atol=0.011)
    turned = predictor.predict(some.assign(azimuth_deg=180))
    assert (turned["outside"] == "the antenna has changed since it was measured").all()
    assert (turned["predicted_dbm"] - usual["predicted_dbm"]).mean() < -10
    assert width_db(turned).median() > 2 * width_db(usual).median()


def test_a_stored_model_needs_only_a_cell_and_a_position(predictor, tmp_path):
    predictor.save(tmp_path)
    made = rsrp.Predictor.load(tmp_path).predict(UNSEEN[["cell", "x", "y"]])
    pd.testing.assert_frame_equal(made[list(ANSWERS)], predictor.predict(UNSEEN)[list(ANSWERS)])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"frequency_mhz": 800}, "another band"),
        ({"height_m": 120}, "antenna height"),
        ({"power_dbm": 40}, "a power"),
        ({"y": 23_000}, "further from the site"),
        ({"cell": "new", "height_m": np.nan}, "no height_m"),
    ],
)
def test_outside_what_was_trained_is_flagged_and_wider(predictor, change, reason):
    usual, odd = predictor.predict(UNSEEN[:40]), predictor.predict(UNSEEN[:40].assign(**change))
    assert (usual["outside"] == "").all()
    assert odd["outside"].str.contains(reason).all()
    assert (width_db(odd) > width_db(usual) + 5).all()


def test_far_away_the_signal_goes_on_falling(predictor):
    ray = UNSEEN.loc[[0, 0]].assign(x=10_000, y=[21_000, 30_000])
    made = predictor.predict(ray)
    assert (made["low_dbm"] < [-16 - 35 * 3, -16 - 35 * 4]).all()
    assert (made["high_dbm"] > [-16 - 35 * 3, -16 - 35 * 4]).all()
    assert -np.diff(made["predicted_dbm"]) == pytest.approx(35, abs=3)


@pytest.mark.parametrize("name", MODELS[1:])
def test_every_model_by_name_survives_storing_and_has_error_bars(name, tmp_path):
    fitted = rsrp.fit(town(40), model=name, params=QUICK)
    fitted.save(tmp_path)
    made = rsrp.Predictor.load(tmp_path).predict(UNSEEN)
    pd.testing.assert_frame_equal(made, fitted.predict(UNSEEN))
    assert made["rsrp"].between(made["low_dbm"], made["high_dbm"]).mean() > 0.8
    if "calibrated" in name or name in {"cart", "forest"}:
        assert rmse_db(made) < 0.85 * UNSEEN["rsrp"].std()


def test_one_seed_gives_one_model_even_of_one_cell(tmp_path):
    for name in "ab":
        rsrp.fit(town()[:120]).save(tmp_path / name)
    one, other = (rsrp.Predictor.load(tmp_path / name) for name in "ab")
    assert one.manifest["id"] == other.manifest["id"]
    assert one.predict(UNSEEN[-5:])["outside"].str.contains("too few such cases").all()


def test_missing_inputs_are_named_and_do_not_stop_the_fit():
    rows = town(10).drop(columns=["height_m", "electrical_tilt_deg", "building_m"])
    with pytest.warns(rsrp.DataWarning) as caught:
        rsrp.fit(rows, model="uma_calibrated")
    said = " ".join(str(one.message) for one in caught)
    for words in (
        "height_m is missing in 480 of 480",
        "electrical_tilt_deg",
        "no map of buildings",
    ):
        assert words in said


def test_points_in_other_units_than_the_models_are_refused(predictor):
    with pytest.raises(InputError, match="trained on positions in metres"):
        predictor.predict(pd.DataFrame({"cell": ["T00a"], "lon": [3.0], "lat": [50.0]}))


def test_the_baseline_is_fitted_to_the_strays_that_it_is_scored_on():
    rows = town(60)
    rows.loc[::12, "x"] += 3000
    model = rsrp.fit(rows, model="mean").model
    links = model.described(points(rows))
    assert np.mean(model.baseline_dbm(links) - links["rsrp_dbm"]) == pytest.approx(0, abs=0.01)
    assert np.mean(model.physics_dbm(links) - links["rsrp_dbm"]) < -1


def test_the_same_tilt_in_other_parts_is_no_change_of_antenna(predictor):
    whole = UNSEEN.drop(columns=["electrical_tilt_deg", "mechanical_tilt_deg"]).assign(tilt_deg=6)
    assert predictor.predict(whole)[list(ANSWERS)].equals(predictor.predict(UNSEEN)[list(ANSWERS)])


def test_a_height_that_is_not_read_is_named(predictor):
    with pytest.warns(rsrp.DataWarning, match="'Height' is taken for the receiver's"):
        predictor.predict(UNSEEN[["cell", "x", "y"]].assign(Height=15))
