"""The scaled Lasso (Sun and Zhang 2012), and the λ that theory suggests."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from hdexplore import work
from hdexplore.data.dataset import Dataset
from hdexplore.errors import DataError
from hdexplore.methods.lasso.path import lasso_path
from hdexplore.methods.model import Model, checked_lambda, checked_share
from hdexplore.solvers.square_root import solve_scaled

_NO_NOISE = 1e-12


@dataclass(frozen=True, eq=False)
class ScaledLasso:
    """The noise level `sigma`, and the Lasso's non-zero `coef` at `lam` = sigma · penalty."""

    sigma: float
    lam: float
    coef: "pd.Series[float]" = field(repr=False)


def universal_penalty(n: int, p: int) -> float:
    """λ₀ = √(2 log p / n): about the largest correlation of pure noise with p columns."""
    return float(np.sqrt(2 * np.log(max(p, 2)) / n))


def scaled_lasso(
    data: Dataset, penalty: float | None = None, *, progress: work.Progress | None = None
) -> ScaledLasso:
    """Estimate the noise level with the coefficients: σ = ‖r‖/√n for the Lasso at λ = σ · penalty.

    This is the square-root Lasso. The default penalty is √(2 log p / n).

    >>> import hdexplore as hd
    >>> fit = hd.scaled_lasso(hd.simulate(n=100, p=500, active=3))
    >>> fit.sigma > fit.lam > 0
    True
    """
    if data.family != "gaussian":
        kind = "a binary one" if data.family == "binomial" else "a survival time"
        raise DataError(f"The scaled Lasso needs a numeric response: {kind} has no noise level.")
    penalty = universal_penalty(data.n, data.p) if penalty is None else penalty
    penalty = checked_lambda(penalty, "The penalty")
    with work.running(progress), work.stage("Estimating the noise level"):
        sigma = scaled_noise_level(Model.of(data), penalty)
        lam = float(sigma * penalty)
        return ScaledLasso(sigma, lam, lasso_path(data, [lam]).at(lam))


def theory_lambda(
    data: Dataset, alpha: float | None = None, *, progress: work.Progress | None = None
) -> float:
    """The universal λ = σ√(2 log p / n), which pure noise seldom exceeds.

    With `alpha`, the larger 2σ√(2 log(2p/α)/n), at which the oracle inequality holds with
    probability 1 - α. σ comes from the scaled Lasso; for a binary or a survival response it is the
    standard deviation of the residuals of the fit on the covariates.
    """
    if data.family != "gaussian":
        with work.running(progress):
            sigma = float(Model.of(data).null_residual().std())
    else:
        sigma = scaled_lasso(data, progress=progress).sigma
    if alpha is None:
        return sigma * universal_penalty(data.n, data.p)
    return 2 * sigma * float(np.sqrt(2 * np.log(2 * data.p / checked_share(alpha, "α")) / data.n))


def scaled_noise_level(model: Model, penalty: float) -> float:
    """The σ at which the Lasso at λ = σ · penalty leaves residuals of size σ."""
    fits = solve_scaled(
        model.design, model.y[None], model.unpenalised, penalty, tolerance=1e-9, floor=_NO_NOISE
    )
    variance = float(np.mean(fits.residuals**2))
    if variance <= _NO_NOISE * np.mean(model.null_residual() ** 2):
        raise DataError(
            "The scaled Lasso reproduces the response exactly, so it finds no noise. Check that "
            "the response is not computed from the variables, or use a larger penalty."
        )
    return float(np.sqrt(variance))
