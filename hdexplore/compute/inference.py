"""Requests for the intervals and the tests of groups."""

from typing import Any

import pandas as pd

import hdexplore as hd
from hdexplore.compute.keys import derived, of_data
from hdexplore.jobs import Request


def intervals(
    data: hd.Dataset,
    method: str = "default",
    lam: float | None = None,
    variables: tuple[str, ...] | None = None,
) -> Request[hd.Intervals]:
    """At the default level and adjustment: `restated` gives any other, from the same fit."""
    kind = "Intervals" if variables is None else "Intervals for the chosen variables"
    return of_data(kind, hd.desparsified_lasso, data, method=method, lam=lam, variables=variables)


def restated(
    source: Request[hd.Intervals], fit: hd.Intervals, **settings: Any
) -> Request[hd.Intervals]:
    return derived(f"{source.kind}, adjusted", source, fit.restate, **settings)


def effective_tests(
    source: Request[hd.Intervals], fit: hd.Intervals, alpha: float
) -> Request[float]:
    return derived("Effective number of tests", source, fit.effective_tests, alpha=alpha)


def comparison(
    data: hd.Dataset, methods: tuple[str, ...], lam: float | None = None
) -> Request[hd.Comparison]:
    return of_data("Comparison", hd.compare_methods, data, methods=methods, lam=lam)


def group_test(
    data: hd.Dataset, lam: float | None = None, **settings: Any
) -> Request[hd.GroupTestResult]:
    return of_data("Test of your group", hd.group_test, data, lam=lam, **settings)


def hierarchy(
    data: hd.Dataset, lam: float | None = None, **settings: Any
) -> Request[hd.HierarchicalTest]:
    """At the default α: `hierarchy_at` gives any other, from the tests made here."""
    return of_data("Hierarchical test", hd.hierarchical_test, data, lam=lam, **settings)


def hierarchy_at(
    source: Request[hd.HierarchicalTest], test: hd.HierarchicalTest, alpha: float
) -> Request[hd.HierarchicalTest]:
    return derived("Hierarchical test at this α", source, test.at, alpha=alpha)


def r_squared(
    source: Request[hd.HierarchicalTest], test: hd.HierarchicalTest, node: int
) -> Request[float]:
    return derived("R² of the group", source, test.r_squared, node=node)


def closest(
    source: Request[hd.HierarchicalTest], test: hd.HierarchicalTest
) -> Request[pd.DataFrame]:
    return derived("Closest variables", source, test.closest)


def detectable(source: Request[hd.HierarchicalTest], test: hd.HierarchicalTest) -> Request[float]:
    return Request("Detectable effect", (source.key, test.alpha), test.detectable)
