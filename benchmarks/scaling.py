"""How the time and the peak memory of each job grow with ten times n, and with ten times p.

Times are CPU seconds on one thread. Memory is the most that the job holds at once, its
standardised copy of the table included. A network takes one variable in twenty as its nodes.
"""

import argparse
import time
import timeit
import tracemalloc
from functools import partial

import hdexplore as hd
from benchmarks import shapes
from benchmarks.datasets import Arrays

JOBS = shapes.JOBS | {
    "marginal": hd.marginal_scan,
    "network": lambda data: hd.gaussian_network(data, data.names[: max(data.p // 20, 2)]),
    "classic": partial(hd.desparsified_lasso, method="classic"),
    "bootstrap": partial(hd.desparsified_lasso, method="wild-bootstrap", draws=199),
    "ridge-projection": partial(hd.desparsified_lasso, method="ridge-projection"),
    "splitting": partial(hd.desparsified_lasso, method="multi-split", draws=10),
}


def cost(job: str, arrays: Arrays) -> tuple[float, float]:
    """Seconds and megabytes, from separate runs, as tracing slows Python down."""

    def run() -> None:
        JOBS[job](arrays.dataset())

    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    runs, seconds = timeit.Timer(run, timer=time.process_time).autorange()
    return seconds / runs, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"of {', '.join(JOBS)}; by default all")
    parser.add_argument("--shape", default="100x1000", help="the usual size")
    parser.add_argument("--kind", default="strong, dense", choices=shapes.KINDS)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(JOBS):
        parser.error(f"no such job: {', '.join(sorted(unknown))}")
    n, p = map(int, options.shape.split("x"))
    sizes = f"{n}x{p}", f"{10 * n}x{p}", f"{n}x{10 * p}"
    usual, *larger = (shapes.simulated(size, options.kind, options.seed) for size in sizes)
    print(f"{'':<16}{sizes[0]:>20}", *(f"{size:>34}" for size in sizes[1:]), sep="")
    for job in options.jobs or JOBS:
        with hd.threads(1):
            try:
                JOBS[job](usual.dataset())  # This loads the kernels.
                (seconds, peak), *grown = (cost(job, arrays) for arrays in (usual, *larger))
            except hd.DataError as refusal:
                print(f"{job:<16}{refusal}")
                continue
        cells = (f"{s:9.2f} s {s / seconds:5.1f}x{m:6.0f} MB {m / peak:5.1f}x" for s, m in grown)
        print(f"{job:<16}{seconds:9.3f} s{peak:6.1f} MB", *cells, sep="", flush=True)


if __name__ == "__main__":
    main()
