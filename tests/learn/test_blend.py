import numpy as np
import pytest

from ranflow.learn.blend import Blend


def test_it_learns_the_mean_and_the_spread_and_scores_only_unseen_rows():
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, (9000, 3)).astype(np.float32)
    truth, noise = np.abs(x[:, 0]) + (x[:, 1] > 1), np.where(x[:, 2] > 0, 0.6, 0.2)
    y, fold = truth + noise * rng.normal(size=len(x)), np.arange(len(x)) % 3
    settings = {"epochs": 6, "decay": 0.1, "seed": 0, "device": "cpu"}
    blend, unseen, _ = Blend.fit(x.copy(), y, fold, **settings)

    mean, spread = Blend.from_arrays(blend.to_arrays()).predict(x)
    assert np.std(mean - truth) < 0.12
    assert spread[x[:, 2] > 0.5].mean() == pytest.approx(0.6, rel=0.2)
    assert spread[x[:, 2] < -0.5].mean() == pytest.approx(0.2, rel=0.4)
    assert np.corrcoef(unseen - truth, y - truth)[0, 1] < 0.03
    assert blend.predict(np.float32([[50, 0, 0]]))[0] == pytest.approx(2, abs=0.3)
