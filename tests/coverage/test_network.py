import numpy as np
import pandas as pd
import pytest
from rasterio.windows import Window

from ranflow.coverage.field import Mast, Paths, loss_db
from ranflow.coverage.heights import HeightMap
from ranflow.coverage.network import OUT_OF_REACH, UNKNOWN, cover
from ranflow.coverage.params import Propagation
from tests.coverage.small import blocks, cell, field, network


def friis_db(distance_m):
    return 20 * np.log10(4 * np.pi * distance_m * 2600e6 / 299_792_458)


def test_on_open_ground_it_is_friis_less_the_pattern():
    rsrp = network(field(), cell("a", 100, 100, azimuth=90)).layers().rsrp_dbm
    below_deg, friis = np.degrees(np.arctan(28.5 / 300)), 15 + 15 - friis_db(np.hypot(300, 28.5))
    assert rsrp[100, 160] == pytest.approx(friis - 12 * ((below_deg - 6) / 10) ** 2, abs=0.02)
    assert rsrp[100, 40] == pytest.approx(friis - 30, abs=0.02)


def test_receivers_follow_the_terrain():
    slope = np.tile(np.arange(200, dtype=np.float32) / 2, (200, 1))
    heights = HeightMap.of_arrays(slope, np.zeros_like(slope))
    rsrp = network(heights, cell("a", 100, 100, azimuth=90, tilt=0)).layers().rsrp_dbm
    assert rsrp[100, 157] == pytest.approx(30 - friis_db(285), abs=0.02)  # level with the antenna


def test_tr38901_values(public):
    for case in pd.read_csv(public("coverage/known-answers/tr38901-path-loss.csv")).itertuples():
        model = Propagation(path_loss=case.scenario.lower(), diffraction="none")
        distance_m, edges, nothing = np.float32([[case.distance_2d_m], [0.5 - case.los], [0]])
        paths = Paths(Mast(0, 0, case.bs_height_m), distance_m, *[nothing] * 3, edges, nothing > 0)
        assert loss_db(model, paths, 5000) == pytest.approx(case.path_loss_db, abs=0.01)


def test_only_cells_on_the_servers_frequency_interfere():
    twins = cell("a", 100, 100, 90), cell("b", 100, 100, 90, power=12)
    layers = network(field(), *twins, cell("c", 100, 100, 90, frequency=1800, power=9)).layers()
    rsrp, at = layers.rsrp_dbm[100, 160], (100, 160)
    against_mw = 0.25 * 10 ** ((rsrp - 3) / 10) + 10**-12.3
    assert layers.sinr_db[at] == pytest.approx(rsrp - 10 * np.log10(against_mw), abs=0.01)
    assert (layers.server[at], layers.overlap[at]) == (0, 2)


def test_blocks_join_without_a_seam():
    buildings = np.tile(blocks(), (3, 3))
    heights = HeightMap.of_arrays(np.zeros_like(buildings), buildings)
    both = network(
        heights, cell("a", 60, 60), cell("b", 500, 520, 135), cell("c", 530, 480), reach_m=300
    )
    blocked, whole = both.layers(heights.grid.whole), cover(both, Window(0, 0, 600, 600))
    for name, values in vars(whole).items():
        np.testing.assert_array_equal(getattr(blocked, name), values)
    assert set(blocked.server.ravel()) == {OUT_OF_REACH, 0, 1, 2}


def test_behind_a_hole_in_the_map_is_unknown_not_a_coverage_hole():
    buildings = blocks()
    buildings[95:105, 120] = np.nan
    heights = HeightMap.of_arrays(np.zeros_like(buildings), buildings)
    for diffraction in ("dominant_edge", "none"):
        layers = network(heights, cell("a", 100, 100), diffraction=diffraction).layers()
        assert (layers.server[100, 120:] == UNKNOWN).all()
        assert np.array_equal(np.isnan(layers.rsrp_dbm), layers.server == UNKNOWN)
