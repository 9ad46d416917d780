import json

import geopandas
import pandas as pd
import pytest
import shapely

from ranflow.errors import InputError
from ranflow.readers.options import InputOptions
from ranflow.readers.places import read_places


def geojson(ring, **properties):
    geometry = {"type": "Polygon", "coordinates": [ring]}
    feature = {"type": "Feature", "properties": properties, "geometry": geometry}
    return json.dumps({"type": "FeatureCollection", "features": [feature]})


def read(path, text):
    path.write_text(text, encoding="utf-8")
    return read_places(path, InputOptions())


def test_a_crossed_ring_is_repaired_into_its_two_triangles(tmp_path):
    bow_tie = [[0, 0], [2, 2], [2, 0], [0, 2], [0, 0]]
    outlines = read(tmp_path / "a.geojson", geojson(bow_tie, Name="西湖")).outlines
    assert list(outlines["poi"]) == ["西湖"]
    assert shapely.from_wkb(outlines["wkb"][0]).area == 2


def test_a_table_gives_polygons_and_serving_cells(tmp_path):
    text = 'poi,wkt,cell,share\nA,"POLYGON((0 0,1 0,1 1,0 0))",,\nB,,c1,0.25\nB,,c2,\n'
    places = read(tmp_path / "a.csv", text)
    assert list(places.outlines["poi"]) == ["A"]
    assert places.links.to_numpy().tolist() == [["B", "c1", 0.25], ["B", "c2", 1]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", geojson([[0, 0], [900, 0], [900, 900], [0, 0]], poi="A"), "not in degrees"),
        ("a.json", geojson([[0, 0], [1, 0], [1, 1], [0, 0]]), "line 1: this POI has no name"),
        ("a.json", '{"type": "FeatureColl', "damaged or cut short"),
        (
            "a.json",
            geojson([], poi="A").replace('"Feature"', '"feature"'),
            "not json with features",
        ),
        ("a.csv", "poi,wkt\nA,POINT(1 1)\n", "no POI has a polygon"),
        ("a.csv", "poi,cell,share\nA,c,50\n", "line 2: the share"),
    ],
)
def test_bad_places_name_their_cause(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / name, text)


@pytest.mark.parametrize(
    ("name", "driver"), [("a.gpkg", "GPKG"), ("a.shp", "ESRI Shapefile"), ("a.kml", "KML")]
)
def test_layers_in_their_own_coordinate_system(tmp_path, name, driver):
    square = shapely.box(121, 31, 121.01, 31.01)
    layer = geopandas.GeoDataFrame({"name": ["Mall"]}, geometry=[square], crs=4326)
    layer.to_crs(32651).to_file(tmp_path / name, driver=driver)
    outlines = read_places(tmp_path / name, InputOptions()).outlines
    assert list(outlines["poi"]) == ["Mall"]
    assert shapely.from_wkb(outlines["wkb"][0]).hausdorff_distance(square) < 1e-8


def test_places_that_share_a_name_stay_apart(tmp_path):
    text = 'id,name,boundary\n1,Park,"0,0;1,0;1,1;0,0"\n2,Park,"5,5;6,5;6,6;5,5"\n3,Lost, \n'
    places = read(tmp_path / "a.csv", text)
    assert list(places.outlines["poi"]) == ["Park (1)", "Park (2)"]
    assert list(places.set_aside["line"]) == [4]


def test_a_file_that_only_claims_to_be_a_layer_is_not_handed_to_gdal(tmp_path):
    with pytest.raises(InputError, match="it is not gpkg"):
        read(tmp_path / "a.gpkg", "<OGRVRTDataSource></OGRVRTDataSource>")


def test_real_gcj02_polygons_land_on_their_wgs84_twins(public):
    folder, options = public("kpi/poi-polygons"), InputOptions(crs={"*gcj02*": "GCJ-02"})
    moved, twins = (
        read_places(folder / name, options).outlines
        for name in ("xiamen_aoi_gcj02.json", "xiamen_aoi_wgs84.shp")
    )
    assert (len(moved), moved["poi"].nunique()) == (107, 99)
    gaps = shapely.hausdorff_distance(
        *(shapely.from_wkb(one["wkb"].to_numpy()) for one in (moved, twins))
    )
    assert gaps.max() < 1e-6


def test_real_bd09_rings_give_their_published_vertices(public):
    folder = public("kpi/poi-polygons")
    places = read_places(
        folder / "baidu_parks_bd09.csv", InputOptions(crs={"poi-polygons": "bd09"})
    )
    assert (len(places.outlines), len(places.set_aside)) == (6, 9)
    rings = shapely.union_all(shapely.boundary(shapely.from_wkb(places.outlines["wkb"].to_numpy())))
    vertices = pd.read_csv(folder / "baidu_parks_wgs84_vertices.csv")
    assert shapely.distance(rings, shapely.points(vertices["x"], vertices["y"])).max() < 1e-9


def test_a_name_with_an_equals_sign_is_only_a_name(tmp_path):
    (tmp_path / "links.csv").write_text("poi,cell\nGate=7,c1\nMall,c2\n")
    assert list(read_places(tmp_path / "links.csv", InputOptions()).links["poi"]) == [
        "Gate=7",
        "Mall",
    ]
