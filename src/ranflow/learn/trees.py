"""Regression trees as plain arrays, which can be stored without a pickle."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numba import njit, prange

from ranflow.arrays import Arrays, Bools, Floats, Ints

if TYPE_CHECKING:
    from sklearn.tree import DecisionTreeRegressor

NODES = ("roots", "children", "feature", "number")
LEAF = -1
LEAST_LEAF_ROWS = 10
LANES = 256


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


def boosted_arrays(dumps: Sequence[Mapping[str, Any]]) -> Arrays:
    """In the same form, all the trees of LightGBM's `dump_model`. No input may be missing."""
    roots: list[int] = []
    nodes: list[list[Any]] = []

    def add(node: Mapping[str, Any]) -> int:
        nodes.append([LEAF, LEAF, node.get("split_feature", 0), node.get("leaf_value")])
        at = len(nodes) - 1
        if "threshold" in node:
            nodes[at][:2] = add(node["left_child"]), add(node["right_child"])
            nodes[at][3] = node["threshold"]
        return at - roots[-1]

    for tree in (tree for dump in dumps for tree in dump["tree_info"]):
        roots.append(len(nodes))
        add(tree["tree_structure"])
    table = np.array(nodes, dtype=float).reshape(-1, 4)
    return {
        "roots": np.array(roots, dtype=np.int64),
        "children": table[:, :2].astype(np.int32),
        "feature": table[:, 2].astype(np.int16),
        "number": table[:, 3].copy(),
    }


def sum_of_small_trees(arrays: Arrays, x: Floats) -> Floats:
    """Every row visits every node, which for a few dozen nodes is quicker than choosing."""
    nodes = (arrays[name] for name in NODES)
    return _sum_of_small_trees(*nodes, np.ascontiguousarray(x.T, np.float32))


def mean_of_trees(arrays: Arrays, x: Floats) -> Floats:
    nodes = (arrays[name] for name in NODES)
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


@njit(cache=True, nogil=True)
def _sum_of_small_trees(
    roots: Ints, children: Ints, feature: Ints, number: Floats, columns: Floats
) -> Floats:
    total, at = np.zeros(columns.shape[1]), np.empty(LANES, np.int32)
    for first in range(0, len(total), LANES):
        sums = total[first : first + LANES]
        for tree, root in enumerate(roots):
            at[:] = 0
            for node in range(root, roots[tree + 1] if tree + 1 < len(roots) else len(number)):
                here, left, right = np.int32(node - root), children[node, 0], children[node, 1]
                if left != LEAF:
                    values, threshold = columns[feature[node], first:], number[node]
                    for row in range(len(sums)):
                        below = right if values[row] > threshold else left
                        at[row] = below if at[row] == here else at[row]
            for row in range(len(sums)):
                sums[row] += number[np.uint64(root + at[row])]
    return total
