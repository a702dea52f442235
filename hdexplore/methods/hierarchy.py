"""Hierarchical testing: descend a tree of variables for as long as groups are significant."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from hdexplore import work
from hdexplore.arrays import Floats, Ints, Seed
from hdexplore.data.dataset import Dataset
from hdexplore.data.twins import find_twins
from hdexplore.methods.clustering import cluster_variables
from hdexplore.methods.cross_validation import Folds
from hdexplore.methods.debiasing import Debiaser
from hdexplore.methods.group_test import GroupTest
from hdexplore.methods.intervals import Intervals
from hdexplore.methods.model import Model, checked_share
from hdexplore.methods.nodewise import nodewise_penalties
from hdexplore.methods.pilot import choose_pilot
from hdexplore.solvers.tree import Tree


@dataclass(frozen=True, eq=False)
class _Search:
    data: Dataset
    tree: Tree
    test: GroupTest
    folds: Folds
    lam_given: bool
    raw: dict[int, float] = field(default_factory=dict)

    def group(self, node: int) -> Ints:
        return np.unique(find_twins(self.data.design).set_of[self.tree.columns(node)])

    def r_squared(self, node: int) -> float:
        model, lam = self.test.debiaser.pilot.model, self.test.debiaser.lam
        ways = {"weights": self.folds.weights, "penalties": self.folds.penalties}
        whole = model.solve(lam, **ways).test_loss.sum()
        without = model.solve(lam, excluded=[self.group(node)] * 10, **ways).test_loss.sum()
        return float(np.clip((without - whole) / model.n / model.total_loss(), 0, 1))

    def run(self, alpha: float) -> "HierarchicalTest":
        tree, p = self.tree, self.test.debiaser.pilot.model.p
        adjusted = np.full(len(tree.parent), np.nan)
        level = [tree.root]
        with work.stage("Testing groups", 1, 1):
            while level:
                new = [node for node in level if node not in self.raw]
                self.raw.update(zip(new, self.test.p_values([self.group(k) for k in new])))
                for node in level:
                    above = 0 if node == tree.root else adjusted[tree.parent[node]]
                    adjusted[node] = min(max(self.raw[node] * p / len(self.group(node)), above), 1)
                level = [
                    c for k in level if adjusted[k] <= alpha for c in tree.children(k).tolist()
                ]
            rejected = np.flatnonzero(adjusted <= alpha)
            nodes = np.setdiff1d(rejected, tree.parent[rejected])
            findings = (
                pd.DataFrame(
                    {
                        "variables": pd.Series(
                            [_members(self.data, tree, k) for k in nodes], nodes, object
                        ),
                        "size": (tree.stop - tree.start)[nodes],
                        "p_adjusted": adjusted[nodes],
                        "r_squared": np.array([self.r_squared(k) for k in nodes], float),
                    },
                )
                .rename_axis("node")
                .sort_values(["p_adjusted", "size"])
            )
        lam = self.test.debiaser.lam
        return HierarchicalTest(
            self.data, findings, alpha, lam, self.lam_given, (), tree, adjusted, self
        )


def _members(data: Dataset, tree: Tree, node: int) -> tuple[str, ...]:
    return tuple(data.names[j] for j in np.sort(tree.columns(node)).tolist())


@dataclass(frozen=True, eq=False, repr=False)
class HierarchicalTest:
    data: Dataset
    findings: pd.DataFrame
    alpha: float
    lam: float
    lam_given: bool
    notes: tuple[str, ...]
    tree: Tree
    p_adjusted: Floats
    _search: _Search

    def members(self, node: int) -> tuple[str, ...]:
        return _members(self.data, self.tree, node)

    def at(self, alpha: float, *, progress: work.Progress | None = None) -> "HierarchicalTest":
        with work.running(progress):
            return self._search.run(checked_share(alpha, "α"))

    def r_squared(self, node: int) -> float:
        with work.running():
            return self._search.r_squared(node)

    def _closest(self, count: int) -> Intervals:
        debiaser = self._search.test.debiaser
        pilot = debiaser.pilot
        with work.running():
            pull = abs(pilot.model.design.products(pilot.residual[None])[0])
            columns = np.union1d(pilot.support, np.argsort(-pull)[: 20 + count])
            estimates = debiaser.estimates(columns)
        rows = find_twins(self.data.design).first[columns]
        return Intervals(
            self.data, "default", 0.95, "holm", self.lam, False, 0, (), estimates, rows
        )

    def closest(self, count: int = 5) -> pd.DataFrame:
        return self._closest(count).table.nsmallest(count, "p_value")

    def detectable(self) -> float:
        return self._closest(0).detectable(self.alpha)


def hierarchical_test(
    data: Dataset,
    alpha: float = 0.05,
    *,
    lam: float | None = None,
    rng: Seed = 0,
    progress: work.Progress | None = None,
) -> HierarchicalTest:
    """Find the smallest groups of variables that each hold an effect."""
    checked_share(alpha, "α")
    with work.running(progress):
        model = Model.of(data, distinct=True)
        with work.stage(None, 0, 0.3):
            chosen, pilot, folds = choose_pilot(model, lam, rng)
        with work.stage(None, 0.3, 0.6):
            tree = cluster_variables(data)
        with work.stage(None, 0.6, 0.8):
            test = GroupTest(Debiaser(pilot, chosen, nodewise_penalties(model).lowered))
        return _Search(data, tree, test, folds, lam is not None).run(alpha)
