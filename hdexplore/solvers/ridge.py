"""Ridge regression along a grid of λ, solved in the at most n dimensions of the row space."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from hdexplore import work
from hdexplore.arrays import Floats
from hdexplore.data.design import Design
from hdexplore.solvers.spectrum import left_singular


def solve_ridge(
    design: Design, y: Floats, unpenalised: Floats, lambdas: Floats, *, logistic: bool
) -> tuple[Floats, Floats, Floats]:
    """Minimise half the mean squared error, or -loglik/n, plus λ‖b‖²/2.

    Returns a row per λ of: the coefficients of the rows `unpenalised`, b, and the linear predictor.
    """
    with work.stage(None, 0, 0.3):
        u, d = left_singular(design, unpenalised)
    inverse = np.linalg.pinv(unpenalised)
    if logistic:
        with work.stage(None, 0.3, 1):
            free, rotated = _logistic(unpenalised, u, d, y, lambdas)
    else:
        free = np.tile(y @ inverse, (len(lambdas), 1))
        rotated = d * ((y - y.mean()) @ u) / (d**2 + design.n * lambdas[:, None])
    coef = design.products(rotated / d @ u.T)
    # U is orthogonal to the unpenalised rows, but the columns themselves are not.
    absorbed = coef @ design.products(inverse.T).T
    return free - absorbed, coef, free @ unpenalised + rotated * d @ u.T


def _logistic(
    unpenalised: Floats, u: Floats, d: Floats, y: Floats, lambdas: Floats
) -> tuple[Floats, Floats]:
    n, free = len(y), len(unpenalised)
    x = np.vstack([unpenalised, u.T * d[:, None]])
    curvature, penalised = np.mean(x**2, axis=1) / 4, np.arange(len(x)) >= free

    def objective(scaled: Floats, unit: Floats, penalty: Floats) -> tuple[float, Floats]:
        coef = scaled * unit
        predictor = coef @ x
        loss = np.mean(np.logaddexp(0, predictor) - y * predictor) + penalty @ coef**2 / 2
        return float(loss), (x @ (expit(predictor) - y) / n + penalty * coef) * unit

    path, coef = np.empty((len(lambdas), len(x))), np.zeros(len(x))
    for level, lam in enumerate(lambdas):
        work.report(level / len(lambdas))
        # The rows of x are orthogonal, so these units bring the Hessian close to the identity.
        unit = 1 / np.sqrt(np.maximum(curvature + lam * penalised, 1e-12))
        options = {"ftol": 0, "gtol": 1e-8}
        found = minimize(
            objective, coef / unit, (unit, lam * penalised), "L-BFGS-B", True, options=options
        )
        path[level] = coef = found.x * unit
    return path[:, :free], path[:, free:]
