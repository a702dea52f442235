"""Inference on the mean of a unit normal value that is known to lie within limits."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import log_ndtr

_FARTHEST = 1e4


@dataclass(frozen=True)
class Truncated:
    """An observed `value`, which could only have lain between `low` and `high`."""

    value: float
    low: float
    high: float

    def tails(self, mean: float) -> tuple[float, float]:
        """The chances of a smaller and of a larger value, each from its own mass."""
        below = _log_mass(self.low - mean, self.value - mean)
        above = _log_mass(self.value - mean, self.high - mean)
        if below == above:
            return 0.5, 0.5
        whole = np.logaddexp(below, above)
        return float(np.exp(below - whole)), float(np.exp(above - whole))

    def p_value(self) -> float:
        """Two-sided, of a mean of zero."""
        return 2 * min(self.tails(0.0))

    def interval(self, level: float) -> tuple[float, float]:
        """An end that lies beyond 10,000 standard errors is infinite."""
        mirrored = Truncated(-self.value, -self.high, -self.low)
        low, high = self._lower_end((1 - level) / 2), -mirrored._lower_end((1 - level) / 2)
        return (-np.inf if np.isinf(low) else low), (np.inf if np.isinf(high) else high)

    def _lower_end(self, tail: float) -> float:
        def excess(shift: float) -> float:
            return self.tails(self.value + shift)[1] - tail

        reach = 1.0
        while not excess(-reach) < 0 < excess(reach):
            if reach == _FARTHEST:
                return -np.inf
            reach = min(2 * reach, _FARTHEST)
        return self.value + float(brentq(excess, -reach, reach, xtol=1e-10))


def _log_mass(a: float, b: float) -> float:
    """log(Φ(b) - Φ(a)), which stays accurate far out in either tail."""
    lower, upper = log_ndtr([-b, -a] if a > 0 else [a, b])
    return float(upper + np.log(-np.expm1(lower - upper))) if lower < upper else -np.inf
