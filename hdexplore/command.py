"""What `hdexplore analyse` does with its options."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from inspect import signature
from pathlib import Path
from typing import Any

import pandas as pd

from hdexplore import cluster, work
from hdexplore.charts import answers, genome, responses, verdicts
from hdexplore.commands import terminal
from hdexplore.data import Dataset, Origin, read_data, read_responses
from hdexplore.data.origin import FILE_KEYWORDS
from hdexplore.data.wording import counted, listing, short
from hdexplore.errors import DataError
from hdexplore.methods.genome.checkpoints import discard
from hdexplore.methods.genome.regions import region_name
from hdexplore.methods.genome.responses import many_responses
from hdexplore.report import FILES, GENOME_FILES, Settings, analyse
from hdexplore.report.further import FURTHER
from hdexplore.report.keywords import DEFAULTS
from hdexplore.report.responses import RESPONSES_FILES, ResponsesReport
from hdexplore.report.saving import check_folder
from hdexplore.report.settings import MOST_BYTES

PROGRESS = "unfinished"
"""The folder within the results that holds the finished responses of a run until it ends."""

_MOST_LISTED = 10
_KEYWORD = re.compile(rf'\b({"|".join(signature(read_data).parameters)})=(?:"(\w+)"|(True|False))?')


@dataclass(frozen=True)
class Order:
    """The options that were given. They take precedence over those in `settings`.

    `reading` has keywords of `read_data`, and `methods` those of `Settings.methods`.
    `response` is as it was typed, and may name several. `further` says which further methods
    were switched on or off.
    """

    reading: Mapping[str, Any]
    response: str | None
    alpha: float | None
    methods: Mapping[str, Mapping[str, Any]]
    settings: Path | None
    other_data: bool
    overall: bool | None
    scheduler: str | None
    further: Mapping[str, bool]


def run(order: Order, out: Path, *, overwrite: bool) -> list[str]:
    """Write the results into `out`, and return the lines that sum them up."""
    saved = _saved(order)
    before = saved.methods if saved else {}
    methods = {
        key: {**before.get(key, {}), **order.methods.get(key, {})}
        for key in (*before, *order.methods, *order.further)
        if order.further.get(key, True)
    }
    alpha = (saved.alpha if saved else 0.05) if order.alpha is None else order.alpha
    plan = _Plan(order, saved, alpha, methods, out, overwrite)
    with terminal.bar() as progress, work.running(progress):
        lines = plan.run()
    return [line for line in (saved and saved.release_note(), *lines) if line]


@dataclass(frozen=True)
class _Plan:
    order: Order
    saved: Settings | None
    alpha: float
    methods: Mapping[str, Mapping[str, Any]]
    out: Path
    overwrite: bool

    def run(self) -> list[str]:
        typed = self.order.response
        if typed is None:
            names = list(self.saved.responses) if self.saved else []
        else:
            names = (terminal.names([typed]) or []) if "," in typed else [typed]
        if not names or (typed and len(names) == 1):
            return self._one(*self._read_one(names[0] if names else typed))
        origin, paths = _origin(self.order, self.saved)
        self._check_out(RESPONSES_FILES, paths)
        cluster.check_scheduler(self.order.scheduler)
        try:
            with _reading():
                many = _read_responses(origin.with_files(paths), names)
        except DataError:
            whole = None
            with suppress(DataError):  # One column may have a comma in its name.
                whole = self._read_one(typed) if typed else None
            if whole is None:
                raise
            return self._one(*whole)
        return self._many(many, origin, paths)

    def _read_one(self, response: str | None) -> tuple[Dataset, Origin, dict[str, Path]]:
        if self.order.scheduler is not None:
            raise DataError("--scheduler spreads responses, so name several: --response a,b,c.")
        named = {} if response is None else {"response": response}
        origin, paths = _origin(
            replace(self.order, reading={**self.order.reading, **named}), self.saved
        )
        further = [FURTHER[key].file for key in self.methods if key in FURTHER]
        self._check_out([*FILES, *further], paths)
        with _reading():
            return origin.with_files(paths).load(), origin, paths

    def _one(self, data: Dataset, origin: Origin, paths: Mapping[str, Path]) -> list[str]:
        self._check_data(data)
        if data.genotypes is not None:
            self._check_out(GENOME_FILES, paths)
        with work.stage(None, 0.1, 1):
            report = analyse(data, Settings.of(data, origin, self.alpha, **self.methods))
        report.save(self.out, overwrite=self.overwrite)
        results, scan = report.results, report.results.scan
        return [
            answers.describe(data),
            *(f"  {_in_options(note)}" for note in data.notes),
            results.summary() if scan is None else genome.answer(results.test),
            *_finding_lines(results.test.findings),
            verdicts.group_promise(results.test),
            "" if scan is None else genome.marginal(scan, self.alpha, results.loci),
            "" if scan is None else genome.inflation(scan),
            *(outcome.summary() for outcome in results.further),
            f"Wrote {listing(report.files, len(report.files))} to {self.out}",
        ]

    def _many(
        self, many: Mapping[str, Dataset], origin: Origin, paths: Mapping[str, Path]
    ) -> list[str]:
        if asked := [FURTHER[key].title for key in self.methods if key in FURTHER]:
            raise DataError(f"{asked[0]}: this is for one response at a time, so name one.")
        if any(given for key, given in self.order.methods.items() if key != "hierarchy"):
            raise DataError(
                "Several responses get the hierarchical test alone, so leave out --level, "
                "--method, --adjustment and --set of anything else, or name one response."
            )
        self._check_data(many)
        self._check_out(["findings.bed"], paths)
        overall = self.order.overall
        hierarchy = {**DEFAULTS["hierarchy"], **self.methods["hierarchy"]}
        with work.stage(None, 0.1, 1):
            result = many_responses(
                many,
                self.alpha,
                overall=bool(self.saved and self.saved.overall) if overall is None else overall,
                folder=self.out / PROGRESS,
                scheduler=self.order.scheduler,
                **hierarchy,
            )
        report = ResponsesReport.of(Settings.of_responses(result, origin, hierarchy), result)
        report.save(self.out, overwrite=self.overwrite)
        discard(self.out / PROGRESS)
        taken = counted(len(result.resumed), "response")
        return [
            f"Took {taken} from an earlier run." * bool(result.resumed),
            *map(_in_options, responses.problems(result)),
            responses.answer(result),
            *_finding_lines(result.findings),
            responses.promise(result),
            f"Wrote {listing(report.files, len(report.files))} to {self.out}",
        ]

    def _check_data(self, data: Dataset | Mapping[str, Dataset]) -> None:
        if self.saved and not self.order.other_data and (mismatch := self.saved.mismatch(data)):
            raise DataError(f"{mismatch} To use them all the same, add --other-data.")

    def _check_out(self, names: Collection[str], paths: Mapping[str, Path]) -> None:
        results = {(self.out / name).resolve() for name in names}
        for path in paths.values():
            if path.resolve() in results:
                raise DataError(f"A result would take the place of {path}. Name another folder.")
        try:
            check_folder(self.out, names, overwrite=self.overwrite)
        except DataError as error:
            raise DataError(str(error).replace("ask to overwrite", "add --overwrite")) from None


def _finding_lines(findings: pd.DataFrame) -> Iterator[str]:
    """The strongest findings, a line each."""
    for row in findings.nsmallest(_MOST_LISTED, "p_adjusted").to_dict("records"):
        what = listing(row["variables"])
        if pd.notna(row.get("start")):
            place = region_name(row["chromosome"], int(row["start"]), int(row["end"]))
            others = f" and {row['size'] - 1:,} more" * (row["size"] > 1)
            what = f"{place}, {short(row['lead'])}{others}"
        response = f"{short(row['response'])}: " if "response" in row else ""
        p_value = f"= {row['p_adjusted']:.2g}" if row["p_adjusted"] else "< 1e-300"
        yield f"  {response}{what} (adjusted p {p_value})"
    if len(findings) > _MOST_LISTED:
        yield f"  findings.csv has {len(findings) - _MOST_LISTED:,} more."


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


@contextmanager
def _reading() -> Iterator[None]:
    try:
        with work.stage("Reading the data", 0, 0.1):
            yield
    except DataError as error:
        raise DataError(_in_options(str(error))) from None


def _read_responses(origin: Origin, names: Sequence[str]) -> Mapping[str, Dataset]:
    if origin.kind == "file":
        keywords = {key: value for key, value in origin.settings.items() if key != "response"}
        return read_responses(responses=names, **keywords)
    if (traits := origin.load().traits) is None:
        raise DataError("These data have only one response.")
    return traits.only(names)


def _in_options(message: str) -> str:
    """A message of the library, with its keywords spelt as the command's options."""

    def option(found: re.Match[str]) -> str:
        keyword, value, flag = found.groups()
        return f"--{'no-' * (flag == 'False')}{keyword.replace('_', '-')} {value or ''}".rstrip()

    return _KEYWORD.sub(option, message)
