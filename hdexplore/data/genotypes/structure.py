"""Ancestry and relatives, found from the genotypes alone.

Either one makes samples resemble each other at every locus, and often in the response too. Left
alone, that resemblance would be reported as an effect of some variant.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from hdexplore import work
from hdexplore.arrays import Floats, Ints, Singles
from hdexplore.data.design import Design
from hdexplore.data.wording import counted

MOST_COMPONENTS = 10

_FEWEST_VARIANTS = 200
_COMPONENT_CELLS, _KINSHIP_VARIANTS = 1 << 26, 4096
_MOST_VARIANTS = 20_000
_COMMON = 0.25  # a standard deviation, which an allele frequency of 3% gives
_SPARE, _ITERATIONS = 6, 4
_STRETCHES = 20
_SECOND_DEGREE = 0.177  # a correlation midway between second and third degree, on the log scale
_FEWEST_FAMILIES, _LARGEST_FAMILY = 30, 0.1


@dataclass(frozen=True, eq=False)
class Structure:
    """What the genotypes say about the samples.

    Attributes:
        components: The principal components that are ancestry: a column each, of variance 1.
        candidates: All the leading components, for those who choose their own number.
        families: If close relatives form separate families, the family of each sample.
        mixed: Whether resemblance remains that components and families do not describe.
        notes: Sentences on relatives, or on finding nothing.
    """

    components: Floats
    candidates: Floats
    families: Ints | None
    mixed: bool
    notes: tuple[str, ...]


def spread_variants(design: Design, order: Ints, count: int) -> Ints:
    """At most `count` variants, common if there are enough, at even steps along the genome."""
    common = order[design.scale[order] > _COMMON]
    pool = common if len(common) >= _FEWEST_VARIANTS else order
    return pool[np.linspace(0, len(pool) - 1, min(count, len(pool))).astype(np.int64)]


def find_structure(design: Design, order: Ints) -> Structure:
    """`order` lists the columns along the genome."""
    n = design.n
    wanted = int(np.clip(_COMPONENT_CELLS // n, _KINSHIP_VARIANTS, _MOST_VARIANTS))
    x = design.rough_columns(spread_variants(design, order, wanted))
    most = min(MOST_COMPONENTS, n // 10, len(x) - 1)
    if len(x) < _FEWEST_VARIANTS:
        note = "There are too few variants to detect ancestry or relatives."
        candidates = _standard(_leading(x, most))
        return Structure(candidates[:, :0], candidates, None, False, (note,))

    halves = x[: len(x) // 2], x[len(x) // 2 :]
    starts = work.parallel_map(lambda half: _leading(half, most + 1), halves, quiet=True)
    count = max(_replicated(starts[0], halves[1]), _replicated(starts[1], halves[0]))
    basis = _leading(x, most, np.vstack(starts), 2)
    used = basis[:count]
    x = x[:: max(len(x) // _KINSHIP_VARIANTS, 1)]
    family = _families(x - (x @ used.T) @ used)

    sizes = np.bincount(family)
    related = int(sizes[sizes > 1].sum())
    apart = len(sizes) >= _FEWEST_FAMILIES and sizes.max() <= _LARGEST_FAMILY * n
    mixed = bool(count > most or (related and not apart))
    notes = []
    if related:
        notes.append(f"{counted(related, 'sample')} of {n:,} have a close relative among them.")
    if mixed:
        notes.append("Samples are related throughout, which the tests allow for by a mixed model.")
    if not count and not related:
        notes.append("The genotypes show no population structure and no close relatives.")
    families = family if related and apart else None
    return Structure(_standard(used), _standard(basis), families, mixed, tuple(notes))


def _leading(
    x: Singles, count: int, start: Singles | None = None, iterations: int = _ITERATIONS
) -> Singles:
    """Orthonormal rows for the leading components of the samples, by subspace iteration."""
    size = (min(count + _SPARE, *x.shape), x.shape[1])
    basis = np.random.default_rng(0).normal(size=size) if start is None else start
    for _ in range(iterations):
        work.report(0)
        loadings = x @ np.linalg.qr(basis.T)[0].astype(np.float32)
        basis = loadings.T @ x
    return np.asarray(np.linalg.svd(basis, full_matrices=False)[2][:count], np.float32)


def _replicated(basis: Singles, x: Singles) -> int:
    """How many components, found in one half of the genome, it takes to hold all that are real.

    A real one stands out in the other half too. One that follows a block of linkage does not.
    """
    stretches = np.array_split(np.square(x @ basis.T), _STRETCHES)
    variances = np.array([stretch.mean(axis=0) for stretch in stretches])
    lowest = variances.mean(axis=0) - 4 * variances.std(axis=0) / np.sqrt(_STRETCHES)
    return int(np.max(np.flatnonzero(lowest > 1.1), initial=-1)) + 1


def _standard(basis: Singles) -> Floats:
    """As columns of variance 1, each with its largest value positive."""
    columns = basis.T.astype(np.float64) * np.sqrt(basis.shape[1])
    return np.asarray(columns * np.sign(columns.max(axis=0) + columns.min(axis=0) + 1e-300))


def _families(x: Singles) -> Ints:
    """Join samples that correlate as close relatives do, and more than chance allows."""
    n = x.shape[1]
    rows = np.ascontiguousarray(x.T)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-30
    some = rows[:: -(-n // 400)]
    noise = 1.4826 * np.median(abs(some @ some.T))
    least = max(_SECOND_DEGREE, noise * (np.sqrt(4 * np.log(n)) + 0.5))

    def close(part: slice) -> Ints:
        return np.argwhere(rows[part] @ rows[part.start :].T > least) + part.start

    pairs = np.concatenate(work.parallel_map(close, work.slices(n, 512), quiet=True))
    graph = coo_array((np.ones(len(pairs), np.bool_), pairs.T), shape=(n, n))
    return pd.factorize(connected_components(graph, directed=False)[1])[0].astype(np.int64)
