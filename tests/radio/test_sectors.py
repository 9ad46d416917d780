import numpy as np
import pytest
import shapely

from ranflow.radio.antennas import sector_attenuation_db
from ranflow.radio.geometry import bearing_deg
from ranflow.radio.sectors import sector_outlines


def test_bearings_run_clockwise_from_north():
    east, north = np.array([[0, 1, 0, -1], [1, 0, -1, 0.0]])
    assert list(bearing_deg(east, north)) == [0, 90, 180, 270]


def test_the_pattern_loses_3_db_at_half_its_width_and_30_behind():
    losses = sector_attenuation_db(np.array([32.5, 327.5, 0, 180]), np.array([0, 0, 5, 0.0]))
    np.testing.assert_allclose(losses, [3, 3, 3, 30])


def test_a_wedge_points_along_its_azimuth_and_an_omni_cell_is_a_disc():
    wedge, disc = sector_outlines(
        np.array([10, 10.0]), np.array([60, 60.009]), np.array([90, np.nan])
    )
    assert shapely.is_valid([wedge, disc]).all()
    # Two thirds of the way to the next site, and a degree of longitude is half as long here.
    assert wedge.bounds[::2] == pytest.approx((10, 10.012), abs=1e-5)
    assert disc.centroid.coords[0] == pytest.approx((10, 60.009))
