"""What `hdexplore analyse` does with its options."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from hdexplore import work
from hdexplore.charts import answers, verdicts
from hdexplore.data import Dataset, Origin, read_data
from hdexplore.data.origin import FILE_KEYWORDS
from hdexplore.data.wording import listing, short
from hdexplore.errors import DataError
from hdexplore.report import FILES, Settings, analyse
from hdexplore.report.saving import check_folder
from hdexplore.report.settings import MOST_BYTES

_KEYWORD = re.compile(rf'\b({"|".join(signature(read_data).parameters)})=(?:"(\w+)"|(True|False))?')


@dataclass(frozen=True)
class Order:
    """The options that were given. They take precedence over those in `settings`.

    `reading` has keywords of `read_data`, and `methods` those of `Settings.methods`.
    """

    reading: Mapping[str, Any]
    alpha: float | None
    methods: Mapping[str, Mapping[str, Any]]
    settings: Path | None
    other_data: bool


def names(options: Sequence[str] | None) -> list[str] | None:
    """The names in options such as a,b or a,"b, c", which may be repeated."""
    if not options:
        return None
    rows = csv.reader((" ".join(option.splitlines()) for option in options), skipinitialspace=True)
    return [name for row in rows for name in row if name]


def run(order: Order, out: Path, *, overwrite: bool) -> list[str]:
    """Write the results into `out`, and return the lines that sum them up."""
    saved = _saved(order)
    origin, paths = _origin(order, saved)
    _check_out(out, paths, overwrite=overwrite)
    with _bar() as progress, work.running(progress):
        with work.stage("Reading the data", 0, 0.1):
            data = _read(origin, paths)
        if saved and not order.other_data and (mismatch := saved.mismatch(data)):
            raise DataError(f"{mismatch} To use them all the same, add --other-data.")
        before = saved.methods if saved else {}
        methods = {
            key: {**before.get(key, {}), **order.methods.get(key, {})}
            for key in (*before, *order.methods)
        }
        alpha = (saved.alpha if saved else 0.05) if order.alpha is None else order.alpha
        with work.stage(None, 0.1, 1):
            report = analyse(data, Settings.of(data, origin, alpha, **methods))
    report.save(out, overwrite=overwrite)
    lines = [
        saved and saved.release_note(),
        answers.describe(data),
        *(f"  {_in_options(note)}" for note in data.notes),
        report.results.summary(),
        verdicts.group_promise(report.results.test),
        f"Wrote {listing(FILES, len(FILES))} to {out}",
    ]
    return [line for line in lines if line]


def _saved(order: Order) -> Settings | None:
    if order.settings is None:
        if order.other_data:
            raise DataError("--other-data has a meaning only with --settings.")
        return None
    with order.settings.open("rb") as file:
        return Settings.from_json(file.read(MOST_BYTES + 1))


def _origin(order: Order, saved: Settings | None) -> tuple[Origin, dict[str, Path]]:
    """How to get the data, and where its files are."""
    paths = {key: order.reading[key] for key in FILE_KEYWORDS if key in order.reading}
    reading = {**order.reading, **{key: path.name for key, path in paths.items()}}
    origin = saved.origin if saved else None
    if origin and origin.files:
        origin = origin.with_files(reading)
    elif "source" in paths:
        origin = Origin("file", reading)
    elif origin is None:
        raise DataError("Name the FILE to analyse, as in: hdexplore analyse FILE --out results")
    elif reading:
        raise DataError("These settings read no file, so leave out the options for reading one.")
    # Only the last part of a saved name counts, so that settings cannot point at other folders.
    folders = [Path(), *(path.parent for path in (paths.get("source"), order.settings) if path)]
    for key, name in origin.files.items():
        places = (folder / Path(name).name for folder in folders)
        if path := paths.get(key) or next(filter(Path.is_file, places), None):
            paths[key] = path
        else:
            how = "as FILE" if key == "source" else f"with {_in_options(f'{key}=')}"
            raise DataError(
                f"The settings need {short(name)}, which is neither here nor beside them. "
                f"Give its path {how}."
            )
    return origin, paths


def _check_out(out: Path, paths: Mapping[str, Path], *, overwrite: bool) -> None:
    results = {(out / name).resolve() for name in FILES}
    for path in paths.values():
        if path.resolve() in results:
            raise DataError(f"A result would take the place of {path}. Name another folder.")
    try:
        check_folder(out, FILES, overwrite=overwrite)
    except DataError as error:
        raise DataError(str(error).replace("ask to overwrite", "add --overwrite")) from None


def _read(origin: Origin, paths: Mapping[str, Path]) -> Dataset:
    try:
        return origin.with_files(paths).load()
    except DataError as error:
        raise DataError(_in_options(str(error))) from None


def _in_options(message: str) -> str:
    """A message of the library, with its keywords spelt as the command's options."""

    def option(found: re.Match[str]) -> str:
        keyword, value, flag = found.groups()
        return f"--{'no-' * (flag == 'False')}{keyword.replace('_', '-')} {value or ''}".rstrip()

    return _KEYWORD.sub(option, message)


@contextmanager
def _bar() -> Iterator[work.Progress]:
    """A bar on the terminal, if there is one, that goes away at the end."""
    console = Console(stderr=True)
    label = TextColumn("{task.description}", markup=False)
    parts = BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), label
    with Progress(*parts, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1)

        def advance(share: float, step: str) -> None:
            bar.update(task, completed=max(share, bar.tasks[0].completed), description=step)

        yield advance
