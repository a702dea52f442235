"""Time the public functions on simulated shapes that no target names, to find what is slowest.

The path and cross-validation run beside their peers. Each side has one thread and the same grid of
λ, and no result is reused. The exit status is 1 if a peer is faster, or a second thread adds too
little.
"""

import argparse
import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from typing import Any

import pandas as pd

import hdexplore as hd
from benchmarks.datasets import Arrays
from benchmarks.peers import LEAST_LIMIT, time_peer
from benchmarks.timing import SPEED_UP, median_seconds

SHAPES = ("30x50", "500x60", "60x50000", "5000x2000", "1000x20000")
KINDS: dict[str, dict[str, Any]] = {
    "weak, sparse": {"correlation": 0.2, "active": 3},
    "strong, dense": {"correlation": 0.9, "active": 25},
    "strong, binary": {"correlation": 0.9, "active": 3, "family": "binomial"},
}
JOBS: dict[str, Callable[[hd.Dataset], object]] = {
    "path": hd.lasso_path,
    "cv": hd.cross_validate,
    "intervals": hd.desparsified_lasso,
    "hierarchy": hd.hierarchical_test,
    "stability": hd.stability_selection,
    "post-selection": hd.post_selection,
    "models": hd.model_confidence_set,
    "residuals": hd.residual_tests,
    "diagnostics": hd.design_diagnostics,
}
PEERS = {"path": ("glmnet", "adelie", "celer", "scikit-learn"), "cv": ("cv.glmnet",)}
_QUICK = 0.2  # seconds, below which a job is repeated
_LONG = 1.0  # seconds, above which a job is tried on two threads

Remark = tuple[str, bool]
"""Something measured, and whether it is good enough."""


def seconds(job: str, arrays: Arrays) -> float:
    """NaN if the method refuses the data. A job that has peers is timed by their rule."""

    def run() -> None:
        JOBS[job](arrays.dataset())

    if job in PEERS:
        return median_seconds(run)
    begun = time.perf_counter()
    try:
        run()
    except hd.DataError:
        return float("nan")
    once = time.perf_counter() - begun
    return once if once > _QUICK else median_seconds(run)


def beside_peers(job: str, arrays: Arrays, ours: float, python: str) -> Iterator[Remark]:
    """Each peer's time over ours. One that is long, and over twice ours, is stopped."""
    for name in PEERS.get(job, ()):
        if peer := time_peer(name, arrays, python, LEAST_LIMIT + 2 * math.ceil(ours)):
            text = f"{name} {'over ' * peer.stopped}{peer.seconds / ours:.1f}x"
            if peer.levels:
                text += f" ({peer.levels:.0f} λ, optimal to {peer.breach:.1g} of λ)"
            yield text, peer.seconds >= ours


def on_two_threads(job: str, arrays: Arrays, one: float) -> Remark:
    """The gain. A path is a single chain of fits, and so has no target."""
    with hd.threads(2):
        gain = one / seconds(job, arrays)
    return f"two threads {gain:.2f}x", gain >= SPEED_UP or job == "path"


def simulated(shape: str, kind: str, seed: int) -> Arrays:
    n, p = map(int, shape.split("x"))
    data = hd.simulate(n, p, rng=seed, **KINDS[kind])
    return Arrays(data.to_frame().to_numpy(), data.y, data.covariates.to_numpy(), data.names)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.shapes", description=__doc__)
    add = parser.add_argument
    add("jobs", nargs="*", help=f"of {', '.join(JOBS)}; by default all")
    add("--shapes", nargs="+", default=SHAPES, help="such as 500x60")
    add("--kinds", nargs="+", choices=KINDS, default=KINDS, help="by default all")
    add("--seed", type=int, default=0)
    add("--no-peers", action="store_true")
    add("--python", default=sys.executable, help="the interpreter that has the Python peers")
    add("--threads", action="store_true", help="also time each job of over a second on two threads")
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(JOBS):
        parser.error(f"no job is called {', '.join(unknown)}; choose from {', '.join(JOBS)}")
    return options


def main() -> int:
    options = _options()
    jobs, all_met = options.jobs or list(JOBS), True
    table: dict[tuple[str, str], dict[str, float]] = {}
    for shape, kind, job in product(("60x80", "60x200"), options.kinds, jobs):
        with suppress(hd.DataError):  # This compiles the kernels.
            JOBS[job](simulated(shape, kind, 0).dataset())
    for shape, kind in product(options.shapes, options.kinds):
        arrays, row = simulated(shape, kind, options.seed), table.setdefault((shape, kind), {})
        for job in jobs:
            with hd.threads(1):
                row[job] = ours = seconds(job, arrays)
            remarks = [] if options.no_peers else [*beside_peers(job, arrays, ours, options.python)]
            if options.threads and ours > _LONG:
                remarks.append(on_two_threads(job, arrays, ours))
            all_met &= all(met for _, met in remarks)
            said = (text if met else f"{text} MISSED" for text, met in remarks)
            print(f"{shape} {kind}: {job} {ours:.3g} s", *said, sep="; ", flush=True)
    print(pd.DataFrame(table).T.to_string(float_format="{:.3g}".format, na_rep="refused"))
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
