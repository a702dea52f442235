"""The Lasso path (Tibshirani 1996)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.data.dataset import Dataset
from hdexplore.display import Displayable
from hdexplore.methods.model import Model, checked_lambda, checked_lambdas
from hdexplore.solvers.lasso import Solutions


@dataclass(frozen=True, eq=False, repr=False)
class LassoPath(Displayable):
    """The Lasso at each of `lambdas`, largest first, in the data's own names and units."""

    data: Dataset
    lambdas: Floats
    _model: Model
    _fits: Solutions

    def __repr__(self) -> str:
        sizes = self._fits.sizes[0]
        return (
            f"{type(self).__name__}({len(self.lambdas)} values of λ from {self.lambdas[0]:.3g} to "
            f"{self.lambdas[-1]:.3g}, selecting {sizes[0]} to {sizes[-1]} of "
            f"{self.data.p} variables)"
        )

    @property
    def intercept(self) -> Floats:
        """The intercept at each λ. For survival it gives an average sample the log hazard 0."""
        columns, coef = self._entered()
        shift = coef @ (self._model.design.center / self._model.design.scale)[columns]
        shift += self._covariate_coef() @ self._model.covariates.center
        return np.asarray(self._fits.unpenalised[0, :, 0] * (not self._model.survival) - shift)

    @property
    def coef(self) -> pd.DataFrame:
        """A row per λ, and a column for each covariate and then each variable."""
        columns, coef = self._entered()
        k = self._model.covariates.p
        table = np.zeros((len(self.lambdas), k + self.data.p))
        table[:, :k] = self._covariate_coef()
        table[:, k + columns] = coef / self._model.design.scale[columns]
        return self._frame(table, [*self.data.covariates.columns, *self.data.names])

    @property
    def entered(self) -> pd.DataFrame:
        """The columns of `coef` for the variables that are ever selected, in order of entry."""
        columns, coef = self._entered()
        names = [self.data.names[j] for j in columns]
        return self._frame(coef / self._model.design.scale[columns], names)

    @property
    def scale(self) -> "pd.Series[float]":
        """The standard deviations of the variables in `entered`."""
        columns, _ = self._entered()
        return pd.Series(self._model.design.scale[columns], [self.data.names[j] for j in columns])

    @property
    def explained(self) -> Floats:
        """At each λ, the share of variance (or deviance) explained on the rows that were fitted."""
        return np.asarray(1 - self._fits.train_loss[0] / self._model.total_loss())

    def fitted(self) -> Floats:
        """The fitted means, or hazards relative to an average sample, as a row per λ."""
        columns, coef = self._entered()
        predictor = coef @ self._model.design.columns(columns)
        return self._model.mean(predictor + self._fits.unpenalised[0] @ self._model.unpenalised)

    def at(self, lam: float) -> "pd.Series[float]":
        """The non-zero coefficients at any λ, covariates first. Off the grid it is solved anew."""
        lam = checked_lambda(lam)
        levels = np.flatnonzero(self.lambdas == lam)
        if len(levels) == 0:
            return self._solved_at(lam).at(lam)
        columns, coef = self._fits.nonzero(0, levels[0])
        order = np.argsort(columns)
        columns, coef = columns[order], coef[order]
        values = [*self._covariate_coef()[levels[0]], *(coef / self._model.design.scale[columns])]
        names = [*self.data.covariates.columns, *(self.data.names[j] for j in columns)]
        return pd.Series(values, pd.Index(names, name="variable"), float, "coefficient")

    def _solved_at(self, lam: float) -> "LassoPath":
        return lasso_path(self.data, [lam])

    def _entered(self) -> tuple[Ints, Floats]:
        """The columns that are ever selected, and their standardised coefficients by λ."""
        fits = self._fits
        columns, first, place = np.unique(fits.columns, return_index=True, return_inverse=True)
        level = np.repeat(np.arange(len(self.lambdas)), fits.sizes[0])
        coef = np.zeros((len(self.lambdas), len(columns)))
        coef[level, place] = fits.values
        order = np.lexsort((-abs(fits.values[first]), level[first]))
        return columns[order], coef[:, order]

    def _covariate_coef(self) -> Floats:
        return self._fits.unpenalised[0, :, 1:] / self._model.covariates.scale

    def _frame(self, table: Floats, names: list[str]) -> pd.DataFrame:
        index = pd.Index(self.lambdas, name="lambda")
        return pd.DataFrame(table, index, pd.Index(names, name="variable"), copy=False)


def lasso_path(
    data: Dataset, lambdas: ArrayLike | None = None, *, progress: work.Progress | None = None
) -> LassoPath:
    """Fit the Lasso along a grid of penalties.

    It minimises (1/2n)‖y - a - Cγ - Xb‖² + λ‖b‖₁, or -loglik/n + λ‖b‖₁ for a binary or a survival
    response, with the columns of X scaled to variance 1. This is glmnet's λ. The default grid has
    100 values.

    >>> import hdexplore as hd
    >>> path = hd.lasso_path(hd.simulate(n=100, p=500, active=3))
    >>> len(path.at(path.lambdas[0])), path.coef.shape
    (0, (100, 500))
    """
    with work.running(progress), work.stage("Following the Lasso path"):
        model = Model.of(data)
        grid = model.default_lambdas() if lambdas is None else checked_lambdas(lambdas)
        return LassoPath(data, grid, model, model.solve(grid))
