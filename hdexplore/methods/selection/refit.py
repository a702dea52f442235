"""Unpenalised regression on a few columns, and what one more column would change in it."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import orth
from scipy.special import stdtr, stdtrit

from hdexplore.arrays import Floats, Ints
from hdexplore.methods.likelihood import RIDGE
from hdexplore.methods.model import Model
from hdexplore.methods.noise import design_effect, dots, freedom_along
from hdexplore.solvers.newton import fit_logistic

_NEGLIGIBLE = 1e-7


@dataclass(frozen=True, eq=False)
class Refit:
    """Coefficients with t errors. One that is aliased has estimate NaN and an infinite error."""

    estimate: Floats
    error: Floats
    freedom: Floats

    @property
    def p_value(self) -> Floats:
        p_value = 2 * stdtr(self.freedom, -abs(self.estimate) / self.error)
        return np.where(np.isnan(p_value), 1.0, p_value)

    def interval(self, level: float) -> tuple[Floats, Floats]:
        reach = stdtrit(self.freedom, (1 + level) / 2) * self.error
        centre = np.nan_to_num(self.estimate)
        return centre - reach, centre + reach


def refit(model: Model, x: Floats, *, robust: bool = True) -> Refit:
    """Regress y on the unpenalised columns and the rows of `x`.

    The errors are the textbook's or, if `robust`, the larger of those and the sandwich's, with
    grouped samples counted as one unit.
    """
    rows = np.vstack([model.unpenalised, x])
    if model.logistic:
        coef, mean = fit_logistic(rows, model.y, RIDGE)
        root = np.sqrt(mean * (1 - mean))
        residual, rows = (model.y - mean) / root, rows * root
    solver = np.asarray(np.linalg.pinv(rows.T, rcond=_NEGLIGIBLE), np.float64)
    leverage = dots(solver.T, rows.T)
    rank, z = round(leverage.sum()), solver[model.u :]
    variance, freedom = 1.0, np.full(len(x), np.inf)
    if not model.logistic:
        coef = solver @ (model.y - model.y.mean())
        residual = model.y - model.y.mean() - coef @ rows
        freedom[:] = spare = max(model.n - rank, 1)
        variance = max(residual @ residual / spare, 1e-28 * model.y.var())
    variances = variance * dots(z, z)
    if robust:
        spare = max(model.units - rank, 1)
        terms = model.unit_sums(z * residual / np.sqrt(np.maximum(1 - leverage, _NEGLIGIBLE)))
        variances = np.maximum(variances * design_effect(model, z, residual), dots(terms, terms))
        # Residuals that share a group lose more to the fit than their own leverages say.
        variances *= max(model.n - rank, 1) / model.n * model.units / spare
        freedom = freedom_along(model, z, spare)
    known = dots(z, rows[model.u :]) > 1 - 1e-5
    estimate = np.where(known, coef[model.u :], np.nan)
    return Refit(estimate, np.where(known, np.sqrt(variances), np.inf), freedom)


def deviance(model: Model, x: Floats) -> float:
    """Of the likelihood fit on the unpenalised columns and the rows of `x`."""
    assert model.likelihood
    return model.likelihood.fit(np.vstack([model.unpenalised, x]))[1].deviance


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The least-squares models one step from a given one, found in one pass over the columns."""

    rss: float
    gain: Floats
    """For each column, by how much adding it lowers the residual sum of squares."""
    loss: Floats
    """[j, k]: by how much dropping the model's column j raises it again, once k is added."""

    @classmethod
    def of(cls, model: Model, columns: Ints) -> "Neighbours":
        rows = np.vstack([model.unpenalised, model.design.columns(columns)])
        basis, y = orth(rows.T, rcond=_NEGLIGIBLE).T, model.y - model.y.mean()
        residual = y - basis @ y @ basis
        products = model.design.products(np.vstack([basis, residual]))
        inside, pull = products[:-1], products[-1]
        left = model.n - dots(inside.T, inside.T)
        left[left < _NEGLIGIBLE * model.n] = np.inf
        z = np.linalg.pinv(rows.T, rcond=_NEGLIGIBLE)[model.u :]
        shared = z @ basis.T @ inside
        estimate = (z @ y)[:, None] - shared * (pull / left)
        variance = dots(z, z)[:, None] + shared**2 / left
        return cls(float(residual @ residual), pull**2 / left, estimate**2 / variance)
