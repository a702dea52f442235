"""The de-sparsified Lasso as published (Zhang and Zhang 2014; van de Geer et al. 2014).

With Z_j the nodewise residual of column j, and r the residual of the Lasso β̂,

    b_j = β̂_j + Z_j'r / Z_j'x_j        se_j = σ̂ ‖Z_j‖ / |Z_j'x_j|.

A binary or a survival response weights both inner products by the curvature M of its likelihood,
and takes its p-values from the decorrelated score (Ning and Liu 2017).
"""

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.methods.default.pilot import Pilot, fit_pilots
from hdexplore.methods.default.start import Start
from hdexplore.methods.lasso.nodewise import Nodewise, nodewise_penalty
from hdexplore.methods.max_statistic import MaxTest
from hdexplore.methods.model import Model
from hdexplore.methods.published.hessian_nodewise import hessian_residuals
from hdexplore.methods.variables.estimates import Estimates, normal_p, twice

NOISES = ("constant", "sandwich", "larger")


def classic_penalty(model: Model, lam_nodewise: float | None) -> float:
    """The user's nodewise λ, or else the cross-validated one."""
    with work.stage(None, 0, 0.1):
        return nodewise_penalty(model) if lam_nodewise is None else lam_nodewise


def noise_level(pilot: Pilot) -> float:
    """σ̂ = ‖r‖/√ν."""
    return float(np.linalg.norm(pilot.residual) / np.sqrt(pilot.freedom))


def correctors(pilot: Pilot, columns: Ints, lam_nodewise: float) -> Floats:
    """The rows Z_j / Z_j'M x_j, which turn a residual into corrections of the coefficients.

    A column that the unpenalised ones reproduce has no corrector, and gets zeros.
    """
    model = pilot.model
    x = model.design.columns(columns)
    with work.stage("Taking each variable apart from the others"):
        if model.survival:
            near = model.survival.at(pilot.predictor)
            z, x = hessian_residuals(model, near, columns, lam_nodewise), near.weigh(x)
        else:
            weights = pilot.variances if model.logistic else None
            z = Nodewise.of(model, weights).residuals(columns, lam_nodewise)
            x = x if weights is None else x * weights
    overlap = np.einsum("kn,kn->k", z, x)
    return np.asarray(z / np.where(overlap == 0, np.inf, overlap)[:, None])


def _directions(pilot: Pilot, rows: Floats) -> Floats:
    """Rows whose inner products are the covariances of `rows` times the residual."""
    if pilot.model.survival:
        return pilot.model.survival.at(pilot.predictor).root(rows)
    return rows * (np.sqrt(pilot.variances) if pilot.model.logistic else noise_level(pilot))


def sandwich(rows: Floats, residuals: Floats) -> Floats:
    """√Σ(v_i - v̄)² with v = row ∘ residual, for each row and each residual (or only one)."""
    squares = np.square(rows) @ np.square(residuals).T
    squares -= np.square(rows @ residuals.T) / rows.shape[1]
    return np.asarray(np.sqrt(np.maximum(squares, 0)))


def normal_estimates(
    pilot: Pilot, columns: Ints, estimate: Floats, error: Floats, directions: Floats
) -> Estimates:
    """Estimates that follow a normal law. An error of 0 marks one that the data cannot give."""
    estimate, error = np.where(error > 0, estimate, np.nan), np.where(error > 0, error, np.inf)
    freedom, p_value = twice(np.full(len(columns), np.inf)), normal_p(estimate / error)
    lasso = pilot.coef_of(columns)
    return Estimates(
        columns, twice(estimate), twice(error), freedom, p_value, lasso, {}, directions
    )


def classic_estimates(
    start: Start, columns: Ints, lam_nodewise: float, noise: str = "constant"
) -> Estimates:
    """`noise` chooses the model's errors, the sandwich form, or the larger of the two."""
    pilot, likelihood = start.pilot, start.model.likelihood
    with work.stage(None, 0.1, 0.9 if likelihood else 1):
        rows = correctors(pilot, columns, lam_nodewise)
    estimate = pilot.coef_of(columns) + rows @ pilot.residual
    directions = _directions(pilot, rows)
    error = np.linalg.norm(directions, axis=1)
    if noise != "constant":
        robust = rows * pilot.residual
        if not likelihood:
            robust -= robust.mean(axis=1, keepdims=True)
        robust_error = np.linalg.norm(robust, axis=1)
        if noise == "sandwich":
            directions, error = robust, robust_error
        else:
            error = np.maximum(error, robust_error)
    estimates = normal_estimates(pilot, columns, estimate, error, directions)
    if likelihood:  # Outside the support, the score is the statistic that is there already.
        selected = np.isin(columns, pilot.support)
        with work.stage("Refitting without each selected variable", 0.9, 1):
            scores = decorrelated_scores(start, columns[selected], lam_nodewise)
        estimates.p_value[selected] = normal_p(scores)
    return estimates


def decorrelated_scores(start: Start, columns: Ints, lam_nodewise: float) -> Floats:
    """Z_j'r/√(Z_j'M Z_j), with r, M and Z_j all taken at the Lasso without column j."""
    with work.stage(None, 0, 0.3):
        nulls = fit_pilots(start.model, start.lam, list(columns[:, None]), start.pilot.support)

    def score(k: int) -> float:
        row = correctors(nulls[k], columns[[k]], lam_nodewise)
        spread = np.linalg.norm(_directions(nulls[k], row))
        return float(row[0] @ nulls[k].residual / spread) if spread > 0 else 0.0

    with work.stage(None, 0.3, 1):
        return np.array(work.parallel_map(score, range(len(columns))))


def classic_max_test(start: Start, columns: Ints, draws: int) -> MaxTest:
    """Tests of any groups within `columns`, which come in the order that the groups follow."""
    ordered = np.sort(columns)
    with work.stage(None, 0, 0.8):
        estimates = classic_estimates(start, ordered, classic_penalty(start.model, None))
    assert estimates.directions is not None
    with work.stage(None, 0.8, 1):
        return MaxTest(ordered, estimates.directions, estimates.p_value, columns, start.seed, draws)
