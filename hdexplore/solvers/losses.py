"""The Lasso's three losses, with their slope and curvature in each sample's linear predictor."""

import math

import numpy as np

from hdexplore.arrays import Floats, inner
from hdexplore.solvers.cox import evaluate_hazards
from hdexplore.solvers.lasso_state import Fit, Hazards

_EXP_WHOLE = np.exp(-np.arange(701.0))
_EXP_SERIES = np.array([1 / math.factorial(k) for k in range(14, -1, -1)])
_ATANH_SERIES = 2 / np.arange(31, 0, -2)


@inner
def evaluate(y: Floats, weights: Floats, logistic: bool, fit: Fit, hazards: Hazards) -> float:
    """Complete the fit from its predictor. Return how far a gradient can have moved at most."""
    predictor, residual, deviance, variance = fit
    moved = 0.0
    if logistic:
        # exp and log1p(x) = 2 atanh(x / (2 + x)) are series, since the library's do not vectorise.
        for i in range(len(y)):
            size = abs(predictor[i]) if abs(predictor[i]) < 700 else 700.0
            whole = np.uint32(size + 0.5)
            variance[i], deviance[i] = _EXP_WHOLE[whole], whole - size
        for i in range(len(y)):
            variance[i] *= _polynomial(_EXP_SERIES, deviance[i])
        for i in range(len(y)):
            side, odds = 2 * y[i] - 1, variance[i]
            margin, larger, z = side * predictor[i], 1 / (1 + odds), odds / (2 + odds)
            value = weights[i] * side * (odds if margin > 0 else 1.0) * larger
            moved += (value - residual[i]) ** 2
            residual[i], variance[i] = value, max(odds * larger**2, 1e-12)
            deviance[i] = 2 * (z * _polynomial(_ATANH_SERIES, z * z) + max(-margin, 0.0))
    elif len(hazards.sets.order):
        sets, ties, _, risks, _ = hazards
        evaluate_hazards(sets, ties, weights, predictor, risks, variance, deviance)
        for i in range(len(sets.order)):
            value = weights[i] * (y[i] - variance[i])
            moved += (value - residual[i]) ** 2
            residual[i], variance[i] = value, variance[i] + 1e-10
    else:
        for i in range(len(y)):
            error = y[i] - predictor[i]
            moved += (weights[i] * error - residual[i]) ** 2
            residual[i], deviance[i], variance[i] = weights[i] * error, error**2, 1.0
    return float(np.sqrt(len(y) * moved))


@inner
def _polynomial(coefficients: Floats, x: float) -> float:
    value = 0.0
    for k in range(len(coefficients)):
        value = value * x + coefficients[k]
    return value
