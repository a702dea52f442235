"""By how much the variance of z'ε exceeds that under independent errors of one variance."""

from typing import Literal

import numpy as np

from hdexplore.arrays import Floats
from hdexplore.methods.model import Model

Noise = Literal["constant", "sandwich", "larger", "tempered"]

_TINY = 1e-300
_SANDWICH_VARIANCE = 8  # relative, times the units: that of a product of two squared normal values


def dots(left: Floats, right: Floats) -> Floats:
    """The inner products of matching rows."""
    return np.asarray(np.vecdot(left, right))


def design_effect(model: Model, z: Floats, residual: Floats) -> Floats:
    """The factor for each row z if errors within a group share one correlation (Moulton 1986)."""
    if model.groups is None:
        return np.ones(len(z))
    sizes, squares = model.unit_sums(np.ones(model.n)), residual @ residual + _TINY
    within = np.sum(model.unit_sums(residual) ** 2) - squares
    correlation = np.clip(within / (sizes @ (sizes - 1)) / (squares / model.n), 0, 1)
    sums = model.unit_sums(z)
    return np.asarray(1 + correlation * (dots(sums, sums) / (dots(z, z) + _TINY) - 1))


def sandwich_terms(
    model: Model, z: Floats, errors: Floats, fitted: Floats, variance: Floats | float
) -> Floats:
    """Each independent unit's term of z'ε, scaled so that their squares sum to the factor.

    `errors` are residuals from which the variable's own effect, `fitted`, has been taken, and
    `variance` is their typical square. Each unit gets back its share in estimating that effect.
    Otherwise one outlier that carries a rare variant would explain itself away, and be a finding.
    """
    squares = model.unit_sums(np.square(z))
    length = squares.sum(axis=1, keepdims=True) + _TINY
    terms = model.unit_sums(z * errors) + model.unit_sums(z * fitted) * squares / length
    return np.asarray(terms / np.sqrt(length * np.reshape(variance, (-1, 1)) + _TINY))


def noise_factor(form: Noise, constant: Floats, terms: Floats) -> Floats:
    """The sandwich alone is too often too small by chance, so no default goes below `constant`.

    "tempered" also discounts an excess that is within the sandwich's own sampling error.
    """
    sandwich = dots(terms, terms)
    if form == "tempered":
        excess = np.maximum(sandwich - constant, 0)
        chance = 2 * _SANDWICH_VARIANCE / terms.shape[1] * constant**2
        return np.asarray(constant + excess**3 / (excess**2 + chance + _TINY))
    return {"constant": constant, "sandwich": sandwich}.get(form, np.maximum(constant, sandwich))


def freedom_along(model: Model, z: Floats, most: float) -> Floats:
    """Degrees of freedom for each row z: fewer if a few units carry it, as with a rare variant.

    This is Satterthwaite's count of the units that matter, times 3 so that a normally distributed
    z keeps all of them.
    """
    squares = model.unit_sums(np.square(z)) + 1e-100
    return np.asarray(np.minimum(3 * squares.sum(axis=1) ** 2 / dots(squares, squares), most))


def scale_effect(z: Floats, squares: Floats, kept: Floats) -> Floats:
    """The factor for each row z if the variance of a sample's error rises with 1/`kept`.

    That is how far the sample lies from the others, as when one array is brighter than the rest.
    The sandwich sees this too, but one slope is estimated with far less noise.
    """
    distance = 1 / kept - len(kept) / kept.sum()
    slope = np.maximum(squares @ (kept * distance), 0) / (kept @ distance**2 + _TINY)
    return np.asarray(1 + slope * (np.square(z) @ distance) / (dots(z, z) + _TINY))
