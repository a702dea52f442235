"""Power as a smooth function of n, near where it crosses a wanted value."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from hdexplore.arrays import Floats
from hdexplore.experiments.measures import Z

_BANDWIDTH = 0.35  # in log n
_GRID = 801
_RIDGE = (
    0.01  # Keeps the line finite when every repeat on one side finds all, and none on the other.
)


@dataclass(frozen=True, eq=False)
class PowerCurve:
    """logit(power) = a + b · log(n / centre), with the `covariance` of a and b."""

    centre: float
    coef: Floats
    covariance: Floats

    @classmethod
    def fit(cls, sizes: Floats, found: Floats, centre: float) -> "PowerCurve":
        """From each repeat's n and the share of true variables that it found.

        Power need not be logistic in log n, and may level off below 1, so repeats count less the
        further they lie from `centre`. The variables of one repeat are not found independently,
        so the covariance is the sandwich over repeats (Papke and Wooldridge 1996).
        """
        rows = _rows(sizes, centre)
        weights = np.exp(-0.5 * (rows[1] / _BANDWIDTH) ** 2)
        coef = np.zeros(2)
        for _ in range(100):
            power = expit(coef @ rows)
            information = (rows * weights * power * (1 - power)) @ rows.T + _RIDGE * np.eye(2)
            step = np.linalg.solve(information, rows @ (weights * (found - power)) - _RIDGE * coef)
            if abs(step).max() < 1e-9:
                break
            coef += step / max(1, abs(step).max() / 2)
        influence = np.linalg.solve(information, rows * weights * (found - power))
        return cls(centre, coef, influence @ influence.T)

    def band(self, sizes: Floats) -> tuple[Floats, Floats, Floats]:
        """The power at each n, and the ends of its 95% interval."""
        rows = _rows(sizes, self.centre)
        line, reach = self.coef @ rows, Z * np.sqrt(((self.covariance @ rows) * rows).sum(axis=0))
        return expit(line), expit(line - reach), expit(line + reach)

    def crossing(self, power: float) -> float:
        """The n that gives this power. If the curve does not rise, 0 or infinity."""
        gap, slope = logit(power) - self.coef[0], max(self.coef[1], 1e-9)
        return float(self.centre * np.exp(np.clip(gap / slope, -50, 50)))

    def plausible(self, power: float, least: float, most: float) -> tuple[float, float]:
        """The stretch around the centre in which the band holds this power (Fieller's interval).

        It ends at `least` or `most` if the band never leaves the power on that side.
        """
        below, above = np.geomspace(self.centre, [least, most], _GRID).T
        too_few, enough = self.band(below)[2] < power, self.band(above)[1] > power
        return (
            float(below[too_few.argmax()]) if too_few.any() else least,
            float(above[enough.argmax()]) if enough.any() else most,
        )


def _rows(sizes: Floats, centre: float) -> Floats:
    return np.array([np.ones(len(sizes)), np.log(sizes / centre)])
