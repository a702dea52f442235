"""Fieller's confidence set for the ratio ψ = μ₂/μ₁ of two normal means with unit variance."""

import numpy as np
from scipy.special import chndtr

from hdexplore.arrays import Flags, Seed
from hdexplore.experiments.classroom.normal import ALPHA, Values, Z, beyond
from hdexplore.experiments.classroom.outcome import Outcome, Sweep, share_of

_REPEATS = 4000


def p_value(ratio: Values, y1: Values, y2: Values) -> Values:
    return beyond(np.abs(y2 - ratio * y1) / np.sqrt(1 + ratio**2))


def least_p_value(y1: Values, y2: Values) -> Values:
    return beyond(np.hypot(y1, y2))


def confidence_set(y1: float, y2: float) -> tuple[str, float, float]:
    """The 95% set: the "inside" or the "outside" of two ends, or "everything"."""
    discriminant = y1**2 + y2**2 - Z**2
    if discriminant <= 0:
        return "everything", -np.inf, np.inf
    low, high = sorted((y1 * y2 + np.array([-Z, Z]) * np.sqrt(discriminant)) / (y1**2 - Z**2))
    return "inside" if abs(y1) > Z else "outside", float(low), float(high)


def run(y1: float, y2: float, rng: Seed = 0) -> Outcome:
    """The set for the observed pair, and studies in which that pair is the true means."""
    noise = np.random.default_rng(rng).standard_normal((2, _REPEATS))

    def covers(mean: float) -> tuple[Flags, Flags]:
        """Whether Fieller's set and the delta method's interval do, for μ₁ = `mean`."""
        first, second, truth = mean + noise[0], y2 + noise[1], y2 / mean
        error = np.hypot(1, second / first) / np.abs(first)
        return p_value(truth, first, second) > ALPHA, np.abs(second / first - truth) < Z * error

    first, second = y1 + noise[0], y2 + noise[1]
    shape, low, high = confidence_set(y1, y2)
    ratios, at = np.linspace(-8, 8, 641), np.array([0.1, 0.25, 0.5, 1, 1.5, 2, 3, 4, 5, 6])
    exact, delta = np.mean([covers(mean) for mean in at], axis=2).T
    return Outcome(
        {
            "coverage": share_of(covers(y1)[0], 1 - ALPHA),
            "unbounded": share_of(np.abs(first) <= Z, 1 - beyond(Z, y1)),
            "everything": share_of(
                least_p_value(first, second) > ALPHA, chndtr(Z**2, 2, y1**2 + y2**2)
            ),
        },
        _REPEATS,
        {
            "p-values": (ratios, p_value(ratios, y1, y2)),
            "low": low,
            "high": high,
            "least": least_p_value(y1, y2),
            "fieller": Sweep(at, np.full_like(at, 1 - ALPHA), at, exact),
            "delta": delta,
        },
        shape,
    )
