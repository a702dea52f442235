"""A tree over the columns of a design, held as arrays so that depth costs nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from hdexplore.arrays import Floats, Ints, kernel


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """Leaves come first, children precede their parents, and the root is last.

    Node k holds the columns `order[start[k]:stop[k]]`. A leaf may hold several. In a tree of
    `flat` sets, which may overlap, a column stands in `order` once for each set that holds it.
    """

    parent: Ints
    """-1 at the root."""
    height: Floats
    order: Ints
    start: Ints
    stop: Ints
    _children: Ints
    _children_from: Ints
    labels: Mapping[int, str] = field(default_factory=dict)
    """The user's names for some nodes."""
    flat: bool = False

    @classmethod
    def from_parents(
        cls, parent: Ints, height: Floats, leaf_of: Ints, labels: Mapping[int, str] | None = None
    ) -> "Tree":
        """Lay out a tree, given the leaf of each column. Siblings keep their columns' order."""
        size, first = _sizes(parent, leaf_of)
        children = np.lexsort((first[:-1], parent[:-1]))
        children_from = np.searchsorted(parent[children], np.arange(len(parent) + 1))
        start = _starts(children, children_from, size)
        order = np.argsort(start[leaf_of], kind="stable")
        return cls(
            parent, height, order, start, start + size, children, children_from, labels or {}
        )

    @classmethod
    def from_sets(cls, sets: Mapping[str, Ints]) -> "Tree":
        """A root with a leaf for each named set of columns."""
        count = len(sets)
        ends = np.cumsum([0, *map(len, sets.values())])
        return cls(
            parent=np.append(np.full(count, count), -1),
            height=np.append(np.zeros(count), 1.0),
            order=np.concatenate(list(sets.values())),
            start=np.append(ends[:-1], 0),
            stop=np.append(ends[1:], ends[-1]),
            _children=np.arange(count),
            _children_from=np.append(np.zeros(count + 1, np.int64), count),
            labels=dict(enumerate(sets)),
            flat=True,
        )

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

    def leaf_counts(self) -> Ints:
        """The number of leaves at or below each node."""
        starts = np.sort(self.start[np.diff(self._children_from) == 0])
        return np.searchsorted(starts, self.stop) - np.searchsorted(starts, self.start)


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
