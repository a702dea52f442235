"""The default test that a group of variables holds an effect, allowing for all the others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hdexplore.arrays import Floats, Ints
from hdexplore.methods.debiasing import Debiaser, noise_of, two_sided
from hdexplore.methods.pilot import Pilot, fit_pilots

_EXTRA_CANDIDATES = 3


@dataclass(frozen=True, eq=False)
class GroupTest:
    debiaser: Debiaser

    def p_values(self, groups: Sequence[Ints]) -> Floats:
        full = self.debiaser.pilot
        refit = [k for k, group in enumerate(groups) if np.isin(full.support, group).any()]
        fits = fit_pilots(full.model, self.debiaser.lam, [groups[k] for k in refit], full.support)
        outside = dict(zip(refit, fits, strict=True))
        return np.array([self._test(g, outside.get(k, full)) for k, g in enumerate(groups)])

    def _test(self, group: Ints, outside: Pilot) -> float:
        full, model = self.debiaser.pilot, outside.model
        start = outside.refitted() if model.logistic else outside.halfway()
        pull = abs(model.design.products(start.residual[None])[0, group])
        candidates = np.union1d(
            np.intersect1d(full.support, group), group[np.argsort(-pull)[:_EXTRA_CANDIDATES]]
        )
        nodewise = self.debiaser.nodewise(start)
        w, _ = nodewise.fit(candidates, self.debiaser.lam_nodewise, [group] * len(candidates))
        if model.logistic:
            score = np.nan_to_num(w @ start.residual / noise_of(w, start.variances, "sandwich"))
            return min(len(group) * two_sided(score, np.inf).min(), 1.0)
        score = np.sqrt(outside.inflation) * (w @ start.residual) / noise_of(w, full.variances)
        least = two_sided(np.nan_to_num(score), outside.freedom).min()
        least = min(least, self.debiaser.estimates(candidates).p_value.min())
        return float(min(2 * len(group) * least, 1.0))
