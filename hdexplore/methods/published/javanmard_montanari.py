"""The de-biased Lasso of Javanmard and Montanari (2014).

They correct β̂_j by m'X'r/n, for the m that minimises m'Σ̂m subject to ‖Σ̂m - e_j‖∞ ≤ μ. The dual of
that programme is the nodewise Lasso at the λ for which μ = λ/(λ + τ²), where τ² = Z_j'x_j/n. Then
Xm = (1 - μ) Z_j/τ², so the classic correction and its error both shrink by the factor 1 - μ.
"""

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.methods.default.start import Start
from hdexplore.methods.lasso.nodewise import Nodewise
from hdexplore.methods.model import Model
from hdexplore.methods.published.classic import noise_level, normal_estimates
from hdexplore.methods.variables.estimates import Estimates

_END_OF_PATH = 0.01  # With p > n, a smaller nodewise λ only brings the fit closer to interpolation.
_TOLERANCE = 1e-7
_MOST_STEPS = 60


def programme(model: Model, columns: Ints, lam: float | Floats) -> tuple[Floats, Floats]:
    """The rows Xm/n, and the μ that they attain, at a nodewise λ for all columns or for each."""
    nodewise = Nodewise.of(model)
    z, _ = nodewise.fit(columns, lam)
    overlap = np.einsum("kn,kn->k", z, model.design.columns(columns))
    overlap[overlap == 0] = np.inf
    with np.errstate(invalid="ignore"):
        mu = np.nan_to_num(lam / (lam + overlap / model.n / nodewise.spread[columns] ** 2))
    return z * ((1 - mu) / overlap)[:, None], mu


def programme_at(model: Model, columns: Ints, target: float) -> tuple[Floats, Floats]:
    """The same for a given μ, or for the least μ that the nodewise path reaches.

    μ rises with λ, and τ² is piecewise linear in λ, so secant steps on λ(1 - μ) - μτ² soon land
    on its root. They are held within a bracket, whose top follows from τ² ≤ 1.
    """
    high = np.full(len(columns), target / (1 - target))
    floor = min(_END_OF_PATH, high[0]) if model.p + model.u > model.n else 0.0
    low, lam = np.zeros(len(columns)), high.copy()
    last_lam, last_gap = np.full(len(columns), np.nan), np.full(len(columns), np.nan)
    rows, mu = np.empty((len(columns), model.n)), np.empty(len(columns))
    left = np.arange(len(columns))
    for step in range(_MOST_STEPS):
        with work.stage(None, 1 - 0.75**step, 1 - 0.75 ** (step + 1)):
            rows[left], mu[left] = programme(model, columns[left], lam[left])
        stuck = (mu[left] == 0) | ((mu[left] > target) & (lam[left] <= floor))
        left = left[(abs(mu[left] - target) > _TOLERANCE) & ~stuck]
        if len(left) == 0:
            break
        now, gap = lam[left], lam[left] * (1 - target / mu[left])
        low[left], high[left] = (
            np.where(gap < 0, now, low[left]),
            np.where(gap > 0, now, high[left]),
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            secant = now - gap * (now - last_lam[left]) / (gap - last_gap[left])
        inside = (secant > low[left]) & (secant < high[left])
        following = np.where(inside, secant, (low[left] + high[left]) / 2)
        last_lam[left], last_gap[left] = now, gap
        lam[left] = np.maximum(following, np.maximum(now / 4, floor))
    return rows, mu


def jm_estimates(
    start: Start, columns: Ints, lam_nodewise: float | None, mu: float | None
) -> tuple[Estimates, tuple[str, ...]]:
    """The estimates at `mu`, or else at the μ that `lam_nodewise` implies; and a note on μ."""
    pilot, notes = start.pilot, []
    with work.stage("Finding each variable's correction", 0.1, 1):
        if mu is None:
            assert lam_nodewise is not None
            rows, attained = programme(start.model, columns, lam_nodewise)
            notes.append(f"The nodewise λ gives a median μ of {np.median(attained):.2g}.")
        else:
            rows, attained = programme_at(start.model, columns, mu)
            if len(missed := attained[attained > mu + 10 * _TOLERANCE]):
                notes.append(
                    f"μ = {mu:g} cannot be reached for {len(missed):,} of {len(columns):,} "
                    f"variables. Each has the least that can, from {missed.min():.3g} to "
                    f"{missed.max():.3g}."
                )
    estimate = pilot.coef_of(columns) + rows @ pilot.residual
    error = noise_level(pilot) * np.linalg.norm(rows, axis=1)
    return normal_estimates(pilot, columns, estimate, error, rows), tuple(notes)
