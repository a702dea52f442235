"""Ten two-level factors in six runs: half of the Plackett-Burman design of twelve (Lin 1993)."""

from itertools import combinations

import numpy as np

from hdexplore.arrays import Floats, Seed
from hdexplore.experiments.classroom.outcome import Outcome, mean_of

FACTORS = "ABCDEFGHIJ"
_GENERATOR = (1, 1, -1, 1, 1, 1, -1, -1, -1, 1, -1)
_REPEATS = 1000
_SHOWN = 6


def design() -> Floats:
    rows = np.array([np.roll(_GENERATOR, shift) for shift in range(len(_GENERATOR))], float)
    return np.asarray(rows[rows[:, -1] > 0, :-1])


def alias(fitted: Floats, mean: Floats) -> Floats:
    """What least squares on the columns `fitted` estimates, when y has this mean."""
    return np.linalg.solve(fitted.T @ fitted, fitted.T @ mean).astype(np.float64)


def run(partner: str, effect: float, sigma: float, rng: Seed = 0) -> Outcome:
    """A has the effect 1, and `partner` has `effect`."""
    x, other = design(), FACTORS.index(partner)
    n, p = x.shape
    truth = np.eye(p)[0] + effect * np.eye(p)[other]
    mean = x @ truth
    y = mean + sigma * np.random.default_rng(rng).standard_normal((_REPEATS, n))
    y -= y.mean(axis=1, keepdims=True)
    alone, aliased = y @ x / n, np.concatenate([alias(x[:, [j]], mean) for j in range(p)])

    pairs = list(combinations(range(p), 2))
    bases = np.linalg.qr(x.T[np.array(pairs)].swapaxes(1, 2)).Q
    missed = np.round(mean @ mean - np.sum((mean @ bases) ** 2, axis=1), 9)
    own = pairs.index((0, other))
    best = [own, *(k for k in np.argsort(missed, kind="stable") if k != own)][:_SHOWN]
    residuals = np.sum(y**2, axis=1) - np.sum((y @ bases[best]) ** 2, axis=2)
    expected = missed[best] + (n - 3) * sigma**2
    names = [" + ".join(FACTORS[j] for j in pairs[k]) for k in best]
    idle = int(np.argmax(np.round(np.abs(aliased), 9) * (truth == 0)))
    return Outcome(
        {
            "idle": mean_of(alone[:, idle], aliased[idle]),
            "own": mean_of(residuals[0], expected[0]),
            "other": mean_of(residuals[1], expected[1]),
        },
        _REPEATS,
        {
            "truth": truth,
            "alone": (alone.mean(axis=0), aliased),
            "models": (names, residuals.mean(axis=1), expected),
            "factor": FACTORS[idle],
            "rival": names[1],
        },
        "tie" if missed[best[1]] == 0 else "",
    )
