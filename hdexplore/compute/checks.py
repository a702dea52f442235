"""Requests for the checks and the networks."""

from functools import partial
from typing import Any

import hdexplore as hd
from hdexplore.compute.keys import of_data
from hdexplore.jobs import Request
from hdexplore.methods.checks import missing
from hdexplore.methods.networks import nodes
from hdexplore.report import calls


def residual_tests(data: hd.Dataset, alpha: float, **settings: Any) -> Request[hd.ResidualTests]:
    settings.setdefault("draws", calls.draws_for(alpha))
    return of_data("Residual tests", hd.residual_tests, data, **settings)


def columns_with_gaps(data: hd.Dataset) -> Request[list[str]]:
    return of_data("Missing values", lambda d: list(missing.columns_with_gaps(d).index), data)


def gaps_to_vary(source: Request[hd.Intervals], fit: hd.Intervals) -> Request[list[str]]:
    return Request("Choosing the gaps", source.key, partial(calls.gaps_to_vary, fit))


def missing_sensitivity(data: hd.Dataset, **settings: Any) -> Request[hd.MissingSensitivity]:
    return of_data("Sensitivity to the gaps", hd.missing_sensitivity, data, **settings)


def design_diagnostics(
    data: hd.Dataset, support: Any, **more: Any
) -> Request[hd.DesignDiagnostics]:
    return of_data("Design diagnostics", hd.design_diagnostics, data, support=support, **more)


def most_variable(data: hd.Dataset, count: int) -> Request[tuple[str, ...]]:
    return of_data("Choosing the variables", nodes.most_variable, data, count=count)


def network(data: hd.Dataset, variables: tuple[str, ...], **settings: Any) -> Request[hd.Network]:
    return of_data("Network", _network, data, variables=variables, **settings)


def network_of_findings(
    source: Request[hd.HierarchicalTest], test: hd.HierarchicalTest, model: str, method: str
) -> Request[hd.Network]:
    inputs = (source.key, test.alpha, model, method)
    return Request("Network", inputs, partial(_network, test.data, test, model, method))


def _network(data: hd.Dataset, variables: nodes.Chosen, model: str, method: str) -> hd.Network:
    function = calls.network_function(data, variables, model)
    network: hd.Network = calls.Call(function, {"variables": variables, "method": method})(data)
    return network
