"""Ancestry and relatives, found from the genotypes alone.

Either one makes samples resemble each other at every locus, and often in the response too. Left
alone, that resemblance would be reported as an effect of some variant.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from hdexplore import work
from hdexplore.arrays import Floats, Ints, Singles
from hdexplore.data.design import Design
from hdexplore.data.wording import counted

MOST_COMPONENTS = 32
COMMON = 0.25  # a standard deviation, which an allele frequency of 3% gives

_BESIDE_MIXED_MODEL = 10
_FEWEST_VARIANTS, _FEW_VARIANTS, _MANY_VARIANTS = 60, 400, 2000
_COMPONENT_CELLS, _KINSHIP_VARIANTS = 1 << 25, 4096
_MOST_VARIANTS = 20_000
_SPARE, _ITERATIONS = 6, 4
_STRETCHES = 20
_SECOND_DEGREE = 0.177  # a correlation midway between second and third degree, on the log scale
_FEWEST_FAMILIES, _LARGEST_FAMILY = 30, 0.1
_MANY_RELATIVES = 0.25


@dataclass(frozen=True, eq=False)
class Structure:
    """What the genotypes say about the samples.

    Attributes:
        components: The principal components that are ancestry: a column each, of variance 1.
        candidates: All the leading components, for those who choose their own number.
        families: If close relatives form separate families, the family of each sample.
        mixed: Whether resemblance is so widespread that it takes a mixed model.
        notes: Sentences on relatives, or on finding nothing.
    """

    components: Floats
    candidates: Floats
    families: Ints | None
    mixed: bool
    notes: tuple[str, ...]


def spread(columns: Ints, count: int) -> Ints:
    """At most `count` of the columns, at even steps."""
    return columns[np.linspace(0, len(columns) - 1, min(count, len(columns))).astype(np.int64)]


def find_structure(design: Design, markers: Ints) -> Structure:
    """`markers` are columns in little linkage, in their order along the genome."""
    n, most = design.n, min(MOST_COMPONENTS, design.n // 10, design.p - 1)
    wanted = int(np.clip(_COMPONENT_CELLS // n, _KINSHIP_VARIANTS, _MOST_VARIANTS))
    if len(markers) < _FEWEST_VARIANTS:
        note = "There are too few independent variants to detect ancestry or relatives."
        x = design.rough_columns(spread(np.arange(design.p), wanted))
        candidates = _standard(_leading(x, most))
        unknown = len(markers) > 0 and design.p > _MANY_VARIANTS
        return Structure(candidates[:, :0], candidates, None, unknown, (note,))

    x = design.rough_columns(spread(markers, wanted))
    halves, few = (
        (x[: len(x) // 2], x[len(x) // 2 :]),
        x[:: max(round(len(x) / _KINSHIP_VARIANTS), 1)],
    )
    starts = work.parallel_map(lambda half: _leading(half, most + 1), halves, quiet=True)
    basis, family = _leading(x, most, np.vstack(starts), 2), _families(few)
    # Ancestry makes strangers look related, and families make components, so each is judged twice.
    independent = family if _apart(family) else np.arange(n)
    count = max(map(_replicated, starts, halves[::-1], (independent, independent)))
    # Where components never end, no number of them will do, and more would absorb real effects.
    endless = count > most
    count = min(_BESIDE_MIXED_MODEL, most) if endless else count
    if count:
        family = _families(few - (few @ basis[:count].T) @ basis[:count])
    sizes, apart = np.bincount(family), _apart(family)
    related = int(sizes[sizes > 1].sum())
    mixed = bool(endless or related > _MANY_RELATIVES * n or (related and not apart))
    notes = []
    if related:
        notes.append(f"{counted(related, 'sample')} of {n:,} have a close relative among them.")
    if mixed:
        notes.append("Samples are related throughout, which the tests allow for by a mixed model.")
    if not count and not related:
        notes.append("The genotypes show no population structure and no close relatives.")
    families = family if related and apart else None
    return Structure(_standard(basis[:count]), _standard(basis), families, mixed, tuple(notes))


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


def _replicated(basis: Singles, x: Singles, family: Ints) -> int:
    """How many components, found in one half of the genome, it takes to hold all that are real.

    A real one stands out in the other half too. One that follows a block of linkage does not,
    and one that follows a family stands out no more than its families do one by one.
    """
    stretches = np.array_split(np.square(x @ basis.T) / _by_family(basis, x, family), _STRETCHES)
    variances = np.array([stretch.mean(axis=0) for stretch in stretches])
    lowest = variances.mean(axis=0) - 3 * variances.std(axis=0) / np.sqrt(_STRETCHES)
    real = np.flatnonzero(lowest > 1.05)
    # A lone one far down the list is chance.
    return int(np.max(real[real <= 2 * np.arange(len(real)) + 2], initial=-1)) + 1


def _by_family(basis: Singles, x: Singles, family: Ints) -> Floats:
    """The variance of each component, were the families independent."""
    if family.max() + 1 == len(family):
        return np.ones(len(basis))
    some, everyone = x[:: -(-len(x) // _FEW_VARIANTS)].T, np.arange(len(family))
    sums = (csr_array((row, (family, everyone))) @ some for row in basis)
    return np.array([np.square(by_family).sum() / some.shape[1] for by_family in sums])


def _standard(basis: Singles) -> Floats:
    """As columns of variance 1, each with its largest value positive."""
    columns = basis.T.astype(np.float64) * np.sqrt(basis.shape[1])
    return np.asarray(columns * np.sign(columns.max(axis=0) + columns.min(axis=0) + 1e-300))


def _apart(family: Ints) -> bool:
    """Whether the families are many and small enough to serve as independent units."""
    sizes = np.bincount(family)
    return bool(len(sizes) >= _FEWEST_FAMILIES and sizes.max() <= _LARGEST_FAMILY * len(family))


def _families(x: Singles) -> Ints:
    """Join samples that correlate as close relatives do, and more than chance allows."""
    n = x.shape[1]
    rows = (x / (np.linalg.norm(x, axis=0) + np.float32(1e-30))).T
    some = rows[:: -(-n // 400)]
    noise = 1.4826 * np.median(abs(some @ some.T))
    least = max(_SECOND_DEGREE, noise * (np.sqrt(4 * np.log(n)) + 0.5))

    def close(part: slice) -> Ints:
        """Links that join what these rows join. There may be far more pairs than that takes."""
        pairs = np.argwhere(rows[part] @ rows[part.start :].T > least) + part.start
        return pairs if len(pairs) <= n else np.column_stack([np.arange(n), _firsts(pairs, n)])

    pairs = np.concatenate(work.parallel_map(close, work.slices(n, 512), quiet=True))
    return pd.factorize(_firsts(pairs, n))[0].astype(np.int64)


def _firsts(pairs: Ints, n: int) -> Ints:
    """For each sample, the first of those that the pairs connect it to."""
    graph = coo_array((np.ones(len(pairs), np.bool_), pairs.T), shape=(n, n))
    labels = connected_components(graph, directed=False)[1]
    return np.asarray(np.unique(labels, return_index=True)[1][labels])
