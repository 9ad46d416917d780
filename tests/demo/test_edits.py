import pytest

from ranflow.demo.city import build_city
from ranflow.demo.edits import CELL_TABLE, edited, edits_in
from ranflow.errors import InputError


def test_the_city_follows_only_what_the_user_changed(tmp_path):
    cells, table = build_city(scale=0.25).cells, tmp_path / CELL_TABLE
    table.parent.mkdir()
    changed = cells.assign(azimuth_deg=cells["azimuth_deg"].mask(cells.index == 4, 7))
    changed.to_csv(table, index=False)
    edits = edits_in(tmp_path, cells)
    assert edits == {"SIM0002-2": {"azimuth_deg": 7}}
    assert edited(cells, edits)["azimuth_deg"].tolist() == changed["azimuth_deg"].tolist()
    with pytest.raises(InputError, match="no cell SIM0001-1"):
        edits_in(tmp_path, cells[1:])
