import pytest

from ranflow.errors import InputError
from ranflow.readers.antennas import read_antenna
from tests.coverage.small import msi


def read(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "antenna.msi").write_bytes(text.encode(encoding))
    return read_antenna(path)


@pytest.mark.parametrize(
    ("line", "gain_dbi"),
    [("GAIN 15 dBd", 17.15), ("GAIN 15", 17.15), ("Gain\t15dBi", 15), ("GAIN (dBi) 15,5", 15.5)],
)
def test_the_gain_is_in_dbd_unless_it_says_dbi(tmp_path, line, gain_dbi):
    assert read(tmp_path, msi(line)).gain_dbi == pytest.approx(gain_dbi)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(tmp_path, encoding):
    text = msi().replace(".", ",").replace(" ", "\t").replace("\n", "\r\n")
    found = read(tmp_path, text, encoding)
    assert found.horizontal[:, 65].tolist() == [65, 12]
    assert found.vertical[1].argmin() == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (msi()[: msi().index("VERTICAL")], "no VERTICAL cut"),
        (msi().rsplit("\n", 101)[0], "260 of its 360 rows. If the file was cut short"),
        (msi().rsplit(" ", 1)[0], "line 724: '359' is not an angle and a loss"),
        (msi(""), "no usable gain"),
        (msi() + msi(), "a second HORIZONTAL cut"),
        (msi().replace("\n10 0.28", "\n10 -17"), "not gains in dBi"),
    ],
    ids=range(6),
)
def test_a_broken_file_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
