"""Simulated data for checks of error rates."""

from functools import cache

import numpy as np

import hdexplore as hd

ACTIVE = [0, 50, 100]


@cache
def _design(n, p, correlation):
    x = np.random.default_rng(11).normal(size=(n, p))
    for j in range(1, p):
        x[:, j] = correlation * x[:, j - 1] + np.sqrt(1 - correlation**2) * x[:, j]
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    return hd.Dataset.from_arrays(x, x[:, 0] + x[:, -1] ** 2)


def responses(runs, *, n=100, p=200, effect=1.0, active=ACTIVE, spread=lambda x: 1, binary=False):
    """Data sets that share one X, with correlation 0.5^|j - k|, and the true coefficients."""
    data, beta = _design(n, p, 0.5), np.zeros(p)
    beta[active] = effect
    for run in range(runs):
        rng, signal = np.random.default_rng([12, run]), data.values @ beta
        if binary:
            y = (rng.logistic(size=n) < signal).astype(float)
            yield hd.Dataset.from_arrays(data.values, y), beta
        else:
            yield data.with_response(signal + spread(data.values) * rng.normal(size=n)), beta


def covers(fit, beta):
    return ((fit.table["ci_low"] <= beta) & (beta <= fit.table["ci_high"])).to_numpy()


def at_most(rate, runs):
    """A rate, plus three standard errors of its estimate from so many runs."""
    return rate + 3 * np.sqrt(rate * (1 - rate) / runs)


def at_least(rate, runs):
    return 1 - at_most(1 - rate, runs)
