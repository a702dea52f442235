"""Where a command finds its data, and whether it may write where it is told to."""

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from hdexplore.cli.spelling import as_options, in_options
from hdexplore.data import Origin
from hdexplore.data.origin import FILE_KEYWORDS
from hdexplore.data.wording import short
from hdexplore.errors import DataError
from hdexplore.report.saving import check_folder

Paths = Path | list[Path]


def find_data(
    reading: Mapping[str, Any], saved: Origin | None, settings: Path | None
) -> tuple[Origin, dict[str, Paths]]:
    """How to get the data, and where its files are. `reading` goes before what was `saved`."""
    for name in reading.get("covariates", ()):
        if "." in name and os.path.isfile(name):  # noqa: PTH113 - Path raises for a long name
            raise DataError(f"--covariates takes columns. For a file, use --covariate-file {name}.")
    paths: dict[str, Paths] = {key: reading[key] for key in FILE_KEYWORDS if key in reading}
    reading = {**reading, **{key: _name(path) for key, path in paths.items()}}
    if saved and saved.files:
        origin = saved.with_files(reading)
    elif "source" in paths:
        origin = Origin("file", reading)
    elif saved is None:
        raise DataError("Name the FILE to analyse, as in: hdexplore analyse FILE --out results")
    elif reading:
        raise DataError("These settings read no file, so leave out the options for reading one.")
    else:
        origin = saved
    folders = [Path(), *(path.parent for path in _every([paths.get("source"), settings]))]
    unnamed = {key: name for key, name in origin.files.items() if key not in paths}
    return origin, paths | {key: _look_for(name, key, folders) for key, name in unnamed.items()}


def check_out(
    folder: Path, names: Collection[str], inputs: Iterable[Paths | None], *, overwrite: bool
) -> None:
    """Refuse a folder that cannot take files of these names, before any work is done for them."""
    results = {(folder / name).resolve() for name in names}
    for path in _every(inputs):
        if path.resolve() in results:
            raise DataError(f"A result would take the place of {path}. Name another folder.")
    with as_options():
        check_folder(folder, names, overwrite=overwrite)


def _every(paths: Iterable[Paths | None]) -> list[Path]:
    return [path for some in paths if some for path in (some if isinstance(some, list) else [some])]


def _name(path: Paths) -> str | list[str]:
    return [each.name for each in path] if isinstance(path, list) else path.name or str(path)


def _look_for(name: str | list[str], key: str, folders: list[Path]) -> Paths:
    if isinstance(name, list):
        return _every(_look_for(each, key, folders) for each in name)
    # Only the last part of a saved name counts, so that settings cannot point at other folders.
    if path := next(filter(Path.is_file, (folder / Path(name).name for folder in folders)), None):
        return path
    how = "as FILE" if key == "source" else f"with {in_options(f'{key}=')}"
    raise DataError(
        f"The settings need {short(name)}, which is neither here nor beside them. "
        f"Give its path {how}."
    )
