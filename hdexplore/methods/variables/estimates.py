"""What a method for single variables computes, before names, units and a level are put on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from hdexplore.arrays import Floats, Ints
from hdexplore.errors import DataError
from hdexplore.methods.max_statistic import JointLaw
from hdexplore.methods.multiplicity import adjust

Bounds = tuple[Floats, Floats]


@dataclass(frozen=True, eq=False)
class Estimates:
    """Standardised estimates for some distinct columns, in increasing order.

    `estimate`, `error` and `freedom` have two rows. The second is an alternative that the interval
    must cover too, and for most columns repeats the first. Each estimate follows a t law here;
    methods with another law override what differs.
    """

    columns: Ints
    estimate: Floats
    error: Floats
    freedom: Floats
    p_value: Floats
    lasso: Floats
    aliases: Mapping[int, Ints]
    directions: Floats | None = None
    """A row d per column, such that its statistic is about d'ξ/‖d‖ for one ξ ~ N(0, I)."""
    least_squares: bool = field(default=False, kw_only=True)
    _laws: dict[int, JointLaw] = field(default_factory=dict, init=False)

    def bounds(self, level: float) -> Bounds:
        reach = stdtrit(self.freedom, (1 + level) / 2) * self.error
        centre = np.nan_to_num(self.estimate)
        return (centre - reach).min(axis=0), (centre + reach).max(axis=0)

    def joint_bounds(self, level: float, seed: int) -> Bounds:
        """Intervals that all cover at once."""
        return self.bounds(1 - 2 * ndtr(-self.critical(level, seed)))

    def critical(self, level: float, seed: int) -> float:
        """The quantile of the largest absolute statistic."""
        return self._law(seed).critical(level)

    def adjusted(self, adjustment: str, total: int, seed: int) -> Floats:
        """The p-values adjusted for `total` variables."""
        if adjustment == "westfall-young":
            return self._law(seed).westfall_young(total)
        return adjust(self.p_value, total, adjustment)

    def p_function(self, place: int, values: Floats) -> Floats:
        """For each value, the α at which it is an end of the interval of column `place`."""
        distance = np.nan_to_num(self.estimate[:, [place]]) - values
        statistic, freedom = distance / self.error[:, [place]], self.freedom[:, [place]]
        tails = stdtr(freedom, statistic).max(axis=0), stdtr(freedom, -statistic).max(axis=0)
        return np.asarray(np.minimum(2 * np.minimum(*tails), 1))

    def detectable(self, threshold: float) -> float:
        """The effect that a variable of median error needs for p ≤ threshold, 4 times in 5."""
        errors = self.error[0][np.isfinite(self.error[0])]
        reach = ndtri(0.8) - stdtrit(np.median(self.freedom[0]), threshold / 2)
        return float(reach * np.median(errors)) if len(errors) else np.inf

    def _law(self, seed: int) -> JointLaw:
        if self.directions is None:
            raise DataError("This method does not give the joint law of its statistics.")
        if seed not in self._laws:
            self._laws[seed] = JointLaw.simulate(self.directions, self.p_value, seed)
        return self._laws[seed]


def twice(row: Floats) -> Floats:
    """The two rows of a field of `Estimates`, for a method that has no alternative."""
    return np.broadcast_to(row, (2, len(row)))


def normal_p(statistic: Floats) -> Floats:
    """Two-sided, and 1 where the statistic is undefined."""
    return np.asarray(2 * ndtr(-abs(np.nan_to_num(statistic))))
