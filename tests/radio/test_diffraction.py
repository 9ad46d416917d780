import numpy as np
import pandas as pd
import pytest

from ranflow.radio import bullington_loss_db
from ranflow.radio.diffraction import knife_edge_loss_db


def test_the_validation_cases_of_p1812(public):
    folder = public("coverage/itu-p1812")
    for case in pd.read_csv(folder / "cases.csv").itertuples():
        distance_km, ground_m, clutter_m = pd.read_csv(folder / "profiles" / case.profile).T.values
        wave = (1000 * case.f_ghz, case.earth_radius_km)
        rough = bullington_loss_db(
            distance_km, ground_m + clutter_m, case.tx_amsl_m, case.rx_amsl_m, *wave
        )
        smooth = bullington_loss_db(
            distance_km, 0 * ground_m, case.smooth_tx_m, case.smooth_rx_m, *wave
        )
        assert [rough, smooth] == pytest.approx(
            [case.bullington_db, case.bullington_smooth_db], abs=1e-6
        )


@pytest.mark.parametrize("height_m", [-30, -3, 0, 12])
def test_one_edge_on_a_flat_earth_is_a_knife_edge(height_m):
    nu = height_m * np.sqrt(2 * (1 / 300 + 1 / 700))  # at a wavelength of 1 m
    edge_db = 6.9 + 20 * np.log10(np.hypot(nu - 0.1, 1) + nu - 0.1) if nu > -0.78 else 0
    assert knife_edge_loss_db(nu) == pytest.approx(edge_db)
    loss_db = bullington_loss_db([5, 5.3, 6], [0, 50 + height_m, 0], 50, 50, 299.8, np.inf)
    assert loss_db == pytest.approx(edge_db + (1 - np.exp(-edge_db / 6)) * 10.02)


def test_a_profile_of_two_ends_has_no_loss():
    assert bullington_loss_db([0, 1], [0, 0], 30, 2, 900) == 0


@pytest.mark.parametrize(
    ("distance_km", "height_m", "cause"),
    [
        ([0, 1], [0], "one height"),
        ([0, 2, 1], [0, 0, 0], "increase"),
        ([0, 1, 2], [0, np.nan, 0], "number"),
    ],
)
def test_a_bad_profile_is_refused(distance_km, height_m, cause):
    with pytest.raises(ValueError, match=cause):
        bullington_loss_db(distance_km, height_m, 30, 2, 900)
