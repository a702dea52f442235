"""Hierarchical testing: descend a tree of variables for as long as groups are significant."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from hdexplore import work
from hdexplore.arrays import Floats, Ints, Seed
from hdexplore.data.dataset import Dataset
from hdexplore.data.twins import find_twins
from hdexplore.data.wording import counted, listing
from hdexplore.display import Displayable
from hdexplore.errors import DataError
from hdexplore.methods import max_statistic, survival
from hdexplore.methods.catalogue import HIERARCHY_METHODS, RULES, look_up
from hdexplore.methods.default.recipes import default_estimates, default_group_test
from hdexplore.methods.default.shortlist import memory_of
from hdexplore.methods.default.start import GroupTester, Start, checked_draws
from hdexplore.methods.groups.clustering import cluster_variables
from hdexplore.methods.groups.importance import Importance
from hdexplore.methods.groups.loci import locate
from hdexplore.methods.groups.own_trees import OwnTree, build_tree
from hdexplore.methods.groups.shares import Rule
from hdexplore.methods.model import checked_share
from hdexplore.methods.published import splitting
from hdexplore.methods.published.classic import classic_max_test
from hdexplore.methods.variables.intervals import Intervals
from hdexplore.solvers.tree import Tree

_GROUPS_AT_ONCE = 256
_CONTENDERS = 25
_FINDINGS_SHOWN = 10

_Maker = Callable[[Start, Ints], GroupTester]


class Search:
    """A tree, a test of its nodes and a rule, with every result so far kept for other α."""

    def __init__(self, start: Start, tree: Tree, make_test: _Maker, rule: Rule) -> None:
        """`make_test` is given the start, and the distinct columns in the order of the tree."""
        self.start, self.tree, self._rule = start, tree, rule
        # Identical columns share a leaf, so each node's distinct columns are one stretch of these.
        twins = find_twins(start.data.design)
        sets = twins.set_of[tree.order]
        leading = twins.first[sets] == tree.order
        self._distinct, self._place = sets[leading], np.append(0, np.cumsum(leading))
        if tree.flat:
            start = start.reaching([self._group(node) for node in range(tree.root)])
        self._test = make_test(start, pd.unique(self._distinct) if tree.flat else self._distinct)
        self._raw = np.full(len(tree.parent), np.nan)
        if tree.flat:
            self._raw[tree.root] = 0
        self._importance, self._r_squared = Importance(start), np.full(len(tree.parent), np.nan)
        self._contenders: Intervals | None = None

    def share(self, key: Hashable) -> None:
        """Pool raw p-values with other searches of this genome that give the same `key`."""
        if self.start.model.genome and not self.start.lam_given:
            self._raw = memory_of(self.start.data).remember(key, lambda: self._raw)

    def p_adjusted(self, alpha: float) -> Floats:
        adjusted = self._rule.descend(lambda nodes: self._look_up(self._raw, nodes, self._p), alpha)
        if self.tree.flat:  # The root has no test of its own, and falls with the first set.
            adjusted[-1] = adjusted[:-1].min()
        return adjusted

    def findings(self, alpha: float) -> Ints:
        return _findings(self.tree, self.p_adjusted(alpha), alpha)

    def r_squared(self, nodes: Ints) -> Floats:
        return self._look_up(self._r_squared, nodes, self._importance.r_squared)

    def contenders(self, count: int) -> Intervals:
        """Default intervals for the Lasso's support and the variables next in line to join it."""
        start = self.start
        wanted = min(len(start.pilot.support) + max(count, _CONTENDERS), start.shortlist.model.p)
        if self._contenders is None or len(self._contenders.table) < wanted:
            pull = start.selector.strengths(start.pilot.residual)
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


