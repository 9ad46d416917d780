import numpy as np
import pandas as pd
import pytest

from benchmarks._walk import walk_edges
from ranflow.radio.diffraction import bullington_loss_db
from ranflow.radio.sweep import edge_loss_db, sweep_edges

REACH = 40


def town(seed):
    rng = np.random.default_rng(seed)
    terrain = np.add.outer(*rng.normal(0, 0.3, (2, 2 * REACH + 1)).cumsum(axis=1))
    buildings = np.kron(rng.choice([0, 0, 8, 15, 25], (9, 9)), np.ones((9, 9)))
    return np.float32(terrain + buildings), np.float32(terrain + 1.5)


@pytest.mark.parametrize(("down", "across"), [(0, 1), (-1, 0), (1, 1), (1, -1)])
def test_along_a_row_or_diagonal_it_is_the_profiles_bullington_loss(down, across):
    surface, receiver = town(0)
    steps = np.arange(REACH + 1)
    ray, along_m = (
        (REACH + down * steps, REACH + across * steps),
        5 * np.hypot(down, across) * steps,
    )
    edges = sweep_edges(surface, receiver, 30.0, 5.0, True)
    wanted = [
        bullington_loss_db(along_m[:n] / 1000, surface[ray][:n], 30, receiver[ray][n - 1], 2600)
        for n in steps[1:] + 1
    ]
    assert max(wanted) > 30
    found = edge_loss_db(edges[ray], along_m, 2600, bullington=True)[1:]
    assert found == pytest.approx(wanted, abs=0.01)


def test_one_wall_is_a_knife_edge():
    surface = np.zeros((81, 81), np.float32)
    surface[:, 60] = 20
    edges = sweep_edges(surface, np.full_like(surface, 10), 10.0, 5.0, False)
    assert edges[40, 80] == pytest.approx(10 * np.sqrt(2 * (1 / 100 + 1 / 100)), rel=1e-3)
    assert (edges[:, :60] < 0).all()


@pytest.mark.parametrize("bullington", [False, True])
def test_it_agrees_with_walking_each_pixels_profile(bullington):
    swept, walked = (
        edge_loss_db(edges(*town(1), 30.0, 5.0, bullington), 100.0, 2600, bullington=bullington)
        for edges in (sweep_edges, walk_edges)
    )
    assert np.mean(np.abs(swept - walked) < 0.5) > 0.9
    assert np.mean(swept < 25) == pytest.approx(np.mean(walked < 25), abs=0.003)


def test_an_unknown_height_hides_what_is_behind_it_and_no_more():
    surface, receiver = town(2)
    surface[38:43, 50] = np.nan
    unknown = np.isnan(sweep_edges(surface, receiver, 30.0, 5.0, False))
    assert unknown[38:43, 50:].all()
    assert not unknown[:, :50].any()
    assert not unknown[:25].any()


def test_the_itu_validation_cases(public):
    folder = public("coverage/itu-p1812")
    for case in pd.read_csv(folder / "cases.csv").itertuples():
        distance_km, *heights_m = pd.read_csv(folder / "profiles" / case.profile).to_numpy().T
        ends = case.tx_amsl_m, case.rx_amsl_m, 1000 * case.f_ghz, case.earth_radius_km
        found = bullington_loss_db(distance_km, sum(heights_m), *ends)
        assert found == pytest.approx(case.bullington_db, abs=0.001)


def test_scattered_pixels_get_what_the_whole_sweep_gives_them():
    arguments = *town(3), 30.0, 5.0, False
    whole = sweep_edges(*arguments)
    for pixels in np.random.default_rng(0).permutation(whole.size).reshape(81, -1):
        where = np.unravel_index(pixels, whole.shape)
        assert np.array_equal(sweep_edges(*arguments, where), whole[where])
