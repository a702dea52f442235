"""Bounds on the expected number of false selections, for `pairs` pairs of half-samples.

Each counts the variables that a half-sample selects with probability at most q/p, and is infinite
where its conditions fail.
"""

from collections.abc import Callable
from math import ceil, inf, isclose, sqrt

import numpy as np

from hdexplore.arrays import Floats, Ints

_ROUNDING = 1e-9
_POINTS = 17


def meinshausen_buhlmann(p: int, q: int, threshold: float, pairs: int) -> float:
    """Theorem 1 of Meinshausen and Bühlmann (2010), which assumes no shape."""
    return q**2 / ((2 * threshold - 1) * p) if threshold > 0.5 else inf


def unimodal(p: int, q: int, threshold: float, pairs: int) -> float:
    """Shah and Samworth (2013), if the law of a variable's frequency has one mode."""
    share, step = q / p, 1 / (2 * pairs)
    if not (
        isclose(threshold / step, round(threshold / step))
        and threshold >= 0.5 + 2 * step - _ROUNDING
        and threshold > 0.5 + min(share**2, step + 0.75 * share**2)
        and share <= 1 / sqrt(3)
    ):
        return inf
    if threshold <= 0.75:
        return q**2 / p / (2 * (2 * threshold - 1 - step))
    return q**2 / p * 4 * (1 - threshold + step) / (1 + 2 * step)


def r_concave(p: int, q: int, threshold: float, pairs: int) -> float:
    """Shah and Samworth (2013), if that law is also r-concave, and so has a thinner tail."""
    votes, share = votes_needed(threshold, pairs), q / p
    both = _largest_tail(share**2, votes - pairs, pairs, -1 / 2)
    return p * min(both, _largest_tail(share, votes, 2 * pairs, -1 / 4))


BOUNDS: dict[str, Callable[[int, int, float, int], float]] = {
    "meinshausen-buhlmann": meinshausen_buhlmann,
    "unimodal": unimodal,
    "r-concave": r_concave,
}


def votes_needed(threshold: float, pairs: int) -> int:
    """How many half-samples must select a variable."""
    return ceil(2 * pairs * threshold - _ROUNDING)


def largest_q(bound: str, target: float, p: int, threshold: float, pairs: int) -> int:
    """The most variables that a half-sample may select if the bound is to meet `target`."""
    low, high = 0, p
    while high - low > 1:
        middle = (low + high) // 2
        if BOUNDS[bound](p, middle, threshold, pairs) <= target * (1 + _ROUNDING):
            low = middle
        else:
            high = middle
    return low


def _largest_tail(share: float, votes: int, trials: int, r: float) -> float:
    """The largest P(N ≥ votes) over r-concave laws on 0..trials with mean trials · share.

    It is reached by a law ∝ (a + i)^(1/r) on 0..k, with the rest of the mass on k + 1. The best a
    is often an end of its short range, so the ends are among the points tried.
    """
    mean = trials * share
    first = ceil(2 * mean) + 1
    if votes < first or trials <= first:
        return 1.0
    i, k = np.arange(trials + 1), np.arange(first, trials + 1)[:, None]

    def shape(offset: Floats, last: Ints) -> Floats:
        return np.asarray((1 + i / offset) ** (1 / r) * (i <= last))

    low, high = np.full(k.shape, -40.0), np.full(k.shape, 40.0)
    for _ in range(45):
        middle = (low + high) / 2
        above = (shape(np.exp(middle), k) @ (i - mean) > 0)[:, None]
        low, high = np.where(above, low, middle), np.where(above, middle, high)
    k = k[:-1]
    mass = shape(np.linspace(np.exp(low[1:]), np.exp(low[:-1]), _POINTS), k)
    mass *= (k + 1 - mean) / np.sum((k + 1 - i) * mass, axis=-1, keepdims=True)
    rest = (mean - mass @ i) / (k[:, 0] + 1)
    return float(np.max(mass[..., votes:].sum(axis=-1) + rest * (k[:, 0] + 1 >= votes)))
