"""Measure error rates and power on data with a known truth.

Run `python -m benchmarks.calibration --help` from the top of the repository.
"""

import argparse
import zlib
from collections.abc import Sequence
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

import hdexplore as hd
from benchmarks import datasets
from benchmarks.scenarios import SCENARIOS, Draw
from hdexplore.data.twins import find_twins
from hdexplore.methods.truth import false_findings, false_variables

ALPHA = 0.05
LOCATED = 20  # A finding of at most this many variables locates its members.


def tree_measures(data: hd.Dataset, method: str) -> dict[str, float]:
    test = hd.hierarchical_test(data, ALPHA, method=method)
    false = false_findings(test, data.truth)
    true = test.findings[~false]
    active = set(data.truth.index[data.truth != 0])
    count = len(active) or np.nan
    small = true.loc[true["size"] <= LOCATED, "variables"]
    return {
        "tree false": false.any(),
        "found": len(true) > 0 if active else np.nan,
        "located": sum(len(active.intersection(names)) for names in small) / count,
        "resolution": (1 / true["size"]).sum() / count,
    }


def interval_measures(data: hd.Dataset, method: str) -> dict[str, float]:
    """Identical columns count once, with their joint effect."""
    fit = hd.desparsified_lasso(data, level=1 - ALPHA, method=method)
    twins, scale = find_twins(data.design), data.design.scale
    joint = np.bincount(twins.set_of, data.truth * scale * twins.sign) / scale[twins.first]
    table, active = fit.table.iloc[twins.first], abs(joint) > 1e-12
    covered = (table["ci_low"] <= joint) & (joint <= table["ci_high"])
    return {
        "intervals false": false_variables(fit, data.truth, ALPHA).any(),
        "power": (table["p_adjusted"][active] <= ALPHA).mean(),
        "cover active": covered[active].mean(),
        "cover null": covered[~active].mean(),
    }


def run_draw(
    scenario: str, design: str, number: int, options: argparse.Namespace
) -> list[dict[str, object]]:
    """The measures for each case on one X."""
    seed = [options.seed, zlib.crc32(f"{scenario} {design}".encode()), number]
    draw, rows = Draw(design, options.data_dir, np.random.default_rng(seed)), []
    with hd.threads(1):
        for signal, data in SCENARIOS[scenario].cases(draw):
            row = {"scenario": scenario, "design": design, "signal": signal, "draw": number}
            if options.tree != "none":
                row |= tree_measures(data, options.tree)
            if options.intervals != "none":
                row |= interval_measures(data, options.intervals)
            rows.append(row)
    return rows


def summary(runs: pd.DataFrame, by: Sequence[str]) -> str:
    measures = runs.columns.difference(["scenario", "design", "signal", "draw"], sort=False)
    groups = runs[measures].astype(float).groupby([runs[key] for key in by], sort=False)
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
    parser.add_argument("--jobs", type=int, default=-1, help="processes; by default one a core")
    parser.add_argument("--data-dir", type=Path, default=datasets.DEFAULT_FOLDER)
    options = parser.parse_args()
    if unknown := set(options.scenarios) - set(SCENARIOS):
        parser.error(f"no such scenario: {', '.join(sorted(unknown))}")

    everything = []
    for name in options.scenarios or SCENARIOS:
        designs = [d for d in SCENARIOS[name].designs if d in (options.designs or [d])]
        found = joblib.Parallel(options.jobs)(
            joblib.delayed(run_draw)(name, design, number, options)
            for design in designs
            for number in range(options.draws)
        )
        runs = pd.DataFrame([row for rows in found for row in rows])
        if runs.empty:
            continue
        views = [["scenario"], ["design"], ["signal"]] + [["design", "signal"]] * options.cells
        print(*(summary(runs, by) for by in views), sep="\n", end="\n\n", flush=True)
        everything.append(runs)
        if options.out:
            pd.concat(everything).to_csv(options.out, index=False)


if __name__ == "__main__":
    main()
