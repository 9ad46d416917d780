import lightgbm
import numpy as np
from sklearn.ensemble import RandomForestRegressor

from ranflow.learn.trees import (
    boosted_arrays,
    mean_of_trees,
    pruned_tree,
    sum_of_small_trees,
    tree_arrays,
)

RNG = np.random.default_rng(0)
X = RNG.normal(size=(3000, 4)).round(1).astype(np.float32)
TRUTH = np.where(X[:, 0] > 0, 1.0, -1.0)
Y = TRUTH + RNG.normal(size=len(X))


def test_a_forest_as_arrays_predicts_as_scikit_learn_does():
    forest = RandomForestRegressor(5, random_state=0).fit(X[:2000], Y[:2000])
    np.testing.assert_allclose(mean_of_trees(tree_arrays(forest.estimators_), X), forest.predict(X))


def test_boosted_trees_as_arrays_predict_as_lightgbm_does():
    boosters = [
        lightgbm.train({"verbosity": -1}, lightgbm.Dataset(X[:rows], Y[:rows]), 10)
        for rows in (2000, 5)  # too few rows give a tree of one leaf
    ]
    made = sum_of_small_trees(boosted_arrays([one.dump_model() for one in boosters]), X)
    np.testing.assert_allclose(made, sum(one.predict(X) for one in boosters))


def test_pruning_cuts_the_splits_that_fit_noise():
    validation = np.arange(len(X)) % 3 == 0
    pruned, grown = (pruned_tree(X, Y, rows, 0) for rows in (validation, validation & False))
    errors = [np.mean((mean_of_trees(tree, X) - TRUTH) ** 2) for tree in (pruned, grown)]
    assert errors[0] < errors[1] / 3
