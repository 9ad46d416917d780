import numpy as np
import pandas as pd
import pytest

from ranflow.radio.path_loss import (
    FORMULAS,
    cost231_loss_db,
    free_space_loss_db,
    okumura_hata_loss_db,
    spm_loss_db,
)

KM = np.array([1000.0])


def test_the_3gpp_models_give_the_values_of_the_ns3_test_suite(public):
    for case in pd.read_csv(public("coverage/known-answers/tr38901-path-loss.csv")).itertuples():
        loss_db = FORMULAS[case.scenario[:3].lower()].loss_db(
            np.array(case.distance_2d_m, dtype=float),
            1000 * case.f_ghz,
            case.bs_height_m,
            case.ut_height_m,
            bool(case.los),
        )
        assert loss_db == pytest.approx(case.path_loss_db, abs=2e-4), case


def test_free_space_is_32_44_db_at_a_kilometre_and_a_megahertz():
    assert free_space_loss_db(KM, 1) == pytest.approx(32.44, abs=0.005)
    assert free_space_loss_db(0.8 * KM, 10, 601.5, 1.5) == pytest.approx(52.44, abs=0.005)


def test_hata_and_cost231_by_hand():
    # At 1,000 MHz, 100 m and 10 km every logarithm is whole; a(2 m) = 2.6 × 2 - 3.88.
    shared_db = -13.82 * 2 + (44.9 - 6.55 * 2) - 1.32
    link = (10 * KM, 1000, 100, 2)
    assert okumura_hata_loss_db(*link) == pytest.approx(69.55 + 26.16 * 3 + shared_db)
    assert cost231_loss_db(*link, metropolitan=True) == pytest.approx(49.3 + 33.9 * 3 + shared_db)
    assert spm_loss_db(*link, diffraction_db=10) == pytest.approx(okumura_hata_loss_db(*link) + 2)


@pytest.mark.parametrize("name", ["uma", "umi", "rma"])
def test_a_clear_path_has_no_step_at_its_breakpoint(name):
    loss_db = FORMULAS[name].loss_db(np.geomspace(50, 10_000, 2000), 2000, 25, 1.5, True)
    assert 0 < np.diff(loss_db).min() <= np.diff(loss_db).max() < 0.06


def test_each_model_knows_its_range():
    distance_m = np.array([500, 5000, 25_000])
    assert list(FORMULAS["cost231"].holds(distance_m, 1800, 30, 1.5)) == [False, True, False]
    assert not FORMULAS["cost231"].holds(distance_m, 2600, 30, 1.5).any()
    assert FORMULAS["free_space"].holds(distance_m, 2600, 30, 1.5).all()
