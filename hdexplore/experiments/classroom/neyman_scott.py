"""The variance of normal values in groups that each have their own mean, with σ = 1."""

import numpy as np
from scipy.special import chdtr

from hdexplore.arrays import Seed
from hdexplore.experiments.classroom.normal import Values
from hdexplore.experiments.classroom.outcome import Outcome, mean_of, spread

_REPEATS = 500
_PATHS = 6


def likelihood_mean(size: int) -> float:
    """The expected maximum likelihood estimate, however many groups there are."""
    return (size - 1) / size


def cdf(estimate: Values, groups: int, size: int, divisor: int) -> Values:
    """The distribution of the sum of squares within groups over `groups * divisor`."""
    return chdtr(groups * (size - 1), estimate * groups * divisor)


def run(groups: int, size: int, rng: Seed = 0) -> Outcome:
    # Taking out each group's average takes out its mean too, so the means may as well be 0.
    values = np.random.default_rng(rng).standard_normal((size, _REPEATS, groups))
    within = np.sum((values - values.mean(axis=0)) ** 2, axis=0)
    running = within.cumsum(axis=1) / np.arange(1, groups + 1)
    last, edges = running[:, -1], np.linspace(0, 2, 61)
    return Outcome(
        {
            "likelihood": mean_of(last / size, likelihood_mean(size)),
            "conditional": mean_of(last / (size - 1), 1),
        },
        _REPEATS,
        {
            "likelihood": spread(last / size, edges, lambda v: cdf(v, groups, size, size)),
            "conditional": spread(
                last / (size - 1), edges, lambda v: cdf(v, groups, size, size - 1)
            ),
            "likelihood paths": running[:_PATHS] / size,
            "conditional paths": running[:_PATHS] / (size - 1),
        },
    )