@dataclass(frozen=True, eq=False, repr=False)
class HierarchicalTest(Displayable):
    """The smallest groups of variables that each hold an effect, at familywise error rate `alpha`.

    Attributes:
        findings: A row for each rejected node with no rejected child, indexed by node: its
            `variables`, their number `size`, `p_adjusted`, and `r_squared`, the share of variance
            that the Lasso loses on unseen samples without them. A tree with labels adds `label`.
            Genotypes add `chromosome`, `start`, `end` and the strongest variant, `lead`.
        p_adjusted: For every node of `tree`; NaN where the descent did not reach it.
        rule: How α is shared, or None if the method has its own way.
    """

    data: Dataset
    method: str
    rule: str | None
    alpha: float
    lam: float
    lam_given: bool
    notes: tuple[str, ...]
    tree: Tree
    _search: Search
    p_adjusted: Floats = field(init=False)
    findings: pd.DataFrame = field(init=False)

    def __post_init__(self) -> None:
        with work.stage(None, 0, 0.9):
            object.__setattr__(self, "p_adjusted", self._search.p_adjusted(self.alpha))
        with work.stage("Measuring what each finding explains", 0.9, 1):
            object.__setattr__(self, "findings", self._tabulate())

    def __repr__(self) -> str:
        head = (
            f"HierarchicalTest ({self.method}, α = {self.alpha:g}): "
            f"{counted(len(self.findings), 'finding')} among {counted(self.data.p, 'variable')}"
        )
        if self.findings.empty:
            return head
        shown = self.findings.head(_FINDINGS_SHOWN)
        shown = shown.assign(variables=[listing(names, 3) for names in shown["variables"]])
        return f"{head}\n{shown.to_string(float_format='{:.3g}'.format)}"

    def members(self, node: int) -> tuple[str, ...]:
        """The variables in a node, in the data's order."""
        columns = np.unique(self.tree.columns(self._checked(node)))
        return tuple(self.data.names[j] for j in columns.tolist())

    def at(self, alpha: float, *, progress: work.Progress | None = None) -> "HierarchicalTest":
        """The result at another α. Only groups that have not been tested yet cost any time."""
        with work.running(progress):
            return replace(self, alpha=checked_share(alpha, "α"))

    def r_squared(self, node: int) -> float:
        """The `r_squared` of `findings`, for any node."""
        with work.running():
            return float(self._search.r_squared(np.array([self._checked(node)]))[0])

    def closest(self, count: int = 5) -> pd.DataFrame:
        """The single variables that come closest to significance, as rows of default intervals."""
        with work.running():
            return self._search.contenders(count).table.nsmallest(count, "p_value")

    def detectable(self) -> float:
        """The effect per standard deviation of a lone variable that is found 4 times in 5."""
        with work.running():
            return self._search.contenders(0).detectable(self.alpha)

    def _checked(self, node: int) -> int:
        if not isinstance(node, int | np.integer) or not 0 <= node <= self.tree.root:
            raise DataError(f"Nodes are numbered from 0 to {self.tree.root:,}; {node!r} is none.")
        return node

    def _tabulate(self) -> pd.DataFrame:
        nodes = _findings(self.tree, self.p_adjusted, self.alpha)
        members = [self.members(node) for node in nodes]
        columns = {
            "variables": pd.Series(members, nodes, object),
            "size": np.array([len(names) for names in members], np.int64),
            "p_adjusted": self.p_adjusted[nodes],
            "r_squared": self._search.r_squared(nodes),
        }
        table = pd.DataFrame(columns).rename_axis("node")
        if (variants := self.data.variants) is not None:
            loci = locate(self._search.start, variants, [self.tree.columns(k) for k in nodes])
            table = table.join(loci.set_axis(table.index))
        if self.tree.labels:
            table["label"] = [self.tree.labels.get(node, "") for node in nodes.tolist()]
        return table.sort_values(["p_adjusted", "size"], kind="stable")


