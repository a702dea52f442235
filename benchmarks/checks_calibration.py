"""Measure the error rates and power of the residual tests and the networks.

Run `python -m benchmarks.checks_calibration --help` from the top of the repository.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy.special import betainc

import hdexplore as hd
from benchmarks import graphs
from benchmarks.runs import Cell, Rows, Run, repeated, runs_parser
from benchmarks.scenarios import SCENARIOS, Draw
from hdexplore.data.twins import find_twins
from hdexplore.methods.multiplicity import adjust

ALPHA = 0.05
GROUP = 5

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


def _reference(departure: str, run: Run) -> Rows:
    rng, method = run.rng, run.options.method
    for _ in range(5):
        data = reference_case(rng, departure)
        real = hd.residual_tests(data, data.names[:GROUP], method=method, rng=rng).table
        yield alarms(data, rng, method) | {"real group": real["p_value"]["group"] <= ALPHA}


def _right_model(scenario: str, design: str, run: Run) -> Rows:
    for _, data in SCENARIOS[scenario].cases(Draw(design, run.options.data_dir, run.rng)):
        yield alarms(data, run.rng, run.options.method)


def _network(function: Callable[..., hd.Network], make: graphs.Maker, run: Run) -> Rows:
    graph = make(run.rng)
    data = graph.dataset(run.rng)
    distinct = [data.names[j] for j in find_twins(data.design).first]
    network = function(data, distinct, method=run.options.method)
    pairs, true = network.pairs, graph.truth(network)
    yield {
        "any false edge": (pairs["p_adjusted"][~true] <= ALPHA).any(),
        "size": (pairs["p_value"][~true] <= ALPHA).mean(),
        "power": (pairs["p_adjusted"][true] <= ALPHA).mean(),
    }


def _told_neighbours(make: graphs.Maker, run: Run) -> Rows:
    """The network's power, and that of exact t tests given the true neighbours of both ends."""
    graph = make(run.rng)
    network = hd.gaussian_network(graph.dataset(run.rng), method=run.options.method)
    true = network.pairs[graph.truth(network)]
    ends = true[["source", "target"]].map(network.nodes.index).to_numpy()
    p_values = []
    for pair in ends:
        controls = np.setdiff1d(ends[np.isin(ends, pair).any(axis=1)], pair)
        inverse = np.linalg.inv(np.cov(graph.x[:, [*pair, *controls]].T))
        left = 1 - inverse[0, 1] ** 2 / (inverse[0, 0] * inverse[1, 1])
        p_values.append(betainc((len(graph.x) - len(controls) - 2) / 2, 0.5, left))
    told = adjust(np.array(p_values), network.family, "holm")
    yield {"power": (true["p_adjusted"] <= ALPHA).mean(), "if told": (told <= ALPHA).mean()}


def _oracle(run: Run) -> Rows:
    """The oracle inequality at σ = 1, with the upper bound on φ², which is the harder test."""
    data = reference_case(run.rng, "none")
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
        "told": {k: partial(_told_neighbours, gaussian[k]) for k in ("chain-0.9", "hubs")},
        "oracle": {"reference": _oracle},
    }


def main() -> None:
    parser = runs_parser(__doc__, draws=40, seed=4181)
    parser.add_argument("parts", nargs="*", help="residuals, gaussian, ising, told, oracle; or all")
    parser.add_argument("--only", nargs="+", help="only the rows whose names hold one of these")
    parser.add_argument("--method", default="default", choices=["default", "classic"])
    options = parser.parse_args()
    known = parts(options.data_dir)
    if unknown := set(options.parts) - set(known):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")

    for part in options.parts or known:
        print(part)
        for name, cell in known[part].items():
            if options.only and not any(word in name for word in options.only):
                continue
            try:
                runs = repeated(name, cell, options)
            except hd.DataError as refusal:
                print(f"  {name:<24}{refusal}")
            else:
                rates = ", ".join(f"{k} {v:.3f}" for k, v in runs.astype(float).mean().items())
                print(f"  {name:<24}{len(runs):>5} runs: {rates}", flush=True)


if __name__ == "__main__":
    main()
