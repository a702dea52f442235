"""Cox's partial likelihood, its slope and its curvature, each in one pass over the samples.

With the latest time first, a risk set is the samples up to some place. Efron's (1977) rule for
tied events then mixes two such sets, the one without the tied events and the one with them, and
Breslow's takes only the second.
"""

from typing import NamedTuple

import numpy as np

from hdexplore.arrays import Floats, Ints, kernel

_LEAST_LOG_RISK = -600.0
_LONGEST_MOVE = 100.0  # of a log hazard, beyond which the likelihood has no maximum to speak of


class RiskSets(NamedTuple):
    """The samples in `order`, and for each event its sample and where its ties start and stop."""

    order: Ints
    events: Ints
    efron: bool

    @classmethod
    def of(cls, time: Floats, status: Floats, efron: bool) -> "RiskSets":
        """One who is censored at the time of an event was at risk of it."""
        order = np.lexsort((status, -time))
        places = np.flatnonzero(status[order])
        times = -time[order[places]]
        first, last = np.searchsorted(times, times), np.searchsorted(times, times, "right") - 1
        return cls(order, np.array([order[places], places[first], places[last] + 1]), efron)

    def ties(self, weights: Floats) -> Floats:
        """For each row of sample weights, three numbers for each event.

        They are its weight, the share of its ties that is taken to have left the risk set, and the
        weight of those that remain, which are the whole risk set of a perfect fit.
        """
        samples, first, _ = self.events
        _, start, group = np.unique(first, return_index=True, return_inverse=True)
        own = weights[:, samples]
        tied = np.maximum(np.add.reduceat(own, start, axis=1)[:, group], 1e-300)
        before = own.cumsum(axis=1) - own
        gone = (before - before[:, start[group]]) / tied * (own > 0) * self.efron
        return np.ascontiguousarray(np.stack([own, gone, tied * (1 - gone)], axis=1))


@kernel
def evaluate_hazards(
    sets: RiskSets, ties: Floats, weights: Floats, predictor: Floats,
    risks: Floats, expected: Floats, deviance: Floats,
) -> None:  # fmt: skip
    """Fill in each sample's `expected` number of events, and each event's deviance.

    `risks` gets two rows: the weighted hazard at each place, and 1 over each event's risk set.
    """
    order, events, n = sets.order, sets.events, len(sets.order)
    top, totals, jumps = -np.inf, np.zeros(n + 1), np.zeros(n + 1)
    for i in range(n):
        top = max(top, predictor[i]) if weights[i] > 0 else top
    for i in range(n):
        expected[i] = np.exp(min(max(predictor[i] - top, _LEAST_LOG_RISK), 0.0))
    for k in range(n):
        risks[0, k] = weights[order[k]] * expected[order[k]]
        totals[k + 1] = totals[k] + risks[0, k]
    for e in range(events.shape[1]):
        i, first, stop, gone = events[0, e], events[1, e], events[2, e], ties[1, e]
        risks[1, e] = deviance[i] = 0.0
        if ties[0, e] > 0:
            risks[1, e] = inverse = 1 / (gone * totals[first] + (1 - gone) * totals[stop])
            deviance[i] = 2 * (top - predictor[i] - np.log(inverse * ties[2, e]))
            jumps[first] += ties[0, e] * inverse * gone
            jumps[stop] += ties[0, e] * inverse * (1 - gone)
    cumulative = 0.0
    for k in range(n - 1, -1, -1):
        cumulative += jumps[k + 1]
        expected[order[k]] *= cumulative


@kernel
def _risk_means(sets: RiskSets, ties: Floats, risks: Floats, x: Floats) -> Floats:
    """The mean of x over each event's risk set, weighted by the hazards."""
    order, events = sets.order, sets.events
    totals, means = np.empty(len(order) + 1), np.empty(events.shape[1])
    totals[0] = total = 0.0
    for k in range(len(order)):
        total += risks[0, k] * x[order[k]]
        totals[k + 1] = total
    for e in range(len(means)):
        without, within = totals[events[1, e]], totals[events[2, e]]
        means[e] = (ties[1, e] * without + (1 - ties[1, e]) * within) * risks[1, e]
    return means


@kernel
def couple(
    sets: RiskSets, ties: Floats, weights: Floats, risks: Floats, x: Floats, out: Floats
) -> None:
    """Turn `out`, which is x times the weighted expected events, into the curvature times x.

    The likelihood is flat along a constant. Adding ww' to its curvature keeps the weighted mean of
    the predictor at 0, and changes the Newton step of no other coefficient.
    """
    order, events = sets.order, sets.events
    means, jumps = _risk_means(sets, ties, risks, x), np.zeros(len(order) + 1)
    for e in range(len(means)):
        jump = ties[0, e] * risks[1, e] * means[e]
        jumps[events[1, e]] += jump * ties[1, e]
        jumps[events[2, e]] += jump * (1 - ties[1, e])
    cumulative = total = weight = 0.0
    for i in range(len(order)):
        total, weight = total + weights[i] * x[i], weight + weights[i]
    for k in range(len(order) - 1, -1, -1):
        cumulative += jumps[k + 1]
        out[order[k]] += weights[order[k]] * (total / weight) - risks[0, k] * cumulative


@kernel
def couple_rows(sets: RiskSets, ties: Floats, risks: Floats, x: Floats, out: Floats) -> None:
    """`couple` for each row, with every sample of weight 1."""
    ones = np.ones(x.shape[1])
    for k in range(len(x)):
        couple(sets, ties, ones, risks, x[k], out[k])


@kernel
def climb(sets: RiskSets, ties: Floats, predictor: Floats, z: Floats) -> tuple[float, float]:
    """The most that a move along z lowers the deviance, and a cautious variance of z's score.

    For the carriers of a rare variant, with k events where E were expected, it is the larger of k
    and E²/k: the sum of squared Schoenfeld residuals, or a ratio of curvatures at the two ends.
    """
    n, samples = len(z), sets.events[0]
    ones, risks, expected, deviance = np.ones(n), np.empty((2, n)), np.empty(n), np.zeros(n)
    reach = 0.0
    for i in range(n):
        reach = max(reach, abs(z[i]))
    moved, start, least, squares = predictor.copy(), 0.0, np.inf, 0.0
    first = curvature = 0.0
    at, low, high = 0.0, -_LONGEST_MOVE / reach, _LONGEST_MOVE / reach
    for iteration in range(60):
        evaluate_hazards(sets, ties, ones, moved, risks, expected, deviance)
        means = _risk_means(sets, ties, risks, z)
        loss = slope = curvature = 0.0
        for e in range(len(means)):
            loss, slope = loss + deviance[samples[e]], slope + z[samples[e]] - means[e]
            curvature -= means[e] ** 2
            squares += (z[samples[e]] - means[e]) ** 2 if iteration == 0 else 0.0
        for i in range(n):
            curvature += expected[i] * z[i] ** 2
        if iteration == 0:
            start, first = loss, curvature
        least = min(least, loss)
        if slope**2 <= 1e-8 * curvature:
            break
        low, high = (at, high) if slope > 0 else (low, at)
        at += slope / curvature
        at = at if low < at < high else (low + high) / 2
        for i in range(n):
            moved[i] = predictor[i] + at * z[i]
    return start - least, max(squares, first**2 / max(curvature, 1e-12 * first))
