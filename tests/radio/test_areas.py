import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st

from ranflow.radio.areas import points_in_polygons


@given(st.integers(0, 1000), st.integers(0, 12))
def test_finds_what_a_spatial_index_does(seed, count):
    rng = np.random.default_rng(seed)
    corners = rng.integers(0, 9, (count, 2))
    boxes = shapely.box(*corners.T, *(corners + rng.integers(1, 5, (count, 2))).T)
    polygons = shapely.difference(boxes, shapely.Point(5.1, 5.1).buffer(0.4))
    x, y = rng.integers(-2, 30, (2, 400)) / 2  # many lie on an edge
    expected = shapely.STRtree(shapely.points(x, y)).query(polygons, "intersects")
    found = points_in_polygons(np.append(x, np.nan), np.append(y, 1), polygons)
    assert sorted(zip(*found, strict=True)) == sorted(zip(*expected, strict=True))
