"""Regression trees as plain arrays, which can be stored without a pickle."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numba import njit, prange

from ranflow.arrays import Arrays, Bools, Floats, Ints

if TYPE_CHECKING:
    from sklearn.tree import DecisionTreeRegressor

LEAF = -1
LEAST_LEAF_ROWS = 10


def tree_arrays(trees: Sequence["DecisionTreeRegressor"]) -> Arrays:
    """A node's `number` is its threshold or, in a leaf, its value."""
    parts = [tree.tree_ for tree in trees]
    numbers = [np.where(one.children_left < 0, one.value[:, 0, 0], one.threshold) for one in parts]
    return {
        "roots": np.cumsum([0, *(one.node_count for one in parts[:-1])]),
        "children": np.concatenate(
            [np.column_stack([one.children_left, one.children_right]) for one in parts]
        ).astype(np.int32),
        "feature": np.concatenate([one.feature for one in parts]).astype(np.int16),
        "number": np.concatenate(numbers),
    }


def mean_of_trees(arrays: Arrays, x: Floats) -> Floats:
    nodes = (arrays[name] for name in ("roots", "children", "feature", "number"))
    return _mean_of_trees(*nodes, np.ascontiguousarray(x, np.float32))


def pruned_tree(x: Floats, y: Floats, validation: Bools, seed: int) -> Arrays:
    """CART, cut back by reduced-error pruning: a split stays if it helps the validation rows."""
    from sklearn.tree import DecisionTreeRegressor

    grown = DecisionTreeRegressor(min_samples_leaf=LEAST_LEAF_ROWS, random_state=seed)
    grown.fit(x[~validation], y[~validation])
    arrays, values = tree_arrays([grown]), grown.tree_.value[:, 0, 0]
    if not validation.any():
        return arrays
    rows, nodes = grown.decision_path(x[validation]).nonzero()
    errors = np.bincount(nodes, (y[validation][rows] - values[nodes]) ** 2, len(values))
    children = arrays["children"]
    for node in np.flatnonzero(children[:, 0] != LEAF)[::-1]:  # children follow their parent
        if (below := errors[children[node]].sum()) < errors[node]:
            errors[node] = below
        else:
            children[node], arrays["number"][node] = LEAF, values[node]
    return arrays


@njit(parallel=True, cache=True)
def _mean_of_trees(roots: Ints, children: Ints, feature: Ints, number: Floats, x: Floats) -> Floats:
    total = np.zeros(len(x))
    for root in roots:
        for row in prange(len(x)):
            node = root
            while children[node, 0] != LEAF:
                node = root + children[node, int(x[row, feature[node]] > number[node])]
            total[row] += number[node]
    return total / len(roots)
