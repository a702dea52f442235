"""The normal distribution, as the experiments use it. Every test and interval is at 5%."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from hdexplore.arrays import Floats

ALPHA = 0.05
Z = float(ndtri(1 - ALPHA / 2))

Values = Any
"""A number or an array of them: formulas take either."""


def density(x: Values) -> Values:
    return np.exp(-np.square(x) / 2) / np.sqrt(2 * np.pi)


def beyond(cut: Values, mean: Values = 0.0) -> Values:
    """The chance that a N(mean, 1) value is further than `cut` from 0."""
    return ndtr(mean - cut) + ndtr(-mean - cut)


def soft_threshold(value: Values, lam: Values) -> Values:
    """The Lasso of one coefficient, whose least squares estimate is `value`."""
    return value - np.clip(value, -lam, lam)


def ellipse(centre: ArrayLike, covariance: Floats) -> Floats:
    """(2, points): the outline that holds 95% of a bivariate normal distribution."""
    angle = np.linspace(0, 2 * np.pi, 121)
    circle = np.sqrt(-2 * np.log(ALPHA)) * np.array([np.cos(angle), np.sin(angle)])
    return np.asarray(np.reshape(centre, (2, 1)) + np.linalg.cholesky(covariance) @ circle)
