"""Nodewise regressions: what is left of a column once the Lasso has taken out the others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.data.design import Memory
from hdexplore.methods.model import Model
from hdexplore.solvers.lasso import Problems, Solutions, solve_lasso

_SAMPLED_COLUMNS = 20
_GRID = np.geomspace(0.8, 0.01, 26)


@dataclass(frozen=True, eq=False)
class Nodewise:
    """Regressions of columns on each other, under sample weights.

    The unpenalised columns are projected out and each column is scaled to mean square 1 again, so
    that one λ suits them all.
    """

    model: Model
    weights: Floats
    """Summing to 1."""
    spread: Floats
    """Each column's size after that projection; infinite if nothing is left of it."""

    @classmethod
    def of(cls, model: Model, weights: Floats | None = None) -> "Nodewise":
        if weights is None and model.u == 1:
            return cls(model, np.full(model.n, 1 / model.n), np.ones(model.p))
        weights = np.full(model.n, 1 / model.n) if weights is None else weights / weights.sum()
        root = np.sqrt(weights)
        basis = np.linalg.qr((model.unpenalised * root).T)[0].T * root
        variance = model.design.products(weights[None], squared=True)[0]
        variance -= np.square(model.design.products(basis)).sum(axis=0)
        return cls(model, weights, np.sqrt(np.where(variance > 1e-10, variance, np.inf)))

    def fit(
        self, columns: Ints, lam: float | Floats, excluded: Sequence[Ints] | None = None
    ) -> tuple[Floats, Solutions]:
        """The residuals of `columns`, as rows, and their fits on the columns not `excluded`.

        By default a column excludes only itself. One that the covariates reproduce has residual 0.
        """
        problems = self._problems(columns, np.reshape(lam, (-1, 1)), self.weights[None], excluded)
        fits = solve_lasso(self.model.design, problems)
        spread = np.nan_to_num(self.spread[columns], posinf=0)
        return (problems.targets - fits.predictor) * spread[:, None], fits

    def residuals(self, columns: Ints, lam: float) -> Floats:
        """The residuals of `fit`. Those of all columns at the tuned λ are remembered."""
        memory = _memory(self.model)
        if len(columns) < self.model.p or np.ptp(self.weights) or lam != memory.remembered("λ"):
            return self.fit(columns, lam)[0]
        return memory.remember("residuals", lambda: self.fit(columns, lam)[0])

    def leftover(self, columns: Ints, residuals: Floats) -> Floats:
        """The share of each column's variance that its residual keeps."""
        return np.asarray(np.square(residuals) @ self.weights / self.spread[columns] ** 2)

    def _problems(
        self, columns: Ints, lambdas: Floats, weights: Floats, excluded: Sequence[Ints] | None
    ) -> Problems:
        return Problems(
            targets=self.model.design.columns(columns) / self.spread[columns, None],
            lambdas=np.atleast_2d(lambdas),
            covariates=self.model.unpenalised[1:],
            weights=weights,
            penalties=self.spread[None],
            excluded=list(columns[:, None]) if excluded is None else excluded,
        )


def nodewise_penalty(model: Model) -> float:
    """The λ that best predicts a sample of columns. It depends on X and the covariates alone."""
    with work.stage("Tuning the nodewise regressions"):
        return _memory(model).remember("λ", lambda: _tune(Nodewise.of(model)))


def _memory(model: Model) -> Memory:
    return model.design.remember(("nodewise", model.unpenalised.tobytes()), Memory)


def _tune(nodewise: Nodewise) -> float:
    model, rng = nodewise.model, np.random.default_rng(0)
    usable = np.flatnonzero(np.isfinite(nodewise.spread))
    if len(usable) < 2:
        return float(_GRID[0])
    columns = np.resize(rng.permutation(usable), _SAMPLED_COLUMNS)
    # Each column holds out its own fifth of the samples: many columns teach more than many folds.
    training = rng.permuted(np.tile(np.arange(model.n) % 5 > 0, (len(columns), 1)), axis=1)
    weights = training / training.sum(axis=1, keepdims=True)

    def enough(losses: Floats) -> bool:
        return bool(losses.sum(axis=0).argmin() < losses.shape[1] - 3)

    problems = nodewise._problems(columns, _GRID, weights, None)
    losses = solve_lasso(model.design, problems, enough=enough).test_loss
    return float(_GRID[losses.sum(axis=0).argmin()])
