"""Measure what stability selection, inference after selection and sets of models promise.

Run `python -m benchmarks.selection_calibration --help` from the top of the repository.
"""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

import hdexplore as hd
from benchmarks import scenarios
from benchmarks.runs import Rows, Run, repeated, runs_parser
from benchmarks.scenarios import Cases, Draw, Scenario
from hdexplore.data.twins import find_twins
from hdexplore.methods.selection.selection_truth import (
    model_set_measures,
    post_selection_measures,
    stability_measures,
)

Measures = dict[str, float]


@cache
def _fixed_design(n: int, p: int) -> hd.Dataset:
    x = hd.simulate(n, p, 0, design="toeplitz", correlation=0.5, rng=1).values
    return hd.Dataset.from_arrays((x - x.mean(axis=0)) / x.std(axis=0), np.arange(n), groups=False)


def reference(draw: Draw, n: int = 100, p: int = 200) -> Cases:
    """One X with correlation 0.5^|j - k|, three effects of 1, and N(0, 1) errors."""
    base, truth = _fixed_design(n, p), np.zeros(p)
    truth[[0, 50, 100]] = 1
    for _ in range(5):
        y = base.values @ truth + draw.rng.standard_normal(n)
        yield "3 of size 1", base.with_response(y, truth=truth)


def proxies(draw: Draw) -> Cases:
    """The last variable has no effect, but is the sum of those that have one, plus noise."""
    x = draw.x()
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    distinct = find_twins(draw.base(x[:, :-1]).design).first
    for count in (2, 3, 5):
        truth = np.zeros(x.shape[1])
        truth[draw.rng.choice(distinct, count, replace=False)] = 0.6
        signal = x @ truth
        proxy = signal / signal.std() + 0.4 * draw.rng.standard_normal(len(x))
        base = draw.base(np.column_stack([x[:, :-1], proxy]))
        y = signal + draw.rng.standard_normal(len(x))
        yield f"proxy of {count}", base.with_response(y, truth=truth)


SCENARIOS = scenarios.SCENARIOS | {
    "reference": Scenario(reference, ("toeplitz 0.5",)),
    "reference-wide": Scenario(partial(reference, n=200, p=1000), ("toeplitz 0.5",)),
    "proxies": Scenario(proxies, ("independent", "blocks", "mice")),
    "small-models": Scenario(
        partial(scenarios.plain, signals=((2, 1), (3, 2), (3, 8), (5, 2), (5, 8))),
        ("independent", "blocks", "mice"),
    ),
    "large": Scenario(
        partial(scenarios.plain, n=1000, signals=((3, 2), (10, 2), (10, 16), (20, 2))),
        ("blocks", "mice"),
    ),
}


def stability(data: hd.Dataset, **settings: object) -> Measures:
    return stability_measures(hd.stability_selection(data, **settings))


def after_selection(data: hd.Dataset, **settings: object) -> Measures:
    return post_selection_measures(hd.post_selection(data, **settings))


def models(data: hd.Dataset, **settings: object) -> Measures:
    return model_set_measures(hd.model_confidence_set(data, **settings))


METHODS: dict[str, Callable[..., Measures]] = {
    "stability": stability,
    "stability-classic": partial(stability, method="classic"),
    "stability-r-concave": partial(stability, bound="r-concave"),
    "stability-r-concave-classic": partial(stability, bound="r-concave", method="classic"),
    "stability-0.2": partial(stability, expected_false=0.2),
    "stability-0.2-classic": partial(stability, expected_false=0.2, method="classic"),
    "stability-q10-classic": partial(stability, q=10, method="classic"),
    "split": after_selection,
    "randomised": partial(after_selection, method="randomised"),
    "polyhedral": partial(after_selection, method="polyhedral"),
    "split-known": partial(after_selection, lam=0.2),
    "randomised-known": partial(after_selection, method="randomised", lam=0.2, sigma=1.0),
    "polyhedral-known": partial(after_selection, method="polyhedral", lam=0.2, sigma=1.0),
    "models": models,
    "models-0.05": partial(models, alpha=0.05),
    "cox-battey": partial(models, method="cox-battey"),
    "cox-battey-descriptive": partial(models, method="cox-battey", fraction=1.0),
}
USUAL = (
    "stability",
    "stability-classic",
    "split",
    "randomised",
    "polyhedral",
    "models",
    "cox-battey",
)
_SHARES_OF_INTERVALS = ("covered", "naive_covered")


def measured(scenario: str, design: str, run: Run) -> Rows:
    """The measures of each method for each case on one X."""
    draw = Draw(design, run.options.data_dir, run.rng)
    for case, (signal, data) in enumerate(SCENARIOS[scenario].cases(draw)):
        for method in run.options.methods:
            row = {"method": method, "scenario": scenario, "design": design, "signal": signal}
            try:
                yield row | METHODS[method](data, rng=10 * run.number + case)
            except hd.DataError:
                yield row | {"refused": 1.0}


def summary(runs: pd.DataFrame, by: str) -> pd.DataFrame:
    """Means over the runs, but coverage is over all their intervals."""
    groups = runs.select_dtypes("number").groupby(runs[by], sort=False)
    table = groups.mean()
    for name in table.columns.intersection(_SHARES_OF_INTERVALS):
        table[name] /= table["intervals"]
    if "refused" in table:
        table["refused"] = groups["refused"].count()
    return table.assign(runs=groups.size())


def main() -> None:
    parser = runs_parser(__doc__, draws=20, seed=6765)
    add = parser.add_argument
    add("scenarios", nargs="*", default=["core"], help=f"of {', '.join(SCENARIOS)}")
    add("--methods", nargs="+", default=USUAL, choices=METHODS)
    add("--designs", nargs="+", help="only these designs")
    add("--out", type=Path, help="write every run to this CSV file")
    options = parser.parse_args()
    if unknown := set(options.scenarios) - set(SCENARIOS):
        parser.error(f"no such scenario: {', '.join(sorted(unknown))}")

    runs = pd.concat(
        repeated(f"{name} {design}", partial(measured, name, design), options)
        for name in options.scenarios
        for design in SCENARIOS[name].designs
        if design in (options.designs or [design])
    ).reset_index(drop=True)
    if options.out:
        runs.to_csv(options.out, index=False)
    for _, own in runs.groupby("method", sort=False):
        own = own.dropna(axis=1, how="all")
        views = [
            "method",
            *(by for by in ("scenario", "design", "signal") if own[by].nunique() > 1),
        ]
        table = pd.concat([summary(own, by) for by in views]).rename_axis(None)
        print(table.to_string(float_format="{:.3f}".format, na_rep=""), end="\n\n")


if __name__ == "__main__":
    main()
