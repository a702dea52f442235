"""From the settings of a further method to a call of the library, which a script can repeat."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import hdexplore as hd
from hdexplore.charts.checks import NO_GAPS
from hdexplore.errors import DataError
from hdexplore.methods.checks.missing import gaps_near
from hdexplore.methods.checks.residuals import DRAWS
from hdexplore.methods.networks.network import ISING_NODES
from hdexplore.methods.networks.nodes import Chosen, all_binary, most_variable

Keywords = dict[str, Any]

_DRAWS_PAST_ALPHA, _MOST_DRAWS = 4, 9_999
_VARIED, _WATCHED = 4, 5


@dataclass(frozen=True)
class Call:
    """A function of `hdexplore` by its name, and what it is given after the data."""

    function: str
    keywords: Mapping[str, Any]

    def __call__(self, data: hd.Dataset) -> Any:
        return getattr(hd, self.function)(data, **self.keywords)


def stability(given: Keywords, test: hd.HierarchicalTest, fit: hd.Intervals) -> Call:
    return Call("stability_selection", given)


def post_selection(given: Keywords, test: hd.HierarchicalTest, fit: hd.Intervals) -> Call:
    return Call("post_selection", {"level": 1 - test.alpha, **given})


def model_set(given: Keywords, test: hd.HierarchicalTest, fit: hd.Intervals) -> Call:
    return Call("model_confidence_set", {"alpha": test.alpha, **given})


def residuals(given: Keywords, test: hd.HierarchicalTest, fit: hd.Intervals) -> Call:
    return Call("residual_tests", {"draws": draws_for(test.alpha), **given})


def missing(given: Keywords, test: hd.HierarchicalTest, fit: hd.Intervals) -> Call:
    columns = given["columns"] or gaps_to_vary(fit)
    if not columns:
        raise DataError(NO_GAPS.answer)
    same = {"alpha": test.alpha, "method": fit.method, "level": fit.level}
    return Call("missing_sensitivity", {**given, "columns": columns, **same})


def design(given: Keywords, test: hd.HierarchicalTest, fit: hd.Intervals) -> Call:
    chosen = support(test.data, given["support"], truth=given["truth"])
    return Call("design_diagnostics", {"support": chosen, "rng": given["rng"]})


def network(given: Keywords, test: hd.HierarchicalTest, fit: hd.Intervals) -> Call:
    nodes = test if given["nodes"] == "findings" else given["nodes"]
    if isinstance(nodes, int):
        nodes = list(most_variable(test.data, max(nodes, 0)))
    tests = {"alpha": test.alpha, "method": given["method"], "adjustment": given["adjustment"]}
    return Call(network_function(test.data, nodes, given["model"]), {"variables": nodes, **tests})


def draws_for(alpha: float) -> int:
    """Enough simulated residuals for an adjusted p-value to be able to reach α."""
    return min(max(DRAWS, round(_DRAWS_PAST_ALPHA / alpha) - 1), _MOST_DRAWS)


def gaps_to_vary(fit: hd.Intervals) -> list[str]:
    """The columns whose gaps can do most to the strongest variables."""
    return list(gaps_near(fit.data, list(fit.table.nsmallest(_WATCHED, "p_value").index), _VARIED))


def support(data: hd.Dataset, named: list[str], *, truth: bool) -> Any:
    """The named variables, or else the true effects if they are wanted and known."""
    if named or not truth or data.truth is None:
        return named or None
    return data.truth[data.truth != 0].to_dict()


def network_function(data: hd.Dataset, nodes: Chosen, model: str) -> str:
    """The model "automatic" is Ising's if every node has two values and it can hold them all."""
    if model == "automatic":
        model = "ising" if all_binary(data, nodes, ISING_NODES.value) else "gaussian"
    return f"{model}_network"
