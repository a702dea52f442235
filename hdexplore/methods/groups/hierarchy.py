"""Hierarchical testing: descend a tree of variables for as long as groups are significant."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from hdexplore import work
from hdexplore.arrays import Floats, Seed
from hdexplore.data.dataset import Dataset
from hdexplore.data.twins import find_twins
from hdexplore.data.wording import counted, listing
from hdexplore.display import Displayable
from hdexplore.errors import DataError
from hdexplore.methods import survival
from hdexplore.methods.catalogue import HIERARCHY_METHODS, look_up
from hdexplore.methods.default.start import Start
from hdexplore.methods.groups.loci import locate
from hdexplore.methods.groups.own_trees import OwnTree, build_tree
from hdexplore.methods.groups.search import DEFAULT_RULE, Plan, Search, smallest_rejected
from hdexplore.methods.model import checked_share
from hdexplore.solvers.tree import Tree

_FINDINGS_SHOWN = 10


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
        nodes = smallest_rejected(self.tree, self.p_adjusted, self.alpha)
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
    plan = Plan.of(method, rule, shaffer, draws)
    with work.running(progress):
        with work.stage(None, 0, 0.2):
            built, notes = build_tree(data, tree)
        if built.flat and plan.rule is None:
            raise DataError(f"“{choice.title}” needs a tree. For sets, use another method.")
        if built.flat and plan.rule != DEFAULT_RULE:
            raise DataError("Sets are tested flat, with Holm's adjustment, so leave out rule.")
        with work.stage(None, 0.2, 0.35):
            start = Start.of(data, lam, rng)
        ready = 0.45 if method == "default" else 0.85
        with work.stage(None, 0.35, ready):
            search = Search(start, built, plan, tree if isinstance(tree, str) else None)
        notes += _notes(data, method)
        with work.stage(None, ready, 1):
            return HierarchicalTest(
                data, method, plan.rule, alpha, start.lam, start.lam_given, notes, built, search
            )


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
