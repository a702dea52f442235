"""A saturated 2^k experiment, read as cell means or as contrasts."""

import numpy as np
from scipy.linalg import hadamard

from hdexplore.arrays import Seed
from hdexplore.experiments.classroom.outcome import Outcome, mean_of

_REPEATS = 500


def contrast_variance(factors: int, sigma: float) -> float:
    """That of a difference between the means of two halves of the runs."""
    return float(4 * sigma**2 / 2**factors)


def run(factors: int, sigma: float, rng: Seed = 0) -> Outcome:
    """The errors of estimation, which do not depend on the true means."""
    n = 2**factors
    cells = sigma * np.random.default_rng(rng).standard_normal((_REPEATS, n))
    contrasts = cells @ hadamard(n, float)[:, 1:] * (2 / n)
    variance = contrast_variance(factors, sigma)
    return Outcome(
        {
            "cell": mean_of(np.mean(cells**2, axis=1), sigma**2),
            "contrast": mean_of(np.mean(contrasts**2, axis=1), variance),
            "correlation": mean_of(contrasts[:, 0] * contrasts[:, 1] / variance, 0),
        },
        _REPEATS,
        {"cells": cells[0], "contrasts": contrasts[0], "runs": n},
    )
