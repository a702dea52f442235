"""Least squares as p passes n, with independent normal variables and σ = 1.

Past n it has many perfect fits, of which this takes the shortest.
"""

import numpy as np

from hdexplore.arrays import Seed
from hdexplore.experiments.classroom.normal import Values
from hdexplore.experiments.classroom.outcome import Outcome, Sweep, mean_of
from hdexplore.experiments.classroom.regression import least_squares

N = 20
# Within 3 of n the error has no variance, so that no simulation of it settles.
SIZES = (2, 5, 8, 11, 14, 26, 30, 40, 60)
_REPEATS = 300


def fitted_error(n: int, p: Values) -> Values:
    """The mean squared residual."""
    return np.maximum(1 - p / n, 0)


def new_error(n: int, p: Values, signal: float) -> Values:
    """The mean squared error on a new sample, for ‖β‖² = `signal`. Infinite within 1 of n."""
    with np.errstate(divide="ignore"):
        variance = np.minimum(n, p) / np.maximum(np.abs(n - p) - 1.0, 0)
    return 1 + variance + signal * np.maximum(1 - n / p, 0)


def run(p: int, signal: float, rng: Seed = 0) -> Outcome:
    generator = np.random.default_rng(rng)
    x = generator.standard_normal((_REPEATS, N, SIZES[-1]))
    y = np.sqrt(signal) * x[..., 0] + generator.standard_normal((_REPEATS, N))
    coef = {size: least_squares(x[..., :size], y) for size in SIZES}
    fits = {size: np.einsum("rnp,rp->rn", x[..., :size], coef[size]) for size in SIZES}
    old = {size: np.mean((y - fits[size]) ** 2, axis=1) for size in SIZES}
    # A new sample's variables are independent, so its expected error is 1 + ‖b − β‖².
    new = {
        size: 1 + np.sum((coef[size] - np.sqrt(signal) * np.eye(size)[0]) ** 2, axis=1)
        for size in SIZES
    }
    fresh = generator.standard_normal((3 * N, p))
    fresh_y = np.sqrt(signal) * fresh[:, 0] + generator.standard_normal(3 * N)
    grid, at = np.arange(4, 4 * SIZES[-1] + 1) / 4, np.array(SIZES, float)
    return Outcome(
        {
            "fitted": mean_of(old[p], fitted_error(N, p)),
            "new": mean_of(new[p], new_error(N, p, signal)),
            "zero": mean_of(np.mean(y**2, axis=1), 1 + signal),
        },
        _REPEATS,
        {
            "fitted": Sweep(grid, fitted_error(N, grid), at, np.mean([*old.values()], axis=1)),
            "new": Sweep(grid, new_error(N, grid, signal), at, np.mean([*new.values()], axis=1)),
            "own samples": (y[0], fits[p][0]),
            "new samples": (fresh_y, fresh @ coef[p][0]),
        },
        "wide" if p > N else "",
    )
