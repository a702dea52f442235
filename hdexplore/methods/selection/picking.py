"""The Lasso that picks a model for inference after selection, with no cross-validation.

A cross-validated λ follows the noise in y, which the polyhedral intervals would then have to
condition on. This one depends on y only through the noise level.
"""

import numpy as np
from scipy.special import ndtri

from hdexplore.arrays import Floats, Ints
from hdexplore.errors import DataError
from hdexplore.methods.lasso.scaled_lasso import scaled_noise_level
from hdexplore.methods.model import Model
from hdexplore.methods.selection.narrowing import unexplained

_NOISE_ENTRIES = 2
_LARGEST_TAIL = 0.1
_ALIASED = 0.05


def unit_penalty(n: int, p: int) -> float:
    """λ/σ at which about two of p columns of noise enter (after Sun and Zhang 2013)."""
    return float(-ndtri(min(_NOISE_ENTRIES / p, _LARGEST_TAIL) / 2) / np.sqrt(n))


def noise_level(model: Model, p: int) -> float:
    """The scaled Lasso's σ on the residual degrees of freedom, as if among p columns.

    What the Lasso shrinks away stays in it, so it errs on the large side. For a binary response it
    is the spread of y about its fit on the covariates.
    """
    if model.logistic or model.p == 0:
        return float(model.null_residual().std())
    penalty = unit_penalty(model.units, p)
    try:
        sigma = scaled_noise_level(model, penalty)
    except DataError:  # A handful of samples can be fitted exactly, which says nothing of σ.
        return float(model.null_residual().std())
    size = int(model.solve(sigma * penalty).sizes[0, 0])
    return sigma * float(np.sqrt(model.n / max(model.n - model.u - size, 1)))


def pick(model: Model, lam: float, likely: Ints | None = None) -> tuple[Ints, Floats]:
    """The Lasso's columns and coefficients, largest first."""
    if model.p == 0 or np.ptp(model.y) == 0:
        return np.empty(0, np.int64), np.empty(0)
    columns, coef = model.solve(lam, likely=likely).nonzero(0)
    order = np.argsort(-abs(coef), kind="stable")
    return columns[order], coef[order]


def separable(model: Model, x: Floats) -> Ints:
    """Those rows of `x` of which the covariates and the earlier ones kept leave 5% or more.

    Two near copies in one model would have two useless intervals, where one has a useful one.
    """
    left, kept = unexplained(model, x), []
    for k, variance in enumerate(x.var(axis=1)):
        if (square := left[k] @ left[k]) > model.n * max(_ALIASED * variance, 1e-12):
            left[k + 1 :] -= np.outer(left[k + 1 :] @ left[k], left[k] / square)
            kept.append(k)
    return np.array(kept, np.int64)
