"""Ridged logistic regression on a few columns by Newton's method, for callers that fit thousands.

The first row of `rows` is the intercept's, and is all ones.
"""

import math

import numpy as np

from hdexplore.arrays import Floats, Ints, inner, kernel

_MOST_STEPS = 200
_CERTAIN = 30.0  # log odds
_SQUARINGS = 6
_EXP_SERIES = np.array([1 / math.factorial(k) for k in range(12, -1, -1)])
_FACTORS_AT_ONCE = 1000  # Each is at most 2, so that their product stays finite.


def fit_logistic(
    rows: Floats, y: Floats, penalty: float, start: Floats | None = None
) -> tuple[Floats, Floats]:
    """The coefficients that minimise the deviance plus penalty · Σ slope², and the fitted means.

    `start` holds guesses of the first few. They change the time, not the answer.
    """
    rows, y = np.require(rows, np.float64, ["C", "W"]), np.require(y, np.float64, ["C", "W"])
    coef, scratch = np.zeros(len(rows)), np.empty((3, len(y)))
    if start is not None:
        coef[: len(start)] = start
    minimise(rows, y, ridges(len(rows), penalty), np.arange(len(rows)), coef, scratch, 1e-12)
    return coef, np.clip(y - scratch[1], 1e-10, 1 - 1e-10)


def ridges(count: int, penalty: float) -> Floats:
    """The intercept gets just enough to stay finite."""
    return np.repeat([1e-8, penalty], [1, count - 1])


@kernel
def minimise(
    rows: Floats, y: Floats, ridge: Floats, members: Ints, coef: Floats, scratch: Floats,
    tolerance: float,
) -> float:  # fmt: skip
    """The least deviance plus Σ ridge · coef² on the rows `members`, sought from `coef`.

    `scratch` is left with each sample's variance and residual. A step that fails is halved.
    """
    count, weights, residual = len(members), scratch[0], scratch[1]
    system, step, last = np.empty((count + 1, count)), np.zeros(count), np.inf
    pull = system[count]
    for _ in range(_MOST_STEPS):
        loss = _evaluate(rows, y, ridge, members, coef, scratch)
        if loss > last * (1 + 1e-11):
            for k in range(count):
                step[k] /= 2
                coef[members[k]] -= step[k]
            continue
        last, decrement = loss, 0.0
        weighted_products(rows, residual, 0, members, 0, pull)
        for k in range(count):
            weighted_products(rows, weights, members[k], members, k, system[k])
            system[k, k] += ridge[members[k]]
            pull[k] -= ridge[members[k]] * coef[members[k]]
        for k in range(count):
            decrement += pull[k] ** 2 / system[k, k]
            for other in range(k + 1, count):
                multiple = system[k, other] / system[k, k]
                pull[other] -= multiple * pull[k]
                for j in range(other, count):
                    system[other, j] -= multiple * system[k, j]
        if decrement < tolerance:
            return float(loss - decrement)
        for k in range(count - 1, -1, -1):
            step[k] = pull[k]
            for j in range(k + 1, count):
                step[k] -= system[k, j] * step[j]
            step[k] /= system[k, k]
            coef[members[k]] += step[k]
    return last


@inner
def weighted_products(
    rows: Floats, weights: Floats, a: int, others: Ints, first: int, out: Floats
) -> None:
    """Row a times each of `others` from the `first` on, four at a time to share the loads."""
    last = len(others) - 1
    for k0 in range(first, len(others), 4):
        k1, k2, k3 = min(k0 + 1, last), min(k0 + 2, last), min(k0 + 3, last)
        b0, b1, b2, b3 = others[k0], others[k1], others[k2], others[k3]
        t0 = t1 = t2 = t3 = 0.0
        for i in range(len(weights)):
            weighted = weights[i] * rows[a, i]
            t0, t1 = t0 + weighted * rows[b0, i], t1 + weighted * rows[b1, i]
            t2, t3 = t2 + weighted * rows[b2, i], t3 + weighted * rows[b3, i]
        out[k3], out[k2], out[k1], out[k0] = t3, t2, t1, t0


@inner
def _evaluate(
    rows: Floats, y: Floats, ridge: Floats, members: Ints, coef: Floats, scratch: Floats
) -> float:
    """The loss at `coef`. exp is a series, since the library's does not vectorise."""
    weights, residual, predictor = scratch[0], scratch[1], scratch[2]
    loss = 0.0
    for i in range(len(y)):
        predictor[i] = 0.0
    for a in members:
        slope = coef[a]
        loss += ridge[a] * slope**2
        for i in range(len(y)):
            predictor[i] += slope * rows[a, i]
    for start in range(0, len(y), _FACTORS_AT_ONCE):
        product, linear = 1.0, 0.0
        for i in range(np.uint64(start), np.uint64(min(start + _FACTORS_AT_ONCE, len(y)))):
            size, odds = abs(predictor[i]), 0.0
            small = (size if size < _CERTAIN else _CERTAIN) * -(0.5**_SQUARINGS)
            for k in range(len(_EXP_SERIES)):
                odds = odds * small + _EXP_SERIES[k]
            for _ in range(_SQUARINGS):
                odds *= odds
            smaller = odds / (1 + odds)
            miss = y[i] - (1.0 if predictor[i] > 0 else 0.0)
            weights[i] = smaller * (1 - smaller)
            residual[i] = miss + (smaller if predictor[i] > 0 else -smaller)
            product, linear = product * (1 + odds), linear - miss * predictor[i]
        loss += 2 * (linear + np.log(product))
    return loss
