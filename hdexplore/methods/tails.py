"""Tail probabilities by saddlepoint, which keeps its relative accuracy far out in a tail."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtr

from hdexplore.arrays import Floats

NORMAL_ABOVE = 0.05
_NEGLIGIBLE = 1e-9


def binary_score_p(score: Floats, z: Floats, mean: Floats, normal: Floats) -> Floats:
    """Two-sided p-values of z'(y - mean), a row of z each, for independent 0/1 values y.

    With rare cases or rare variants the normal p-value is too small by orders of magnitude (Dey
    et al. 2017). Near the centre it is accurate, and is kept.
    """
    p_value, far = normal.copy(), normal < NORMAL_ABOVE
    if far.any():
        size, z = abs(score[far]), z[far]
        tails = _upper_tail(np.tile(size, 2), np.concatenate([z, -z]), mean).reshape(2, -1)
        p_value[far] = np.minimum(tails.sum(axis=0), 1)
    return p_value


def _upper_tail(score: Floats, z: Floats, mean: Floats) -> Floats:
    """Barndorff-Nielsen's formula, at the tilt that makes `score` the mean."""
    odds, centre = logit(mean), z @ mean
    # At the largest possible score there is no saddlepoint, so stop just short of it.
    largest = np.maximum(z, 0).sum(axis=1) - centre
    target = np.minimum(score, largest * (1 - 1e-6))
    low, high = np.zeros(len(z)), np.full(len(z), np.inf)
    tilt = target / (np.square(z) @ (mean * (1 - mean)))
    for _ in range(100):
        tilted = expit(odds + tilt[:, None] * z)
        miss = np.sum(z * tilted, axis=1) - centre - target
        variance = np.sum(np.square(z) * tilted * (1 - tilted), axis=1) + 1e-300
        if np.all(miss**2 < 1e-14 * variance):
            break
        low, high = np.where(miss < 0, tilt, low), np.where(miss > 0, tilt, high)
        newton = np.minimum(tilt - miss / variance, 2 * tilt)
        tilt = np.where(
            (low <= newton) & (newton <= high), newton, (low + np.minimum(high, 3 * tilt)) / 2
        )
    cumulant = np.sum(np.logaddexp(0, odds + tilt[:, None] * z) + np.log1p(-mean), axis=1)
    root = np.sqrt(np.maximum(2 * (tilt * (target + centre) - cumulant), 1e-12))
    tail = ndtr(-root - np.log(tilt * np.sqrt(variance) / root) / root)
    # Chernoff's bound caps it where few samples carry the score and the formula breaks down.
    return np.where(score > largest * (1 + 1e-6), 0, np.minimum(tail, np.exp(-(root**2) / 2)))


def chance_positive(weights: Floats) -> float:
    """P(Σ weight_i χ²_i ≥ 0) for independent χ² of one degree, by saddlepoint (Kuonen 1999).

    Unlike numerical inversion, it keeps its relative accuracy far out in the tail.
    """
    size = abs(weights).max()
    if weights.min() >= -_NEGLIGIBLE * max(size, 1):
        return 1.0
    if weights.max() <= 0:
        return 0.0
    weights = weights / size
    ends = (1 - 1e-12) / (2 * np.array([weights.min(), weights.max()]))
    point = brentq(lambda s: np.sum(weights / (1 - 2 * s * weights)), *ends, maxiter=500)
    tilted = weights / (1 - 2 * point * weights)
    root = np.sign(point) * np.sqrt(max(np.sum(np.log1p(-2 * point * weights)), 0))
    variance = 2 * np.sum(tilted**2)
    if abs(root) < 1e-4:  # the limit at the mean, where the formula is 0/0
        return float(ndtr(-8 * np.sum(tilted**3) / (6 * variance**1.5)))
    return float(ndtr(-root - np.log(point * np.sqrt(variance) / root) / root))
