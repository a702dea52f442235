"""The tree of variables that hierarchical tests descend. It never looks at the response."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.data.dataset import Dataset
from hdexplore.data.genotypes.panel import Panel
from hdexplore.data.twins import find_twins
from hdexplore.methods.catalogue import TREES, look_up
from hdexplore.solvers.canonical import canonical_linkage
from hdexplore.solvers.linkage import average_linkage, complete_linkage
from hdexplore.solvers.tree import Tree
from hdexplore.solvers.windowed import pruned, windowed_linkage

_MOST_CHROMOSOMES = 100


def cluster_variables(data: Dataset, linkage: str = "average") -> Tree:
    """Cluster on 1 - r². Identical columns share a leaf, as do a category's indicators."""
    look_up(TREES, linkage, "The tree").check(data)
    link = {"average": average_linkage, "complete": complete_linkage}.get(linkage)

    def build() -> Tree:
        twins, leaf_of, genotypes = (
            find_twins(data.design),
            leaves(data),
            data.genotypes,
        )
        with work.stage("Building the tree"):
            if genotypes is not None and linkage == "average":
                parent, height = _along_genome(genotypes.panel, genotypes.columns[twins.first])
            else:
                parent, height = (link or canonical_linkage)(twins.design, leaf_of)
        return Tree.from_parents(parent, height, leaf_of[twins.set_of])

    return data.design.remember(("tree", linkage, *data.categories.values()), build)


def _along_genome(panel: Panel, variants: Ints) -> tuple[Ints, Floats]:
    """The panel's tree, which all its responses share, cut down to some of its variants."""

    def build() -> tuple[Ints, Floats, Ints]:
        starts = np.flatnonzero(np.diff(panel.chromosomes[0][panel.order], prepend=-1))
        # Scaffolds by the thousand would make one unreadable level, so they are strung together.
        starts = starts if len(starts) <= _MOST_CHROMOSOMES else starts[:1]
        return *windowed_linkage(panel.band, starts), np.argsort(panel.order, kind="stable")

    parent, height, leaf = panel.remember("tree", build)
    return pruned(parent, height, leaf[variants])


def leaves(data: Dataset) -> Ints:
    """The leaf of each distinct column."""
    twins = find_twins(data.design)
    count = twins.design.p
    if not data.categories:
        return np.arange(count)
    column = {name: twins.set_of[j] for j, name in enumerate(data.names)}
    ties = [
        (column[names[0]], column[name]) for names in data.categories.values() for name in names
    ]
    graph = coo_array((np.ones(len(ties)), np.transpose(ties)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)
