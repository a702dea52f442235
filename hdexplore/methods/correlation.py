"""Descriptions of how the variables are correlated. None of them looks at the response."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdexplore import work
from hdexplore.arrays import Floats
from hdexplore.data.dataset import Dataset
from hdexplore.data.design import Subdesign
from hdexplore.data.neighbours import nearest_columns
from hdexplore.methods.model import column_numbers
from hdexplore.solvers.linkage import average_linkage
from hdexplore.solvers.tree import Tree

_SAMPLED = 500


@dataclass(frozen=True, eq=False)
class CorrelationOverview:
    """A picture of the correlation structure that costs the same however wide the table is."""

    matrix: pd.DataFrame
    """The correlations of some of the variables, with similar ones side by side."""
    nearest: Floats
    """For up to 500 evenly spread variables, the largest |r| with any other."""
    chance: Floats
    """The same for as many columns of pure noise."""


def correlations(data: Dataset, variables: Sequence[str]) -> pd.DataFrame:
    """The correlations of the named variables, in the order given."""
    columns = data.design.columns(column_numbers(data, variables))
    names = list(variables)
    return pd.DataFrame(np.clip(columns @ columns.T / data.n, -1, 1), names, names)


def correlation_overview(
    data: Dataset, size: int = 150, *, progress: work.Progress | None = None
) -> CorrelationOverview:
    """Summarise the correlations. A wider table than `size` is shown by runs of ten columns."""
    with work.running(progress), work.stage("Measuring correlations"):
        design = data.design
        sampled = np.unique(np.linspace(0, data.p - 1, _SAMPLED).astype(np.int64))
        nearest = nearest_columns(design, sampled, 1)[1].ravel().astype(np.float64)
        noise = np.random.default_rng(0).standard_normal((len(nearest), data.n), np.float32)
        noise -= noise.mean(axis=1, keepdims=True)
        noise /= noise.std(axis=1, keepdims=True)
        parts = work.slices(len(noise), max(16, (1 << 22) // data.p))
        chance = [
            value for part in parts for value in abs(design.products(noise[part])).max(axis=1)
        ]

        shown = np.arange(data.p)
        if data.p > size:
            starts = np.linspace(0, data.p - 10, max(size // 10, 1)).astype(np.int64)
            if data.truth is not None:
                # Each of the first true variables takes the place of a run, with its neighbours.
                active = np.flatnonzero(data.truth.to_numpy())[: (len(starts) + 1) // 2]
                starts[::2][: len(active)] = np.clip(active - min(size, 10) // 2, 0, data.p - 10)
            shown = np.unique(starts[:, None] + np.arange(min(size, 10)))
        leaves = np.arange(len(shown))
        tree = Tree.from_parents(*average_linkage(Subdesign(design, shown), leaves), leaves)
        matrix = correlations(data, [data.names[j] for j in shown[tree.order]])
        return CorrelationOverview(matrix, nearest.clip(0, 1), np.array(chance, float) / data.n)
