"""Measure error rates and power on data with a known truth.

Run `python -m benchmarks.calibration --help` from the top of the repository.
"""

import argparse
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

import hdexplore as hd
from benchmarks import datasets
from benchmarks.scenarios import SCENARIOS, cases
from hdexplore.experiments.studies import study

LABELS = ["scenario", "design", "signal", "draw"]
HEADINGS = {
    "hierarchy": {
        "false_any": "tree false",
        "any_power": "found",
        "group_power": "located",
        "resolution": "resolution",
    },
    "intervals": {
        "false_any": "intervals false",
        "power": "power",
        "coverage": "cover active",
        "null_coverage": "cover null",
    },
}


def run_design(scenario: str, design: str, options: argparse.Namespace) -> pd.DataFrame:
    """A row for each case on each X, with the measures of both tests."""
    chosen = {"hierarchy": options.tree, "intervals": options.intervals}
    methods = {
        kind if name == "default" else f"{kind}:{name}": HEADINGS[kind]
        for kind, name in chosen.items()
        if name != "none"
    }
    draw = partial(cases, scenario, design, options.data_dir, options.seed)
    result = study(draw=draw, methods=list(methods), repeats=options.draws)
    for note in result.notes:
        print(f"{scenario}, {design}: {note}")
    rows = result.repeats.set_index(["case", "repeat"])
    parts = [
        rows[rows["method"] == method].reindex(columns=list(headings)).rename(columns=headings)
        for method, headings in methods.items()
    ]
    runs = pd.concat(parts, axis=1).reset_index(names=LABELS[2:])
    runs = runs.assign(scenario=scenario, design=design)
    return runs[[*LABELS, *runs.columns.difference(LABELS, sort=False)]]


def summary(runs: pd.DataFrame, by: Sequence[str]) -> str:
    groups = runs.drop(columns=LABELS).groupby([runs[key] for key in by], sort=False)
    table = groups.mean().assign(runs=groups.size())
    return table.to_string(float_format="{:.3f}".format, na_rep="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", help=f"of {', '.join(SCENARIOS)}; by default all")
    parser.add_argument("--draws", type=int, default=20, help="X matrices for each design")
    parser.add_argument("--designs", nargs="+", help="only these designs")
    parser.add_argument("--seed", type=int, default=4181)
    parser.add_argument("--tree", default="default", help="the hierarchical method, or none")
    parser.add_argument("--intervals", default="default", help="the interval method, or none")
    parser.add_argument("--cells", action="store_true", help="also each design by each signal")
    parser.add_argument("--out", type=Path, help="write every run to this CSV file")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="cores; by default all")
    parser.add_argument("--data-dir", type=Path, default=datasets.DEFAULT_FOLDER)
    options = parser.parse_args()
    if unknown := set(options.scenarios) - set(SCENARIOS):
        parser.error(f"no such scenario: {', '.join(sorted(unknown))}")

    everything = []
    for name in options.scenarios or SCENARIOS:
        designs = [d for d in SCENARIOS[name].designs if d in (options.designs or [d])]
        if not designs:
            continue
        with hd.threads(options.jobs):
            runs = pd.concat([run_design(name, design, options) for design in designs])
        views = [["scenario"], ["design"], ["signal"]] + [["design", "signal"]] * options.cells
        print(*(summary(runs, by) for by in views), sep="\n", end="\n\n", flush=True)
        everything.append(runs)
        if options.out:
            pd.concat(everything).to_csv(options.out, index=False)


if __name__ == "__main__":
    main()
