"""The percentile bootstrap of one soft-thresholded N(θ, 1) value."""

import numpy as np
from scipy.special import ndtr

from hdexplore.arrays import Seed
from hdexplore.experiments.classroom.normal import ALPHA, Values, Z, soft_threshold
from hdexplore.experiments.classroom.outcome import Outcome, Ranges, Sweep, share_of

_REPEATS = 4000


def interval(observed: Values, lam: float) -> tuple[Values, Values]:
    """The middle 95% of endless resamples from N(estimate, 1), each thresholded again.

    Thresholding keeps their order, so these are the thresholded percentiles.
    """
    estimate = soft_threshold(observed, lam)
    return soft_threshold(estimate - Z, lam), soft_threshold(estimate + Z, lam)


def coverage(theta: Values, lam: float) -> Values:
    """The chance that the 95% interval covers a θ of 0 or more.

    It covers a positive θ when the estimate is within z of θ + λ.
    """
    lowest = theta + lam - Z
    positive = ndtr(2 * lam + Z) - ndtr(np.where(lowest > 0, 2 * lam - Z, -Z))
    return np.where(theta == 0, 2 * ndtr(2 * lam + Z) - 1, positive)


def run(theta: float, lam: float, rng: Seed = 0) -> Outcome:
    noise = np.random.default_rng(rng).standard_normal(_REPEATS)

    def intervals(truth: float, penalty: float) -> Ranges:
        return Ranges(*interval(truth + noise, penalty), truth)

    grid, at = np.linspace(0, 5, 501), np.linspace(0, 5, 16)
    covered = np.array([intervals(truth, lam).covers.mean() for truth in at])
    return Outcome(
        {
            "lasso": share_of(intervals(theta, lam).covers, coverage(theta, lam)),
            "zero": share_of(intervals(0, lam).covers, coverage(0.0, lam)),
            "plain": share_of(intervals(theta, 0).covers, 1 - ALPHA),
        },
        _REPEATS,
        {
            "coverage": Sweep(grid, coverage(grid, lam), at, covered),
            "intervals": intervals(theta, lam),
        },
    )
