"""Intervals by least squares, which needs no selection where samples are plentiful."""

import numpy as np
from scipy.linalg import qr, solve_triangular
from scipy.special import stdtr

from hdexplore import work
from hdexplore.arrays import Ints
from hdexplore.methods.default.pilot import Pilot
from hdexplore.methods.noise import (
    Noise,
    design_effect,
    dots,
    freedom_along,
    noise_factor,
    sandwich_terms,
)
from hdexplore.methods.variables.estimates import Estimates, twice

_DEPENDENT = 1e-6


def least_squares_estimates(pilot: Pilot, columns: Ints, form: Noise) -> Estimates | None:
    """None unless y is numeric and X has full rank, with two units or more to each coefficient."""
    model, n, size = pilot.model, pilot.model.n, pilot.model.p + pilot.model.u
    if model.likelihood or 2 * size > model.units:
        return None
    with work.stage("Fitting least squares"):
        x = np.vstack([model.unpenalised, model.design.columns(slice(None))])
        basis, triangle = qr(x.T, mode="economic", overwrite_a=True, check_finite=False)
        if abs(np.diag(triangle)).min() < _DEPENDENT * np.sqrt(n):
            return None
        work.report(0.6)
        z = solve_triangular(triangle, basis.T)[model.u + columns]
    y = model.y - model.y.mean()
    estimate, length, residual = z @ y, dots(z, z), y - basis @ (y @ basis)
    # Below the floor, the sandwich would be a ratio to rounding error.
    variance = max(residual @ residual / n, 1e-28 * y.var())
    terms = sandwich_terms(model, z, residual, z * (estimate / length)[:, None], variance)
    factor = noise_factor(form, design_effect(model, z, residual), terms)
    freedom = freedom_along(model, z, model.units - size)
    variance = variance * model.units / (model.units - size)
    error = np.sqrt(variance * length * factor)
    p_value = 2 * stdtr(freedom, -abs(estimate) / error)
    directions = z if model.groups is None else terms
    rows = twice(estimate), twice(error), twice(freedom)
    return Estimates(columns, *rows, p_value, pilot.coef_of(columns), {}, directions)
