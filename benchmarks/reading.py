"""Times reading a CSV file beside pandas and pyarrow, in both orientations.

    python -m benchmarks.reading                  200 and 2,000 samples of 20,000 variables
    python -m benchmarks.reading --samples 200

Each side has one thread. Our time is that of `read_data`, so it includes turning and checking the
table. The exit status is 1 if a target is missed.
"""

import argparse
import sys
import tempfile
import tracemalloc
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.csv
from rich.console import Console
from rich.table import Table

import hdexplore as hd
from benchmarks.timing import median_seconds

TARGET = 1.5
"""Our time over that of the faster peer."""


def write(path: Path, n: int, p: int, decimals: int | None, turned: bool) -> None:
    """Write a response and `p` variables, with all their digits unless `decimals` is given."""
    x = np.random.default_rng(0).normal(8, 2, (n, p + 1))
    x = x if decimals is None else x.round(decimals)
    rows, columns = [f"S{i}" for i in range(n)], [*(f"g{j}" for j in range(p)), "y"]
    if turned:
        x, rows, columns = x.T, columns, rows
    with path.open("w") as file:
        print("", *columns, sep=",", file=file)
        for name, row in zip(rows, x, strict=True):
            print(name, ",".join(map(repr, row.tolist())), sep=",", file=file)


def arrow_seconds(path: Path) -> float:
    """The better of two sizes of block, as the usual one is far too small for long rows."""
    options = (
        pyarrow.csv.ReadOptions(use_threads=False, block_size=1 << bits) for bits in (20, 26)
    )
    return min(median_seconds(partial(pyarrow.csv.read_csv, path, each)) for each in options)


def peak_bytes(path: Path) -> int:
    """The most that reading allocates at once."""
    tracemalloc.start()
    hd.read_data(path, "y")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.reading", description=__doc__)
    parser.add_argument("--samples", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--variables", type=int, default=20_000)
    options = parser.parse_args()

    headings = "Samples", "Rows are", "Digits", "Ours", "pandas", "pyarrow", "Ratio", "Bytes a cell"
    table, ratios = Table(*headings, caption=f"The target is a ratio of at most {TARGET}."), []
    with tempfile.TemporaryDirectory() as folder, hd.threads(1):
        path = Path(folder, "table.csv")
        for n, turned, decimals in product(options.samples, (False, True), (3, None)):
            write(path, n, options.variables, decimals, turned)
            ours = median_seconds(partial(hd.read_data, path, "y"), compiles=True)
            peers = median_seconds(partial(pd.read_csv, path, index_col=0)), arrow_seconds(path)
            ratios.append(ours / min(peers))
            table.add_row(
                f"{n:,}",
                "variables" if turned else "samples",
                "all" if decimals is None else f"{decimals} decimals",
                *(f"{seconds:.2f} s" for seconds in (ours, *peers)),
                f"{ratios[-1]:.2f}",
                f"{peak_bytes(path) / (n * options.variables):.0f}",
            )
    Console(width=100).print(table)
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
