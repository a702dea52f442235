"""The Lasso fit of y from which intervals and tests start."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.errors import DataError
from hdexplore.methods.lasso.cross_validation import (
    CrossValidation,
    Folds,
    validate,
)
from hdexplore.methods.model import Model

MIN_FREEDOM = 5


@dataclass(frozen=True, eq=False)
class Pilot:
    """A sparse fit: coefficients on a support, and the linear predictor that they give."""

    model: Model
    support: Ints
    coef: Floats
    predictor: Floats

    @property
    def residual(self) -> Floats:
        return self.model.residual(self.predictor)

    @property
    def freedom(self) -> int:
        """ν = n - u - s, but at least 1."""
        return max(self.model.n - self.model.u - len(self.support), 1)

    @property
    def variances(self) -> Floats:
        """An estimate of each sample's error variance."""
        if self.model.likelihood:
            return np.maximum(self.model.likelihood.at(self.predictor).weights, 1e-5)
        return self.residual**2 * self.model.n / self.freedom

    @property
    def ranked(self) -> Ints:
        """The support, largest coefficient first."""
        return self.support[np.argsort(-abs(self.coef))]

    def coef_of(self, columns: Ints) -> Floats:
        everywhere = np.zeros(self.model.p)
        everywhere[self.support] = self.coef
        return everywhere[columns]


def fit_pilots(
    model: Model, lam: float, excluded: Sequence[Ints], likely: Ints | None = None
) -> list[Pilot]:
    """The Lasso at `lam` without each set of columns."""
    if not excluded:
        return []
    fits = model.solve(lam, excluded=excluded, likely=likely)
    return [Pilot(model, *fits.nonzero(b), fits.predictor[b]) for b in range(len(excluded))]


def validated_pilot(model: Model, folds: Folds) -> tuple[float, Pilot]:
    """The Lasso at the one-standard-error λ."""
    with work.stage("Choosing λ by cross-validation"):
        curve = _followed_to_minimum(model, folds)
    return first_usable_pilot(model, curve.lambdas[curve.lambdas >= curve.lambda_1se][::-1])


def check_freedom(model: Model) -> None:
    if model.units - model.u < MIN_FREEDOM:
        raise DataError(
            f"{model.units} independent samples are too few for {model.u - 1} covariates: at "
            f"least {MIN_FREEDOM} degrees of freedom must be left to estimate the noise. Use fewer "
            "covariates."
        )


def first_usable_pilot(model: Model, choices: Floats) -> tuple[float, Pilot]:
    """The Lasso at the first of some rising λ that leaves enough degrees of freedom."""
    with work.stage(None, 1, 1):
        for choice in choices:
            (pilot,) = fit_pilots(model, choice, [np.empty(0, np.int64)])
            if pilot.freedom >= MIN_FREEDOM:
                return float(choice), pilot
    raise DataError(
        f"At λ = {choices[0]:.3g} the Lasso selects {len(pilot.support)} variables for {model.n} "
        f"samples, which leaves fewer than {MIN_FREEDOM} degrees of freedom to estimate the noise. "
        "Use a larger λ."
    )


def _followed_to_minimum(model: Model, folds: Folds) -> CrossValidation:
    """Cross-validate, past the default grid if need be: one huge effect pushes the rest off it."""
    grid = model.default_lambdas()
    curve = validate(model, folds, grid, stop=True)
    if (
        not model.likelihood
        and len(curve.mean) == len(grid)
        and curve.mean[-1] < curve.mean[-11] * 0.8
    ):
        curve = validate(model, folds, np.geomspace(grid[0], 1e-4 * grid[-1], 200), stop=True)
    return curve
