"""Gaussian graphical and Ising models, with a test of every edge."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hdexplore import work
from hdexplore.arrays import Floats
from hdexplore.data.dataset import Dataset
from hdexplore.data.wording import counted
from hdexplore.display import Displayable
from hdexplore.errors import DataError
from hdexplore.limits import Limit
from hdexplore.methods.catalogue import Choice, look_up
from hdexplore.methods.groups.hierarchy import HierarchicalTest
from hdexplore.methods.lasso.scaled_lasso import universal_penalty
from hdexplore.methods.model import check_choice, checked_lambda, checked_share
from hdexplore.methods.multiplicity import adjust
from hdexplore.methods.networks.classic import classic_gaussian_edges, classic_ising_edges
from hdexplore.methods.networks.gaussian import gaussian_edges
from hdexplore.methods.networks.ising import ising_edges
from hdexplore.methods.networks.nodes import Chosen, Nodes, chosen_columns

GAUSSIAN_NODES = Limit("HDEXPLORE_MAX_NODES", 500, "nodes")
ISING_NODES = Limit("HDEXPLORE_MAX_ISING_NODES", 100, "nodes")
EDGE_ADJUSTMENTS = ("holm", "benjamini-yekutieli")
NETWORK_METHODS = {
    "default": Choice(
        "Default",
        "Tests each pair given all other variables if the samples suffice, and else given the "
        "neighbours of both, which assumes few direct links. Allows for discrete values, heavy "
        "tails, gaps and grouped samples.",
    ),
    "classic": Choice(
        "Classic de-sparsified network",
        "De-sparsifies a Lasso of each variable on the others. It reports false edges where "
        "correlations are strong or the variables are far from normal.",
        vouched=False,
        grouped=False,
        settings=("lam", "lam_nodewise"),
    ),
}


@dataclass(frozen=True, eq=False, repr=False)
class Network(Displayable):
    """Which of `nodes` depend on each other directly, allowing for the others and the covariates.

    Attributes:
        model: "gaussian" or "ising".
        tests: Every pair: `source`, `target`, its `strength`, `p_value`, and the `correlation`
            that allows for the covariates alone.
        family: The number of pairs that the adjustment allows for.
    """

    data: Dataset
    model: str
    method: str
    alpha: float
    adjustment: str
    nodes: tuple[str, ...]
    tests: pd.DataFrame
    family: int
    notes: tuple[str, ...]

    def __post_init__(self) -> None:
        checked_share(self.alpha, "α")
        check_choice(self.adjustment, "The adjustment", EDGE_ADJUSTMENTS)

    def __repr__(self) -> str:
        edges = self.edges
        head = (
            f"Network ({self.model}, {self.method}, α = {self.alpha:g}): "
            f"{counted(len(edges), 'edge')} among {counted(len(self.nodes), 'node')}"
        )
        strongest = edges.head(10).to_string(float_format="{:.3g}".format, index=False)
        return f"{head}\n{strongest}" if len(edges) else head

    @property
    def strength(self) -> str:
        """The column that holds the size and sign of an edge."""
        return "coupling" if self.model == "ising" else "partial_correlation"

    @property
    def pairs(self) -> pd.DataFrame:
        """`tests` with `p_adjusted`, from the smallest p-value on."""
        p_values = self.tests["p_value"].to_numpy()
        adjusted = self.tests.assign(p_adjusted=adjust(p_values, self.family, self.adjustment))
        return adjusted.sort_values("p_value", kind="stable", ignore_index=True)

    @property
    def edges(self) -> pd.DataFrame:
        """The significant pairs: `source`, `target`, the `strength` and `p_adjusted`."""
        pairs = self.pairs
        significant = pairs["p_adjusted"] <= self.alpha
        return pairs.loc[significant, ["source", "target", self.strength, "p_adjusted"]]

    def at(self, alpha: float, adjustment: str | None = None) -> "Network":
        """The same tests at another α, or with another adjustment."""
        return replace(self, alpha=alpha, adjustment=adjustment or self.adjustment)


def gaussian_network(
    data: Dataset,
    variables: Chosen = None,
    alpha: float = 0.05,
    *,
    method: str = "default",
    adjustment: str = "holm",
    lam_nodewise: float | None = None,
    progress: work.Progress | None = None,
) -> Network:
    """Test each pair of variables for a partial correlation, given the other nodes.

    Args:
        variables: The nodes, by default all. A hierarchical test stands for its findings and their
            nearest partners. As those are picked by correlation, the adjustment then covers every
            pair of a node with any variable of the data.
        method: "default", or "classic" for that of Janková and van de Geer (2017).
        adjustment: "holm" or "benjamini-yekutieli".
        lam_nodewise: For the classic method, by default √(2 log p / n) / 2.

    >>> import hdexplore as hd
    >>> chain = hd.simulate(n=300, p=10, design="toeplitz", correlation=0.6)
    >>> len(hd.gaussian_network(chain).edges)
    9
    """
    request = _Request(data, variables, alpha, method, adjustment)
    request.check(lam_nodewise=lam_nodewise)
    with work.running(progress):
        nodes = request.nodes(GAUSSIAN_NODES, binary=False)
        if method == "classic":
            penalty = _penalty(nodes, lam_nodewise, 0.5, "The nodewise λ")
            correlation, p_value = classic_gaussian_edges(nodes, penalty)
        else:
            correlation, p_value = gaussian_edges(nodes)
    return request.network("gaussian", nodes, partial_correlation=correlation, p_value=p_value)


def ising_network(
    data: Dataset,
    variables: Chosen = None,
    alpha: float = 0.05,
    *,
    method: str = "default",
    adjustment: str = "holm",
    lam: float | None = None,
    lam_nodewise: float | None = None,
    progress: work.Progress | None = None,
) -> Network:
    """Test each pair of two-valued variables for a coupling, given the other nodes.

    With values ±1, P(x) ∝ exp(Σ h_j x_j + Σ θ_jk x_j x_k), so the coupling θ is a quarter of a
    conditional log odds ratio. The arguments are those of `gaussian_network`. The classic method
    de-sparsifies each node's logistic Lasso at `lam`, by default 0.35 √(2 log p / n).

    >>> import hdexplore as hd
    >>> chain = hd.simulate(n=300, p=3, design="toeplitz", correlation=0.7)
    >>> signs = hd.Dataset.from_arrays(chain.values > 0, chain.y)
    >>> bool((hd.ising_network(signs).edges["coupling"] > 0).all())
    True
    """
    request = _Request(data, variables, alpha, method, adjustment)
    request.check(lam=lam, lam_nodewise=lam_nodewise)
    with work.running(progress):
        nodes = request.nodes(ISING_NODES, binary=True)
        if method == "default":
            coupling, p_value = ising_edges(nodes)
            return request.network("ising", nodes, coupling=coupling, p_value=p_value)
        penalties = (
            _penalty(nodes, lam, 0.35, "λ"),
            _penalty(nodes, lam_nodewise, 0.5, "The nodewise λ"),
        )
        coupling, error, p_value = classic_ising_edges(nodes, *penalties)
    return request.network("ising", nodes, coupling=coupling, std_error=error, p_value=p_value)


def _penalty(nodes: Nodes, given: float | None, share: float, name: str) -> float:
    model = nodes.model
    if given is None:
        return share * universal_penalty(model.n, model.p)
    if (penalty := checked_lambda(given, name)) == 0 and model.p + model.u > model.n:
        raise DataError(f"{name} must be above 0 where there are more nodes than samples.")
    return penalty


@dataclass(frozen=True, eq=False)
class _Request:
    """What the two kinds of network have in common."""

    data: Dataset
    variables: Chosen
    alpha: float
    method: str
    adjustment: str

    def check(self, **settings: float | None) -> None:
        checked_share(self.alpha, "α")
        check_choice(self.adjustment, "The adjustment", EDGE_ADJUSTMENTS)
        look_up(NETWORK_METHODS, self.method, "The method").check(self.data, **settings)

    def nodes(self, limit: Limit, *, binary: bool) -> Nodes:
        columns = chosen_columns(self.data, self.variables, limit)
        return Nodes.of(self.data, columns, binary=binary, merge=self.method == "default")

    def network(self, model: str, nodes: Nodes, **numbers: Floats) -> Network:
        names, choice = np.array(nodes.names, object), NETWORK_METHODS[self.method]
        numbers["correlation"] = nodes.correlations()
        tests = pd.DataFrame(
            {"source": names[nodes.first], "target": names[nodes.second]} | numbers
        )
        family, notes = len(tests), [*([] if choice.vouched else [choice.assumes]), *nodes.notes]
        if isinstance(self.variables, HierarchicalTest) and self.data.p > len(names):
            family += len(names) * (self.data.p - len(names))
            noun = self.data.noun
            notes.append(
                f"These {noun}s were picked partly for their correlations, so the p-values are "
                f"adjusted for all {family:,} pairs of one of them with any {noun}."
            )
        return Network(
            self.data, model, self.method, self.alpha, self.adjustment, nodes.names, tests, family,
            tuple(notes),
        )  # fmt: skip
