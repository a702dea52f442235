"""Saddlepoint tails, against exact ones."""

from itertools import product

import numpy as np
import pytest
from scipy import stats

from hdexplore.methods.tails import binary_score_p, chance_positive

OUTCOMES = np.array(list(product([0.0, 1.0], repeat=16)))


def normal_p(score, z, mean):
    return 2 * stats.norm.sf(abs(score) / np.sqrt(z**2 @ (mean * (1 - mean))))


@pytest.mark.parametrize("cases", [0.5, 0.15])
@pytest.mark.parametrize("tail", [1e-2, 1e-3, 1e-4])
def test_binary_scores_match_the_enumeration_of_all_outcomes(cases, tail):
    rng = np.random.default_rng(0)
    z, mean = rng.normal(size=(1, 16)), cases * rng.uniform(0.6, 1.4, 16)
    sizes = abs((OUTCOMES - mean) @ z[0])
    order = np.argsort(-sizes)
    beyond = np.cumsum(np.where(OUTCOMES == 1, mean, 1 - mean).prod(axis=1)[order])
    place = np.searchsorted(beyond, tail)
    for score in sizes[order[[place]]] * np.array([[1], [-1]]):
        found = binary_score_p(score, z, mean, normal_p(score, z, mean))
        assert found[0] == pytest.approx(beyond[place], rel=0.4)


def test_rare_cases_among_few_carriers_are_far_likelier_than_the_normal_law_says():
    z, mean = (np.arange(500) < 10)[None] - 0.02, np.full(500, 0.02)
    counts = np.arange(11)[:, None], np.arange(491)
    chance = stats.binom.pmf(counts[0], 10, 0.02) * stats.binom.pmf(counts[1], 490, 0.02)
    score = np.array([3.3])
    exact = chance[abs(0.98 * counts[0] - 0.02 * counts[1]) >= score].sum()
    normal = normal_p(score, z, mean)
    assert normal[0] < exact / 1e6
    assert exact / 3 < binary_score_p(score, z, mean, normal)[0] < 10 * exact


def test_the_centre_keeps_its_normal_p_value_and_the_extreme_stays_positive():
    z, mean = np.tile(np.linspace(-1, 1, 16), (2, 1)), np.full(16, 0.5)
    score = np.array([0.5, abs(z[0]).sum() / 2])
    normal = normal_p(score, z, mean)
    centre, extreme = binary_score_p(score, z, mean, normal)
    assert centre == normal[0]
    assert 0.5**16 <= extreme <= 4 * 0.5**16


@pytest.mark.parametrize("freedom", [(1, 10), (5, 20), (30, 30), (40, 5)])
@pytest.mark.parametrize("tail", [0.9, 0.5, 0.05, 1e-4, 1e-10])
def test_two_sets_of_equal_weights_give_the_f_law(freedom, tail):
    above, below = freedom
    weights = np.repeat([1 / above, -stats.f.isf(tail, above, below) / below], freedom)
    assert chance_positive(weights) == pytest.approx(tail, rel=0.15)


def test_the_tail_is_continuous_at_the_mean():
    chances = [chance_positive(np.array([3 + shift, -1, -1, -1])) for shift in (-0.01, 0, 0.01)]
    assert chances[0] < chances[1] < chances[2] < chances[0] + 0.005


@pytest.mark.parametrize("unit", [1e-6, 1e60])
def test_the_unit_of_the_weights_does_not_matter(unit):
    weights = np.array([1, 0.5, -4, -3, -3, -2])
    assert chance_positive(unit * weights) == pytest.approx(chance_positive(weights))


def test_weights_the_size_of_rounding_error_are_no_evidence():
    assert chance_positive(np.array([-1e-20, -3e-20, 1e-25])) == 1


def test_weights_of_one_sign_settle_it():
    assert chance_positive(np.array([1.0, 0, 2])) == chance_positive(np.zeros(3)) == 1
    assert chance_positive(np.array([-1.0, -2])) == 0
