"""Rules that share α among the nodes of a tree.

A node is testable once its parent is rejected, and is rejected if its p-value is at most α times
its share. Each step down from the root multiplies the share by the node's weight over that of all
its parent's children.

- size (Meinshausen 2008): the weight is the number of leaves.
- depth: the weight is 1.
- inheritance (Goeman and Finos 2012): as size, but wholly rejected subtrees leave the totals.

A false parent has a false child, so a node whose siblings are all leaves may take one leaf's weight
off the total (Shaffer 1986).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hdexplore import work
from hdexplore.arrays import Flags, Floats, Ints, kernel
from hdexplore.solvers.tree import Tree


class Reached(NamedTuple):
    """Nodes that have been tested, parents before children."""

    parent: Ints  # a place in these arrays; the root, at place 0, has -1
    weight: Floats
    below: Floats  # the total weight of the node's children
    shaffer: Flags
    raw: Floats


class Rule:
    """One rule on one tree. With `name` None, every node is tested at the whole of α."""

    def __init__(self, tree: Tree, name: str | None, shaffer: bool) -> None:
        self._tree, self._name = tree, name
        count, parent = len(tree.parent), tree.parent[:-1]
        self._leaves = tree.leaf_counts().astype(np.float64)
        self._weight = np.ones(count) if name == "depth" else self._leaves
        self._below = np.bincount(parent, self._weight[:-1], count).astype(np.float64)
        inner = self._below > 0
        inner_siblings = np.bincount(parent, inner[:-1], count)[parent] - inner[:-1]
        self._shaffer = np.append(inner_siblings == 0, False) & shaffer

    def descend(self, raw_p_values: Callable[[Ints], Floats], alpha: float) -> Floats:
        """Test from the root down at level α, asking for raw p-values of testable nodes only.

        Returns adjusted p-values, NaN where a node was not tested. Those above α are upper bounds,
        as they take no credit for rejections further down.
        """
        tree = self._tree
        nodes, above = np.empty(0, np.int64), np.empty(0, np.int64)
        raw, rejected = np.empty(0), np.empty(0, np.bool_)
        fresh, fresh_above = np.array([tree.root]), np.array([-1])
        done = 0.0
        while len(fresh):
            following = done + (1 - done) * self._pace(fresh)
            with work.stage(f"Testing groups ({len(nodes):,} so far)", done, following):
                raw = np.append(raw, raw_p_values(fresh))
            nodes, above = np.append(nodes, fresh), np.append(above, fresh_above)
            reached = self.reached(nodes, above, raw)
            before = np.append(rejected, np.zeros(len(fresh), np.bool_))
            rejected, done = before.copy(), following
            self._reject(reached, rejected, alpha)
            opened = np.flatnonzero(rejected & ~before & (reached.below > 0))
            children = [tree.children(node) for node in nodes[opened].tolist()]
            fresh = np.concatenate([np.empty(0, np.int64), *children])
            fresh_above = np.repeat(opened, [len(some) for some in children])
        adjusted = np.full(len(tree.parent), np.nan)
        with work.stage(None, done, 1):
            adjusted[nodes] = self._adjust(reached)
        return adjusted

    def reached(self, nodes: Ints, parent: Ints, raw: Floats) -> Reached:
        return Reached(parent, self._weight[nodes], self._below[nodes], self._shaffer[nodes], raw)

    def shares(self, reached: Reached, rejected: Flags) -> Floats:
        """The share of α that each node has if it is testable."""
        if self._name is None:
            return np.ones(len(rejected))
        return _shares(reached, rejected, self._name == "inheritance")

    def _reject(self, reached: Reached, rejected: Flags, level: float) -> float:
        """Reject all that `level` allows, and return the next level at which a node would fall."""
        while True:
            fell, following = _sweep(reached, self.shares(reached, rejected), rejected, level)
            if not fell or self._name != "inheritance":
                return following

    def _adjust(self, reached: Reached) -> Floats:
        adjusted, rejected = np.ones(len(reached.raw)), np.zeros(len(reached.raw), np.bool_)
        level = 0.0
        while level < 1:
            work.report(float(np.count_nonzero(rejected) / len(rejected)))
            before = rejected.copy()
            following = self._reject(reached, rejected, level)
            adjusted[rejected & ~before], level = level, following
        return adjusted

    def _pace(self, nodes: Ints) -> float:
        """The part of the remaining progress bar for a round, guessing at the rounds left."""
        return float(1 / (2 + 4 * np.log2(self._leaves[nodes].max())))


@kernel
def _shares(reached: Reached, rejected: Flags, inherit: bool) -> Floats:
    parent, weight, count = reached.parent, reached.weight, len(rejected)
    total, bereaved = reached.below.copy(), np.zeros(count, np.bool_)
    if inherit:
        for node in range(count - 1, 0, -1):
            if rejected[node]:
                bereaved[parent[node]] = True
                if total[node] == 0:
                    total[parent[node]] -= weight[node]
    plain, share = np.ones(count), np.ones(count)
    for node in range(1, count):
        above = parent[node]
        plain[node] = share[node] = plain[above] * weight[node] / max(total[above], 1.0)
        if reached.shaffer[node] and not bereaved[above]:
            share[node] = plain[above] * weight[node] / max(total[above] - 1, 1.0)
    return share


@kernel
def _sweep(reached: Reached, share: Floats, rejected: Flags, level: float) -> tuple[bool, float]:
    """Reject at fixed shares. Say whether any node fell, and the least level of those left."""
    fell, following = False, np.inf
    for node in range(len(rejected)):
        if rejected[node] or (node > 0 and not rejected[reached.parent[node]]):
            continue
        needed = 0.0 if reached.raw[node] == 0 else reached.raw[node] / share[node]
        if needed <= level:
            rejected[node] = fell = True
        elif needed < following:
            following = needed
    return fell, following
