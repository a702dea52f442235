"""Hodges' estimator: the mean of n N(θ, 1) values, set to 0 when it is within n^(−1/4) of 0."""

import numpy as np
from scipy.special import ndtr

from hdexplore.arrays import Floats, Seed
from hdexplore.experiments.classroom.normal import Values, beyond, density
from hdexplore.experiments.classroom.outcome import Outcome, Sweep, mean_of, share_of

SIZES = (10, 30, 100, 300, 1000, 3000, 10_000)
_REPEATS = 4000


def risk(theta: Values, n: Values) -> Values:
    """n times the mean squared error. The plain mean has 1."""
    m = theta * np.sqrt(n)
    a, b = -(n**0.25) - m, n**0.25 - m
    return 1 + (m**2 - 1) * (ndtr(b) - ndtr(a)) + b * density(b) - a * density(a)


def run(theta: float, n: int, rng: Seed = 0) -> Outcome:
    noise = np.random.default_rng(rng).standard_normal(_REPEATS)

    def estimates(truth: float, size: int) -> Floats:
        means = truth + noise / np.sqrt(size)
        return np.where(np.abs(means) > size**-0.25, means, 0)

    def losses(truth: float, size: int) -> Floats:
        return size * (estimates(truth, size) - truth) ** 2

    grid, at = np.linspace(0, 1, 401), np.linspace(0, 1, 26)
    sizes = np.geomspace(SIZES[0], SIZES[-1], 40)
    peaks = [grid[risk(grid, size).argmax()] for size in SIZES]
    return Outcome(
        {
            "hodges": mean_of(losses(theta, n), risk(theta, n)),
            "mean": mean_of(noise**2, 1),
            "zero": share_of(estimates(theta, n) == 0, 1 - beyond(n**0.25, theta * np.sqrt(n))),
        },
        _REPEATS,
        {
            "risk": Sweep(grid, risk(grid, n), at, np.array([losses(t, n).mean() for t in at])),
            "worst": Sweep(
                sizes,
                risk(grid[:, None], sizes).max(axis=0),
                np.array(SIZES, float),
                np.array([losses(*pair).mean() for pair in zip(peaks, SIZES, strict=True)]),
            ),
        },
        "wins" if risk(theta, n) < 1.01 else "",
    )
