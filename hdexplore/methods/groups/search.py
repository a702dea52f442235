"""The descent of a tree: which groups have been tested, and what they gave."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.data.twins import find_twins
from hdexplore.methods import max_statistic
from hdexplore.methods.catalogue import HIERARCHY_METHODS, RULES, look_up
from hdexplore.methods.default.recipes import default_estimates, default_group_test
from hdexplore.methods.default.start import GroupTester, Start, checked_draws
from hdexplore.methods.groups.clustering import cluster_variables
from hdexplore.methods.groups.importance import Importance
from hdexplore.methods.groups.shares import Rule
from hdexplore.methods.published import splitting
from hdexplore.methods.published.classic import classic_max_test
from hdexplore.methods.variables.intervals import Intervals
from hdexplore.solvers.tree import Tree

DEFAULT_RULE = "inheritance"
_GROUPS_AT_ONCE = 256
_CONTENDERS = 25


@dataclass(frozen=True)
class Plan:
    """How groups are tested, and how α is shared among them."""

    method: str
    rule: str | None
    shaffer: bool
    draws: int

    @classmethod
    def of(
        cls, method: str, rule: str | None = None, shaffer: bool = True, draws: int | None = None
    ) -> "Plan":
        """Check the user's settings, and fill in the method's defaults."""
        if "rule" in look_up(HIERARCHY_METHODS, method, "The method").settings:
            rule = rule or DEFAULT_RULE
            look_up(RULES, rule, "The rule")
        if method == "max":
            draws = checked_draws(draws, max_statistic.DRAWS, max_statistic.FEWEST_DRAWS)
        if method == "multi-split":
            draws = checked_draws(draws, splitting.TREE_SPLITS, *splitting.SPLITS_ALLOWED)
        return cls(method, rule, shaffer, draws or 0)

    def tester(self, start: Start, order: Ints, *, flat: bool) -> GroupTester:
        """`order` holds the distinct columns as they stand in the tree."""
        if self.method == "max":
            return classic_max_test(start, order, self.draws)
        if self.method == "multi-split":
            return splitting.SplitTest(splitting.screened_splits(start, self.draws))
        return default_group_test(start, by_size=self.rule != "depth" and not flat)


class Search:
    """A tree, a test of its nodes and a rule, with every result so far kept for other α."""

    def __init__(self, start: Start, tree: Tree, plan: Plan, linkage: str | None = None) -> None:
        """Default searches of one `linkage` and one start pool their raw p-values."""
        self.start, self.tree = start, tree
        self._rule = Rule(tree, plan.rule, plan.shaffer and not tree.flat)
        # Identical columns share a leaf, so each node's distinct columns are one stretch of these.
        twins = find_twins(start.data.design)
        sets = twins.set_of[tree.order]
        leading = twins.first[sets] == tree.order
        self._distinct, self._place = sets[leading], np.append(0, np.cumsum(leading))
        if tree.flat:
            start = start.reaching([self._group(node) for node in range(tree.root)])
        order = pd.unique(self._distinct) if tree.flat else self._distinct
        self._test = plan.tester(start, order, flat=tree.flat)
        self._raw = np.full(len(tree.parent), np.nan)
        if linkage and plan.method == "default":
            self._raw = start.shared.remember((linkage, plan.rule), lambda: self._raw)
        if tree.flat:
            self._raw[tree.root] = 0
        self._importance, self._r_squared = Importance(start), np.full(len(tree.parent), np.nan)
        self._contenders: Intervals | None = None

    def p_adjusted(self, alpha: float) -> Floats:
        adjusted = self._rule.descend(lambda nodes: self._look_up(self._raw, nodes, self._p), alpha)
        if self.tree.flat:  # The root has no test of its own, and falls with the first set.
            adjusted[-1] = adjusted[:-1].min()
        return adjusted

    def findings(self, alpha: float) -> Ints:
        return smallest_rejected(self.tree, self.p_adjusted(alpha), alpha)

    def r_squared(self, nodes: Ints) -> Floats:
        return self._look_up(self._r_squared, nodes, self._importance.r_squared)

    def contenders(self, count: int) -> Intervals:
        """Default intervals for the Lasso's support and the variables next in line to join it."""
        start = self.start
        wanted = min(len(start.pilot.support) + max(count, _CONTENDERS), start.shortlist.model.p)
        if self._contenders is None or len(self._contenders.table) < wanted:
            pull = start.shortlist.strengths(start.pilot.residual)
            columns = np.sort(start.shortlist.columns[np.argsort(-pull, kind="stable")[:wanted]])
            estimates = default_estimates(start, columns)
            rows = find_twins(start.data.design).first[columns]
            self._contenders = Intervals(
                start.data, "default", 0.95, "holm", False, start.lam, start.lam_given,
                None, (), estimates, rows, True, start.seed,
            )  # fmt: skip
        return self._contenders

    def _p(self, groups: list[Ints]) -> Floats:
        return np.nan_to_num(self._test.p_values(groups), nan=1.0)

    def _look_up(
        self, known: Floats, nodes: Ints, compute: Callable[[list[Ints]], Floats]
    ) -> Floats:
        """The entries of `known` for the nodes, computing those that are missing in batches."""
        missing = nodes[np.isnan(known[nodes])]
        for part in work.slices(len(missing), _GROUPS_AT_ONCE):
            with work.stage(None, part.start / len(missing), part.stop / len(missing)):
                known[missing[part]] = compute([self._group(node) for node in missing[part]])
        return known[nodes]

    def _group(self, node: int) -> Ints:
        tree = self.tree
        group = self._distinct[self._place[tree.start[node]] : self._place[tree.stop[node]]]
        return np.unique(group) if tree.flat else group


def search_from(start: Start, method: str = "default") -> Search:
    """The search of a method with its default settings."""
    look_up(HIERARCHY_METHODS, method, "The method").check(start.data)
    with work.stage(None, 0, 0.5):
        tree = cluster_variables(start.data, "average")
    with work.stage(None, 0.5, 1):
        return Search(start, tree, Plan.of(method), "average")


def members_of_small_findings(start: Start, largest: int, alpha: float = 0.05) -> Ints:
    """The columns in those findings of the default test that hold at most `largest`."""
    with work.stage(None, 0, 0.6):
        search = search_from(start)
    with work.stage(None, 0.6, 1):
        tree, nodes = search.tree, search.findings(alpha)
    small = [tree.columns(node) for node in nodes if len(tree.columns(node)) <= largest]
    return np.concatenate([np.empty(0, np.int64), *small])


def smallest_rejected(tree: Tree, p_adjusted: Floats, alpha: float) -> Ints:
    rejected = np.flatnonzero(p_adjusted <= alpha)
    return np.setdiff1d(rejected, tree.parent[rejected])
