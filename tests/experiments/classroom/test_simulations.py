"""Every simulation of the lessons agrees with its formula, in the tables and in the pictures."""

import numpy as np
import pytest

from hdexplore.experiments.classroom import misspecification
from hdexplore.experiments.classroom.outcome import Spread, Sweep
from hdexplore.lessons import LESSONS

SEEDS = range(100, 116)
OTHER_SETTINGS = {
    "least-squares": {"p": 8, "signal": 4},
    "lasso": {"lam": 2.5, "effect": 1.5, "active": 20},
    "selection": {"p": 10, "kept": 5},
    "desparsifying": {"lam": 0.2, "correlation": 0, "active": 1},
    "groups": {"correlation": 0.5, "effect": 1.5},
    "tree": {"effect": 3, "active": 2, "level": "All for each"},
    "hodges": {"theta": 0.08, "n": 10_000},
    "bootstrap": {"theta": 0.5, "lam": 0.75},
    "neyman-scott": {"groups": 5, "size": 5},
    "fieller": {"y1": 2.5, "y2": 0.5},
    "logistic": {"kappa": 0.1, "signal": 2},
    "supersaturated": {"partner": "F", "effect": -0.5, "sigma": 1},
    "factorial": {"factors": 3, "sigma": 2},
    "clusters": {"size": 50, "correlation": 0.05},
    "misspecification": {"bend": 0.25},
    "marginal": {"correlation": -0.5, "effect": 0.7},
    "causal": {"world": "Hidden cause", "strength": 2, "n": 20},
    "orthogonal": {"nuisance": "Rate", "groups": 200, "size": 4},
}
# What the lessons' sample sizes may leave between a value and its limit, as a share of the limit.
SHORT_OF_LIMIT = 0.025


@pytest.fixture(
    scope="module",
    params=[(name, settings) for name in LESSONS for settings in ({}, OTHER_SETTINGS[name])],
    ids=lambda given: given[0] + "-moved" * bool(given[1]),
)
def outcomes(request):
    name, settings = request.param
    return [LESSONS[name].run(**settings, rng=seed) for seed in SEEDS]


def test_the_table(outcomes):
    outcomes = [outcome for outcome in outcomes if outcome.case != "separated"]
    assert len(outcomes) > len(SEEDS) / 2
    for key, first in outcomes[0].checks.items():
        simulated, errors = np.transpose(
            [(each.checks[key].simulated, each.checks[key].error) for each in outcomes]
        )
        if first.exact is None:
            continue
        gap, error = simulated.mean() - first.exact, np.sqrt(np.mean(errors**2))
        allowed = 3.5 * error / np.sqrt(len(outcomes)) + 1e-9
        allowed += SHORT_OF_LIMIT * abs(first.exact) * (first.theory == "limit")
        assert (gap if first.theory == "bound" else abs(gap)) < allowed, key
        if error > 1e-9 and not 0.995 < first.exact < 1:  # The stated error is the real one.
            assert 0.45 < simulated.std(ddof=1) / error < 1.7, key


def test_the_pictures(outcomes):
    outcomes = [outcome for outcome in outcomes if outcome.case != "separated"]
    approximate = any(check.theory == "limit" for check in outcomes[0].checks.values())
    for key, first in outcomes[0].parts.items():
        parts = [outcome.parts[key] for outcome in outcomes]
        if isinstance(first, Sweep):
            order = np.argsort(first.x)
            exact = np.interp(first.at, first.x[order], first.exact[order])
            simulated = np.array([part.simulated for part in parts])
            allowed = 5 * simulated.std(axis=0) / np.sqrt(len(parts)) + 0.005 * (1 + exact)
            assert np.all(np.abs(simulated.mean(axis=0) - exact) < allowed), key
        elif isinstance(first, Spread) and first.exact is not None:
            gaps = np.mean([part.simulated - part.exact for part in parts], axis=0)
            assert np.abs(gaps.cumsum()).max() < (0.08 if approximate else 0.02), key


def test_the_sandwich_comes_closer_with_more_samples_and_the_usual_formula_does_not():
    small, large = (
        {
            key: np.mean(
                [misspecification.run(1, n, seed).checks[key].simulated for seed in range(4)]
            )
            for key in ("classical", "sandwich")
        }
        for n in (50, 2000)
    )
    assert small["sandwich"] < 0.85 < 0.925 < large["sandwich"]
    assert large["classical"] < 0.62


def test_desparsifying_restores_coverage_while_effects_are_few():
    def coverage(key, active):
        runs = [LESSONS["desparsifying"].run(active=active, rng=seed) for seed in range(6)]
        return np.mean([outcome.checks[key].simulated for outcome in runs])

    assert coverage("lasso", 2) < 0.5
    assert coverage("desparsified", 15) < 0.9 < coverage("desparsified", 2)
