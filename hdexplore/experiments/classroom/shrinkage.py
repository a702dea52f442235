"""The Lasso with orthogonal variables, where it soft-thresholds each least squares estimate.

Effects and λ are in standard errors.
"""

import numpy as np
from scipy.special import ndtr

from hdexplore.arrays import Seed
from hdexplore.experiments.classroom.normal import Values, beyond, density, soft_threshold
from hdexplore.experiments.classroom.outcome import Outcome, Sweep, mean_of

P = 60
_REPEATS = 1000


def mean(theta: Values, lam: Values) -> Values:
    """The expected estimate of an effect θ."""
    above, below = theta - lam, -theta - lam
    return above * ndtr(above) + density(above) - below * ndtr(below) - density(below)


def risk(theta: Values, lam: Values) -> Values:
    """Its mean squared error."""
    dropped = (theta**2 - lam**2 - 1) * (1 - beyond(lam, theta))
    edges = (lam - theta) * density(lam + theta) + (lam + theta) * density(lam - theta)
    return 1 + lam**2 + dropped - edges


def run(lam: float, effect: float, active: int, rng: Seed = 0) -> Outcome:
    truth = np.zeros(P)
    truth[(2 * np.arange(active) + 1) * P // (2 * active)] = effect
    plain = truth + np.random.default_rng(rng).standard_normal((_REPEATS, P))
    shrunk = soft_threshold(plain, lam)

    def errors(penalty: float) -> Values:
        return np.sum((soft_threshold(plain, penalty) - truth) ** 2, axis=1)

    def total(penalty: Values) -> Values:
        return active * risk(effect, penalty) + (P - active) * risk(0.0, penalty)

    grid, at = np.linspace(0, 4, 81), np.linspace(0, 4, 9)
    return Outcome(
        {
            "selected": mean_of(np.sum(shrunk != 0, axis=1), beyond(lam, truth).sum()),
            "estimate": mean_of(shrunk[:, truth != 0].mean(axis=1), mean(effect, lam)),
            "error": mean_of(errors(lam), total(lam)),
        },
        _REPEATS,
        {
            "truth": truth,
            "least squares": plain[0],
            "lasso": shrunk[0],
            "error": Sweep(grid, total(grid), at, np.array([errors(each).mean() for each in at])),
        },
    )
