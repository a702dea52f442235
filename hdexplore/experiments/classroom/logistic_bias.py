"""Maximum likelihood in logistic regression when p is a fair share of n."""

import numpy as np
from scipy.special import expit, ndtri

from hdexplore.arrays import Floats, Seed
from hdexplore.experiments.classroom import logistic_theory
from hdexplore.experiments.classroom.normal import Values, Z, beyond
from hdexplore.experiments.classroom.outcome import Outcome, mean_of, spread

N = 300
_REPEATS = 25
_MOST_STEPS = 50
_REFITTING_STEPS = 3


def _deviance(margins: Floats) -> Values:
    return 2 * np.logaddexp(0, -margins).sum(axis=0)


def fit(signed: Floats) -> tuple[Floats, Floats] | None:
    """The estimate and its inverse information, or None if the classes can be separated.

    A row of `signed` is a sample's variables, negated if its y is 0. Coefficients that put every
    row on the positive side prove separation, and on separable data Newton's method finds some.
    """
    coef = np.zeros(signed.shape[1])
    for _ in range(_MOST_STEPS):
        margins = signed @ coef
        if margins.min() > 0:
            break
        wrong = expit(-margins)
        weighted = signed * np.sqrt(wrong * (1 - wrong))[:, None]
        information, score = weighted.T @ weighted, wrong @ signed
        step = np.linalg.solve(information, score)
        if step @ score < 1e-4:
            return coef + step, np.linalg.inv(information).astype(np.float64)
        while _deviance(signed @ (coef + step)) > _deviance(margins):
            step /= 2
        coef += step
    return None


def likelihood_ratios(signed: Floats, coef: Floats, inverse: Floats, count: int) -> Floats:
    """The statistics for dropping each of the first `count` variables.

    All the refits run side by side, with the information of the full fit.
    """
    own = np.arange(count)
    directions = inverse[:, own] / inverse[own, own]
    refits = coef[:, None] - directions * coef[own]
    for _ in range(_REFITTING_STEPS):
        steps = inverse @ (signed.T @ expit(-signed @ refits))
        refits += steps - directions * steps[own, own]
    deviances = _deviance(signed @ np.column_stack([coef, refits]))
    return np.asarray(np.maximum(deviances[1:] - deviances[0], 0))


def run(kappa: float, signal: float, rng: Seed = 0) -> Outcome:
    generator = np.random.default_rng(rng)
    p = round(kappa * N)
    idle = p // 2
    truth = np.append(np.zeros(idle), np.linspace(-1, 1, p - idle))
    truth *= np.sqrt(signal) / np.linalg.norm(truth)
    theory, boundary = logistic_theory.limit(kappa, signal), logistic_theory.boundary(signal)
    estimates, statistics = [], []
    for _ in range(_REPEATS):
        x = generator.standard_normal((N, p))
        signed = x * np.sign(x @ truth + generator.logistic(size=N))[:, None]
        if found := fit(signed):
            estimates.append(found[0])
            statistics.append(likelihood_ratios(signed, *found, idle))
    separated = _REPEATS - len(estimates)
    parts = {"truth": truth, "separated": separated, "boundary": boundary, "variables": p}
    if theory is None or separated:  # The studies that are left would be a biased choice.
        return Outcome({}, _REPEATS, parts, "separated")
    ratios, scale = np.array(statistics), np.sqrt(theory.factor)
    rejected = mean_of(np.mean(ratios > Z**2, axis=1), beyond(Z / scale), "limit", share=True)
    return Outcome(
        {
            "slope": mean_of(np.array(estimates) @ truth / signal, theory.slope, "limit"),
            "factor": mean_of(ratios.mean(axis=1), theory.factor, "limit"),
            "rejected": rejected,
        },
        _REPEATS,
        parts
        | {
            "estimates": np.array(estimates),
            "p-values": spread(
                beyond(np.sqrt(ratios)),
                np.linspace(0, 1, 11),
                lambda level: beyond(-ndtri(level / 2) / scale),
            ),
        },
    )
