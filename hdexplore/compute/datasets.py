"""Requests that read, simulate or describe a data set."""

import hashlib
import io
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

import hdexplore as hd
from hdexplore.compute.keys import identity, of_data
from hdexplore.compute.runner import fetch
from hdexplore.data import File, Origin, Table, load_sample, open_file, read_table
from hdexplore.data.reading.file import open_table
from hdexplore.data.reading.folder import DataFolder
from hdexplore.data.reading.genotypes.fileset import members_of
from hdexplore.data.reading.source import Source
from hdexplore.errors import DataError
from hdexplore.jobs import Request
from hdexplore.methods import correlation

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
    """What changes when a file is written anew, even by a copy that keeps its time."""
    found = [path.stat() for path in paths if path.exists()]
    return (*paths, *((each.st_mtime_ns, each.st_ctime_ns, each.st_size) for each in found))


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
    source = design if isinstance(design, str) else identity(design)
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
        return origin.with_files({role: fetch(file) for role, file in requests.items()}).load()

    return _dataset((*(request.key for request in requests.values()), repr(origin)), read)


def table_dataset(
    file: Request[Table], table: Table, further: tuple[str, ...] = (), **roles: Any
) -> Request[hd.Dataset]:
    """`table` is the result of `file`, and `roles` are the keywords of `Table.dataset`.

    With `further` responses the data get them as `traits`, after their own.
    """

    def read() -> hd.Dataset:
        data = table.dataset(**roles)
        if not further:
            return data
        traits = table.responses([data.response, *further], **shared_roles(roles))
        return replace(data, traits=traits)

    return _dataset((file.key, further, *roles.items()), read)


def shared_roles(roles: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords of reading that hold for any response, and not just for one."""
    own = ("response", "family", "event", "reference", "status")
    return {key: value for key, value in roles.items() if key not in own}


def without_files(origin: Origin) -> Request[hd.Dataset]:
    """A sample or a simulation. Files reach the server as uploads, and never by their names."""
    if origin.files:
        raise ValueError("This origin reads files.")
    return _dataset(repr(origin), origin.load)


def correlations(data: hd.Dataset, variables: tuple[str, ...]) -> Request[pd.DataFrame]:
    return of_data("Correlations", correlation.correlations, data, variables=variables)


def correlation_overview(data: hd.Dataset) -> Request[correlation.CorrelationOverview]:
    return of_data("Correlation structure", correlation.correlation_overview, data, size=200)
