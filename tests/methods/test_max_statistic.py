"""The joint law of the statistics, against values found by quadrature."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hdexplore as hd
from hdexplore.methods import max_statistic
from hdexplore.methods.max_statistic import JointLaw, MaxTest, effective_tests
from hdexplore.methods.variables.estimates import normal_p
from tests.methods.scenarios import at_least, at_most, covers, responses


def equicorrelated(p, rho):
    return np.column_stack([np.full(p, np.sqrt(rho)), np.sqrt(1 - rho) * np.eye(p)])


def max_test(directions, p_values, order=None, draws=10_000):
    columns = np.arange(len(p_values))
    return MaxTest(columns, directions, p_values, columns if order is None else order, 0, draws)


@pytest.mark.parametrize(
    ("rho", "critical", "tests"), [(0, 2.7996, 10), (0.5, 2.7163, 7.744), (0.9, 2.3826, 2.958)]
)
def test_critical_value_and_effective_number(rho, critical, tests):
    law = JointLaw.simulate(equicorrelated(10, rho), np.ones(10), 0, draws=200_000)
    assert law.critical(0.95) == pytest.approx(critical, abs=0.012)
    assert effective_tests(critical, 0.05, 10) == pytest.approx(tests, rel=5e-4)


def test_step_down_and_group_values():
    directions, raw = equicorrelated(3, 0.5), normal_p(np.array([3, 2.2, 1]))
    known = np.array([0.00764, 0.05153, 0.31731])
    tolerance = 3 * np.sqrt(known / 400_000)
    adjusted = JointLaw.simulate(directions, raw, 0, draws=400_000).westfall_young(3)
    assert (abs(adjusted - known) < tolerance).all()
    groups = [np.arange(3), np.array([2, 1]), np.array([2])]
    assert_array_equal(max_test(directions, raw, draws=400_000).p_values(groups), adjusted)
    assert adjusted[2] == raw[2]


def test_repeated_directions_count_once():
    directions, raw = equicorrelated(3, 0.5), np.array([0.01, 0.03, 0.5])
    again = [0, 0, 0, 1, 1, 2]
    once = JointLaw.simulate(directions, raw, 0)
    repeated = JointLaw.simulate(-3 * directions[again], raw[again], 0)
    assert_allclose(repeated.westfall_young(6)[:5], once.westfall_young(3)[again][:5])
    assert repeated.critical(0.95) == pytest.approx(once.critical(0.95))


def test_tiny_values_have_no_floor_and_variables_not_given_count_by_bonferroni():
    law = JointLaw.simulate(equicorrelated(2, 0.5), np.array([1e-12, 0.001]), 0)
    assert_allclose(law.westfall_young(2), [2e-12, 0.001])
    assert_allclose(law.westfall_young(100), [1e-10, 0.099])


def test_the_size_of_blocks_changes_nothing(monkeypatch):
    rng = np.random.default_rng(0)
    directions, raw = rng.normal(size=(300, 5)), rng.random(300) ** 1.5
    order = rng.permutation(300)
    groups = [order, order[10:200], np.arange(0, 300, 2)]

    def results():
        adjusted = JointLaw.simulate(directions, raw, 0).westfall_young(300)
        return np.append(adjusted, max_test(directions, raw, order).p_values(groups))

    usual = results()
    monkeypatch.setattr(max_statistic, "_BLOCK", 7)
    monkeypatch.setattr(max_statistic, "_RUN", 1000)
    assert_allclose(results(), usual, atol=2e-4)


def test_westfall_young_gains_on_holm_where_statistics_are_correlated():
    data = hd.simulate(n=200, p=10, active=1, design="independent", snr=0.05)
    x = data.values.copy()
    x[:, 5:] = x[:, :5] + 0.05 * x[:, 5:]
    pairs = hd.Dataset.from_arrays(x, data.y)
    holm = hd.desparsified_lasso(pairs, method="classic", lam=0.0, lam_nodewise=0.0)
    joint = holm.restate(adjustment="westfall-young")
    assert (joint.table["p_adjusted"] <= holm.table["p_adjusted"]).all()
    assert 4.5 < holm.effective_tests() < 6.5


def test_familywise_error_and_simultaneous_coverage():
    runs, false, covered = 100, 0, 0
    for data, beta in responses(runs):
        fit = hd.desparsified_lasso(
            data, method="classic", adjustment="westfall-young", simultaneous=True
        )
        false += (fit.table["p_adjusted"][beta == 0] <= 0.05).any()
        covered += covers(fit, beta).all()
        assert (fit.table["ci_low"][beta != 0] > 0).all()
    assert false / runs <= at_most(0.05, runs)
    assert covered / runs >= at_least(0.93, runs)
