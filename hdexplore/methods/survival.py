"""Cox's (1972) proportional hazards, with the linear predictor as the log hazard."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from hdexplore.arrays import Floats, Ints
from hdexplore.methods.likelihood import RIDGE, Expansion, Likelihood
from hdexplore.methods.tails import NORMAL_ABOVE
from hdexplore.solvers.cox import RiskSets, climb, couple_rows, evaluate_hazards
from hdexplore.solvers.newton import ridges

ASSUMED = (
    "Effects are log hazard ratios: a positive one brings the event sooner. Cox's model assumes "
    "that they do not change with time, and that being censored says nothing more about the risk."
)

_STRATUM = 20  # samples
_SAFE_MOVE = 1.0


class Cox(Likelihood):
    """The partial likelihood of times whose `status` is 1 for an event and 0 if censored."""

    loss = "partial likelihood deviance"
    attenuation = 6 / np.pi**2  # The log of an exponential time has variance π²/6.
    infinite = "put the events in their exact order"

    def __init__(self, time: Floats, status: Floats, efron: bool = True) -> None:
        self.time, self.status = time, status
        self.sets = RiskSets.of(time, status, efron)
        self._ones = np.ones(len(time))
        (self.ties,) = self.sets.ties(self._ones[None])

    def on(self, rows: Ints) -> "Cox":
        """The likelihood of some samples."""
        return Cox(self.time[rows], self.status[rows], self.sets.efron)

    @cached_property
    def log_rank_scores(self) -> Floats:
        """The residuals of a constant. A column's log-rank test is its covariance with them."""
        return self.at(np.zeros(len(self.time))).residual

    @property
    def strata(self) -> Floats:
        place = np.argsort(np.lexsort((self.time, self.status)))
        return np.asarray(place // _STRATUM + self.status)

    @property
    def null_loss(self) -> float:
        return self.at(np.zeros(len(self.time))).deviance / len(self.time)

    def mean(self, predictor: Floats) -> Floats:
        """The hazard relative to that of a sample with average values."""
        return np.asarray(np.exp(predictor - predictor.mean(axis=-1, keepdims=True)))

    def at(self, predictor: Floats) -> "Hazards":
        n, predictor = len(self.time), np.array(predictor)
        risks, expected, deviances = np.empty((2, n)), np.empty(n), np.zeros(n)
        evaluate_hazards(self.sets, self.ties, self._ones, predictor, risks, expected, deviances)
        return Hazards(self.status - expected, expected, self, predictor, risks, deviances)

    def curve(self) -> tuple[Floats, Floats]:
        """Kaplan and Meier's (1958) share with no event yet, just after each distinct time."""
        times, place, leaving = np.unique(self.time, return_inverse=True, return_counts=True)
        at_risk = leaving[::-1].cumsum()[::-1]
        return times, np.cumprod(1 - np.bincount(place, self.status) / at_risk)

    def fit(self, rows: Floats, penalty: float = RIDGE) -> tuple[Floats, Expansion]:
        ridge = ridges(len(rows), penalty)
        coef = np.zeros(len(rows))
        for _ in range(200):
            near = self.at(coef @ rows)
            gradient = rows @ near.residual - ridge * coef
            step = np.linalg.solve(near.weigh(rows) @ rows.T + np.diag(ridge), gradient)
            if step @ gradient < 1e-12:
                break
            coef += step * self._trusted(near, step @ rows)
        return coef, near

    def _trusted(self, near: Expansion, move: Floats) -> float:
        """How much of a Newton step to take: all of it can overshoot without end."""
        share = 1 / max(1, float(np.sqrt(move @ move / len(move))) / 2)
        while share * np.ptp(move) > _SAFE_MOVE:
            if self.at(near.predictor + share * move).deviance < near.deviance:
                break
            share /= 2
        return share


@dataclass(frozen=True, eq=False)
class Hazards(Expansion):
    """`residual` holds martingale residuals, and M sums the covariances within the risk sets."""

    _cox: Cox
    _predictor: Floats
    _risks: Floats
    _deviances: Floats

    @property
    def predictor(self) -> Floats:
        return self._predictor

    @property
    def deviance(self) -> float:
        return float(self._deviances.sum())

    def weigh(self, rows: Floats) -> Floats:
        """M is given some curvature along a constant, so that a fit can keep its intercept."""
        x = np.array(rows, order="C", ndmin=2)
        out = x * self.weights
        couple_rows(self._cox.sets, self._cox.ties, self._risks, x, out)
        return out.reshape(rows.shape)

    def information(self, rows: Floats) -> Floats:
        centred = rows - rows.mean(axis=-1, keepdims=True)
        return np.asarray(np.maximum(np.vecdot(self.weigh(centred), centred), 0))

    def score_p(self, z: Floats, factor: Floats, normal: Floats) -> Floats:
        """From the likelihood ratio along z, with Barndorff-Nielsen's correction where it adds.

        The normal law is far too light for a rare variant or few events. For carriers among many
        others, the correction gives the Poisson tail of their events. Chernoff's bound caps it.
        """
        p_value = normal.copy()
        for k in np.flatnonzero(normal < NORMAL_ABOVE).tolist():
            gain, variance = climb(self._cox.sets, self._cox.ties, self._predictor, z[k].copy())
            root = np.sqrt(max(gain, 1e-6) / factor[k])
            robust = abs(z[k] @ self.residual) / np.sqrt(variance * factor[k])
            tail = ndtr(max(np.log(root / robust), 0) / root - root)
            p_value[k] = 2 * min(tail, np.exp(-(root**2) / 2), 0.5)
        return p_value

    def root(self, rows: Floats) -> Floats:
        """Lx for each row x, where L'L = M. They are longer if there are ties, and sum to 0.

        The variance within a risk set is a sum of squares of each member's distance from the mean
        of those before it, and all risk sets share these terms (Welford 1962).
        """
        (order, (_, first, stop), _), (_, gone, _) = self._cox.sets, self._cox.ties
        x, hazards = rows[:, order], self._risks[0]
        totals = hazards.cumsum()
        means = (x * hazards).cumsum(axis=1) / totals
        within = (x[:, 1:] - means[:, :-1]) * np.sqrt(
            self.weights[order[1:]] * totals[:-1] / totals[1:]
        )
        # Efron's mixture of two sets adds the variance between them, once for each tied time.
        mixed = np.flatnonzero((gone > 0) & (first > 0))
        share = gone[mixed] * totals[first[mixed] - 1] * self._risks[1, mixed]
        _, one, time = np.unique(first[mixed], return_index=True, return_inverse=True)
        between = means[:, first[mixed[one]] - 1] - means[:, stop[mixed[one]] - 1]
        terms = np.hstack([within, between * np.sqrt(np.bincount(time, share * (1 - share)))])
        # A reflection into one more dimension centres them, and keeps their inner products.
        size, total = np.sqrt(terms.shape[1] + 1), terms.sum(axis=1, keepdims=True)
        return np.hstack([total / size, terms - total / (size**2 - size)])
