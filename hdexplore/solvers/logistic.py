"""Many small logistic regressions at once: the same covariates, and one variable each."""

import numpy as np
from scipy.special import expit

from hdexplore.arrays import Flags, Floats

_STEPS, _FIRTH_STEPS = 20, 100
_TOLERANCE = 1e-4
"""On a Newton step in standard errors. The error after that step is of the order of its square."""
_LONGEST_STEP = 5.0
_RIDGE = 1e-10


def logistic_fits(
    x: Floats, present: Flags, basis: Floats, y: Floats, offset: Floats, guess: Floats
) -> tuple[Floats, Floats, Flags]:
    """Fit y on `basis` and each row of `x`, over the samples in which that row is `present`.

    `offset` is the linear predictor without any variable, and `guess` a first coefficient for each.

    Returns:
        The coefficients, their standard errors, and where the likelihood has no maximum, so that
        Firth's (1993) penalised one was taken.
    """
    count, k = len(x), len(basis)
    pairs = (basis[:, None] * basis).reshape(k * k, -1).T
    coefficients = np.column_stack([np.zeros((count, k)), guess])
    errors, going = np.full(count, np.nan), np.arange(count)
    for _ in range(_STEPS):
        own, seen = (x, present) if len(going) == count else (x[going], present[going])
        now = coefficients[going]
        mean = expit(offset + now[:, :k] @ basis + now[:, k:] * own)
        weights, residual = mean * (1 - mean) * seen, (y - mean) * seen
        information = np.empty((len(going), k + 1, k + 1))
        information[:, :k, :k] = (weights @ pairs).reshape(-1, k, k)
        weights *= own
        information[:, k, :k] = information[:, :k, k] = weights @ basis.T
        information[:, k, k] = np.einsum("ij,ij->i", weights, own)
        score = np.column_stack([residual @ basis.T, np.einsum("ij,ij->i", residual, own)])
        covariance = np.linalg.inv(information + _RIDGE * np.eye(k + 1))
        step = np.einsum("ijk,ik->ij", covariance, score)
        coefficients[going] += step / np.maximum(abs(step[:, k:]) / _LONGEST_STEP, 1)
        errors[going] = np.sqrt(abs(covariance[:, k, k]))
        # Where the classes are separated the score vanishes too, but the steps do not shrink.
        moving = (np.einsum("ij,ij->i", step, score) > _TOLERANCE**2) | (abs(step[:, k]) > 1e-3)
        if not len(going := going[moving]):
            break
    slopes, penalised = coefficients[:, k], np.zeros(count, bool)
    for j in going.tolist():
        rows = present[j]
        slopes[j], errors[j] = _firth(np.vstack([basis, x[j]])[:, rows], y[rows])
        penalised[j] = True
    return slopes, errors, penalised


def _firth(z: Floats, y: Floats) -> tuple[float, float]:
    """The last coefficient under Jeffreys' prior, and its error (Heinze and Schemper 2002)."""
    predictor, slope = np.zeros(len(y)), 0.0
    for _ in range(_FIRTH_STEPS):
        mean = expit(predictor)
        weights = mean * (1 - mean)
        leverage = weights * np.sum(z * (np.linalg.pinv((z * weights) @ z.T) @ z), axis=0)
        score = z @ (y - mean + leverage * (0.5 - mean))
        covariance = np.linalg.pinv((z * (weights * (1 + leverage))) @ z.T)
        step = covariance @ score
        if step @ score < _TOLERANCE**4:
            return slope, float(np.sqrt(covariance[-1, -1]))
        step /= max(abs(step @ z).max() / _LONGEST_STEP, 1)
        predictor, slope = predictor + step @ z, slope + step[-1]
    return np.nan, np.nan
