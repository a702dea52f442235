"""A test of a group that adds up the evidence of all its members.

The Lasso chooses a support S outside the group. With r the least-squares residual of y on S, and
w_j what is left of member j after the Lasso on the columns outside the group and then S, the
statistic is Σ (w_j'r)² / (‖w_j‖²‖r‖²). It is a score test against many small effects, as in Goeman,
van de Geer and van Houwelingen (2006). Its null law takes r as uniform in direction.
"""

import numpy as np
from scipy.linalg import orth, svdvals
from scipy.optimize import brentq
from scipy.special import ndtr

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.methods.nodewise import Nodewise, nodewise_penalties
from hdexplore.methods.pilot import fit_pilots
from hdexplore.methods.start import Start

_NEGLIGIBLE = 1e-9


def sum_p_value(start: Start, group: Ints) -> float:
    model = start.model
    with work.stage(None, 0, 0.2):
        lam_nodewise = nodewise_penalties(model).lowered
    with work.stage("Taking the group apart from the other variables", 0.2, 0.3):
        (outside,) = fit_pilots(model, start.lam, [group], start.pilot.support)
    with work.stage("Taking the group apart from the other variables", 0.3, 1):
        w, _ = Nodewise.of(model).fit(group, lam_nodewise, [group] * len(group))
    basis = orth(np.vstack([model.unpenalised, model.design.columns(outside.support)]).T)
    residual, w = outside.residual - basis @ (outside.residual @ basis), w - w @ basis @ basis.T
    length, freedom = np.linalg.norm(w, axis=1), model.n - basis.shape[1]
    w = w[length > _NEGLIGIBLE] / length[length > _NEGLIGIBLE, None]
    if len(w) == 0 or freedom < 2:
        return 1.0
    statistic = np.sum(np.square(w @ residual)) / (residual @ residual)
    eigenvalues = np.append(svdvals(w) ** 2, np.zeros(freedom))[:freedom]
    return chance_positive(eigenvalues - statistic)


def chance_positive(weights: Floats) -> float:
    """P(Σ weight_i χ²_i ≥ 0) for independent χ² of one degree, by saddlepoint (Kuonen 1999).

    Unlike numerical inversion, it keeps its relative accuracy far out in the tail.
    """
    size = abs(weights).max()
    if weights.min() >= -_NEGLIGIBLE * max(size, 1):
        return 1.0
    if weights.max() <= 0:
        return 0.0
    weights = weights / size
    ends = (1 - 1e-12) / (2 * np.array([weights.min(), weights.max()]))
    point = brentq(lambda s: np.sum(weights / (1 - 2 * s * weights)), *ends, maxiter=500)
    tilted = weights / (1 - 2 * point * weights)
    root = np.sign(point) * np.sqrt(max(np.sum(np.log1p(-2 * point * weights)), 0))
    variance = 2 * np.sum(tilted**2)
    if abs(root) < 1e-4:  # the limit at the mean, where the formula is 0/0
        return float(ndtr(-8 * np.sum(tilted**3) / (6 * variance**1.5)))
    return float(ndtr(-root - np.log(point * np.sqrt(variance) / root) / root))
