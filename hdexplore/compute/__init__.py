"""The pages' only way to a result: a request for each computation, and who runs them.

A request is keyed on the digest of the whole data set and on every setting, so visitors share a
result only when they would each have computed the very same one. A request for something
that follows from an earlier result takes the request for that, its `source`, into its key.
"""

import hashlib
import io
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

import hdexplore as hd
from hdexplore.cache import Cache
from hdexplore.charts.path import path_payload, selected_table
from hdexplore.compute.keys import derived, digest, of_data
from hdexplore.data import File, Origin, Table, load_sample, open_file, read_table
from hdexplore.data.reading.file import open_table
from hdexplore.data.reading.folder import DataFolder
from hdexplore.data.reading.genotypes.fileset import members_of
from hdexplore.data.reading.source import Source
from hdexplore.errors import DataError
from hdexplore.jobs import Request, Runner, Visitor
from hdexplore.limits import Limit
from hdexplore.methods import correlation
from hdexplore.methods.catalogue import ESTIMATORS
from hdexplore.report import Report, Settings
from hdexplore.report.document import Results

_runner = Runner(Cache(Limit("HDEXPLORE_CACHE_BYTES", 2 << 30, "bytes").value))


def new_visitor() -> Visitor:
    """Someone to ask for results, with nothing asked so far."""
    return Visitor(_runner)


def stop_all() -> None:
    """End the work of all visitors, before Python takes the thread pool from under it."""
    _runner.stop_all()


def path(
    data: hd.Dataset, estimator: str = "lasso", lambdas: tuple[float, ...] | None = None
) -> Request[hd.LassoPath]:
    return of_data("Path", hd.estimator_path, data, estimator=estimator, lambdas=lambdas)


def path_picture(
    source: Request[hd.LassoPath],
    path: hd.LassoPath,
    cv: hd.CrossValidation,
    theory: float | None,
    estimator: str,
) -> Request[dict[str, Any]]:
    inputs = (source.key, cv.mean.tobytes(), cv.se.tobytes(), theory)
    draw = partial(path_payload, path.data, path, cv, theory, estimator)
    return Request("Drawing the path", inputs, draw)


def coefficients(
    source: Request[hd.LassoPath], path: hd.LassoPath, step: int, estimator: str
) -> Request[pd.DataFrame]:
    table = partial(selected_table, path.data, path)
    return derived("Coefficients", source, table, step=step, estimator=estimator)


def cross_validation(data: hd.Dataset, estimator: str = "lasso") -> Request[hd.CrossValidation]:
    kind = f"{ESTIMATORS[estimator].title} cross-validation"
    return of_data(kind, hd.cross_validate_estimator, data, estimator=estimator)


def theory_lambda(data: hd.Dataset) -> Request[float]:
    return of_data("Theory λ", hd.theory_lambda, data)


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


def correlations(data: hd.Dataset, variables: tuple[str, ...]) -> Request[pd.DataFrame]:
    return of_data("Correlations", correlation.correlations, data, variables=variables)


def correlation_overview(data: hd.Dataset) -> Request[correlation.CorrelationOverview]:
    return of_data("Correlation structure", correlation.correlation_overview, data, size=200)


_READING = {
    "source": "Reading the file",
    "phenotypes": "Reading the sample sheet",
    "covariate_file": "Reading the covariate file",
}


def uploaded_file(role: str, files: Sequence[tuple[str, bytes]]) -> Request[File]:
    """The name and content of a file, or of each of a set. `role` is its keyword of `read_data`."""
    inputs = tuple((name, hashlib.sha256(content).hexdigest()) for name, content in files)
    return Request(_READING[role], inputs, lambda: _open(role, [_Named(*file) for file in files]))


def local_file(role: str, path: Path) -> Request[File]:
    paths = members_of(path) if role == "source" else [path]
    return Request(_READING[role], _stamps(paths), partial(_open, role, paths))


def folder_file(role: str, folder: DataFolder, name: str) -> Request[File]:
    """The folder is asked again at each reading, as a link may have been changed meanwhile."""
    paths = partial(folder.paths, name, as_set=role == "source")
    try:
        stamps: Hashable = _stamps(paths())
    except DataError:
        stamps = None
    return Request(_READING[role], (folder, name, stamps), lambda: _open(role, paths()))


class _Named(io.BytesIO):
    def __init__(self, name: str, content: bytes) -> None:
        super().__init__(content)
        self.name = name


def _open(role: str, sources: Sequence[Source]) -> File:
    return open_file(sources) if role == "source" else open_table(sources[0])


def _stamps(paths: Sequence[Path]) -> Hashable:
    return tuple((path, path.stat().st_mtime_ns if path.exists() else None) for path in paths)


def table(
    requests: Mapping[str, Request[File]], files: Mapping[str, Any], **layout: Any
) -> Request[Table]:
    """`files` are the results of `requests`, and `layout` has the keywords of `read_table`."""
    inputs = (*(request.key for request in requests.values()), *layout.items())
    return Request("Finding the samples", inputs, partial(read_table, **files, **layout))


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


def files_dataset(
    requests: Mapping[str, Request[File]], origin: Origin | None = None
) -> Request[hd.Dataset]:
    """The data of `origin`, or else by the defaults, from these files in the place of its own."""
    origin = origin or Origin("file", {})

    def read() -> hd.Dataset:
        return origin.with_files({role: file.run() for role, file in requests.items()}).load()

    return _dataset((*(request.key for request in requests.values()), repr(origin)), read)


def table_dataset(file: Request[Table], table: Table, **roles: Any) -> Request[hd.Dataset]:
    """`table` is the result of `file`, and `roles` are the keywords of `Table.dataset`."""
    return _dataset((file.key, *roles.items()), partial(table.dataset, **roles))


def without_files(origin: Origin) -> Request[hd.Dataset]:
    """A sample or a simulation. Files reach the server as uploads, and never by their names."""
    if origin.files:
        raise ValueError("This origin reads files.")
    return _dataset(repr(origin), origin.load)


def report(results: Results, origin: Origin | None, methods: dict[str, Any]) -> Request[Report]:
    """`results` are those under `methods`, of the data from `origin`."""
    data, alpha = results.test.data, results.test.alpha

    def write() -> Report:
        return Report.of(Settings.of(data, origin, alpha, **methods), results)

    inputs = (data.digest, data.notes, repr(origin), alpha, digest(methods))
    return Request("Writing the report", inputs, write)
