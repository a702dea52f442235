"""`hdexplore study`: repeat a simulation, or find the samples that a wanted power takes."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hdexplore.commands.terminal import bar, names, say
from hdexplore.errors import DataError

_STUDY_FILES = ("summary.csv", "repeats.csv", "study.json")
_PLAN_FILES = ("plan.csv", "plan.json")


def _option(panel: str, text: str, default: str | bool = False, metavar: str = "NAME") -> Any:
    return Option(help=text, metavar=metavar, rich_help_panel=panel, show_default=default)


def _simulating(text: str, default: str, metavar: str = "NUMBER") -> Any:
    return _option("Simulation", text, default, metavar)


def study(
    file: Annotated[
        Path | None, Argument(help="Simulate on the variables of this file.", metavar="FILE")
    ] = None,
    out: Annotated[Path | None, Option(help="A folder for the tables.", metavar="DIR")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the results already in the folder.")
    ] = False,
    scheduler: Annotated[
        str | None, Option(help="Work on the Dask cluster at this address.", metavar="ADDRESS")
    ] = None,
    n: Annotated[int | None, _simulating("Samples.", "100, or those of FILE")] = None,
    p: Annotated[int | None, _simulating("Variables.", "500")] = None,
    active: Annotated[int | None, _simulating("Variables with an effect.", "3")] = None,
    design: Annotated[
        str | None,
        _simulating(
            "independent, toeplitz, equicorrelated, blocks, factors or genotypes.",
            "toeplitz",
            "NAME",
        ),
    ] = None,
    correlation: Annotated[float | None, _simulating("From 0 to below 1.", "by design")] = None,
    block_size: Annotated[int | None, _simulating("Variables in a block.", "10")] = None,
    snr: Annotated[float | None, _simulating("Variance of signal over noise.", "4")] = None,
    noise: Annotated[
        str | None, _simulating("gaussian, t3 or unequal.", "gaussian", "NAME")
    ] = None,
    family: Annotated[
        str | None, _simulating("gaussian, binomial or cox.", "gaussian", "NAME")
    ] = None,
    cases: Annotated[float | None, _simulating("The share of cases.", "0.5")] = None,
    censored: Annotated[float | None, _simulating("The share of censored times.", "0.3")] = None,
    methods: Annotated[
        list[str] | None, _option("Study", "What to run.", "hierarchy,intervals,lasso", "A,B")
    ] = None,
    repeats: Annotated[int | None, _option("Study", "How many.", "200", "NUMBER")] = None,
    vary: Annotated[
        list[str] | None, _option("Study", "Sweep a setting; up to two.", metavar="n=50,100")
    ] = None,
    new_x: Annotated[
        bool, Option("--new-x", help="Draw X anew for each repeat.", rich_help_panel="Study")
    ] = False,
    alpha: Annotated[float | None, _option("Study", "The error rate.", "0.05", "SHARE")] = None,
    seed: Annotated[int | None, _option("Study", "Of all draws.", "0", "NUMBER")] = None,
    power: Annotated[
        float | None, _option("Planner", "Find the n that gives this power.", metavar="SHARE")
    ] = None,
    find: Annotated[str | None, _option("Planner", "group or variable.", "group")] = None,
    max_n: Annotated[int | None, _option("Planner", "The most to try.", "2000", "NUMBER")] = None,
    response: Annotated[str | None, _option("Reading", "The column that is no variable.")] = None,
    phenotypes: Annotated[
        Path | None, _option("Reading", "A sample sheet.", metavar="FILE")
    ] = None,
    covariates: Annotated[
        list[str] | None, _option("Reading", "Columns to allow for.", metavar="A,B")
    ] = None,
) -> None:
    """Repeat a simulation and measure the methods, or plan the samples for a wanted --power."""
    from hdexplore import work  # Slow to import, and --help does not need these.
    from hdexplore.data import read_data
    from hdexplore.report.saving import check_folder, save

    reading = _given(response=response, phenotypes=phenotypes, covariates=names(covariates))
    settings = _given(
        n=n, p=p, active=active, design=design, correlation=correlation, block_size=block_size,
        snr=snr, noise=noise, family=family, cases=cases, censored=censored, repeats=repeats,
        alpha=alpha, rng=seed,
        scheduler=scheduler,
    )  # fmt: skip
    of_study = _given(methods=names(methods), vary=_sweep(vary), new_x=new_x or None)
    of_plan = _given(power=power, find=find, max_n=max_n)
    if file and design:
        raise DataError("FILE is the design, so leave out --design.")
    if reading and not file:
        raise DataError(f"--{next(iter(reading))} has a meaning only with a FILE.")
    if of_plan and (power is None or vary or new_x or len(of_study.get("methods", ())) > 1):
        raise DataError(
            "The planner needs --power, and takes one method, no --vary and no --new-x."
        )
    if out:
        written = _PLAN_FILES if of_plan else _STUDY_FILES
        inputs = {path.resolve() for path in (file, phenotypes) if path}
        if not inputs.isdisjoint((out / name).resolve() for name in written):
            raise DataError("A result would take the place of an input. Name another folder.")
        try:
            check_folder(out, written, overwrite=overwrite)
        except DataError as error:
            raise DataError(str(error).replace("ask to overwrite", "add --overwrite")) from None
    with bar() as progress, work.running(progress):
        if file:
            with work.stage("Reading the data", 0, 0):
                settings["design"] = read_data(file, **reading)
        if of_plan:
            method = {"method": of_study["methods"][0]} if of_study else {}
            lines, files = _plan(settings | of_plan | method)
        else:
            lines, files = _study(settings | of_study)
    say(lines)
    if out:
        save(files, out, overwrite=overwrite)
        say([f"Wrote {', '.join(files)} to {out}"])


def _given(**options: Any) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value is not None}


def _sweep(options: list[str] | None) -> dict[str, Any] | None:
    from hdexplore.experiments.settings import parse_values

    pairs = (option.partition("=") for option in options or ())
    return {key.replace("-", "_"): parse_values(key, text) for key, _, text in pairs} or None


def _study(settings: dict[str, Any]) -> tuple[list[str], dict[str, bytes]]:
    from hdexplore.charts.study_answers import answer
    from hdexplore.charts.tables import to_csv
    from hdexplore.experiments import studies

    result = studies.study(**settings)
    contents = to_csv(result.summary), to_csv(result.repeats), _json(result.settings.to_json())
    lines = [answer(result), *repr(result).splitlines()]
    return lines, dict(zip(_STUDY_FILES, contents, strict=True))


def _plan(settings: dict[str, Any]) -> tuple[list[str], dict[str, bytes]]:
    from hdexplore.charts.study_answers import plan_answer
    from hdexplore.charts.tables import to_csv
    from hdexplore.experiments.planner import plan_samples

    plan = plan_samples(**settings)
    found = {"n": plan.n, "low": plan.low, "high": plan.high, "settings": plan.settings.to_json()}
    contents = to_csv(plan.table), _json(found)
    return [*plan_answer(plan), *plan.notes], dict(zip(_PLAN_FILES, contents, strict=True))


def _json(values: dict[str, Any]) -> bytes:
    return (json.dumps(values, indent=2) + "\n").encode()
