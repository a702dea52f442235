"""A tree over the columns of a design, held as arrays so that depth costs nothing."""

from dataclasses import dataclass

import numpy as np

from hdexplore.arrays import Floats, Ints, kernel


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """Leaves come first, children precede their parents, and the root is last.

    Node k holds the columns `order[start[k]:stop[k]]`. A leaf may hold several.
    """

    parent: Ints
    """-1 at the root."""
    height: Floats
    order: Ints
    start: Ints
    stop: Ints
    _children: Ints
    _children_from: Ints

    @classmethod
    def from_parents(cls, parent: Ints, height: Floats, leaf_of: Ints) -> "Tree":
        """Lay out a tree, given the leaf of each column. Siblings keep their columns' order."""
        size, first = _sizes(parent, leaf_of)
        children = np.lexsort((first[:-1], parent[:-1]))
        children_from = np.searchsorted(parent[children], np.arange(len(parent) + 1))
        start = _starts(children, children_from, size)
        order = np.argsort(start[leaf_of], kind="stable")
        return cls(parent, height, order, start, start + size, children, children_from)

    def __repr__(self) -> str:
        return f"Tree({len(self.parent)} nodes over {len(self.order)} columns)"

    @property
    def root(self) -> int:
        return len(self.parent) - 1

    def children(self, node: int) -> Ints:
        """The children of a node, from left to right."""
        return self._children[self._children_from[node] : self._children_from[node + 1]]

    def columns(self, node: int) -> Ints:
        return self.order[self.start[node] : self.stop[node]]


@kernel
def _sizes(parent: Ints, leaf_of: Ints) -> tuple[Ints, Ints]:
    """Each node's number of columns, and its first column."""
    size, first = np.zeros(len(parent), np.int64), np.zeros(len(parent), np.int64)
    first[:] = len(leaf_of)
    for column in range(len(leaf_of)):
        size[leaf_of[column]] += 1
        first[leaf_of[column]] = min(first[leaf_of[column]], column)
    for node in range(len(parent) - 1):
        size[parent[node]] += size[node]
        first[parent[node]] = min(first[parent[node]], first[node])
    return size, first


@kernel
def _starts(children: Ints, children_from: Ints, size: Ints) -> Ints:
    start = np.zeros(len(size), np.int64)
    for node in range(len(size) - 1, -1, -1):
        place = start[node]
        for k in range(children_from[node], children_from[node + 1]):
            start[children[k]] = place
            place += size[children[k]]
    return start
