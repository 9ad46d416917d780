import numpy as np
import pytest

from ranflow.errors import InputError
from ranflow.learn.genetic import Population, Settings, evolve
from ranflow.pipeline import checkpoints, store
from ranflow.pipeline.cache import PartitionCache
from ranflow.pipeline.files import read_json, write_json
from ranflow.pipeline.params import SharedParams
from ranflow.pipeline.stage import Stage

PARTS = {"a/b": {"weights": np.arange(6.0).reshape(2, 3).T}}


def test_a_model_comes_back_whole(tmp_path):
    store.save(tmp_path, store.Stored({"units": ["dBm"]}, PARTS))
    stored = store.load(tmp_path)
    assert stored.manifest["units"] == ["dBm"]
    np.testing.assert_equal(stored.parts, PARTS)


@pytest.mark.parametrize(
    ("change", "message"), [({"format": 99}, "later ranflow"), ({"id": "0"}, "do not match")]
)
def test_a_model_that_cannot_be_trusted_is_refused(tmp_path, change, message):
    store.save(tmp_path, store.Stored({}, PARTS))
    write_json(tmp_path / store.MANIFEST, read_json(tmp_path / store.MANIFEST) | change)
    with pytest.raises(InputError, match=message):
        store.load(tmp_path)


def test_a_checkpoint_is_found_again_for_the_same_inputs_only(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "EVERY_S", 0)
    stage = Stage("search", SharedParams(), PartitionCache(tmp_path, "code"))
    start = Population.of_reals(np.arange(8.0).reshape(4, 2))
    search = evolve(lambda one: one.reals.sum(axis=1), start, Settings(3), 0)
    checkpoints.Checkpoint(stage, "inputs")(5, search)
    found = checkpoints.Checkpoint(stage, "inputs").searches
    np.testing.assert_equal(found[5].to_arrays(), search.to_arrays())
    assert checkpoints.Checkpoint(stage, "others").searches == {}
