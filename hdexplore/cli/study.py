"""`hdexplore study`: repeat a simulation, or find the samples that a wanted power takes."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from hdexplore.cli.options import GENERAL, READING, Panel, given, names, with_suffix
from hdexplore.cli.terminal import bar, say
from hdexplore.errors import DataError
from hdexplore.importing import lasting

_STUDY_FILES = ("summary.csv", "repeats.csv", "study.json")
_PLAN_FILES = ("plan.csv", "plan.json")
SIMULATION, STUDY, PLANNER = Panel("Simulation", "NUMBER"), Panel("Study"), Panel("Planner")


def study(
    file: Annotated[
        Path | None, Argument(help="Simulate on the variables of this file.", metavar="FILE")
    ] = None,
    out: Annotated[Path | None, GENERAL("A folder for the tables.", "DIR")] = None,
    overwrite: Annotated[
        bool, GENERAL.flag("--overwrite", "Replace the results already in the folder.")
    ] = False,
    scheduler: Annotated[
        str | None, GENERAL("Work on the Dask cluster at this address.", "ADDRESS")
    ] = None,
    n: Annotated[int | None, SIMULATION("Samples.", default="100, or those of FILE")] = None,
    p: Annotated[int | None, SIMULATION("Variables.", default="500")] = None,
    active: Annotated[int | None, SIMULATION("Variables with an effect.", default="3")] = None,
    design: Annotated[
        str | None,
        SIMULATION(
            "independent, toeplitz, equicorrelated, blocks, factors or genotypes.",
            "NAME",
            "toeplitz",
        ),
    ] = None,
    correlation: Annotated[
        float | None, SIMULATION("From 0 to below 1.", default="by design")
    ] = None,
    block_size: Annotated[int | None, SIMULATION("Variables in a block.", default="10")] = None,
    snr: Annotated[float | None, SIMULATION("Variance of signal over noise.", default="4")] = None,
    noise: Annotated[str | None, SIMULATION("gaussian, t3 or unequal.", "NAME", "gaussian")] = None,
    family: Annotated[
        str | None, SIMULATION("gaussian, binomial or cox.", "NAME", "gaussian")
    ] = None,
    cases: Annotated[float | None, SIMULATION("The share of cases.", default="0.5")] = None,
    censored: Annotated[
        float | None, SIMULATION("The share of censored times.", default="0.3")
    ] = None,
    methods: Annotated[
        list[str] | None, STUDY("What to run.", "A,B", "hierarchy,intervals,lasso")
    ] = None,
    repeats: Annotated[int | None, STUDY("How many.", "NUMBER", "200")] = None,
    vary: Annotated[list[str] | None, STUDY("Sweep a setting; up to two.", "n=50,100")] = None,
    new_x: Annotated[bool, STUDY.flag("--new-x", "Draw X anew for each repeat.")] = False,
    alpha: Annotated[float | None, STUDY("The error rate.", "SHARE", "0.05")] = None,
    seed: Annotated[int | None, STUDY("Of all draws.", "NUMBER", "0")] = None,
    power: Annotated[
        float | None, PLANNER("Find the n that gives this power.", metavar="SHARE")
    ] = None,
    find: Annotated[str | None, PLANNER("group or variable.", default="group")] = None,
    max_n: Annotated[int | None, PLANNER("The most to try.", "NUMBER", "2000")] = None,
    response: Annotated[str | None, READING("The column that is no variable.")] = None,
    phenotypes: Annotated[Path | None, READING("A sample sheet.", metavar="FILE")] = None,
    covariates: Annotated[list[str] | None, READING("Columns to allow for.", metavar="A,B")] = None,
) -> None:
    """Repeat a simulation and measure the methods, or plan the samples for a wanted --power."""
    with lasting():
        from hdexplore import work
        from hdexplore.cli.places import check_out
        from hdexplore.cli.spelling import as_options
        from hdexplore.data import read_data
        from hdexplore.report.saving import save

    reading = given(response=response, phenotypes=phenotypes, covariates=names(covariates))
    settings = given(
        n=n, p=p, active=active, design=design, correlation=correlation, block_size=block_size,
        snr=snr, noise=noise, family=family, cases=cases, censored=censored, repeats=repeats,
        alpha=alpha, rng=seed,
        scheduler=scheduler,
    )  # fmt: skip
    of_study = given(methods=names(methods), vary=_sweep(vary), new_x=new_x or None)
    of_plan = given(power=power, find=find, max_n=max_n)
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
        check_out(out, written, [file, phenotypes], overwrite=overwrite)
    with bar() as progress, work.running(progress):
        if file:
            with as_options(), work.stage("Reading the data", 0, 0):
                settings["design"] = read_data(with_suffix(file), **reading)
        if of_plan:
            method = {"method": of_study["methods"][0]} if of_study else {}
            lines, files = _plan(settings | of_plan | method)
        else:
            lines, files = _study(settings | of_study)
    say(lines)
    if out:
        save(files, out, overwrite=overwrite)
        say([f"Wrote {', '.join(files)} to {out}"])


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
