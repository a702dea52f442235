"""The slopes of two correlated variables, each alone and both together. The first has effect 1."""

import numpy as np

from hdexplore.arrays import Floats, Seed
from hdexplore.experiments.classroom.outcome import Outcome, mean_of
from hdexplore.experiments.classroom.regression import least_squares

N = 150
_REPEATS = 500


def marginal_slopes(correlation: float, effects: Floats) -> Floats:
    return effects + correlation * effects[::-1]


def run(correlation: float, effect: float, rng: Seed = 0) -> Outcome:
    first, own, noise = np.random.default_rng(rng).standard_normal((3, _REPEATS, N))
    second = correlation * first + np.sqrt(1 - correlation**2) * own
    y = first + effect * second + noise
    alone = [least_squares(x[..., None], y)[:, 0] for x in (first, second)]
    joint = least_squares(np.stack([first, second], axis=2), y).T
    truth = np.array([1, effect])
    expected = marginal_slopes(correlation, truth)
    return Outcome(
        {
            "alone": mean_of(alone[1], expected[1]),
            "joint": mean_of(joint[1], effect),
            "first": mean_of(alone[0], expected[0]),
        },
        _REPEATS,
        {
            "sample": (first[0], second[0], y[0]),
            "alone": (np.mean(alone, axis=1), expected),
            "joint": (joint.mean(axis=1), truth),
        },
    )
