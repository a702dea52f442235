"""Least squares on two correlated variables, of which only the first has an effect.

The effect is in the standard errors that it would have alone, and σ is known.
"""

import numpy as np
from scipy.special import chdtri, chndtr, ndtr

from hdexplore.arrays import Floats, Seed
from hdexplore.experiments.classroom.normal import ALPHA, Values, Z, beyond, ellipse
from hdexplore.experiments.classroom.outcome import Outcome, Sweep, share_of

CORRELATIONS = (0.0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99)
_REPEATS = 2000
_CUT = float(chdtri(2, ALPHA))


def single_power(effect: float, correlation: Values) -> Values:
    """The power of the test of the first variable, allowing for the second."""
    return beyond(Z, effect * np.sqrt(1 - correlation**2))


def group_power(effect: float) -> float:
    """The power of the χ² test of both, whatever their correlation."""
    return float(1 - chndtr(_CUT, 2, effect**2))


def wrong_twin(effect: float, correlation: float) -> float:
    """The chance that the second correlates more strongly with y, and enters the Lasso first.

    The sum and the difference of the two scores are independent, and it does if their signs differ.
    """
    total, difference = ndtr(effect * np.sqrt([(1 + correlation) / 2, (1 - correlation) / 2]))
    return float(total * (1 - difference) + difference * (1 - total))


def run(correlation: float, effect: float, rng: Seed = 0) -> Outcome:
    noise = np.random.default_rng(rng).standard_normal((2, _REPEATS))

    def fit(rho: float) -> tuple[Floats, Floats, Values, Values]:
        x = np.array([[1, rho], [0, np.sqrt(1 - rho**2)]])  # The plane that the two span.
        y = effect * x[:, :1] + noise
        coef = np.linalg.inv(x) @ y
        return coef, x.T @ y, np.abs(coef[0]) * x[1, 1] > Z, np.sum(y**2, axis=0) > _CUT

    coef, scores, single, group = fit(correlation)
    grid, at = np.sin(np.linspace(0, np.pi / 2, 90)), np.array(CORRELATIONS)
    singles, groups = np.mean([fit(rho)[2:] for rho in at], axis=2).T
    covariance = np.linalg.inv([[1, correlation], [correlation, 1]]).astype(np.float64)
    return Outcome(
        {
            "single": share_of(single, single_power(effect, correlation)),
            "group": share_of(group, group_power(effect)),
            "wrong": share_of(scores[1] ** 2 > scores[0] ** 2, wrong_twin(effect, correlation)),
        },
        _REPEATS,
        {
            "estimates": coef,
            "ellipse": ellipse((effect, 0), covariance),
            "single": Sweep(grid, single_power(effect, grid), at, singles),
            "group": Sweep(grid, np.full_like(grid, group_power(effect)), at, groups),
        },
    )
