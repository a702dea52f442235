"""Turn a user's tree, grouping or sets of variables into a `Tree`.

Identical columns and a category's indicators keep their one leaf, which goes where the first of
them is named. Variables that are not named form one more group, so that they stay in the model and
the parts of every node make up the whole of it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_list_like
from scipy.cluster.hierarchy import is_valid_linkage
from scipy.sparse import csr_array

from hdexplore import work
from hdexplore.arrays import Ints
from hdexplore.data.dataset import Dataset
from hdexplore.data.design import Subdesign
from hdexplore.data.twins import find_twins
from hdexplore.data.wording import counted, left_out
from hdexplore.errors import DataError
from hdexplore.methods.groups.clustering import cluster_variables, leaves
from hdexplore.solvers.linkage import average_linkage
from hdexplore.solvers.tree import Tree

OwnTree: TypeAlias = "str | NDArray[Any] | Sequence[Any] | Mapping[Any, Any] | pd.Series[Any]"

_REST = "the other variables"


def build_tree(data: Dataset, tree: OwnTree) -> tuple[Tree, tuple[str, ...]]:
    """The tree that `tree=` describes, and notes on what was done to it."""
    if isinstance(tree, str):
        return cluster_variables(data, tree), ()
    builder = _Builder(data)
    with work.stage("Building the tree"):
        if isinstance(tree, Mapping | pd.Series):
            lists = [is_list_like(value) for _, value in tree.items()]
            if any(lists) and not all(lists):
                raise DataError("Give a label for each variable or a list for each set, not a mix.")
            built = (builder.from_sets if any(lists) else builder.from_labels)(tree.items())
        elif isinstance(tree, np.ndarray) and tree.dtype.kind in "fiu":
            built = builder.from_linkage(tree.astype(np.float64))
        elif isinstance(tree, Sequence):
            built = builder.from_nested(tree)
        else:
            raise DataError(
                "Give the tree as a name, a SciPy linkage matrix, nested lists of variables or a "
                f"mapping, not as a {type(tree).__name__}."
            )
    return built, builder.notes()


def _by_leaf(leaf_of: Ints) -> Callable[[Ints], Ints]:
    """A way to find the columns of some leaves without searching all the columns."""
    table = csr_array((np.ones(len(leaf_of)), (leaf_of, np.arange(len(leaf_of)))))
    return lambda some: np.unique(table[some].indices).astype(np.int64)


class _Builder:
    """Grows a tree upwards from the leaves. A node with an only child is never made."""

    def __init__(self, data: Dataset) -> None:
        twins = find_twins(data.design)
        self._data, self._design, self._leaf_of_distinct = data, twins.design, leaves(data)
        self._leaf_of = self._leaf_of_distinct[twins.set_of]
        self._columns, self._distinct = _by_leaf(self._leaf_of), _by_leaf(self._leaf_of_distinct)
        self._leaf_named = dict(zip(data.names, self._leaf_of.tolist(), strict=True))
        for category, indicators in data.categories.items():
            self._leaf_named.setdefault(category, self._leaf_named[indicators[0]])
        self._placed = np.zeros(self._leaf_of.max() + 1, np.bool_)
        self._parent, self._height = [-1] * len(self._placed), [0.0] * len(self._placed)
        self._labels: dict[int, str] = {}
        self._seen: set[str] = set()
        self._unknown: dict[str, None] = {}
        self._notes: list[str] = []
        self._moved = 0

    def from_linkage(self, matrix: NDArray[np.float64]) -> Tree:
        p = self._data.p
        if matrix.shape != (p - 1, 4) or not (
            np.isfinite(matrix).all() and is_valid_linkage(matrix)
        ):
            raise DataError(
                f"The tree is no valid linkage matrix for these {p:,} variables, which has shape "
                f"({p - 1}, 4). Cluster the columns of data.to_frame(), in their order."
            )
        nodes = [self._take(name) for name in self._data.names]
        tallest = matrix[:, 2].max() or 1.0
        for one, other, height, _ in matrix.tolist():
            nodes.append(self._join([nodes[int(one)], nodes[int(other)]], height / tallest))
        return self._finish([nodes[-1]])

    def from_nested(self, nested: Sequence[Any]) -> Tree:
        tops: list[int | None] = []
        stack: list[tuple[Iterator[Any], list[int | None]]] = [(iter([nested]), tops)]
        while stack:
            items, children = stack[-1]
            for item in items:
                if is_list_like(item):
                    stack.append((iter(item), []))
                    break
                children.append(self._take(item))
            else:
                stack.pop()
                if stack:
                    below = [self._height[child] for child in children if child is not None]
                    stack[-1][1].append(self._join(children, 1 + max(below, default=0)))
        return self._finish(tops)

    def from_labels(self, pairs: Iterable[tuple[Any, Any]]) -> Tree:
        groups: dict[str, list[int]] = {}
        for name, label in pairs:
            if not pd.isna(label) and (leaf := self._take(name)) is not None:
                groups.setdefault(str(label), []).append(leaf)
        tops: list[int | None] = []
        done, total = 0, len(self._placed)
        for label, members in groups.items():
            with work.stage(None, done / total, (done + len(members)) / total):
                tops.append(self._cluster(np.array(members), label))
            done += len(members)
        with work.stage(None, done / total, 1):
            return self._finish(tops)

    def from_sets(self, pairs: Iterable[tuple[Any, Any]]) -> Tree:
        sets, empty = {}, []
        for label, names in pairs:
            work.report(0)
            found = [leaf for name in names if (leaf := self._leaf(name)) is not None]
            self._placed[found] = True
            if found:
                sets[str(label)] = self._columns(np.array(found))
            else:
                empty.append(str(label))
        if len(rest := self._rest()):
            columns = self._columns(rest)
            sets[_REST] = np.union1d(sets.get(_REST, columns), columns)
        self._notes += left_out(empty, "set", "with no variable of the data")
        self._notes.append("The sets are tested side by side, with Holm's adjustment.")
        return Tree.from_sets(sets)

    def notes(self) -> tuple[str, ...]:
        notes = left_out(self._unknown, "name", "of the tree that the data do not have")
        if self._moved:
            notes.append(
                "Identical variables, like the indicators of a category, share one leaf, which "
                f"stands where the first is named. This moved {counted(self._moved, 'variable')}."
            )
        return (*notes, *self._notes)

    def _leaf(self, name: object) -> int | None:
        if str(name) not in self._leaf_named:
            self._unknown[str(name)] = None
        return self._leaf_named.get(str(name))

    def _take(self, name: object) -> int | None:
        """The leaf of a variable, unless it is unknown or has its place already."""
        if str(name) in self._seen:
            raise DataError(
                f"{str(name)!r} is in the tree twice. To test sets that overlap, give a mapping "
                "from the name of each set to its variables."
            )
        self._seen.add(str(name))
        if (leaf := self._leaf(name)) is None:
            return None
        if self._placed[leaf]:
            self._moved += 1
            return None
        self._placed[leaf] = True
        return leaf

    def _join(self, children: Sequence[int | None], height: float) -> int | None:
        present = [child for child in children if child is not None]
        if len(present) < 2:
            return present[0] if present else None
        for child in present:
            self._parent[child] = len(self._parent)
        self._parent.append(-1)
        self._height.append(max(height, *(self._height[child] for child in present)))
        return len(self._parent) - 1

    def _cluster(self, members: Ints, label: str) -> int:
        """Link some leaves by average linkage, and return the top node."""
        top = int(members[0])
        if len(members) > 1:
            columns = self._distinct(members)
            members, within = np.unique(self._leaf_of_distinct[columns], return_inverse=True)
            parent, height = average_linkage(Subdesign(self._design, columns), within)
            nodes = np.append(members, len(self._parent) + np.arange(len(members) - 1)).tolist()
            self._parent += [-1] * (len(members) - 1)
            self._height += height[len(members) :].tolist()
            for node, above in zip(nodes[:-1], parent[:-1].tolist(), strict=True):
                self._parent[node] = nodes[above]
            top = nodes[-1]
        self._labels[top] = label
        return top

    def _rest(self) -> Ints:
        """The leaves that have no place."""
        if not self._placed.any():
            raise DataError("The tree names no variable of the data. Check the spelling of names.")
        if count := int(np.sum(~self._placed[self._leaf_of])):
            self._notes.append(
                f"The tree leaves out {counted(count, 'variable')}, tested here as one more group."
            )
        return np.flatnonzero(~self._placed)

    def _finish(self, tops: list[int | None]) -> Tree:
        if len(rest := self._rest()):
            tops.append(self._cluster(rest, _REST))
        self._join(tops, max(1.0, 1.1 * max(self._height)))
        height = np.array(self._height) / max(1.0, *self._height)
        return Tree.from_parents(np.array(self._parent), height, self._leaf_of, self._labels)
