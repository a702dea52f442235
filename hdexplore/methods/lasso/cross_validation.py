"""Choose λ by how well the Lasso predicts samples that it did not see."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hdexplore import work
from hdexplore.arrays import Floats, Ints, Seed
from hdexplore.data.dataset import Dataset
from hdexplore.display import Displayable
from hdexplore.errors import DataError
from hdexplore.methods.model import Model, checked_lambdas

DEFAULT_FOLDS = 10


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Displayable):
    """The held-out `loss` at each of `lambdas`: its `mean`, and the standard error `se` of that."""

    lambdas: Floats
    mean: Floats
    se: Floats
    loss: str

    def __repr__(self) -> str:
        return (
            f"CrossValidation(lambda_min={self.lambda_min:.4g}, lambda_1se={self.lambda_1se:.4g}, "
            f"least {self.loss} {self.mean.min():.4g})"
        )

    @property
    def lambda_min(self) -> float:
        """The λ that predicts best."""
        return float(self.lambdas[self.mean.argmin()])

    @property
    def lambda_1se(self) -> float:
        """The largest λ that predicts within one standard error of the best."""
        best = self.mean.argmin()
        return float(self.lambdas[np.argmax(self.mean <= self.mean[best] + self.se[best])])

    def is_past_minimum(self) -> bool:
        """Whether the curve has risen clearly, or stayed above its minimum for long."""
        best = self.mean.argmin()
        risen = self.mean[-1] > self.mean[best] + self.se[best] and len(self.mean) > best + 4
        return bool(risen or self.lambdas[-1] < 0.4 * self.lambdas[best])


@dataclass(frozen=True, eq=False)
class Folds:
    """A row per fold, in the form that the engine takes."""

    weights: Floats
    """Equal on the training samples, and 0 on the rest."""
    penalties: Floats
    """Each column's standard deviation there, which is the same as standardising afresh."""

    @classmethod
    def of(cls, model: Model, labels: Ints) -> "Folds":
        training = labels != np.arange(labels.max() + 1)[:, None]
        return cls.on(model, training / training.sum(axis=1, keepdims=True))

    @classmethod
    def on(cls, model: Model, weights: Floats) -> "Folds":
        variance = model.design.products(weights, squared=True)
        variance -= np.square(model.design.products(weights))
        variance[variance < 1e-12] = np.inf
        return cls(weights, np.sqrt(variance, out=variance))

    @property
    def sizes(self) -> Ints:
        return np.asarray((self.weights == 0).sum(axis=1))


def cross_validate(
    data: Dataset,
    folds: int | ArrayLike = DEFAULT_FOLDS,
    lambdas: ArrayLike | None = None,
    *,
    rng: Seed = 0,
    progress: work.Progress | None = None,
) -> CrossValidation:
    """Cross-validate the Lasso, standardising afresh in each fold.

    `folds` is a count, or one label per sample. Drawn folds keep grouped samples together, and are
    stratified for a binary or a survival response.

    >>> import hdexplore as hd
    >>> cv = hd.cross_validate(hd.simulate(n=100, p=500, active=3))
    >>> cv.lambda_1se >= cv.lambda_min
    True
    """
    with work.running(progress), work.stage("Cross-validating"):
        model = Model.of(data)
        labels = fold_labels(model, folds, rng)
        grid = model.default_lambdas() if lambdas is None else checked_lambdas(lambdas)
        return validate(model, Folds.of(model, labels), grid)


def validate(model: Model, folds: Folds, lambdas: Floats, *, stop: bool = False) -> CrossValidation:
    """Cross-validate a model. With `stop`, end the curve once it is past its minimum."""
    curve = partial(loss_curve, model, folds.sizes, lambdas)
    enough = (lambda losses: curve(losses).is_past_minimum()) if stop else None
    fits = model.solve(lambdas, enough, weights=folds.weights, penalties=folds.penalties)
    return curve(fits.test_loss)


def loss_curve(model: Model, sizes: Ints, lambdas: Floats, losses: Floats) -> CrossValidation:
    """The curve from each fold's size and its summed losses at the first few λ."""
    loss = model.likelihood.loss if model.likelihood else "mean squared error"
    mean = losses.sum(axis=0) / model.n
    variance = sizes @ (losses / sizes[:, None] - mean) ** 2 / model.n
    return CrossValidation(lambdas[: len(mean)], mean, np.sqrt(variance / (len(sizes) - 1)), loss)


def fold_labels(model: Model, folds: int | ArrayLike, rng: Seed) -> Ints:
    """Each sample's fold, from the user's count or labels."""
    if isinstance(folds, int | np.integer):
        return draw_folds(model, int(folds), rng)
    return _checked_labels(model, folds)


def draw_folds(model: Model, count: int, rng: Seed) -> Ints:
    """Deal the samples, or their groups, out to the folds."""
    units = model.units
    if not 2 <= count <= units:
        unit = "sample" if model.groups is None else "group"
        raise DataError(f"Use between 2 and {units} folds (one per {unit}), not {count}.")
    order = model.shuffled_units(np.random.default_rng(rng))
    labels = np.empty(units, np.int64)
    labels[order] = np.arange(units) % count
    return labels if model.groups is None else labels[model.groups]


def _checked_labels(model: Model, folds: ArrayLike) -> Ints:
    given = np.asarray(folds)
    if given.shape != (model.n,):
        raise DataError(
            f"Give folds as a count, or as one label for each of the {model.n} samples; "
            f"{given.size} were given."
        )
    labels, names = pd.factorize(given, sort=True)
    if labels.min() < 0 or len(names) < 2:
        raise DataError("Every sample needs a fold label, and there must be at least two folds.")
    for fold, name in enumerate(names):
        if model.survival and not model.survival.status[labels != fold].any():
            raise DataError(f"Outside fold {name} there is no event. Use other folds.")
        if np.ptp(model.y[labels != fold]) == 0:
            raise DataError(f"Outside fold {name} the response is constant. Use other folds.")
    return labels.astype(np.int64)
