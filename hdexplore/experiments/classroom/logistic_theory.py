"""Logistic regression on Gaussian variables, in the limit in which p/n tends to κ.

`signal` is the variance γ² of the log odds. The equations are those of Sur and Candès (2019).
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar, root
from scipy.special import expit, ndtr, roots_hermitenorm

from hdexplore.arrays import Floats
from hdexplore.experiments.classroom.normal import density

_NODES, _WEIGHTS = roots_hermitenorm(80)
_WEIGHTS = _WEIGHTS / _WEIGHTS.sum()
_HALVINGS = 6
_NEWTON_STEPS = 4


class Solution(NamedTuple):
    """The estimate centres on `slope` times β, and the likelihood ratio is `factor` times χ²(1)."""

    slope: float
    sigma: float
    ell: float
    factor: float


@lru_cache(maxsize=64)
def boundary(signal: float) -> float:
    """The κ past which the classes can be separated, so that no estimate exists."""
    weights = 2 * _WEIGHTS * expit(np.sqrt(signal) * _NODES)

    def excess(t: float) -> float:  # E (Z − tV)₊², with V a variable times the sign of y.
        cut = t * _NODES
        return float(weights @ ((1 + cut**2) * ndtr(-cut) - cut * density(cut)))

    return float(minimize_scalar(excess, bounds=(0, 20), method="bounded").fun)


@lru_cache(maxsize=256)
def limit(kappa: float, signal: float) -> Solution | None:
    """The solution of the three equations, or None past the boundary."""
    if kappa >= boundary(signal):
        return None
    weights = np.outer(_WEIGHTS, _WEIGHTS)
    rows, columns = np.nonzero(weights > 1e-14)  # The others vanish in the sums.
    first, second = np.sqrt(signal) * _NODES[rows], np.sqrt(kappa) * _NODES[columns]
    tilted = 2 * expit(first) * weights[rows, columns]

    def equations(logarithms: Floats) -> list[float]:
        slope, sigma, ell = np.exp(logarithms)
        h = expit(_proximal(sigma * second - slope * first, ell))
        return [
            tilted @ (ell * h) ** 2 / (kappa * sigma) ** 2 - 1,
            tilted @ (first * h) * ell / kappa,
            (1 - tilted @ (1 / (1 + ell * h * (1 - h)))) / kappa - 1,
        ]

    room = 1 - kappa / boundary(signal)
    sigma = np.sqrt((4 + 0.8 * signal) / room)
    solution = root(equations, np.log([room**-0.4, sigma, kappa * sigma**2 * room**0.3]), tol=1e-7)
    if not solution.success:
        raise ArithmeticError(f"The equations were not solved at κ = {kappa}, γ² = {signal}.")
    slope, sigma, ell = np.exp(solution.x).tolist()
    return Solution(slope, sigma, ell, kappa * sigma**2 / ell)


def _proximal(value: Floats, ell: float) -> Floats:
    """The root of t + ℓ h(t) = value. Halving first brings it within reach of Newton's method."""
    t, width = value - ell / 2, ell / 4
    for _ in range(_HALVINGS):
        t -= width * np.sign(t + ell * expit(t) - value)
        width /= 2
    for _ in range(_NEWTON_STEPS):
        h = expit(t)
        t -= (t + ell * h - value) / (1 + ell * h * (1 - h))
    return t
