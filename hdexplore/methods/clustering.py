"""The tree of variables that hierarchical tests descend. It never looks at the response."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from hdexplore import work
from hdexplore.arrays import Ints
from hdexplore.data.dataset import Dataset
from hdexplore.data.twins import Twins, find_twins
from hdexplore.solvers.linkage import average_linkage
from hdexplore.solvers.tree import Tree


def cluster_variables(data: Dataset) -> Tree:
    """Average linkage on 1 - r². Identical columns share a leaf, as do a category's indicators."""

    def build() -> Tree:
        twins = find_twins(data.design)
        leaf_of = _leaves(data, twins)
        with work.stage("Building the tree"):
            parent, height = average_linkage(twins.design, leaf_of)
        return Tree.from_parents(parent, height, leaf_of[twins.set_of])

    return data.design.remember(("tree", *data.categories.values()), build)


def _leaves(data: Dataset, twins: Twins) -> Ints:
    """The leaf of each distinct column."""
    count = twins.design.p
    if not data.categories:
        return np.arange(count)
    column = {name: twins.set_of[j] for j, name in enumerate(data.names)}
    ties = [
        (column[names[0]], column[name]) for names in data.categories.values() for name in names
    ]
    graph = coo_array((np.ones(len(ties)), np.transpose(ties)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)
