import numpy as np
import pandas as pd
import pytest

from ranflow.radio import bullington_loss_db
from ranflow.rsrp.feature_sets import STEPS, elman_inputs, elman_sequences, tree_features
from ranflow.rsrp.ground import Ground
from ranflow.rsrp.links import described
from ranflow.rsrp.points import points_of

# A street that runs east for 200 m, with a 20 m building at 100 m and a 30 m one at 150 m.
BUILDINGS = np.zeros((1, 41), np.float32)
BUILDINGS[0, 20:22], BUILDINGS[0, 30] = 20, 30
STREET = Ground(0, 0, 5, {"building_m": BUILDINGS, "ground_m": BUILDINGS * 0 + 100}, whole=True)
LINK = {
    **{"cell": "A", "site_x_m": 2.5, "site_y_m": 2.5, "x_m": 202.5, "y_m": 2.5, "height_m": 21.5},
    **{"azimuth_deg": 60, "electrical_tilt_deg": 2, "mechanical_tilt_deg": 1, "frequency_mhz": 900},
}


def link(ground=STREET, **changes):
    return described(points_of(pd.DataFrame([LINK | changes]), None), ground)


def test_the_geometry_of_a_link():
    row = link().iloc[0]
    off_tilt_deg = np.degrees(np.arctan(20 / 200)) - 3
    pattern_db = 12 * (30 / 65) ** 2 + 12 * (off_tilt_deg / 10) ** 2
    found = row[["distance_m", "drop_m", "off_azimuth_deg", "off_tilt_deg", "pattern_db"]]
    assert found.tolist() == pytest.approx([200, 20, 30, off_tilt_deg, pattern_db], rel=1e-5)
    beam_m = tree_features(link(), [])["beam_height_m"]
    assert beam_m[0] == pytest.approx(20 - 200 * np.tan(np.radians(3)))


def test_obstacles_on_the_path():
    row = link().iloc[0]
    # At 150 m the ray has fallen to 6.5 m.
    found = row[["obstacles", "obstacle_height_m", "obstacle_distance_m"]]
    assert found.tolist() == pytest.approx([2, 23.5, 150], abs=0.01)
    loss_db = bullington_loss_db(np.arange(41) / 200, 100 + BUILDINGS[0], 121.5, 101.5, 900)
    assert row["diffraction_db"] == pytest.approx(loss_db, abs=1e-3)


@pytest.mark.parametrize("changes", [{"y_m": 500, "site_y_m": 500}, {"x_m": 2.5}, {"x_m": 80}])
def test_off_the_map_at_the_mast_and_before_the_buildings_nothing_is_in_the_way(changes):
    assert link(**changes)[["obstacles", "diffraction_db"]].iloc[0].tolist() == [0, 0]


def test_a_sequence_walks_from_the_antenna_to_the_point():
    steps = pd.DataFrame(
        elman_sequences(link(), STREET).reshape(STEPS, 14), columns=list(elman_inputs(link()))
    )
    assert steps["distance_m"].tolist() == [50, 100, 150, 200]
    assert steps["obstacles"].tolist() == [0, 0, 1, 2]


def test_the_measured_pixels_make_a_map_that_survives_storing():
    rows = pd.DataFrame([LINK | {"x_m": 152, "building_m": 30}, LINK | {"building_m": 0}])
    ground = Ground.from_arrays(Ground.of_pixels(points_of(rows, None)).to_arrays())
    assert link(ground)[["obstacles", "obstacle_distance_m"]].iloc[0].tolist() == [1, 150]
    assert np.isnan(ground.at("building_m", np.array([170.0]), np.array([2.5])))
