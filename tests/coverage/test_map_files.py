import json

import numpy as np
import pytest
from pyproj import Geod

from ranflow.coverage.map_files import MapFiles, open_map
from ranflow.coverage.params import Maps
from ranflow.errors import InputError
from tests.coverage.small import CORNER, blocks, write_raster, write_town


def read(folder, **options):
    heights = open_map(MapFiles.by_name(sorted(folder.iterdir())), Maps(**options))
    return heights, heights.read(heights.grid.whole)


def test_a_surface_and_coarse_terrain_give_heights_above_the_ground(tmp_path):
    east_m = np.arange(2.5, 1000, 5, np.float32)
    write_raster(tmp_path / "dsm.tif", (blocks() + 0.05 * east_m).repeat(2, 0).repeat(2, 1), 2.5)
    write_raster(tmp_path / "dtm.tif", np.tile(0.05 * np.arange(10, 1000, 20.0), (50, 1)), 20)
    _, found = read(tmp_path)
    assert found.terrain_m[50, 2:-2] == pytest.approx(0.05 * east_m[2:-2], abs=1e-3)
    assert found.buildings_m[:, 2:-2] == pytest.approx(blocks()[:, 2:-2], abs=1e-3)


def test_tiles_join_and_the_map_is_where_both_layers_are(tmp_path):
    write_town(tmp_path)[1].unlink()
    for left in (40, 100):
        corner = CORNER[0] + 5 * left, CORNER[1]
        write_raster(
            tmp_path / f"buildings-{left}.tif", blocks()[:, left : left + 60], corner=corner
        )
    heights, found = read(tmp_path)
    assert heights.grid.west_m == CORNER[0] + 200
    assert np.array_equal(found.buildings_m, blocks()[:, 40:160])


@pytest.mark.parametrize(
    ("crs", "corner", "pixel"),
    [("EPSG:4326", (15, 60.01), 1e-4), ("EPSG:3857", (1_669_792, 8_401_965), 11.132)],
)
def test_degrees_and_web_mercator_become_true_metres(tmp_path, crs, corner, pixel):
    write_raster(tmp_path / "terrain.tif", np.ones((100, 100)), pixel, crs, corner)
    grid = read(tmp_path)[0].grid
    assert grid.crs == "EPSG:32633"
    assert 5 * grid.columns == pytest.approx(Geod(ellps="WGS84").inv(15, 60, 15.01, 60)[2], abs=5)


@pytest.mark.parametrize("nodata", [-9999, None])
def test_a_hole_is_unknown_until_the_user_says_otherwise(tmp_path, nodata):
    terrain, buildings = np.full((200, 200), 100, np.int16), blocks()
    terrain[10:14, 10:14] = buildings[50:54, 50:54] = -9999
    write_raster(tmp_path / "terrain.tif", terrain, nodata=nodata)
    write_raster(tmp_path / "buildings.tif", buildings, nodata=nodata)
    _, found = read(tmp_path)
    assert np.array_equal(np.isnan(found.terrain_m), terrain < 0)
    assert np.array_equal(np.isnan(found.buildings_m), buildings < 0)
    heights, found = read(tmp_path, unknown_building_m=7, fill_terrain_m=50)
    assert (found.terrain_m[12, 12], found.buildings_m[52, 52]) == pytest.approx((100, 7))
    assert len(heights.notes) == 2


@pytest.mark.parametrize(
    ("name", "values", "layout", "message"),
    [
        ("buildings", blocks(), {"corner": (600_000, 5_001_000)}, "does not overlap"),
        ("buildings", blocks(), {"crs": None}, "no coordinate system"),
        ("terrain", blocks(), {"corner": (15, 45), "pixel": 5e-5}, "degrees taken for metres"),
        ("terrain", blocks(), {"crs": "EPSG:4326"}, "looks like metres"),
        ("buildings", blocks() + 100, {}, "give it as the surface"),
        ("surface", blocks(), {}, "give it as buildings"),
    ],
)
def test_a_wrong_raster_is_named(tmp_path, name, values, layout, message):
    write_town(tmp_path)[1].unlink()
    write_raster(tmp_path / f"{name}.tif", values, **layout)
    with pytest.raises(InputError, match=message):
        read(tmp_path)


def test_a_map_past_the_limit_is_refused(tmp_path):
    write_raster(tmp_path / "terrain.tif", blocks(), 1000)
    with pytest.raises(InputError, match="1,600,000,000 pixels"):
        read(tmp_path)


def write_footprints(folder, *tags):
    def square(left):
        ring = [(left, 0), (left + 20, 0), (left + 20, 20), (left, 20), (left, 0)]
        return {"type": "Polygon", "coordinates": [np.add(ring, (500_000, 5_000_000)).tolist()]}

    features = [
        {"type": "Feature", "properties": one, "geometry": square(20 * number)}
        for number, one in enumerate(tags)
    ]
    crs = {"type": "name", "properties": {"name": "EPSG:32633"}}
    text = json.dumps({"type": "FeatureCollection", "crs": crs, "features": features})
    (folder / "osm.geojson").write_text(text)


def test_footprints_take_heights_then_storeys_and_never_assume(tmp_path):
    tags = [{"height": "12,5 m", "building:levels": "9"}, {"height": "100 ft"}]
    write_footprints(tmp_path, *tags, {"building:levels": "2.5"}, {"height": "0"})
    with pytest.raises(InputError, match="ground under these buildings is unknown"):
        read(tmp_path)
    with pytest.raises(InputError, match="1 of 4 buildings have no height and no storeys"):
        read(tmp_path, flat=True)
    _, found = read(tmp_path, flat=True, unknown_building_m=9)
    assert found.buildings_m[1, ::4] == pytest.approx([12.5, 30.48, 7.5, 9])


def test_helsinkis_footprints(public):
    folder = public("coverage/helsinki-osm")
    heights, found = read(folder, flat=True, unknown_building_m=15)
    assert "317 of 483 buildings" in heights.notes[0]  # three more have no area
    assert found.buildings_m.max() == 70


def test_bilbaos_two_grids_match_the_resampled_copy(public):
    _, wanted = read(public("coverage/cities/bilbao"))
    _, found = read(public("coverage/cities/bilbao-original"))
    assert np.nanmax(np.abs(found.terrain_m - wanted.terrain_m)) < 0.5
    assert np.mean((found.buildings_m > 0) == (wanted.buildings_m > 0)) > 0.93


def test_a_surface_is_not_taken_for_buildings_on_a_coast(tmp_path):
    terrain_m = np.tile(np.linspace(-30, 30, 200, dtype=np.float32).clip(0), (200, 1))
    write_raster(tmp_path / "terrain.tif", terrain_m)
    write_raster(tmp_path / "buildings.tif", terrain_m + blocks() * (terrain_m > 0))
    with pytest.raises(InputError, match="give it as the surface"):
        read(tmp_path)
