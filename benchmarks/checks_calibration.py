"""Measure the error rates and power of the residual tests and the networks.

Run `python -m benchmarks.checks_calibration --help` from the top of the repository.
"""

import argparse
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

import hdexplore as hd
from benchmarks import datasets, graphs
from benchmarks.scenarios import SCENARIOS, Draw
from hdexplore.data.twins import find_twins

ALPHA = 0.05
GROUP = 5
Rows = Iterator[dict[str, object]]
Cell = Callable[[np.random.Generator, argparse.Namespace], Rows]

_CORRELATED = ("blocks", "mice")
_RIGHT_MODELS = {
    "core": ("independent", "toeplitz", "blocks", "factors", "riboflavin", "mice"),
    "t3": _CORRELATED,
    "covariates-3": _CORRELATED,
    "missing-10": _CORRELATED,
    "replicates": _CORRELATED,
    "pairs": _CORRELATED,
    "tall": _CORRELATED,
    "binary-50": _CORRELATED,
    "binary-10": _CORRELATED,
}


def reference_case(rng: np.random.Generator, departure: str) -> hd.Dataset:
    """100 samples of 200 variables with correlation 0.5^|j - k|, and three effects of 1."""
    x = hd.simulate(100, 200, 0, design="toeplitz", correlation=0.5, rng=11).values
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    beta, noise = 1.0 * np.isin(np.arange(200), [0, 50, 100]), rng.standard_normal(100)
    extra = {
        "none": noise,
        "square": noise + x[:, 0] ** 2 / 2,
        "spread": noise * np.exp(x[:, 0] / 2),
    }
    y = x @ beta + extra[departure]
    return hd.Dataset.from_arrays(x, y, groups=False).with_response(y, truth=beta)


def alarms(data: hd.Dataset, rng: np.random.Generator, method: str) -> dict[str, object]:
    """Which tests reject. The group has no effect, and lies next to a variable that has one."""
    x, truth = data.design.columns(slice(None)), data.truth.to_numpy()
    anchor = rng.choice(np.flatnonzero(truth) if truth.any() else data.p)
    usable = abs(x @ x[truth != 0].T).max(axis=1, initial=0) < (1 - 1e-9) * data.n
    nearest = np.argsort(-abs(x @ x[anchor]) * usable)[:GROUP]
    table = hd.residual_tests(data, [data.names[j] for j in nearest], method=method, rng=rng).table
    return {**(table["p_value"] <= ALPHA), "any, adjusted": (table["p_adjusted"] <= ALPHA).any()}


def _reference(departure: str, rng: np.random.Generator, options: argparse.Namespace) -> Rows:
    for _ in range(5):
        data = reference_case(rng, departure)
        real = hd.residual_tests(data, data.names[:GROUP], method=options.method, rng=rng).table
        yield alarms(data, rng, options.method) | {"real group": real["p_value"]["group"] <= ALPHA}


def _right_model(
    scenario: str, design: str, rng: np.random.Generator, options: argparse.Namespace
) -> Rows:
    for _, data in SCENARIOS[scenario].cases(Draw(design, options.data_dir, rng)):
        yield alarms(data, rng, options.method)


def _network(
    function: Callable[..., hd.Network],
    make: graphs.Maker,
    rng: np.random.Generator,
    options: argparse.Namespace,
) -> Rows:
    graph = make(rng)
    data = graph.dataset(rng)
    distinct = [data.names[j] for j in find_twins(data.design).first]
    network = function(data, distinct, method=options.method)
    pairs, true = network.pairs, graph.truth(network)
    yield {
        "any false edge": (pairs["p_adjusted"][~true] <= ALPHA).any(),
        "size": (pairs["p_value"][~true] <= ALPHA).mean(),
        "power": (pairs["p_adjusted"][true] <= ALPHA).mean(),
    }


def _oracle(rng: np.random.Generator, _: argparse.Namespace) -> Rows:
    """The oracle inequality at σ = 1, with the upper bound on φ², which is the harder test."""
    data = reference_case(rng, "none")
    lam = 2 * np.sqrt(2 * np.log(2 * data.p / ALPHA) / data.n)
    miss = hd.lasso_path(data, [lam]).at(lam).reindex(data.names, fill_value=0) - data.truth
    loss = np.mean((data.values @ miss.to_numpy()) ** 2) + 2 * lam * miss.abs().sum()
    low, high = hd.design_diagnostics(data, data.truth).compatibility
    yield {"inequality holds": loss * high <= 16 * lam**2 * 3, "lower": low, "upper": high}


def parts(folder: Path) -> dict[str, dict[str, Cell]]:
    right = {
        f"{scenario} {design}": partial(_right_model, scenario, design)
        for scenario, designs in _RIGHT_MODELS.items()
        for design in designs
    }
    reference = {f"reference {d}": partial(_reference, d) for d in ("none", "square", "spread")}
    gaussian, ising = graphs.gaussian_graphs(folder), graphs.ising_graphs(folder)
    return {
        "residuals": reference | right,
        "gaussian": {k: partial(_network, hd.gaussian_network, g) for k, g in gaussian.items()},
        "ising": {k: partial(_network, hd.ising_network, g) for k, g in ising.items()},
        "oracle": {"reference": _oracle},
    }


def run_draw(name: str, cell: Cell, number: int, options: argparse.Namespace) -> list[dict]:
    rng = np.random.default_rng([options.seed, zlib.crc32(name.encode()), number])
    with hd.threads(1):
        return list(cell(rng, options))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="residuals, gaussian, ising, oracle; or all")
    parser.add_argument("--only", nargs="+", help="only the rows whose names hold one of these")
    parser.add_argument("--draws", type=int, default=40, help="X matrices for each row")
    parser.add_argument("--method", default="default", choices=["default", "classic"])
    parser.add_argument("--seed", type=int, default=4181)
    parser.add_argument("--jobs", type=int, default=-1, help="processes; by default one a core")
    parser.add_argument("--data-dir", type=Path, default=datasets.DEFAULT_FOLDER)
    options = parser.parse_args()
    known = parts(options.data_dir)
    if unknown := set(options.parts) - set(known):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")

    for part in options.parts or known:
        print(part)
        for name, cell in known[part].items():
            if options.only and not any(word in name for word in options.only):
                continue
            jobs = (joblib.delayed(run_draw)(name, cell, k, options) for k in range(options.draws))
            try:
                runs = pd.DataFrame([r for rs in joblib.Parallel(options.jobs)(jobs) for r in rs])
            except hd.DataError as refusal:
                print(f"  {name:<24}{refusal}")
            else:
                rates = ", ".join(f"{k} {v:.3f}" for k, v in runs.astype(float).mean().items())
                print(f"  {name:<24}{len(runs):>5} runs: {rates}", flush=True)


if __name__ == "__main__":
    main()
