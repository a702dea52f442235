"""Random variables with a chosen correlation structure, each drawn in O(np) time and memory."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy.special

from hdexplore.arrays import Floats

_FACTORS = 5
_ALLELE_FREQUENCIES = 0.05, 0.5


@dataclass(frozen=True)
class RandomDesign:
    """`draw(generator, n, p, correlation, block_size)`, and its default correlation."""

    draw: Callable[[np.random.Generator, int, int, float, int], Floats]
    correlation: float
    prefix: str = "x"


def _independent(rng: np.random.Generator, n: int, p: int, _rho: float, _size: int) -> Floats:
    return rng.standard_normal((n, p))


def _chains(noise: Floats, rho: float) -> Floats:
    """Make the last axis an autoregression with unit variance, in place."""
    noise[..., 1:] *= np.sqrt(1 - rho**2)
    for j in range(1, noise.shape[-1]):
        noise[..., j] += rho * noise[..., j - 1]
    return noise


def _toeplitz(rng: np.random.Generator, n: int, p: int, rho: float, _size: int) -> Floats:
    return _chains(rng.standard_normal((p, n)).T, rho)


def _blocks(rng: np.random.Generator, n: int, p: int, rho: float, size: int) -> Floats:
    shared = np.sqrt(rho) * rng.standard_normal((n, -(-p // size)))
    x: Floats = np.sqrt(1 - rho) * rng.standard_normal((n, p))
    x += shared[:, np.arange(p) // size]
    return x


def _equicorrelated(rng: np.random.Generator, n: int, p: int, rho: float, _size: int) -> Floats:
    return _blocks(rng, n, p, rho, p)


def _factors(rng: np.random.Generator, n: int, p: int, rho: float, _size: int) -> Floats:
    """Unit noise plus five factors, which carry the share `rho` of a typical column's variance."""
    loadings = rng.normal(0, np.sqrt(rho / (1 - rho) / _FACTORS), (_FACTORS, p))
    x = rng.standard_normal((n, p))
    x += rng.standard_normal((n, _FACTORS)) @ loadings
    return x


def _genotypes(rng: np.random.Generator, n: int, p: int, rho: float, size: int) -> Floats:
    """Allele counts from two haplotypes, each a thresholded autoregression within a block.

    SNPs of a block have similar allele frequencies, as only such SNPs can be in tight linkage.
    """
    size = min(size, p)
    blocks = -(-p // size)
    frequency = rng.uniform(*_ALLELE_FREQUENCIES, (blocks, 1)) * rng.uniform(
        0.8, 1.2, (blocks, size)
    )
    threshold = scipy.special.ndtri(np.clip(frequency, *_ALLELE_FREQUENCIES))
    counts = np.zeros((n, blocks, size))
    for _haplotype in range(2):
        counts += _chains(rng.standard_normal(counts.shape), rho) < threshold
    x = counts.reshape(n, -1)[:, :p]
    # A panel holds only SNPs that vary, so one that does not gets a single different call.
    fixed = np.flatnonzero(np.ptp(x, axis=0) == 0)
    x[rng.integers(n, size=len(fixed)), fixed] = x[0, fixed] != 1
    return x


DESIGNS = {
    "independent": RandomDesign(_independent, 0.0),
    "toeplitz": RandomDesign(_toeplitz, 0.9),
    "equicorrelated": RandomDesign(_equicorrelated, 0.7),
    "blocks": RandomDesign(_blocks, 0.9),
    "factors": RandomDesign(_factors, 9 / 14),  # Loadings with a standard deviation of 0.6.
    "genotypes": RandomDesign(_genotypes, 0.95, "snp"),
}
