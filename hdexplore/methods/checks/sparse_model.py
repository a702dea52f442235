"""The fit that the checks examine: the few variables on which the default tests rest."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import orth

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.methods.default.start import Start
from hdexplore.methods.likelihood import RIDGE
from hdexplore.methods.model import Model
from hdexplore.solvers.newton import fit_logistic

_STAND_INS = 3


def leading_columns(start: Start) -> Ints:
    """The default tests' controls, most important first, or else the Lasso's first few."""
    with work.stage("Finding the variables that matter most"):
        columns = start.selector.whole.columns
    return columns if len(columns) else start.pilot.ranked[:_STAND_INS]


@dataclass(frozen=True, eq=False)
class SparseFit:
    """Least squares, or the logistic fit, on the unpenalised columns and some others."""

    model: Model
    columns: Ints
    rows: Floats
    predictor: Floats
    weights: Floats
    basis: Floats
    """Rows that span `rows`, and are orthonormal in the weights."""

    @classmethod
    def of(cls, model: Model, columns: Ints) -> "SparseFit":
        columns = pd.unique(columns)
        rows, weights = np.vstack([model.unpenalised, model.design.columns(columns)]), None
        if model.logistic:
            coef, mean = fit_logistic(rows, model.y, RIDGE)
            predictor, weights = coef @ rows, mean * (1 - mean)
        root = np.ones(model.n) if weights is None else np.sqrt(weights)
        basis = orth((rows * root).T).T / root
        if not model.logistic:
            predictor = model.y @ basis.T @ basis
        return cls(model, columns, rows, predictor, root**2, basis)

    @property
    def residual(self) -> Floats:
        return self.model.y - self.model.mean(self.predictor)

    @property
    def leverage(self) -> Floats:
        return np.asarray(np.square(self.basis).sum(axis=0) * self.weights)

    def apart(self, rows: Floats) -> Floats:
        """What the fit's columns leave of each row."""
        return rows - (rows * self.weights) @ self.basis.T @ self.basis
