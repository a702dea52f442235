"""Ridge regression and the relaxed Lasso, with the same face as the Lasso path."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hdexplore import work
from hdexplore.arrays import Floats, Ints, Seed
from hdexplore.data.dataset import Dataset
from hdexplore.data.design import Subdesign
from hdexplore.errors import DataError
from hdexplore.methods.catalogue import ESTIMATORS, look_up
from hdexplore.methods.lasso.cross_validation import (
    DEFAULT_FOLDS,
    CrossValidation,
    cross_validate,
    fold_labels,
    loss_curve,
)
from hdexplore.methods.lasso.path import LassoPath, lasso_path
from hdexplore.methods.model import Model, checked_lambdas
from hdexplore.methods.subsample import on_rows
from hdexplore.solvers.lasso import Solutions, solve_lasso
from hdexplore.solvers.ridge import solve_ridge
from hdexplore.solvers.spectrum import left_singular

RELAX = 0.1


@dataclass(frozen=True, eq=False, repr=False)
class EstimatorPath(LassoPath):
    """Another `estimator` at each of `lambdas`."""

    estimator: str
    relax: float

    def _solved_at(self, lam: float) -> LassoPath:
        return estimator_path(self.data, self.estimator, [lam], relax=self.relax)


def estimator_path(
    data: Dataset,
    estimator: str = "lasso",
    lambdas: ArrayLike | None = None,
    *,
    relax: float = RELAX,
    progress: work.Progress | None = None,
) -> LassoPath:
    """Fit "lasso", "relaxed" or "ridge" along a grid of penalties.

    The relaxed Lasso (Meinshausen 2007) fits the Lasso again on the variables that λ selects, at
    the penalty `relax` · λ: 1 changes nothing and 0 is least squares. Ridge has the penalty
    λ‖b‖²/2 in place of λ‖b‖₁, and a default grid of its own.

    >>> import hdexplore as hd
    >>> data = hd.simulate(n=100, p=500, active=3)
    >>> len(hd.estimator_path(data, "ridge").at(1.0))
    500
    """
    choice = look_up(ESTIMATORS, estimator, "The estimator")
    choice.check(data)
    if estimator == "lasso":
        return lasso_path(data, lambdas, progress=progress)
    with work.running(progress), work.stage(f"{choice.title}: following the path"):
        model = Model.of(data)
        grid = _grid(model, estimator, lambdas, relax)
        fits = _fit(model, estimator, grid, relax)
        return EstimatorPath(data, grid, model, fits, estimator, relax)


def cross_validate_estimator(
    data: Dataset,
    estimator: str = "lasso",
    folds: int | ArrayLike = DEFAULT_FOLDS,
    lambdas: ArrayLike | None = None,
    *,
    relax: float = RELAX,
    rng: Seed = 0,
    progress: work.Progress | None = None,
) -> CrossValidation:
    """`cross_validate` for any estimator. Equal `rng` give equal folds, so the curves compare."""
    choice = look_up(ESTIMATORS, estimator, "The estimator")
    choice.check(data)
    if estimator == "lasso":
        return cross_validate(data, folds, lambdas, rng=rng, progress=progress)
    with work.running(progress), work.stage(f"{choice.title}: cross-validating"):
        model = Model.of(data)
        labels, grid = fold_labels(model, folds, rng), _grid(model, estimator, lambdas, relax)

        def held_out_loss(fold: int) -> Floats:
            training = on_rows(model, np.flatnonzero(labels != fold))
            fits = _fit(training, estimator, grid, relax)
            if model.survival:  # What the held-out samples add to the deviance of the others.
                everyone = _predict(model, np.arange(model.n), training, fits)
                whole = [model.survival.at(predictor).deviance for predictor in everyone]
                return np.asarray(whole - training.n * fits.train_loss[0])
            rows = np.flatnonzero(labels == fold)
            predictor = _predict(model, rows, training, fits)
            return np.asarray(_losses(model.y[rows], predictor, model.logistic).sum(axis=1))

        losses = work.parallel_map(held_out_loss, range(labels.max() + 1))
        return loss_curve(model, np.bincount(labels), grid, np.array(losses))


def _grid(model: Model, estimator: str, lambdas: ArrayLike | None, relax: float) -> Floats:
    if not isinstance(relax, int | float) or not 0 <= relax <= 1:
        raise DataError(f"relax must be a number from 0 to 1, not {relax!r}.")
    if lambdas is not None:
        grid = checked_lambdas(lambdas)
    elif estimator == "relaxed":
        grid = model.default_lambdas()
    else:  # from where the strongest direction is shrunk away to where a typical one is free
        with work.stage(None, 0, 0):
            d = left_singular(model.design, model.unpenalised)[1]
        curvature = (d**2 / model.n if len(d) else np.ones(1)) / (4 if model.logistic else 1)
        grid = np.geomspace(30 * curvature[0], np.median(curvature) / 100, 100)
    if model.likelihood and grid[-1] * (relax if estimator == "relaxed" else 1) == 0:
        raise DataError(
            f"With no penalty the variables may {model.likelihood.infinite}, so that the "
            "coefficients are infinite. Keep λ and relax above 0."
        )
    return grid


def _fit(model: Model, estimator: str, grid: Floats, relax: float) -> Solutions:
    return _ridge(model, grid) if estimator == "ridge" else _relaxed(model, grid, relax)


def _ridge(model: Model, grid: Floats) -> Solutions:
    free, coef, predictor = solve_ridge(
        model.design, model.y, model.unpenalised, grid, logistic=model.logistic
    )
    loss = _losses(model.y, predictor, model.logistic).mean(axis=1)
    columns, sizes = np.tile(np.arange(model.p), len(grid)), np.full(len(grid), model.p)
    return _as_path(free, sizes, columns, coef.ravel(), loss, predictor[-1])


def _relaxed(model: Model, grid: Floats, relax: float) -> Solutions:
    with work.stage(None, 0, 0.5):
        lasso = model.solve(grid)
    ever, place = np.unique(lasso.columns, return_inverse=True)
    if len(ever) == 0:
        return lasso
    penalties = np.full((len(grid), len(ever)), np.inf)
    penalties[np.repeat(np.arange(len(grid)), lasso.sizes[0]), place] = 1
    problems = model.problems(
        relax * grid[:, None], penalties=penalties, likely=np.arange(len(ever))
    )
    with work.stage(None, 0.5, 1):
        fits = solve_lasso(Subdesign(model.design, ever), problems)
    free, sizes, loss = fits.unpenalised[:, 0], fits.sizes[:, 0], fits.train_loss[:, 0]
    return _as_path(free, sizes, ever[fits.columns], fits.values, loss, fits.predictor[-1])


def _as_path(
    free: Floats, sizes: Ints, columns: Ints, values: Floats, loss: Floats, predictor: Floats
) -> Solutions:
    """Fits by λ, in the form in which the engine gives one problem's."""
    return Solutions(
        unpenalised=free[None],
        sizes=sizes[None],
        starts=(np.cumsum(sizes) - sizes)[None],
        columns=columns,
        values=values,
        train_loss=loss[None],
        test_loss=np.zeros((1, len(sizes))),
        predictor=predictor[None],
    )


def _predict(model: Model, rows: Ints, training: Model, fits: Solutions) -> Floats:
    """The linear predictor on some rows, at each λ of fits on other rows."""
    used, place = np.unique(fits.columns, return_inverse=True)
    coef = np.zeros((fits.sizes.shape[1], len(used)))
    coef[np.repeat(np.arange(len(coef)), fits.sizes[0]), place] = fits.values
    predictor = np.tile(fits.unpenalised[0, :, :1], len(rows))
    for whole, part, columns, values in (
        (model.design, training.design, used, coef),
        (model.covariates, training.covariates, np.arange(model.u - 1), fits.unpenalised[0, :, 1:]),
    ):
        for block in work.slices(len(columns), 4096):
            x = whole.columns(columns[block])[:, rows] - part.center[columns[block], None]
            predictor += values[:, block] / part.scale[columns[block]] @ x
    return predictor


def _losses(y: Floats, predictor: Floats, logistic: bool) -> Floats:
    """Squared errors, or deviances."""
    if logistic:
        return np.asarray(2 * (np.logaddexp(0, predictor) - y * predictor))
    return np.square(y - predictor)
