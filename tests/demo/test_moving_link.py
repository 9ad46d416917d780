import numpy as np

from ranflow.channel.names import SPREADS
from ranflow.demo.city import build_city
from ranflow.demo.exports import city_files
from tests.channel.small import table_of


def test_the_link_is_labelled_and_has_five_spreads_that_move_smoothly(tmp_path):
    files = dict(city_files(build_city(scale=0.25)))
    (tmp_path / "a.csv").write_bytes(files["channel/simulated-link.csv"])
    table = table_of(tmp_path / "a.csv")
    assert (len(table), table["simulated"].all()) == (2104, True)
    assert (table[SPREADS] > 0).all(axis=None)
    assert (table[SPREADS].diff().std() < 0.2 * table[SPREADS].std()).all()
    # The car is 125 to 195 m from the mast's foot.
    assert np.all((table["first_arrival_ns"] * 0.3).between(125, 205))
