"""Repeat one row of a calibration on seeds of its own, in as many processes as are allowed."""

import argparse
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

import hdexplore as hd
from benchmarks import datasets


@dataclass(frozen=True)
class Run:
    number: int
    rng: np.random.Generator
    options: argparse.Namespace


Rows = Iterator[dict[str, object]]
Cell = Callable[[Run], Rows]


def runs_parser(description: str | None, *, draws: int, seed: int) -> argparse.ArgumentParser:
    """With the options that `repeated` and the scenarios need."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--draws", type=int, default=draws, help="X matrices for each design")
    parser.add_argument("--seed", type=int, default=seed)
    parser.add_argument("--jobs", type=int, default=-1, help="processes; by default one a core")
    parser.add_argument("--data-dir", type=Path, default=datasets.DEFAULT_FOLDER)
    return parser


def repeated(name: str, cell: Cell, options: argparse.Namespace) -> pd.DataFrame:
    """The rows of every draw. They depend on the seed and the name, not on what else is run."""

    def rows(number: int) -> list[dict[str, object]]:
        rng = np.random.default_rng([options.seed, zlib.crc32(name.encode()), number])
        with hd.threads(1):
            return list(cell(Run(number, rng, options)))

    found = joblib.Parallel(options.jobs)(map(joblib.delayed(rows), range(options.draws)))
    return pd.DataFrame([row for some in found for row in some])
