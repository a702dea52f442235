"""Rows that are near copies of one another in many small sets, found from the variables alone.

Distances are squared, between standardised rows, in units of the mean over all pairs.
"""

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import connected_components

from hdexplore import work
from hdexplore.arrays import Floats, Ints, Singles

_FEWEST_COLUMNS, _MOST_COLUMNS = 20, 160
_LARGEST_SET, _FEWEST_SETS, _SMALLEST_SHARE = 12, 4, 0.2
# A set's members lie within _NEAR of each other. All other rows lie _GAP times as far, and _APART.
_NEAR, _GAP, _APART = 0.35, 2.0, 0.1
_PROBES = 48
_BLOCK_ROWS, _ROUNDS = 1024, 20
_EVEN, _EVEN_DISCRETE, _FEW_VALUES = 0.1, 0.5, 10


def find_replicates(values: Floats) -> Ints | None:
    """A label for each row that its near copies share, or None if few rows have any."""
    if values.shape[1] < _FEWEST_COLUMNS:
        return None
    with work.running():
        return _find(values[:, :: -(-values.shape[1] // _MOST_COLUMNS)])


def _find(values: Floats) -> Ints | None:
    n, rows = len(values), _standardised(values)
    probes = np.linspace(0, n - 1, min(n, _PROBES)).astype(np.int64)
    if len(np.unique(_copies(rows, probes)[0])) < _SMALLEST_SHARE / 2 * len(probes):
        return None

    pairs = np.hstack(
        [block[_copies(rows[block], np.arange(len(block)))] for block in _blocks(rows)]
    )
    links = scipy.sparse.csr_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(n, n))
    labels = connected_components(links.multiply(links.T), directed=False)[1].astype(np.int64)
    _, leaders, sizes = np.unique(labels, return_index=True, return_counts=True)
    sets = sizes[sizes > 1]
    many = len(sets) >= _FEWEST_SETS and sets.sum() >= _SMALLEST_SHARE * n
    if not many or sets.max() > _LARGEST_SET:
        return None
    # In few dimensions rows meet by chance, the more so with few values, as within a haplotype.
    discrete = len(np.unique(values[probes, :_FEWEST_COLUMNS])) <= _FEW_VALUES
    return labels if _evenness(rows[leaders]) > (_EVEN_DISCRETE if discrete else _EVEN) else None


def _standardised(values: Floats) -> Singles:
    centred = values.copy()
    centred -= np.einsum("ij->j", centred) / len(values)
    if np.isnan(centred[0]).any():
        centred = np.nan_to_num(values - np.nanmean(values, axis=0))
    squares = np.einsum("ij,ij->j", centred, centred) * (2 * values.shape[1] / len(values))
    rows = np.empty(values.shape, np.float32)
    np.multiply(centred, squares**-0.5, out=rows)
    return rows


def _copies(rows: Singles, chosen: Ints) -> Ints:
    """The (2, k) pairs of a chosen row and another that lies before a gap in its distances."""
    squares = np.einsum("ij,ij->i", rows, rows)
    distances = -2 * rows[chosen] @ rows.T
    distances += squares
    distances += squares[chosen, None]
    distances[np.arange(len(chosen)), chosen] = np.inf
    if distances.min() >= _NEAR:
        return np.empty((2, 0), np.int64)
    count = min(_LARGEST_SET, len(rows) // 2)
    nearest = np.sort(np.partition(distances, count)[:, :count])
    inner, outer = nearest[:, :-1], nearest[:, 1:]
    gap = (inner < _NEAR) & (outer > np.maximum(_GAP * inner, _APART))
    radius = np.where(gap, inner, -np.inf).max(axis=1, keepdims=True)
    first, second = np.divmod(np.flatnonzero(distances <= radius), len(rows))
    return np.array([chosen[first], second])


def _blocks(rows: Singles) -> list[Ints]:
    """Blocks of rows such that near copies meet in some: the leaves of random projection trees."""
    every = np.arange(len(rows))
    if len(rows) <= 4 * _BLOCK_ROWS:
        return [every]
    rng = np.random.default_rng(0)
    pending, leaves = [every] * _ROUNDS, []
    while pending:
        block = pending.pop()
        if len(block) <= _BLOCK_ROWS:
            leaves.append(block)
        else:
            along = rows[block] @ rng.standard_normal(rows.shape[1], np.float32)
            pending += np.array_split(block[np.argsort(along)], 2)
    return leaves


def _evenness(rows: Singles) -> float:
    """The median principal variance over the mean: near 0 if rows lie in few dimensions."""
    spectrum = np.linalg.svd(rows - rows.mean(axis=0), compute_uv=False) ** 2
    return float(np.median(spectrum) / spectrum.mean())
