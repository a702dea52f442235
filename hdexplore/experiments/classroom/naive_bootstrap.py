"""The percentile bootstrap of one soft-thresholded N(θ, 1) value."""

import numpy as np
from scipy.special import ndtr

from hdexplore.arrays import Seed
from hdexplore.experiments.classroom.normal import ALPHA, Values, Z, soft_threshold
from hdexplore.experiments.classroom.outcome import Outcome, Ranges, Sweep, share_of

_REPEATS = 1000
_RESAMPLES = 399
_RANK = round((_RESAMPLES + 1) * ALPHA / 2)


def coverage(theta: Values, lam: float) -> Values:
    """The chance that the 95% interval covers a θ of 0 or more, with endless resamples.

    It covers a positive θ when the estimate is within z of θ + λ.
    """
    lowest = theta + lam - Z
    positive = ndtr(2 * lam + Z) - ndtr(np.where(lowest > 0, 2 * lam - Z, -Z))
    return np.where(theta == 0, 2 * ndtr(2 * lam + Z) - 1, positive)


def run(theta: float, lam: float, rng: Seed = 0) -> Outcome:
    generator = np.random.default_rng(rng)
    noise = generator.standard_normal(_REPEATS)
    # Thresholding keeps the order, so two resamples of each study give its percentiles at any θ.
    resampled = np.sort(generator.standard_normal((_REPEATS, _RESAMPLES)), axis=1)
    ends = resampled[:, [_RANK - 1, -_RANK]].T

    def intervals(truth: float, penalty: float) -> Ranges:
        low, high = soft_threshold(soft_threshold(truth + noise, penalty) + ends, penalty)
        return Ranges(low, high, truth)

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
