"""De-sparsify a pilot fit: the estimates and errors behind the intervals and the group tests."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtr

from hdexplore import work
from hdexplore.arrays import Floats, Ints
from hdexplore.methods.intervals import Estimates
from hdexplore.methods.nodewise import Nodewise
from hdexplore.methods.pilot import Pilot, fit_pilots

Noise = Literal["constant", "sandwich", "larger"]

_ALIASED = 0.02


def two_sided(statistic: Floats, freedom: Floats | float) -> Floats:
    return np.asarray(2 * stdtr(freedom, -abs(statistic)))


def noise_of(directions: Floats, variances: Floats, form: Noise = "larger") -> Floats:
    """The standard deviation of z'ε for each row z."""
    squares = np.square(directions)
    constant, sandwich = squares.sum(axis=1) * variances.mean(), squares @ variances
    forms = {"constant": constant, "sandwich": sandwich, "larger": np.maximum(constant, sandwich)}
    return np.asarray(np.sqrt(forms[form]))


@dataclass(frozen=True, eq=False)
class Debiaser:
    pilot: Pilot
    lam: float
    lam_nodewise: float
    classic: bool = False
    noise: Noise = "larger"

    def nodewise(self, pilot: Pilot) -> Nodewise:
        return Nodewise.of(pilot.model, pilot.variances if pilot.model.logistic else None)

    def estimates(self, columns: Ints) -> Estimates:
        pilot, model = self.pilot, self.pilot.model
        nodewise = self.nodewise(pilot)
        with work.stage("Taking each variable apart from the others"):
            z, fits = nodewise.fit(columns, self.lam_nodewise)
        first = self._correct(pilot, columns, z)
        both = np.stack([first, first], axis=1)
        p_value = two_sided(np.nan_to_num(first[0] / first[1]), first[2])
        selected = np.isin(columns, pilot.support)
        aliased = selected & (nodewise.leftover(columns, z) < _ALIASED) & (not self.classic)
        again = np.flatnonzero(selected if model.logistic else aliased)
        with work.stage(None, 1, 1):
            others = fit_pilots(model, self.lam, list(columns[again, None]), pilot.support)
            for k, other in zip(again, others, strict=True):
                one = columns[[k]]
                if model.logistic:
                    again_z = self.nodewise(other).fit(one, self.lam_nodewise)[0]
                    estimate, error, freedom = self._correct(other, one, again_z)
                    p_value[k] = two_sided(estimate / error, freedom)[0]
                else:
                    both[:, 1, [k]] = estimate, error, freedom = self._correct(other, one, z[[k]])
                    p_value[k] = max(p_value[k], two_sided(estimate / error, freedom)[0])
        aliases = {}
        for k in np.flatnonzero(aliased):
            near, weight = fits.nonzero(k)
            aliases[int(columns[k])] = near[np.argsort(-abs(weight))[:3]]
        directions = z * np.sqrt(pilot.variances) if model.logistic else z
        lasso = pilot.coef_of(columns)
        return Estimates(columns, both[0], both[1], both[2], p_value, lasso, aliases, directions)

    def _correct(self, pilot: Pilot, columns: Ints, z: Floats) -> Floats:
        model = pilot.model
        x = model.design.columns(columns)
        plain = self.classic or model.logistic
        start, inflation = (pilot, 1.0) if plain else (pilot.halfway(), pilot.inflation)
        if model.logistic:
            overlap = np.einsum("kn,kn,n->k", z, x, pilot.variances)
            noise = noise_of(z, pilot.variances, "sandwich")
        else:
            overlap = np.einsum("kn,kn->k", z, x)
            noise = noise_of(z, self.pilot.variances, self.noise)
            if self.classic and self.noise == "sandwich":
                noise = np.sqrt(model.n) * (z * pilot.residual).std(axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            estimate = start.coef_of(columns) + inflation * (z @ start.residual) / overlap
            error = np.where(overlap == 0, np.inf, np.sqrt(inflation) * noise / abs(overlap))
        return np.array([estimate, error, np.full(len(z), np.inf if plain else pilot.freedom)])
