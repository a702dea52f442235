"""Testing down a binary tree of orthogonal variables (Meinshausen 2008).

The first `active` variables have the same effect, in standard errors. A group's statistic is the
sum of its members' squared scores, and it is tested only if all groups above it were rejected.
"""

import numpy as np
from scipy.special import chdtri, chndtr, ndtri

from hdexplore.arrays import Flags, Floats, Seed
from hdexplore.experiments.classroom.normal import ALPHA, beyond
from hdexplore.experiments.classroom.outcome import Outcome, Sweep, share_of

P = 32
SIZES = (32, 16, 8, 4, 2, 1)
_REPEATS = 2000
_CELLS = 1000
_BONFERRONI = float(-ndtri(ALPHA / P / 2))


def levels(*, adjusted: bool) -> Floats:
    """The level at which a group of each size is tested."""
    return ALPHA * np.array(SIZES) / P if adjusted else np.full(len(SIZES), ALPHA)


def reach(effect: float, active: int, *, adjusted: bool) -> Floats:
    """For each size, the chance that the group of the first variable is rejected.

    A parent's statistic is its child's plus an independent χ². So, from the root down, the chance
    that a given statistic stops the descent somewhere above follows by one convolution a level.
    """
    cuts = chdtri(SIZES, levels(adjusted=adjusted))
    edges, step = np.linspace(0, cuts[0], _CELLS + 1, retstep=True)  # No sum beyond it can stop.
    signal = effect**2 * np.minimum(SIZES, active)
    stops, chances = np.zeros(_CELLS), []
    for depth, size in enumerate(SIZES):
        if depth:
            sibling = chndtr(edges[1:] - step / 2, size, signal[depth - 1] - signal[depth])
            stops = np.correlate(stops, np.diff(sibling, prepend=0), "full")[_CELLS - 1 :]
        stops += (1 - stops) * np.clip((cuts[depth] - edges[:-1]) / step, 0, 1)
        chances.append(1 - stops @ np.diff(chndtr(edges, size, signal[depth])))
    return np.array(chances)


def bonferroni_power(effect: float, active: int) -> float:
    """The chance that any of the active variables passes a test of its own at α/p."""
    return float(1 - (1 - beyond(_BONFERRONI, effect)) ** active)


def descend(scores: Floats, *, adjusted: bool) -> list[Flags]:
    """For each size, (studies, groups): which are rejected."""
    rejected, opened = [], np.ones((len(scores), 1), np.bool_)
    for size, cut in zip(SIZES, chdtri(SIZES, levels(adjusted=adjusted)), strict=True):
        sums = np.square(scores).reshape(len(scores), -1, size).sum(axis=2)
        rejected.append(opened & (sums > cut))
        opened = rejected[-1].repeat(2, axis=1)
    return rejected


def run(effect: float, active: int, level: str, rng: Seed = 0) -> Outcome:
    adjusted = level == "By size"
    scores = np.random.default_rng(rng).standard_normal((_REPEATS, P))
    scores[:, :active] += effect
    rejected = descend(scores, adjusted=adjusted)
    idle = [np.arange(0, P, size) >= (active if effect else 0) for size in SIZES]
    wrong = np.hstack(rejected)[:, np.concatenate(idle)].any(axis=1)
    chances, own = reach(effect, active, adjusted=adjusted), SIZES.index(active)
    alone = np.any(np.abs(scores[:, :active]) > _BONFERRONI, axis=1)
    sizes, shares = np.array(SIZES, float), np.array([each[:, 0].mean() for each in rejected])
    return Outcome(
        {
            "group": share_of(rejected[own][:, 0], chances[own]),
            "bonferroni": share_of(alone, bonferroni_power(effect, active)),
            "false": share_of(np.asarray(wrong), ALPHA if adjusted else None, "bound"),
        },
        _REPEATS,
        {
            "rejected": [each[0] for each in rejected],
            "idle": idle,
            "levels": levels(adjusted=adjusted),
            "reach": Sweep(sizes, chances, sizes, shares),
        },
        "null" if not effect else "" if adjusted else "unadjusted",
    )
