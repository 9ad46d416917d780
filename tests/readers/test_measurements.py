import pytest

from ranflow.errors import InputError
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


@pytest.mark.parametrize(
    ("header", "written", "name", "value"),
    [
        ("Height (ft)", 100, "height_m", 30.48),
        ("height_ft", 100, "height_m", 30.48),
        ("AGL [Feet]", 100, "height_m", 30.48),
        ("Height,Antenna Height", "1,30", "height_m", 30),
        ("Tilt (0.1 degree)", 60, "electrical_tilt_deg", 6),
        ("Frequency GHz", 2.6, "frequency_mhz", 2600),
        ("RS Power (0.1 dBm)", 152, "power_dbm", 15.2),
        ("Azimuth (rad)", 3.14159265, "azimuth_deg", 180),
    ],
)
def test_a_headers_unit_is_converted_even_if_the_user_names_it(
    tmp_path, header, written, name, value
):
    text = f"cell,x,y,{header}\na,1,2,{written}\n"
    assert read_antennas(tables(tmp_path, text, columns={"height_m": "AGL [Feet]"}))[name][
        0
    ] == pytest.approx(value)


def test_a_power_in_watts_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"'P \(W\)' is given as W\. Give it in dBm"):
        read_antennas(
            tables(tmp_path, "cell,x,y,P (W)\na,1,2,20\n", columns={"power_dbm": "P (W)"})
        )


def test_a_drive_tests_height_and_heading_are_not_the_antennas(tmp_path):
    def described(more="", **options):
        text = f"cell,x,y,rsrp,Height (m),Azimuth,{more}\na,1,2,-90,1.5,10,5\n"
        return {"height_m", "azimuth_deg"} & set(read_links(tables(tmp_path, text, **options)))

    assert described("speed") == set()
    assert described("site x") == {"height_m", "azimuth_deg"}
    assert described("speed", columns={"azimuth_deg": "Azimuth", "height_m": "Ht"}) == {
        "azimuth_deg"
    }


def test_the_whole_tilt_stands_for_its_parts(tmp_path):
    text = "cell,x,y,total tilt,e tilt,m tilt\na,1,2,9,,\nb,1,2,9,4,2\nc,1,2,,4,2\nd,1,2,,,\n"
    tilts = read_antennas(tables(tmp_path, text)).filter(like="tilt").fillna(-1)
    assert tilts.to_numpy().tolist() == [[0, 9], [4, 5], [4, 2], [-1, -1]]


@pytest.mark.parametrize("header", ["HeightFt", "Height (ft AGL)", "Ht (ft.)", "Height_ft_AGL"])
def test_a_unit_anywhere_in_a_named_header(tmp_path, header):
    named = tables(tmp_path, f"cell,x,y,{header}\na,1,2,100\n", columns={"height_m": header})
    assert read_antennas(named)["height_m"][0] == pytest.approx(30.48)


@pytest.mark.parametrize("number", [41, 38400])
def test_a_band_or_a_channel_is_not_taken_for_megahertz(tmp_path, number):
    text = f"cell,Longitude (deg),Latitude (deg),Frequency\na,1,2,{number}\n"
    with pytest.raises(
        InputError, match=f"line 2: 'Frequency' is {number}, which looks like a band"
    ):
        read_antennas(tables(tmp_path, text))
    assert "frequency_mhz" not in read_links(tables(tmp_path, text))
    stated = tables(tmp_path, text.replace("Frequency", "Frequency (MHz)"))
    assert read_antennas(stated)["frequency_mhz"][0] == number
