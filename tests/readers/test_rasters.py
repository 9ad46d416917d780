from pathlib import Path

import numpy as np
import pytest
import rasterio
from rasterio.transform import from_origin

from ranflow.errors import InputError
from ranflow.readers.rasters import layer_of, raster_box, read_raster

GRID = (500_000, 4_000_000, 5, (2, 3))


def written(path, values, crs="EPSG:32631", **options):
    values = np.array(values, dtype=np.int16)
    corner = from_origin(500_000, 4_000_010, 5, 5)
    with rasterio.open(path, "w", "GTiff", 3, 2, 1, crs, corner, "int16", **options) as raster:
        raster.write(values, 1)
    return path


@pytest.mark.parametrize("nodata", [-9999, None])
def test_row_0_is_the_south_and_no_data_is_blank(tmp_path, nodata):
    path = written(tmp_path / "terrain.tif", [[1, 2, 3], [4, -9999, 6]], nodata=nodata)
    np.testing.assert_array_equal(read_raster(path, None, *GRID), [[4, np.nan, 6], [1, 2, 3]])


def test_a_map_is_moved_into_the_measurements_system(tmp_path):
    path = written(tmp_path / "terrain.tif", [[1, 2, 3], [4, 5, 6]])
    no_false_easting = "+proj=tmerc +lon_0=3 +k=0.9996 +datum=WGS84"
    assert raster_box(path, no_false_easting) == pytest.approx((0, 4e6, 15, 4e6 + 10), abs=1e-3)
    assert read_raster(path, no_false_easting, 0, *GRID[1:]).tolist() == [[4, 5, 6], [1, 2, 3]]


@pytest.mark.parametrize(
    ("name", "layer"),
    [
        ("demo-buildings", "building_m"),
        ("BDSM", "building_m"),
        ("city_DEM", "ground_m"),
        ("Clutter5m", "clutter"),
    ],
)
def test_the_name_says_what_a_map_holds(name, layer):
    assert layer_of(Path(f"{name}.tif")) == layer


def test_what_cannot_be_read_is_named(tmp_path):
    (tmp_path / "dem.tif").write_bytes(b"II*\0 cut short")
    for path, crs, cause in [
        (written(tmp_path / "terrain.tif", [[0, 0, 0], [0, 32767, 0]]), None, "nodata"),
        (written(tmp_path / "dtm.tif", np.zeros((2, 3)), crs=None), "EPSG:32631", "no CRS"),
        (written(tmp_path / "demo.tif", np.zeros((2, 3))), None, "does not say"),
        (tmp_path / "dem.tif", None, "not a whole GeoTIFF"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_raster(path, crs, *GRID)


def test_pixels_that_are_not_square(public):
    """The README of the data gives this cell of the resampled city."""
    folder, grid = public("coverage/cities"), (499_400, 4_797_200 - 3400, 5, (680, 680))
    original = read_raster(folder / "bilbao-original/DEM.tif", "EPSG:25830", *grid)
    assert original[::-1][280, 65] == pytest.approx(5, abs=1)
