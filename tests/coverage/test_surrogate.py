import numpy as np
import pytest

from benchmarks._cities import CITIES, real_city
from ranflow.coverage.field import Mast
from ranflow.coverage.heights import HeightMap, Heights
from ranflow.coverage.network import Network
from ranflow.coverage.params import CoverageParams, Propagation, Surrogate
from ranflow.coverage.surrogate import Examples, errors
from ranflow.coverage.tiles import Tile, Tiles, learned_antenna, tiles_of_map
from ranflow.coverage.towns import simulate_town
from ranflow.coverage.training import Split, Trainer
from ranflow.pipeline.store import pack, unpack

PARAMS = CoverageParams()


def simulated(towns):
    generators = [np.random.default_rng([0, town]) for town in range(towns)]
    return Split.of([Tiles.drawn(simulate_town(rng), 20, PARAMS, rng) for rng in generators])


@pytest.fixture(scope="module")
def split():
    return simulated(10)


@pytest.fixture(scope="module")
def surrogate(split):
    return Trainer(split, Surrogate(), 0).train()[0]


def test_a_label_is_the_share_that_a_map_newly_covers(split):
    tile, aim = split.training.tiles[0], {"azimuth_deg": 115}
    antenna = learned_antenna(PARAMS)
    antenna = type(antenna)(**vars(antenna) | aim | {"mast": Mast(80, 80, tile.height_m)})
    heights = HeightMap.of_arrays(*vars(tile.heights).values())
    covered = Network(heights, [antenna], Propagation(reach_m=400)).layers().rsrp_dbm >= -95
    assert split.training.gain[0, 23] == pytest.approx(np.mean(covered & ~tile.existing), abs=1e-4)


def test_it_halves_the_error_of_the_mean_on_real_cities(public, split, surrogate):
    public("coverage/cities")
    towns = [town for city in CITIES for town in tiles_of_map(real_city(city), 1, PARAMS, 1)]
    found = errors(surrogate, Examples.of(towns), split.training.means())
    assert found["rmse"] < min(0.03, found["rmse_of_mean_gain"] / 2)


def test_turning_the_tile_turns_the_answer(split, surrogate):
    tile = split.training.tiles[0]
    heights = Heights(*(np.rot90(one, -1) for one in vars(tile.heights).values()))
    turned = surrogate.gain(Tile(heights, np.rot90(tile.existing, -1), tile.height_m))
    assert turned == pytest.approx(np.roll(surrogate.gain(tile), 18), abs=2e-3)


@pytest.mark.parametrize(
    "settings",
    [Surrogate(rates=[1e-7, 0.02]), Surrogate(model="alexnet", epochs=2, rates=[1e-5])],
    ids=["polar", "alexnet"],
)
def test_training_resumes_to_the_same_weights(split, settings):
    few = Split(*(Examples(one.tiles[:8], one.gain[:8]) for one in vars(split).values()))
    trainer, saved = Trainer(few, settings, 0), []
    whole, curve = trainer.train(on_step=lambda progress: saved.append(pack(progress)))
    resumed, again = trainer.train(unpack(saved[-2]))
    assert np.array_equal(curve, again)
    assert pack({"": whole.weights}) == pack({"": resumed.weights})
    best = curve[curve[:, 1] == settings.epochs, 2].min()
    assert errors(whole, few.validation, few.training.means())["rmse"] == pytest.approx(best)
