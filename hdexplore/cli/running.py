"""What `hdexplore analyse` does with its options."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from hdexplore import cluster, work
from hdexplore.cli import options, places, summary, terminal
from hdexplore.cli.spelling import as_options
from hdexplore.data import Dataset, Origin, read_responses
from hdexplore.data.wording import listing
from hdexplore.errors import DataError
from hdexplore.methods.genome.checkpoints import discard
from hdexplore.methods.genome.responses import many_responses
from hdexplore.report import FILES, GENOME_FILES, Settings, analyse
from hdexplore.report.further import FURTHER, Outcome
from hdexplore.report.keywords import DEFAULTS
from hdexplore.report.leftovers import earlier_results
from hdexplore.report.responses import RESPONSES_FILES, ResponsesReport
from hdexplore.report.saving import Files

PROGRESS = "unfinished"
"""The folder within the results that holds the finished responses of a run until it ends."""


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
    further: Mapping[str, bool]
    settings: Path | None
    other_data: bool
    overall: bool | None
    scheduler: str | None
    out: Path
    overwrite: bool


def run(order: Order) -> list[str]:
    """Write the results, and return the lines that sum them up."""
    plan = _Plan(order, _saved(order))
    with terminal.bar() as progress, work.running(progress):
        report, lines = plan.analyse()
    report.save(order.out, overwrite=order.overwrite)
    if isinstance(report, ResponsesReport):
        discard(order.out / PROGRESS)
    note = plan.saved.release_note() if plan.saved else None
    wrote = f"Wrote {listing(report.files, len(report.files))} to {order.out}"
    return [*filter(None, [note]), *lines, "", wrote]


@dataclass(frozen=True)
class _Plan:
    """An order on top of any saved settings."""

    order: Order
    saved: Settings | None

    @property
    def alpha(self) -> float:
        usual = self.saved.alpha if self.saved else 0.05
        return usual if self.order.alpha is None else self.order.alpha

    @cached_property
    def methods(self) -> dict[str, dict[str, Any]]:
        order, before = self.order, self.saved.methods if self.saved else {}
        return {
            key: {**before.get(key, {}), **order.methods.get(key, {})}
            for key in (*before, *order.methods, *order.further)
            if order.further.get(key, True)
        }

    def analyse(self) -> tuple[Files, list[str]]:
        typed = self.order.response
        if typed is None:
            names = list(self.saved.responses) if self.saved else []
        else:
            names = (options.names([typed]) or []) if "," in typed else [typed]
        if not names or (typed and len(names) == 1):
            return self._one(*self._read_one(names[0] if names else typed))
        origin, paths = self._find_data()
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
        self._check_out(["findings.bed"], paths)
        return self._many(many, origin)

    def _read_one(self, response: str | None) -> tuple[Dataset, Origin, dict[str, places.Paths]]:
        if self.order.scheduler is not None:
            raise DataError("--scheduler spreads responses, so name several: --response a,b,c.")
        origin, paths = self._find_data(**options.given(response=response))
        further = [FURTHER[key].file for key in self.methods if key in FURTHER]
        self._check_out([*FILES, *further], paths)
        with _reading():
            return origin.with_files(paths).load(), origin, paths

    def _one(
        self, data: Dataset, origin: Origin, paths: Mapping[str, places.Paths]
    ) -> tuple[Files, list[str]]:
        self._check_data(data)
        if data.genotypes is not None:
            self._check_out(GENOME_FILES, paths)
        with work.stage(None, 0.1, 1):
            report = analyse(data, Settings.of(data, origin, self.alpha, **self.methods))
        for outcome in report.results.further:
            self._check_numbers(outcome)
        return report, list(summary.of_one(report.results))

    def _many(self, many: Mapping[str, Dataset], origin: Origin) -> tuple[Files, list[str]]:
        if asked := [FURTHER[key].title for key in self.methods if key in FURTHER]:
            raise DataError(f"{asked[0]}: this is for one response at a time, so name one.")
        if any(given for key, given in self.order.methods.items() if key != "hierarchy"):
            raise DataError(
                "Several responses get the hierarchical test alone, so leave out --level, "
                "--method, --adjustment and --set of anything else, or name one response."
            )
        self._check_data(many)
        overall = self.order.overall
        hierarchy = {**DEFAULTS["hierarchy"], **self.methods["hierarchy"]}
        with work.stage(None, 0.1, 1):
            result = many_responses(
                many,
                self.alpha,
                overall=bool(self.saved and self.saved.overall) if overall is None else overall,
                folder=self.order.out / PROGRESS,
                scheduler=self.order.scheduler,
                **hierarchy,
            )
        report = ResponsesReport.of(Settings.of_responses(result, origin, hierarchy), result)
        return report, list(summary.of_many(result))

    def _find_data(self, **more: Any) -> tuple[Origin, dict[str, places.Paths]]:
        saved = self.saved.origin if self.saved else None
        return places.find_data({**self.order.reading, **more}, saved, self.order.settings)

    def _check_data(self, data: Dataset | Mapping[str, Dataset]) -> None:
        if self.saved and not self.order.other_data and (mismatch := self.saved.mismatch(data)):
            raise DataError(f"{mismatch} To use them all the same, add --other-data.")

    def _check_out(self, names: Collection[str], paths: Mapping[str, places.Paths]) -> None:
        out, overwrite = self.order.out, self.order.overwrite
        replaced = [*names, *(earlier_results(out) if overwrite else ())]
        places.check_out(out, replaced, paths.values(), overwrite=overwrite)

    def _check_numbers(self, outcome: Outcome) -> None:
        """A method may not apply to the data, but one that was given a number has to take it."""
        typed = self.order.methods.get(outcome.key, {}).values()
        if outcome.reason and any(type(value) in (int, float) for value in typed):
            raise DataError(f"{outcome.method.title}: {outcome.reason}")


def _saved(order: Order) -> Settings | None:
    if order.settings is None:
        if order.other_data:
            raise DataError("--other-data has a meaning only with --settings.")
        return None
    return Settings.from_file(order.settings)


@contextmanager
def _reading() -> Iterator[None]:
    with as_options(), work.stage("Reading the data", 0, 0.1):
        yield


def _read_responses(origin: Origin, names: Sequence[str]) -> Mapping[str, Dataset]:
    if origin.kind == "file":
        keywords = {key: value for key, value in origin.settings.items() if key != "response"}
        return read_responses(responses=names, **keywords)
    if (traits := origin.load().traits) is None:
        raise DataError("These data have only one response.")
    return traits.only(names)
