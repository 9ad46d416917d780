import json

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
        ("a.json", geojson([[0, 0], [1, 0], [1, 1], [0, 0]]), "feature 1: this POI has no name"),
        ("a.json", '{"type": "FeatureColl', "not a GeoJSON"),
        ("a.csv", "poi,wkt\nA,POINT(1 1)\n", "line 2: this POI has no polygon"),
        ("a.csv", "poi,cell,share\nA,c,50\n", "line 2: the share"),
    ],
)
def test_bad_places_name_their_cause(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / name, text)
