"""Residual prediction tests as published (Shah and Bühlmann 2018).

The residuals are the scaled Lasso's, and each draw refits it to Xβ̂ plus fresh noise. Where samples
are plentiful they are those of least squares, and the tests are exact under normal errors.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import orth

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.errors import DataError
from hdexplore.methods.checks.prediction import Expansion, prediction_p, unexplained, varying
from hdexplore.methods.checks.sparse_model import SparseFit
from hdexplore.methods.lasso.scaled_lasso import universal_penalty
from hdexplore.methods.model import Model
from hdexplore.solvers.square_root import ScaledFits, solve_scaled

_PENALTY = 0.7
_EXACT_FIT = 1e-12


@dataclass(frozen=True, eq=False)
class Refitted:
    """The residuals and active sets of the data, first, and of draws from its fit."""

    model: Model
    residuals: Floats
    supports: list[Ints]

    @classmethod
    def of(
        cls, model: Model, without: Ints, draws: int, errors: str, rng: np.random.Generator
    ) -> "Refitted":
        first = _fit(model, model.y[None], without).residuals
        if first.var() < 10 * _EXACT_FIT * model.y.var():
            raise DataError("The variables reproduce the response, which leaves no residuals.")
        shape = draws, model.n
        noise = rng.normal(0, first.std(), shape) if errors == "normal" else None
        noise = rng.choice(first[0], shape) if noise is None else noise
        fits = _fit(model, np.vstack([model.y, model.y - first + noise]), without)
        return cls(model, fits.residuals, fits.supports)

    def nonlinearity(self, expand: Expansion) -> float:
        def features(support: Ints) -> Floats:
            terms, _ = expand(self.model.design.columns(support))
            return SparseFit.of(self.model, support).apart(terms)

        return self._p_value(features, self.residuals)

    def unequal_variance(self) -> float:
        return self._p_value(self.model.design.columns, abs(self.residuals))

    def group(self, columns: Ints) -> float:
        """For residuals that were fitted without `columns`."""
        features = _fit(self.model, self.model.design.columns(columns), columns).residuals
        if not _plentiful(self.model):
            return prediction_p(unexplained(features, self.residuals))
        explained = np.square(self.residuals @ orth(features[varying(features)].T)).sum(axis=1)
        return prediction_p(1 - (explained / np.square(self.residuals).sum(axis=1))[:, None])

    def _p_value(self, features: Callable[[Ints], Floats], responses: Floats) -> float:
        sharing = defaultdict(list)
        for draw, support in enumerate(self.supports):
            sharing[support.tobytes()].append(draw)
        shares = work.parallel_map(
            lambda draws: unexplained(features(self.supports[draws[0]]), responses[draws]),
            list(sharing.values()),
        )
        # The data's row stays the first, and the order of the others does not matter.
        return prediction_p(np.vstack(shares))


def _plentiful(model: Model) -> bool:
    return 2 * (model.p + model.u) <= model.n


def _fit(model: Model, targets: Floats, without: Ints) -> ScaledFits:
    if not _plentiful(model):
        penalty, excluded = _PENALTY * universal_penalty(model.n, model.p), [without] * len(targets)
        return solve_scaled(
            model.design, targets, model.unpenalised, penalty, excluded,
            tolerance=1e-3, floor=_EXACT_FIT,
        )  # fmt: skip
    columns = np.delete(np.arange(model.p), without)
    rows = np.vstack([model.unpenalised, model.design.columns(columns)])
    coefs = targets @ np.linalg.pinv(rows)
    # One order for all draws, which must not depend on the residuals if the test is to be exact.
    order = np.argsort(-abs(coefs[0, model.u :]))
    ranked = list(coefs[:, model.u :][:, order])
    return ScaledFits([columns[order]] * len(targets), ranked, targets - coefs @ rows)
