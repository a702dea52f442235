"""The shape ψ of gamma values in groups, each with a nuisance parameter of its own.

Cox and Reid (1987) adjust the profile log likelihood by −½ log j, with j the information on the
nuisance parameters. The mean is orthogonal to ψ, and with it this is Barndorff-Nielsen's modified
profile likelihood. The rate is not, and with it the adjustment has the wrong sign.

Every estimate depends on the data through T alone: the average over groups of the log of the mean
less the mean of the logs.
"""

import numpy as np
from scipy.special import digamma, polygamma

from hdexplore.arrays import Floats, Seed
from hdexplore.experiments.classroom.normal import Values, ellipse
from hdexplore.experiments.classroom.outcome import Check, Outcome, mean_of, spread

SHAPE = 2.0
SINGLE_SAMPLE = 200
POWERS = {"Mean": 1, "Rate": -1}
"""At its estimate for a given ψ, a nuisance parameter's information is a constant times ψ^power."""

_REPEATS = 400
_SHAPES = np.geomspace(1e3, 1e-2, 2000)


def expected_statistic(shape: float, size: int) -> float:
    return float(digamma(size * shape) - np.log(size) - digamma(shape))


def estimate(statistic: Values, size: int, power: int = 0) -> Values:
    """The root of log ψ − digamma(ψ) − power / (2 size ψ) = T. Power 0 is the plain profile."""
    score = np.log(_SHAPES) - digamma(_SHAPES) - power / (2 * size * _SHAPES)
    return np.exp(np.interp(np.log(statistic), np.log(score), np.log(_SHAPES)))


def information(nuisance: str) -> Floats:
    """One value's Fisher information on the logs of the shape and of the nuisance parameter."""
    own = SHAPE**2 * polygamma(1, SHAPE)
    if nuisance == "Mean":
        return np.diag([own - SHAPE, SHAPE])
    return np.array([[own, -SHAPE], [-SHAPE, SHAPE]])


def run(nuisance: str, groups: int, size: int, rng: Seed = 0) -> Outcome:
    generator = np.random.default_rng(rng)

    def draw(members: int, count: int) -> tuple[Floats, Floats]:
        """Each study's T, and its first group's mean. T ignores the true means, so they are 1."""
        values = generator.gamma(SHAPE, 1 / SHAPE, (members, _REPEATS, count))
        means = values.mean(axis=0)
        return np.mean(np.log(means) - np.log(values).mean(axis=0), axis=1), means[:, 0]

    statistic, mean = draw(SINGLE_SAMPLE, 1)
    shape = estimate(statistic, SINGLE_SAMPLE) / SHAPE
    errors = np.log([shape, mean if nuisance == "Mean" else shape / mean])
    covariance = np.linalg.inv(SINGLE_SAMPLE * information(nuisance)).astype(np.float64)
    tie = covariance[0, 1] / np.sqrt(np.prod(np.diag(covariance)))

    statistic, _ = draw(size, groups)
    powers = {"profile": 0, "adjusted": POWERS[nuisance]}
    found = {key: estimate(statistic, size, power) for key, power in powers.items()}
    centre, edges = expected_statistic(SHAPE, size), np.linspace(1, 8, 71)
    checks = {
        key: mean_of(found[key], estimate(centre, size, power), "limit")
        for key, power in powers.items()
    }
    correlation = float(np.corrcoef(errors)[0, 1])
    return Outcome(
        {"tie": Check(correlation, (1 - correlation**2) / np.sqrt(_REPEATS), float(tie), "limit")}
        | checks,
        _REPEATS,
        {key: spread(found[key], edges) for key in powers}
        | {"errors": errors, "ellipse": ellipse((0, 0), covariance)},
        nuisance,
    )
