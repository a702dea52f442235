"""Fits to many simulated studies at once."""

import numpy as np

from hdexplore.arrays import Floats, Ints
from hdexplore.data.design import Design
from hdexplore.solvers.lasso import Problems, solve_lasso


def least_squares(x: Floats, y: Floats) -> Floats:
    """The shortest best fit, with no intercept. `x` is (studies, n, p), `y` (studies, n)."""
    turned, target = x.swapaxes(1, 2), y[..., None]
    if x.shape[2] <= x.shape[1]:
        return np.linalg.solve(turned @ x, turned @ target)[..., 0].astype(np.float64)
    return np.asarray(turned @ np.linalg.solve(x @ turned, target))[..., 0]


def lasso(design: Design, targets: Floats, lam: float, without: Ints | None = None) -> Floats:
    """(studies, p): the Lasso of each row of `targets` on the standardised columns."""
    excluded = None if without is None else [without] * len(targets)
    problems = Problems(targets, np.array([[lam]]), np.empty((0, design.n)), excluded=excluded)
    solutions = solve_lasso(design, problems)
    coef = np.zeros((len(targets), design.p))
    studies = np.repeat(np.arange(len(targets)), solutions.sizes[:, 0])
    coef[studies, solutions.columns] = solutions.values
    return coef
