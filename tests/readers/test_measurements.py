import pytest

from ranflow.readers.measurements import link_tables, read_antennas, read_links
from ranflow.readers.options import InputOptions


def tables(tmp_path, text, **options):
    (path := tmp_path / "links.csv").write_text(text)
    return link_tables(path, InputOptions(**options))


def test_the_huawei_form_with_decimal_commas(tmp_path):
    text = "Cell Index;Cell X;Cell Y;Height;Frequency Band;X;Y;Building Height;RSRP\n"
    row = read_links(tables(tmp_path, text + "7;100;3393055,5;40;2585,0;150;60;27;-80,25\n")).iloc[
        0
    ]
    expected = {
        "cell": "7",
        "site_y_m": 3393055.5,
        "x_m": 150,
        "building_m": 27,
        "rsrp_dbm": -80.25,
    }
    assert row[list(expected)].to_dict() == expected


def test_a_declared_system_moves_both_ends_to_degrees(tmp_path):
    text = "cell,site x,site y,x,y,rsrp\nA,500000,0,500000,110530.16,-80\n"
    row = read_links(tables(tmp_path, text, crs={"*.csv": "EPSG:32631"})).iloc[0]
    ends = row[["site_longitude", "site_latitude", "longitude", "latitude"]]
    assert ends.tolist() == pytest.approx([3, 0, 3, 1], abs=1e-6)


def test_a_cell_tables_position_and_ground_are_the_sites(tmp_path):
    row = read_antennas(
        tables(tmp_path, "pci,site,lat,lon,elev,tiltEle\n6,BS1,41.5,-86.25,8,4\n")
    ).iloc[0]
    expected = {"id": "6", "site_latitude": 41.5, "site_ground_m": 8, "electrical_tilt_deg": 4}
    assert row[list(expected)].to_dict() == expected