def hierarchical_test(
    data: Dataset,
    alpha: float = 0.05,
    *,
    method: str = "default",
    tree: OwnTree = "average",
    rule: str | None = None,
    shaffer: bool = True,
    lam: float | None = None,
    draws: int | None = None,
    rng: Seed = 0,
    progress: work.Progress | None = None,
) -> HierarchicalTest:
    """Find the smallest groups of variables that each hold an effect, allowing for all the others.

    Args:
        alpha: The chance of any false finding.
        method: The test of a group: "default", "max" or "multi-split".
        tree: "average", "complete" or "canonical" clustering; a SciPy linkage matrix; nested lists
            of names; a mapping from variables to labels, which make the first level; or a mapping
            from labels to sets of variables, which may overlap and are tested flat, with Holm.
            It must not have been chosen by looking at the response.
        rule: How α is shared: "inheritance" (the default), "size" or "depth".
        shaffer: Whether to use that a group with an effect has a part with one.
        lam: The Lasso's λ. By default it is cross-validated.
        draws: Simulations for "max" (10,000), or splits for "multi-split" (50).

    >>> import hdexplore as hd
    >>> data = hd.simulate(n=100, p=200, active=1, design="independent")
    >>> hd.hierarchical_test(data).findings["size"].tolist()
    [1]
    """
    checked_share(alpha, "α")
    choice = look_up(HIERARCHY_METHODS, method, "The method")
    choice.check(data, lam=lam, rule=rule, draws=draws)
    if "rule" in choice.settings:
        rule = rule or "inheritance"
        look_up(RULES, rule, "The rule")
    with work.running(progress):
        with work.stage(None, 0, 0.2):
            built, notes = build_tree(data, tree)
        if built.flat and rule:
            if rule != "inheritance":
                raise DataError("Sets are tested flat, with Holm's adjustment, so leave out rule.")
            shaffer = False
        elif built.flat:
            raise DataError(f"“{choice.title}” needs a tree. For sets, use another method.")
        make_test = _tester(method, draws, by_size=rule != "depth" and not built.flat)
        with work.stage(None, 0.2, 0.35):
            start = Start.of(data, lam, rng)
        ready = 0.45 if method == "default" else 0.85
        with work.stage(None, 0.35, ready):
            search = Search(start, built, make_test, Rule(built, rule, shaffer))
        if method == "default" and isinstance(tree, str):
            search.share((tree, rule))
        notes += _notes(data, method)
        with work.stage(None, ready, 1):
            return HierarchicalTest(
                data, method, rule, alpha, start.lam, start.lam_given, notes, built, search
            )


def search_from(start: Start, method: str = "default") -> Search:
    """The search of a method with its default settings."""
    choice = look_up(HIERARCHY_METHODS, method, "The method")
    choice.check(start.data)
    with work.stage(None, 0, 0.5):
        tree = cluster_variables(start.data)
    rule = Rule(tree, "inheritance" if "rule" in choice.settings else None, True)
    with work.stage(None, 0.5, 1):
        return Search(start, tree, _tester(method, None, by_size=True), rule)


def members_of_small_findings(start: Start, largest: int, alpha: float = 0.05) -> Ints:
    """The columns in those findings of the default test that hold at most `largest`."""
    with work.stage(None, 0, 0.6):
        search = search_from(start)
        search.share(("average", "inheritance"))
    with work.stage(None, 0.6, 1):
        tree, nodes = search.tree, search.findings(alpha)
    small = [tree.columns(node) for node in nodes if len(tree.columns(node)) <= largest]
    return np.concatenate([np.empty(0, np.int64), *small])


def _findings(tree: Tree, p_adjusted: Floats, alpha: float) -> Ints:
    rejected = np.flatnonzero(p_adjusted <= alpha)
    return np.setdiff1d(rejected, tree.parent[rejected])


def _tester(method: str, draws: int | None, by_size: bool) -> _Maker:
    """What makes the method's test, from the start and the order of the tree."""
    if method == "max":
        count = checked_draws(draws, max_statistic.DRAWS, max_statistic.FEWEST_DRAWS)
        return lambda start, order: classic_max_test(start, order, count)
    if method == "multi-split":
        count = checked_draws(draws, splitting.TREE_SPLITS, *splitting.SPLITS_ALLOWED)
        return lambda start, _: splitting.SplitTest(splitting.screened_splits(start, count))
    return lambda start, _: default_group_test(start, by_size)


def _notes(data: Dataset, method: str) -> tuple[str, ...]:
    choice, notes = HIERARCHY_METHODS[method], []
    if not choice.vouched:
        notes.append(choice.assumes)
    if data.family == "cox":
        notes.append(survival.ASSUMED)
    if method == "multi-split" and data.family == "binomial":
        notes.append("The splits treat the response as a number, 0 or 1, and use F tests.")
    if copies := data.p - find_twins(data.design).design.p:
        notes.append(
            f"Identical variables cannot be told apart, so they are tested as one. That leaves "
            f"{data.p - copies:,} of {data.p:,}."
        )
    return tuple(notes)
