import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr
from sklearn import metrics

from ranflow.rsrp import empirical
from ranflow.rsrp.comparison import Division, ablation, divisions, sample_of
from ranflow.rsrp.ground import Ground
from ranflow.rsrp.links import described
from ranflow.rsrp.metrics import confusion, scores
from ranflow.rsrp.params import FORMULAS, Reduce, RsrpParams
from ranflow.rsrp.published import elman_network
from ranflow.rsrp.selection import Selection
from tests.rsrp.town import points, town

RNG = np.random.default_rng(0)
POINTS = points(town(30))
GROUND = Ground.of_pixels(POINTS)
LINKS = described(POINTS, GROUND)


def test_the_metrics_are_scikit_learns():
    measured = RNG.normal(-100, 10, 500)
    predicted = measured + RNG.normal(0, 5, 500)
    expected = {
        "rmse_db": metrics.root_mean_squared_error(measured, predicted),
        "mae_db": metrics.mean_absolute_error(measured, predicted),
        "mape": metrics.mean_absolute_percentage_error(measured, predicted),
        "mse_db2": metrics.mean_squared_error(measured, predicted),
        "within_5_db": np.mean(abs(measured - predicted) <= 5),
        "pcrr": metrics.f1_score(measured < -103, predicted < -103),
    }
    made = pd.DataFrame({"predicted_dbm": predicted})
    assert scores(measured, made, -103) == pytest.approx(expected, abs=1e-4)
    table = confusion(np.array([-120, -85, -85.1]), np.array([-115, -60, -100]))
    assert np.argwhere(table).tolist() == [[0, 1], [3, 2], [4, 4]]


def test_no_group_is_on_both_sides_of_its_split_and_the_map_has_no_test_pixel():
    keys = {
        "row": lambda rows: zip(rows["cell"], rows["x_m"], rows["y_m"], strict=True),
        "block": lambda rows: zip(rows["x_m"] // 100, rows["y_m"] // 100, strict=True),
        "cell": lambda rows: rows["cell"],
        "site": lambda rows: rows["cell"].str[:3],
    }
    every = [
        one() for one in divisions(lambda: (POINTS, GROUND), RsrpParams(compare={"folds": 5}), 0)
    ]
    for split, key in keys.items():
        folds = [one for one in every if one.split == split]
        assert sum(len(one.test) for one in folds) == len(POINTS)
        assert all(set(key(one.test)).isdisjoint(key(one.training)) for one in folds)
    blocks = every[5]
    assert np.isnan(blocks.ground.at("building_m", *blocks.test[["x_m", "y_m"]].to_numpy().T)).all()


def test_a_small_sample_of_a_large_network_is_of_neighbouring_cells():
    every = points(town(60, 8))
    some = every[sample_of(every, 480, 0)]
    assert (len(some), some["cell"].nunique()) == (480, 12)
    assert np.ptp(some[["site_x_m", "site_y_m"]], axis=0).max() <= 600


def test_the_published_test_set_is_400_rows_of_each_cell():
    params = RsrpParams(compare={"splits": ["400_a_cell"]})
    (division,) = divisions(lambda: (points(town(500, 1)), GROUND), params, 0)
    assert division().test["cell"].value_counts().tolist() == [400] * 3


@pytest.mark.parametrize("name", FORMULAS)
def test_calibration_recovers_an_offset_and_a_slope(name):
    truth_dbm = empirical.raw_dbm(name, LINKS) + 7 - 4 * np.log10(LINKS["distance_m"])
    fitted = empirical.calibrate(name, LINKS.assign(rsrp_dbm=truth_dbm))
    np.testing.assert_allclose(empirical.calibrated_dbm(name, fitted, LINKS), truth_dbm, atol=0.15)


@pytest.mark.parametrize("name", ["uma", "umi", "rma"])
def test_calibration_undoes_a_break_point_that_the_measurements_lack(name):
    links = LINKS.assign(distance_m=np.geomspace(20, 20_000, len(LINKS)), rsrp_dbm=-90.0)
    made_dbm = empirical.calibrated_dbm(name, empirical.calibrate(name, links), links)
    np.testing.assert_allclose(made_dbm, -90, atol=0.3)


def test_the_filters_drop_constants_and_rank_by_pearsons_r():
    selection = Selection.fit(LINKS, Reduce(keep=3), 0)
    features = selection.features(LINKS)
    assert not {"frequency_mhz", "height_m"} & set(features.columns[selection.ranking])
    r = features.iloc[:, selection.ranking].apply(lambda one: pearsonr(one, LINKS["rsrp_dbm"])[0])
    assert list(features.columns[selection.kept]) == list(r.abs().nlargest(3).index)
    np.testing.assert_allclose(selection.apply(LINKS).std(axis=0), 1, rtol=1e-4)


def test_kernel_components_take_the_place_of_the_pearson_step():
    selection = Selection.fit(LINKS, Reduce(method="kpca"), 0)
    assert selection.kernel.explained_variance_ratio_.sum() >= 0.9
    components = Selection.from_parts(selection.to_parts()).apply(LINKS)
    assert components.shape[1] == selection.kernel.n_components_ < len(selection.ranking)


def test_the_ablation_swaps_the_published_ranks():
    varied = POINTS.assign(clutter=RNG.integers(16, size=len(POINTS)).astype(np.float32))
    division = Division.of(varied, GROUND, np.arange(len(varied)) % 5 == 0)
    table = ablation(division, RsrpParams(train={"trees": 3}), 0)
    kept = [{one.split()[0] for one in said.split("; ")} for said in table["importances"]]
    assert [(len(one), len(one & kept[0])) for one in kept] == [(10, 10)] + [(10, 7)] * 3


def test_the_published_preset():
    params = RsrpParams(preset="published").with_preset()
    network = elman_network("ga_elman", params, 0)
    search = (network.population, network.generations, network.crossover, network.mutation)
    assert search == (600, 1000, 0.35, 0.09)
    assert (network.hidden, params.train.epochs, params.train.batch) == (8, 100, 4000)
