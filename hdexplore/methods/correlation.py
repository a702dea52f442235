"""Descriptions of how the variables are correlated. None of them looks at the response."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdexplore import work
from hdexplore.arrays import Floats, Ints, Singles
from hdexplore.data.dataset import Dataset
from hdexplore.data.design import Design, Subdesign
from hdexplore.data.neighbours import nearest_columns
from hdexplore.methods.model import column_numbers
from hdexplore.solvers.linkage import average_linkage
from hdexplore.solvers.tree import Tree

_SAMPLED = 500
_REACH, _NEIGHBOUR_CELLS = 25, 1 << 25


@dataclass(frozen=True, eq=False)
class CorrelationOverview:
    """A picture of the correlation structure that costs the same however wide the table is."""

    matrix: pd.DataFrame
    """The correlations of some of the variables, with similar or neighbouring ones adjacent."""
    nearest: Floats
    """For up to 500 evenly spread variables, the largest |r| with any other, or any neighbour."""
    chance: Floats
    """The same for as many columns of pure noise."""


def correlations(data: Dataset, variables: Sequence[str]) -> pd.DataFrame:
    """The correlations of the named variables, in the order given."""
    return _matrix(data.design.columns(column_numbers(data, variables)), list(variables))


def correlation_overview(
    data: Dataset, size: int = 150, *, progress: work.Progress | None = None
) -> CorrelationOverview:
    """Summarise the correlations. A wider table than `size` is shown by runs of ten columns.

    Of genotypes one stretch is shown, and partners are sought only among a variant's neighbours.
    """
    with work.running(progress), work.stage("Measuring correlations"):
        if data.genotypes is None:
            shown, (nearest, chance) = _clustered(data, size), _partners(data.design)
        else:
            shown, (nearest, chance) = _stretch(data, size), _neighbours(data.design)
        columns, names = data.design.columns(shown), [data.names[j] for j in shown]
        return CorrelationOverview(_matrix(columns, names), nearest.clip(0, 1), chance)


def _matrix(columns: Floats, names: list[str]) -> pd.DataFrame:
    return pd.DataFrame(np.clip(columns @ columns.T / columns.shape[1], -1, 1), names, names)


def _spread(p: int, count: int) -> Ints:
    return np.unique(np.linspace(0, p - 1, count).astype(np.int64))


def _noise(count: int, n: int) -> Singles:
    noise = np.random.default_rng(0).standard_normal((count, n), np.float32)
    noise -= noise.mean(axis=1, keepdims=True)
    noise /= noise.std(axis=1, keepdims=True)
    return noise


def _partners(design: Design) -> tuple[Floats, Floats]:
    nearest = nearest_columns(design, _spread(design.p, _SAMPLED), 1)[1].ravel()
    noise = _noise(len(nearest), design.n)
    parts = work.slices(len(noise), max(16, (1 << 22) // design.p))
    chance = [value for part in parts for value in abs(design.products(noise[part])).max(axis=1)]
    return nearest.astype(np.float64), np.array(chance, float) / design.n


def _neighbours(design: Design) -> tuple[Floats, Floats]:
    count = np.clip(_NEIGHBOUR_CELLS // (2 * _REACH * design.n), _SAMPLED // 5, _SAMPLED)
    sampled = _spread(design.p, count * (design.p > 1))
    noise = _noise(len(sampled), design.n)

    def closest(k: int) -> Singles:
        near = np.arange(max(sampled[k] - _REACH, 0), min(sampled[k] + _REACH + 1, design.p))
        columns, own = design.rough_columns(near), near == sampled[k]
        products = columns @ np.vstack([columns[own], noise[k]]).T
        return np.asarray(abs(products[~own]).max(axis=0))

    found = np.reshape(work.parallel_map(closest, range(len(sampled))), (-1, 2)).astype(np.float64)
    return found[:, 0] / design.n, found[:, 1] / design.n


def _stretch(data: Dataset, size: int) -> Ints:
    """Neighbouring variants: around the first with a true effect, or else the first of all."""
    active = () if data.truth is None else np.flatnonzero(data.truth.to_numpy())
    start = max(min(next(iter(active), 0) - size // 2, data.p - size), 0)
    return np.arange(start, min(start + size, data.p))


def _clustered(data: Dataset, size: int) -> Ints:
    shown = np.arange(data.p)
    if data.p > size:
        starts = np.linspace(0, data.p - 10, max(size // 10, 1)).astype(np.int64)
        if data.truth is not None:
            # Each of the first true variables takes the place of a run, with its neighbours.
            active = np.flatnonzero(data.truth.to_numpy())[: (len(starts) + 1) // 2]
            starts[::2][: len(active)] = np.clip(active - min(size, 10) // 2, 0, data.p - 10)
        shown = np.unique(starts[:, None] + np.arange(min(size, 10)))
    leaves = np.arange(len(shown))
    tree = Tree.from_parents(*average_linkage(Subdesign(data.design, shown), leaves), leaves)
    return np.asarray(shown[tree.order])
