"""Intervals around the Lasso and the de-sparsified Lasso, for one effect, with p > n and σ = 1.

The estimator is that of Zhang and Zhang (2014) and van de Geer et al. (2014). Its error is a noise
term, which is exactly normal, plus a remainder, which vanishes in the limit if effects are few.
"""

import numpy as np
from scipy.special import ndtr

from hdexplore.arrays import Seed
from hdexplore.data import DESIGNS
from hdexplore.data.design import DenseDesign
from hdexplore.experiments.classroom.normal import ALPHA, Z
from hdexplore.experiments.classroom.outcome import Outcome, Ranges, share_of, spread
from hdexplore.experiments.classroom.regression import lasso

N, P = 100, 150
_REPEATS = 500
_NODEWISE_LAMBDA = 0.1


def run(lam: float, correlation: float, active: int, rng: Seed = 0) -> Outcome:
    generator = np.random.default_rng(rng)
    design = DenseDesign(DESIGNS["toeplitz"].draw(generator, N, P, correlation, 1))
    x = design.columns(slice(None))
    truth = np.zeros(P)
    truth[np.arange(active) * P // active] = 1
    noise = generator.standard_normal((_REPEATS, N))
    y = truth @ x + noise
    coef = lasso(design, y, lam)

    z = x[0] - lasso(design, x[:1], _NODEWISE_LAMBDA, without=np.array([0]))[0] @ x
    weights = z / (z @ x[0])
    error = float(np.linalg.norm(weights))
    estimates = {
        "lasso": coef[:, 0],
        "desparsified": coef[:, 0] + y @ weights - coef @ (x @ weights),
        "noise": 1 + noise @ weights,
    }
    ranges = {key: Ranges(b - Z * error, b + Z * error, 1.0) for key, b in estimates.items()}
    edges = np.linspace(0, 1.5, 38)
    return Outcome(
        {
            "lasso": share_of(ranges["lasso"].covers, None),
            "desparsified": share_of(ranges["desparsified"].covers, 1 - ALPHA, "limit"),
            "noise": share_of(ranges["noise"].covers, 1 - ALPHA),
        },
        _REPEATS,
        {
            "lasso": spread(estimates["lasso"], edges),
            "desparsified": spread(
                estimates["desparsified"], edges, lambda b: ndtr((b - 1) / error)
            ),
            "intervals": ranges,
        },
    )
