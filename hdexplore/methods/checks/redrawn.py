"""The default residual prediction tests, which hold the fitted variables fixed.

The Lasso's own residuals keep what it shrank away, which every draw has to imitate by a
refit. Here the selected variables are refitted without a penalty, and the draws rearrange the
residuals of that fit. No draw touches the other columns, so their number does not matter.
"""

from dataclasses import dataclass

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.errors import DataError
from hdexplore.methods.checks.prediction import prediction_p, standardised, unexplained, varying
from hdexplore.methods.checks.sparse_model import SparseFit
from hdexplore.methods.default.start import Start
from hdexplore.methods.lasso.scaled_lasso import universal_penalty
from hdexplore.methods.likelihood import RIDGE
from hdexplore.methods.model import Model
from hdexplore.solvers.newton import fit_logistic
from hdexplore.solvers.square_root import solve_scaled

_GROUP_PENALTY = 0.7
_MOST_LEVERAGE = 0.95


@dataclass(frozen=True, eq=False)
class Redrawn:
    """A fit's residuals, first, and others that its model could as well have left."""

    fit: SparseFit
    residuals: Floats

    @classmethod
    def of(
        cls, model: Model, columns: Ints, draws: int, errors: str, rng: np.random.Generator
    ) -> "Redrawn":
        fit = SparseFit.of(model, columns)
        if fit.residual.var() < 1e-20 * model.y.var():
            raise DataError("The variables reproduce the response, which leaves no residuals.")
        if model.logistic and model.groups is None:
            responses = np.where(rng.random((draws, model.n)) < model.mean(fit.predictor), 1.0, 0)
            start = fit_logistic(fit.rows, model.y, RIDGE)[0]
            means = work.parallel_map(
                lambda y: fit_logistic(fit.rows, y, RIDGE, start)[1], list(responses)
            )
            drawn = responses - np.array(means)
        else:
            noise = _noise(fit, draws, errors, rng)
            drawn = fit.apart(noise / fit.weights) * fit.weights
        return cls(fit, np.vstack([fit.residual, drawn]))

    def of_mean(self, features: Floats) -> tuple[float, int | None]:
        """The p-value of predicting the residuals, and the feature that does so best."""
        return _test(self.fit.apart(features), self.residuals)

    def of_spread(self, features: Floats) -> tuple[float, int | None]:
        """The same for the residuals' sizes."""
        return _test(features, abs(self.residuals))


def group_features(start: Start, columns: Ints) -> Floats:
    """What the other variables, or in a genome those on the shortlist, leave of each column."""
    model, excluded = start.shortlist.model, [start.shortlist.places(columns)] * len(columns)
    penalty = _GROUP_PENALTY * universal_penalty(model.units, model.p)
    targets = start.model.design.columns(columns)
    return solve_scaled(model.design, targets, model.unpenalised, penalty, excluded).residuals


def _test(features: Floats, responses: Floats) -> tuple[float, int | None]:
    usable = np.flatnonzero(varying(features))
    if len(usable) == 0:
        return 1.0, None
    scores = standardised(features[usable]) @ standardised(responses).T
    unusual = abs(scores[:, 0] - scores[:, 1:].mean(axis=1)) / (scores[:, 1:].std(axis=1) + 1e-12)
    return prediction_p(unexplained(features, responses)), int(usable[unusual.argmax()])


def _noise(fit: SparseFit, draws: int, errors: str, rng: np.random.Generator) -> Floats:
    """Errors like the fit's. Samples that belong together move together."""
    model = fit.model
    if errors == "normal":
        return rng.standard_normal((draws, model.n))
    if model.groups is None:
        noise = fit.residual / np.sqrt(np.maximum(1 - fit.leverage, 1 - _MOST_LEVERAGE))
        return rng.permuted(np.tile(noise, (draws, 1)), axis=1)
    noise = np.empty((draws, model.n))
    order, sizes = np.argsort(model.groups, kind="stable"), np.bincount(model.groups)
    for size in np.unique(sizes):
        units = order[sizes[model.groups[order]] == size].reshape(-1, size)
        # The fit takes most from what a group shares, so each is judged as if it were left out.
        basis = fit.basis.T[units]
        kept = np.eye(size) - _MOST_LEVERAGE * fit.weights[units, None] * basis @ basis.mT
        unseen = np.linalg.solve(kept, fit.residual[units, None])[..., 0]
        swaps = np.tile(np.arange(len(units)), (draws, 1))
        # A binary value's variance is tied to its mean, so its residual has to stay in place.
        noise[:, units] = unseen[swaps if model.logistic else rng.permuted(swaps, axis=1)]
    return np.asarray(noise * rng.choice([-1.0, 1.0], (draws, model.units))[:, model.groups])
