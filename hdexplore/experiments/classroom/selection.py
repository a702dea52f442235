"""Ordinary tests of the variables that the Lasso picks from pure noise.

The variables are orthogonal, so the first k to enter are those with the k smallest p-values.
"""

import numpy as np
from scipy.special import bdtrc

from hdexplore.arrays import Floats, Seed
from hdexplore.experiments.classroom.normal import ALPHA, Values, Z, beyond
from hdexplore.experiments.classroom.outcome import Outcome, Sweep, mean_of, share_of, spread

SIZES = (5, 10, 20, 50, 100, 200, 500)
_REPEATS = 800


def any_significant(p: Values) -> Values:
    """The chance that the best of p variables has a p-value below α."""
    return 1 - (1 - ALPHA) ** p


def p_value_cdf(level: Values, p: int, kept: int) -> Values:
    """The expected share of the `kept` smallest among p uniform p-values that lie below `level`."""
    return np.mean([bdtrc(rank, p, level) for rank in range(kept)], axis=0)


def run(p: int, kept: int, rng: Seed = 0) -> Outcome:
    generator = np.random.default_rng(rng)
    scores = np.abs(generator.standard_normal((_REPEATS, SIZES[-1])))
    picked = np.sort(scores[:, :p], axis=1)[:, -kept:]
    again = np.abs(generator.standard_normal((_REPEATS, kept)))
    edges, grid, at = np.linspace(0, 1, 21), np.geomspace(1, SIZES[-1], 80), np.array((1, *SIZES))
    best: Floats = np.maximum.accumulate(scores, axis=1)[:, at - 1]
    return Outcome(
        {
            "first": share_of(picked[:, -1] > Z, any_significant(p)),
            "count": mean_of(np.sum(picked > Z, axis=1), kept * p_value_cdf(ALPHA, p, kept)),
            "fresh": share_of(again[:, 0] > Z, ALPHA),
        },
        _REPEATS,
        {
            "same": spread(beyond(picked), edges, lambda level: p_value_cdf(level, p, kept)),
            "fresh": spread(beyond(again), edges, lambda level: level),
            "first": Sweep(grid, any_significant(grid), at * 1.0, np.mean(best > Z, axis=0)),
        },
    )
