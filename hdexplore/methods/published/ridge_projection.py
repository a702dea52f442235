"""The ridge projection (Bühlmann 2013).

Ridge regression Hy estimates Pβ, with P the projection on the row space of X. The Lasso β̂ takes
off what the other coefficients add to it, and δ bounds what the Lasso gets wrong:

    b_j = β̂_j + (Hy - Pβ̂)_j / P_jj        se_j = σ̂ ‖H_j‖ / P_jj
    δ_j = σ̂ (log p / n)^0.45 max_{k≠j} |P_jk| / P_jj.
"""

from dataclasses import dataclass

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.data.design import Design
from hdexplore.methods.default.start import Start
from hdexplore.methods.noise import dots
from hdexplore.methods.published.classic import noise_level, normal_estimates
from hdexplore.methods.variables.estimates import Bounds, Estimates, normal_p
from hdexplore.solvers.spectrum import left_singular

_SPARSITY_EXPONENT = 0.45
_CELLS_AT_ONCE = 1 << 21
_ROWS_AT_ONCE = 256


@dataclass(frozen=True, eq=False, kw_only=True)
class SlackEstimates(Estimates):
    slack: Floats
    """δ, a bound on the bias of each estimate."""

    def bounds(self, level: float) -> Bounds:
        low, high = super().bounds(level)
        return low - self.slack, high + self.slack

    def p_function(self, place: int, values: Floats) -> Floats:
        distance = abs(self.estimate[0, place] - values) - self.slack[place]
        return normal_p(np.maximum(distance, 0) / self.error[0, place])

    def detectable(self, threshold: float) -> float:
        return super().detectable(threshold) + float(np.median(self.slack))


def ridge_estimates(start: Start, columns: Ints, lam_ridge: float | None = None) -> SlackEstimates:
    """`lam_ridge` is the penalty on X'X/n, by default 1/n."""
    pilot, model, sigma = start.pilot, start.model, noise_level(start.pilot)
    with work.stage("Finding the row space of the variables", 0, 0.3):
        u, d = left_singular(model.design, model.unpenalised)
    penalty = 1.0 if lam_ridge is None else model.n * lam_ridge
    v, hat = np.empty((len(columns), len(d))), np.empty((len(columns), model.n))

    def project(part: slice) -> None:
        v[part] = model.design.columns(columns[part]) @ u / d
        hat[part] = v[part] * (d / (d**2 + penalty)) @ u.T

    with work.stage("Bounding the bias", 0.3, 0.4):
        work.parallel_map(project, work.slices(len(columns), _CELLS_AT_ONCE // model.n))
    with work.stage("Bounding the bias", 0.4, 1):
        if len(columns) == model.p:
            other = _largest_within(v)
        else:
            other = _largest_beside(model.design, columns, v / d @ u.T)
    own = np.square(v).sum(axis=1)
    own[own < 1e-20] = np.inf  # The unpenalised columns reproduce this one.
    slack = sigma * (np.log(model.p) / model.n) ** _SPARSITY_EXPONENT * other / own

    fitted = pilot.coef @ model.design.columns(pilot.support)
    estimate = pilot.coef_of(columns) + (hat @ model.y - v @ (fitted @ u / d)) / own
    error = sigma * np.linalg.norm(hat, axis=1) / own
    plain = normal_estimates(pilot, columns, estimate, error, hat)
    p_value = normal_p(np.maximum(abs(estimate) - slack, 0) / plain.error[0])
    return SlackEstimates(
        columns, plain.estimate, plain.error, plain.freedom, p_value, plain.lasso, {}, hat,
        slack=slack,
    )  # fmt: skip


def _largest_within(v: Floats) -> Floats:
    """max_{k≠j} |P_jk| for P = VV'. Single precision finds each k, and double measures it."""
    rough = v.astype(np.float32)

    def largest(part: slice) -> Floats:
        rows, own = abs(rough[part] @ rough.T), np.arange(part.start, part.stop)
        rows[own - part.start, own] = -1
        rival = rows.argmax(axis=1)
        return np.where(rival == own, 0, abs(dots(v[part], v[rival])))

    return np.concatenate(work.parallel_map(largest, work.slices(len(v), _ROWS_AT_ONCE)))


def _largest_beside(design: Design, columns: Ints, duals: Floats) -> Floats:
    """The same for a few columns, whose rows of P are the products of X with `duals`."""

    def largest(part: slice) -> Floats:
        rows = abs(design.products(duals[part]))
        rows[np.arange(len(rows)), columns[part]] = 0
        return np.asarray(rows.max(axis=1))

    parts = work.slices(len(columns), max(16, _CELLS_AT_ONCE // design.p))
    return np.concatenate(work.parallel_map(largest, parts))
