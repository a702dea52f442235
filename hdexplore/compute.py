"""The pages' only way to a result: a request for each computation, and who runs them.

A request is keyed on the digest of the whole data set and on every setting, so visitors share a
result only when they would each have computed the very same one.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import hdexplore as hd
from hdexplore.cache import Cache
from hdexplore.jobs import Request, Runner, Visitor

if TYPE_CHECKING:
    import pandas as pd

_Result = TypeVar("_Result")

_runner = Runner(Cache(int(float(os.environ.get("HDEXPLORE_CACHE_MB", 2000)) * 1e6)))


def new_visitor() -> Visitor:
    """Someone to ask for results, with nothing asked so far."""
    return Visitor(_runner)


def _method(
    kind: str, method: Callable[..., _Result], data: hd.Dataset, **settings: Hashable
) -> Request[_Result]:
    """A request for `method(data, **settings)`, whose key cannot leave a setting out."""
    return Request(kind, (data.digest, *settings.items()), partial(method, data, **settings))


def _from_test(
    kind: str, data: hd.Dataset, test: hd.HierarchicalTest, method: str, *arguments: Hashable
) -> Request[Any]:
    inputs = (data.digest, test.lam, test.lam_given, test.alpha, *arguments)
    return Request(kind, inputs, partial(getattr(test, method), *arguments))


def lasso_path(data: hd.Dataset) -> Request[hd.LassoPath]:
    return _method("Lasso path", hd.lasso_path, data)


def cross_validation(data: hd.Dataset, folds: int = 10) -> Request[hd.CrossValidation]:
    return _method("Cross-validation", hd.cross_validate, data, folds=folds)


def theory_lambda(data: hd.Dataset) -> Request[float]:
    return _method("Theory λ", hd.theory_lambda, data)


def intervals(
    data: hd.Dataset,
    method: str = "default",
    lam: float | None = None,
    variables: tuple[str, ...] | None = None,
) -> Request[hd.Intervals]:
    """At the default level and adjustment: `restate` gives any other at once."""
    kind = "Intervals" if variables is None else "Intervals for the chosen variables"
    return _method(kind, hd.desparsified_lasso, data, method=method, lam=lam, variables=variables)


def hierarchy(data: hd.Dataset, lam: float | None = None) -> Request[hd.HierarchicalTest]:
    """At the default α: `hierarchy_at` gives any other, from the tests made here."""
    return _method("Hierarchical test", hd.hierarchical_test, data, lam=lam)


def hierarchy_at(
    data: hd.Dataset, test: hd.HierarchicalTest, alpha: float
) -> Request[hd.HierarchicalTest]:
    return _from_test("Hierarchical test at this α", data, test, "at", alpha)


def r_squared(data: hd.Dataset, test: hd.HierarchicalTest, node: int) -> Request[float]:
    return _from_test("R² of the group", data, test, "r_squared", node)


def closest(data: hd.Dataset, test: hd.HierarchicalTest) -> Request[pd.DataFrame]:
    return _from_test("Closest variables", data, test, "closest")


def detectable(data: hd.Dataset, test: hd.HierarchicalTest) -> Request[float]:
    return _from_test("Detectable effect", data, test, "detectable")


def correlations(data: hd.Dataset, variables: tuple[str, ...]) -> Request[pd.DataFrame]:
    from hdexplore.methods import correlation

    return _method("Correlations", correlation.correlations, data, variables=variables)


def _dataset(inputs: Hashable, make: Callable[[], hd.Dataset]) -> Request[hd.Dataset]:
    def load() -> hd.Dataset:
        data = make()
        _ = data.digest  # Hashing a large table belongs in the background too.
        return data

    return Request("Loading the data", inputs, load)


def simulation(design: str | hd.Dataset = "toeplitz", **settings: Any) -> Request[hd.Dataset]:
    source = design if isinstance(design, str) else design.digest
    inputs = ("simulation", source, *settings.items())
    return _dataset(inputs, partial(hd.simulate, design=design, **settings))
