"""Time the public functions on simulated shapes that no target names, to find what is slowest.

The path and cross-validation run beside glmnet. Each side has one thread, and no result is reused.
"""

import argparse
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import product

import pandas as pd

import hdexplore as hd
from benchmarks.datasets import Arrays
from benchmarks.peers import time_peer
from benchmarks.timing import median_seconds

SHAPES = ("30x50", "500x60", "60x50000", "5000x2000", "1000x20000")
KINDS = {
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
PEERS = {"path": "glmnet", "cv": "cv.glmnet"}
_QUICK = 0.2  # seconds, below which a job is repeated


def seconds(job: str, arrays: Arrays) -> float:
    """NaN if the method refuses the data."""
    begun = time.perf_counter()
    try:
        JOBS[job](arrays.dataset())
    except hd.DataError:
        return float("nan")
    once = time.perf_counter() - begun
    return once if once > _QUICK else median_seconds(lambda: JOBS[job](arrays.dataset()))


def simulated(shape: str, kind: str, seed: int) -> Arrays:
    n, p = map(int, shape.split("x"))
    data = hd.simulate(n, p, rng=seed, **KINDS[kind])
    return Arrays(data.to_frame().to_numpy(), data.y, data.covariates.to_numpy(), data.names)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"of {', '.join(JOBS)}; by default all")
    parser.add_argument("--shapes", nargs="+", default=SHAPES, help="such as 500x60")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    jobs, rows = options.jobs or list(JOBS), {}
    with hd.threads(1):
        for kind, job in product(KINDS, jobs):  # This compiles the kernels.
            with suppress(hd.DataError):
                JOBS[job](simulated("60x80", kind, 0).dataset())
        for shape in options.shapes:
            for kind in KINDS:
                arrays = simulated(shape, kind, options.seed)
                row = rows[shape, kind] = {job: seconds(job, arrays) for job in jobs}
                for job in () if options.no_peers else PEERS.keys() & row.keys():
                    if peer := time_peer(PEERS[job], arrays, sys.executable):
                        row[f"{PEERS[job]} / ours"] = peer.seconds / row[job]
                print(shape, kind, *(f"{k} {v:.3g};" for k, v in row.items()), flush=True)
    print(pd.DataFrame(rows).T.to_string(float_format="{:.3g}".format, na_rep="refused"))


if __name__ == "__main__":
    main()
