"""The mean of values with unit variance that are correlated within clusters."""

import numpy as np
from scipy.special import stdtrit

from hdexplore.arrays import Floats, Seed
from hdexplore.experiments.classroom.normal import ALPHA, Values, Z, beyond
from hdexplore.experiments.classroom.outcome import Outcome, Ranges, Sweep, mean_of, share_of

CLUSTERS = 12
_REPEATS = 1000


def design_effect(size: int, correlation: Values) -> Values:
    """The factor by which the variance of the mean grows."""
    return 1 + (size - 1) * correlation


def naive_coverage(size: int, correlation: Values) -> Values:
    return 1 - beyond(Z / np.sqrt(design_effect(size, correlation)))


def run(size: int, correlation: float, rng: Seed = 0) -> Outcome:
    generator = np.random.default_rng(rng)
    shared = generator.standard_normal((_REPEATS, CLUSTERS))
    own = generator.standard_normal((size, _REPEATS, CLUSTERS)).mean(axis=0)
    n, quantile = CLUSTERS * size, stdtrit(CLUSTERS - 1, 1 - ALPHA / 2)

    def study(rho: float) -> tuple[Floats, Ranges, Ranges]:
        means = np.sqrt(rho) * shared + np.sqrt(1 - rho) * own
        centre, naive = means.mean(axis=1), Z / np.sqrt(n)
        honest = quantile * means.std(axis=1, ddof=1) / np.sqrt(CLUSTERS)
        return (
            centre,
            Ranges(centre - naive, centre + naive, 0),
            Ranges(centre - honest, centre + honest, 0),
        )

    centre, naive, honest = study(correlation)
    grid, at = np.linspace(0, 0.8, 161), np.linspace(0, 0.8, 9)
    covered = np.mean([[each.covers for each in study(rho)[1:]] for rho in at], axis=2).T
    inflation = design_effect(size, correlation)
    return Outcome(
        {
            "inflation": mean_of(n * centre**2, inflation),
            "naive": share_of(naive.covers, naive_coverage(size, correlation)),
            "honest": share_of(honest.covers, 1 - ALPHA),
        },
        _REPEATS,
        {
            "intervals": naive,
            "naive": Sweep(grid, naive_coverage(size, grid), at, covered[0]),
            "honest": Sweep(grid, np.full_like(grid, 1 - ALPHA), at, covered[1]),
            "samples": n,
            "worth": n / inflation,
        },
    )
