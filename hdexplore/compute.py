"""The pages' only way to a result: a request for each computation, and who runs them.

A request is keyed on the digest of the whole data set and on every setting, so visitors share a
result only when they would each have computed the very same one.
"""

import hashlib
import io
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

import hdexplore as hd
from hdexplore.cache import Cache
from hdexplore.charts.path import path_payload
from hdexplore.data import Table, load_sample, read_table
from hdexplore.jobs import Request, Runner, Visitor
from hdexplore.limits import Limit
from hdexplore.methods import correlation

_Result = TypeVar("_Result")

_runner = Runner(Cache(Limit("HDEXPLORE_CACHE_BYTES", 2 << 30, "bytes").value))


def new_visitor() -> Visitor:
    """Someone to ask for results, with nothing asked so far."""
    return Visitor(_runner)


def stop_all() -> None:
    """End the work of all visitors, before Python takes the thread pool from under it."""
    _runner.stop_all()


def _method(
    kind: str, method: Callable[..., _Result], data: hd.Dataset, /, **settings: Hashable
) -> Request[_Result]:
    """A request for `method(data, **settings)`, whose key cannot leave a setting out."""
    return Request(kind, (data.digest, *settings.items()), partial(method, data, **settings))


def _from_test(
    kind: str, data: hd.Dataset, test: hd.HierarchicalTest, method: str, *arguments: Hashable
) -> Request[Any]:
    inputs = (data.digest, test.lam, test.lam_given, test.alpha, *arguments)
    return Request(kind, inputs, partial(getattr(test, method), *arguments))


def lasso_path(data: hd.Dataset, lambdas: tuple[float, ...] | None = None) -> Request[hd.LassoPath]:
    return _method("Lasso path", hd.lasso_path, data, lambdas=lambdas)


def path_picture(
    data: hd.Dataset, path: hd.LassoPath, cv: hd.CrossValidation, theory: float
) -> Request[dict[str, Any]]:
    inputs = (data.digest, path.lambdas.tobytes(), cv.mean.tobytes(), cv.se.tobytes(), theory)
    return Request("Drawing the path", inputs, partial(path_payload, data, path, cv, theory))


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
    return _method("Correlations", correlation.correlations, data, variables=variables)


def correlation_overview(data: hd.Dataset) -> Request[correlation.CorrelationOverview]:
    return _method("Correlation structure", correlation.correlation_overview, data, size=200)


def uploaded_table(name: str, content: bytes) -> Request[Table]:
    inputs = (name, hashlib.sha256(content).hexdigest())
    return Request("Reading the file", inputs, lambda: read_table(io.BytesIO(content), name))


def file_table(path: Path) -> Request[Table]:
    changed = path.stat().st_mtime_ns if path.exists() else None
    return Request("Reading the file", (path, changed), partial(read_table, path))


def _dataset(inputs: Hashable, make: Callable[[], hd.Dataset]) -> Request[hd.Dataset]:
    def load() -> hd.Dataset:
        data = make()
        _ = data.digest  # Hashing a large table belongs in the background too.
        return data

    return Request("Loading the data", inputs, load)


def simulation(design: str | hd.Dataset = "toeplitz", **settings: Any) -> Request[hd.Dataset]:
    source = design if isinstance(design, str) else (design.digest, design.notes)
    inputs = ("simulation", source, *settings.items())
    return _dataset(inputs, partial(hd.simulate, design=design, **settings))


def sample(key: str) -> Request[hd.Dataset]:
    return _dataset(("sample", key), partial(load_sample, key))


def table_dataset(file: Request[Table], table: Table, **roles: Any) -> Request[hd.Dataset]:
    """`table` is the result of `file`, and `roles` are the keywords of `Table.dataset`."""
    return _dataset((file.key, *roles.items()), partial(table.dataset, **roles))
