"""Requests for the checks and the networks."""

from functools import partial
from typing import Any

import hdexplore as hd
from hdexplore.compute.keys import digest, of_data
from hdexplore.jobs import Request
from hdexplore.methods.checks import missing
from hdexplore.methods.checks.residuals import DRAWS
from hdexplore.methods.networks import nodes
from hdexplore.methods.networks.network import ISING_NODES

_DRAWS_PAST_ALPHA = 4  # An adjusted p-value has to be able to reach α.


def residual_tests(data: hd.Dataset, alpha: float, **settings: Any) -> Request[hd.ResidualTests]:
    draws = max(DRAWS, round(_DRAWS_PAST_ALPHA / alpha) - 1)
    return of_data("Residual tests", hd.residual_tests, data, draws=draws, **settings)


def columns_with_gaps(data: hd.Dataset) -> Request[list[str]]:
    return of_data("Missing values", lambda d: list(missing.columns_with_gaps(d).index), data)


def gaps_near(data: hd.Dataset, variables: list[str], count: int) -> Request[tuple[str, ...]]:
    return of_data("Choosing the gaps", missing.gaps_near, data, variables=variables, count=count)


def missing_sensitivity(data: hd.Dataset, **settings: Any) -> Request[hd.MissingSensitivity]:
    return of_data("Sensitivity to the gaps", hd.missing_sensitivity, data, **settings)


def design_diagnostics(data: hd.Dataset, support: Any) -> Request[hd.DesignDiagnostics]:
    return of_data("Design diagnostics", hd.design_diagnostics, data, support=support)


def most_variable(data: hd.Dataset, count: int) -> Request[tuple[str, ...]]:
    return of_data("Choosing the variables", nodes.most_variable, data, count=count)


def network(data: hd.Dataset, variables: tuple[str, ...], **settings: Any) -> Request[hd.Network]:
    return of_data("Network", _network, data, variables=variables, **settings)


def network_of_findings(
    source: Request[hd.HierarchicalTest], test: hd.HierarchicalTest, **settings: Any
) -> Request[hd.Network]:
    inputs = (source.key, test.alpha, digest(settings))
    return Request("Network", inputs, partial(_network, test.data, test, **settings))


def _network(data: hd.Dataset, variables: nodes.Chosen, model: str, method: str) -> hd.Network:
    """The model "automatic" is Ising's if every node has two values and it can hold them all."""
    if model == "automatic":
        model = "ising" if nodes.all_binary(data, variables, ISING_NODES.value) else "gaussian"
    function = hd.ising_network if model == "ising" else hd.gaussian_network
    return function(data, variables, method=method)
