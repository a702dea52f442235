"""A linear model for a mean that is partly cubic (Bühlmann and van de Geer 2015).

`bend` is the cubic's share: the mean is (1 − bend) times a linear one, plus bend times x₁³.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog
from scipy.special import ndtr

from hdexplore.arrays import Floats, Seed
from hdexplore.data.design import DenseDesign
from hdexplore.experiments.classroom.normal import ALPHA, Z, beyond
from hdexplore.experiments.classroom.outcome import Outcome, mean_of, share_of, spread
from hdexplore.experiments.classroom.regression import lasso

_REPEATS = 400
_FIXED_SHAPE = 20, 30
_NEARLY_ZERO = 1e-5


class Projection(NamedTuple):
    """The slope of the best line, n times the variance of its estimate, and the usual formula's."""

    slope: float
    variance: float
    classical: float

    @property
    def classical_coverage(self) -> float:
        return float(1 - beyond(Z * np.sqrt(self.classical / self.variance)))


def projection(bend: float) -> Projection:
    """For x ~ N(0, 1) and unit noise. What the line misses is bend times h = x³ − 3x.

    E h² = 6 and E x²h² = 42.
    """
    return Projection(1 + 2 * bend, 1 + 42 * bend**2, 1 + 6 * bend**2)


def fixed_design() -> DenseDesign:
    """Twenty samples of thirty variables, made without random numbers."""
    i, j = np.indices(_FIXED_SHAPE) + 1
    return DenseDesign(np.sin(i * j * (i + j)) + np.cos(i) / 2)


def fixed_mean(x: Floats, bend: float) -> Floats:
    """The centred mean on the (p, n) columns `x`. Its linear part is x₁ − x₂/2."""
    mean = (1 - bend) * (x[0] - x[1] / 2) + bend * x[0] ** 3
    return np.asarray(mean - mean.mean())


def basis_pursuit(x: Floats, mean: Floats) -> Floats:
    """The coefficients with the least sum of sizes that give `mean` exactly."""
    parts = linprog(np.ones(2 * len(x)), A_eq=np.vstack([x, -x]).T, b_eq=mean).x
    return np.asarray(parts[: len(x)] - parts[len(x) :])


def run(bend: float, n: int, rng: Seed = 0) -> Outcome:
    x, y = np.random.default_rng(rng).standard_normal((2, _REPEATS, n))
    squares = x * x
    y += x * (1 - bend + bend * squares)
    total = squares.sum(axis=1)
    slopes = np.einsum("rn,rn->r", x, y) / total
    misfit = np.square(y - slopes[:, None] * x)
    classical = np.sqrt(misfit.sum(axis=1) / (n - 1) / total)
    sandwich = np.sqrt(np.einsum("rn,rn->r", squares, misfit)) / total
    best = projection(bend)
    miss, error = np.abs(slopes - best.slope), np.sqrt(best.variance / n)
    edges = best.slope + error * np.linspace(-4, 4, 41)

    design = fixed_design()
    columns = design.columns(slice(None))
    mean = fixed_mean(columns, bend)
    target = basis_pursuit(columns, mean)
    return Outcome(
        {
            "variance": mean_of(n * miss**2, best.variance, "limit"),
            "classical": share_of(miss < Z * classical, best.classical_coverage, "limit"),
            "sandwich": share_of(miss < Z * sandwich, 1 - ALPHA, "limit"),
        },
        _REPEATS,
        {
            "slopes": spread(slopes, edges, lambda b: ndtr((b - best.slope) / error)),
            "claimed": np.diff(ndtr((edges - best.slope) / np.sqrt(best.classical / n))),
            "slope": best.slope,
            "target": target,
            "lasso": lasso(design, mean[None], _NEARLY_ZERO)[0],
            "needed": int(np.sum(np.abs(target) > 1e-9)),
        },
        "" if bend else "linear",
    )
