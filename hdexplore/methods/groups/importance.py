"""How much worse the Lasso predicts unseen samples without a group of variables."""

from collections.abc import Sequence

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.methods.default.start import Start

_PENALTY_CELLS = 1 << 24


class Importance:
    """Cross-validated R² of groups, at the λ and on the folds of a `Start`."""

    def __init__(self, start: Start) -> None:
        self._start = start
        self._whole: tuple[float, Ints] | None = None

    def r_squared(self, groups: Sequence[Ints]) -> Floats:
        """For each group, the share of variance (or deviance) that is lost by dropping it."""
        shares = np.zeros(len(groups))
        if not groups:
            return shares
        shortlist, folds = self._start.shortlist, self._start.folds
        model, groups = shortlist.model, [shortlist.places(group) for group in groups]
        loss, used = self._whole_fit()
        # Dropping columns that no fold has selected changes no fit.
        needed = np.flatnonzero([np.isin(group, used).any() for group in groups])
        count = len(folds.weights)
        for part in work.slices(len(needed), _PENALTY_CELLS // (count * model.p)):
            chosen = needed[part]
            with work.stage(None, part.start / len(needed), part.stop / len(needed)):
                fits = model.solve(
                    self._start.lam,
                    weights=np.tile(folds.weights, (len(chosen), 1)),
                    penalties=np.tile(folds.penalties, (len(chosen), 1)),
                    excluded=[groups[k] for k in np.repeat(chosen, count).tolist()],
                    likely=used,
                )
            shares[chosen] = fits.test_loss.reshape(len(chosen), count).sum(axis=1) - loss
        return np.clip(shares / (model.n * model.total_loss()), 0, 1)

    def _whole_fit(self) -> tuple[float, Ints]:
        """The held-out loss with all columns, and the columns that some fold selects."""
        if self._whole is None:
            start = self._start
            with work.stage(None, 0, 0):
                fits = start.shortlist.model.solve(
                    start.lam,
                    weights=start.folds.weights,
                    penalties=start.folds.penalties,
                    likely=start.shortlist.places(start.pilot.support),
                )
            self._whole = float(fits.test_loss.sum()), np.unique(fits.columns)
        return self._whole
