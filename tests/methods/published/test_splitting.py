"""Multi sample splitting, for single variables and for trees."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import f as f_law

import hdexplore as hd
from hdexplore import work
from hdexplore.methods.default.start import Start
from hdexplore.methods.groups.clustering import cluster_variables
from hdexplore.methods.groups.shares import Rule
from hdexplore.methods.model import Model, column_numbers
from hdexplore.methods.published.split_intervals import Votes
from hdexplore.methods.published.splitting import (
    SEARCH_COST,
    Split,
    SplitTest,
    aggregate,
    first_to_enter,
    validated_splits,
)
from hdexplore.methods.subsample import on_rows
from tests.methods.scenarios import at_least, at_most, covers, responses


def votes(splits, estimates, errors):
    count = len(estimates)
    return Votes(splits, np.array(estimates), np.array(errors), np.full(count, 30), np.ones(count))


def test_known_values():
    assert pytest.approx(3.995732) == SEARCH_COST
    p_values = np.array([0.001, 0.002, 0.004, 0.01, 0.03] + [1] * 15)
    assert aggregate(p_values[:, None]) == pytest.approx([0.079915], abs=1e-6)
    interval = votes(20, [1, 1.2, 0.8, 1.1], [0.2, 0.25, 0.3, 0.2]).interval(0.05)
    assert interval == pytest.approx((0.336118, 1.763882), abs=1e-6)


def test_an_interval_can_be_the_whole_line_or_empty():
    assert votes(100, [1.0] * 4, [0.1] * 4).interval(0.05) == (-np.inf, np.inf)
    assert np.isnan(votes(20, [-1.0, 1.0], [0.1, 0.1]).interval(0.05)).all()


def test_the_interval_is_the_hull_of_the_values_that_are_not_rejected():
    rng, grid = np.random.default_rng(0), np.linspace(-3, 5, 4001)
    for count in range(2, 40, 3):
        some = votes(40, rng.normal(1, 0.2, count), rng.uniform(0.2, 0.4, count))
        accepted = grid[some.p_values(grid) > 0.05]
        assert some.interval(0.05) == pytest.approx((accepted[0], accepted[-1]), abs=0.002)


def test_f_tests_allow_for_columns_that_are_aliased_in_the_half():
    rng = np.random.default_rng(0)
    x, rows = rng.normal(size=(60, 6)), np.arange(30)
    x[rows, 1], x[rows, 2] = 2 * x[rows, 0], 1.0
    y = x[:, 0] + x[:, 3] + rng.normal(size=60)
    split = Split(Model.of(hd.Dataset.from_arrays(x[:, :5], y, x[:, 5:])), rows, np.arange(5))

    def fit(kept):
        columns = np.column_stack([np.ones(60), x[:, 5], x[:, :5][:, kept]])[rows]
        coef, _, rank, _ = np.linalg.lstsq(columns, y[rows], rcond=1e-9)
        return np.sum((y[rows] - columns @ coef) ** 2), rank

    rss, rank = fit(np.ones(5, bool))
    for mask in range(1, 32):
        tested = (mask >> np.arange(5)) % 2 == 1
        smaller, lower = fit(~tested)
        statistic = (smaller - rss) / max(rank - lower, 1) / (rss / (30 - rank))
        known = f_law.sf(statistic, rank - lower, 30 - rank) if lower < rank else 1
        assert split.f_test(tested) == pytest.approx(known)
    assert list(split.coefficients()[0]) == [3, 4]


def test_a_selection_leaves_five_degrees_of_freedom():
    data = hd.simulate(n=30, p=12, active=12, design="independent", snr=1000)
    splits = validated_splits(Start.of(data, None, 0), 10)
    assert min(split.freedom for split in splits) == 5


def test_a_half_in_which_the_response_or_a_covariate_is_constant_is_harmless():
    x, y = np.random.default_rng(0).normal(size=(24, 10)), np.zeros(24)
    y[:2] = 1, 2
    data = hd.Dataset.from_arrays(x, y, np.eye(24)[:, 5:6], family="gaussian")
    assert (hd.desparsified_lasso(data, method="multi-split").table["p_adjusted"] > 0.05).all()


@pytest.mark.parametrize("name", ["riboflavin", "simgwas"])
@work.running()
def test_splits_and_findings_match_hierinf(real, reference, name):
    data, answer = real[name], reference(f"hierarchy_{name}")
    model, tree = replace(Model.of(data), logistic=False), cluster_variables(data)
    splits = [
        Split(model, np.array(split["test_rows"]), column_numbers(data, split["screened"]))
        for split in answer["splits"]
    ]
    test, levels = SplitTest(splits), np.arange(5, 101) / 100

    def by_hierinfs_rule(nodes):
        each = np.array([test.by_split(tree.columns(node)) for node in nodes])
        return SEARCH_COST * (np.quantile(each, levels, axis=1).T / levels).min(axis=1)

    adjusted = Rule(tree, None, False).descend(by_hierinfs_rule, 0.05)
    rejected = np.flatnonzero(adjusted <= 0.05)
    (node,), (known,) = np.setdiff1d(rejected, tree.parent[rejected]), answer["findings"]
    assert {data.names[j] for j in tree.columns(node)} == set(known["variables"])
    assert_allclose(adjusted[node], known["p_value"], atol=1e-6)

    shared = []
    for split, given in zip(splits[:10], answer["splits"], strict=False):
        half = on_rows(model, np.setdiff1d(np.arange(data.n), given["test_rows"]))
        shared.append(np.isin(first_to_enter(half, data.n // 6), split.selected).mean())
    assert np.mean(shared) > 0.9


def test_error_rate_coverage_and_power():
    runs, false, covered, found = 20, 0, [], []
    for data, beta in responses(runs):
        fit = hd.desparsified_lasso(data, method="multi-split", draws=20)
        table, joint = fit.table, fit.restate(simultaneous=True).table
        for some, column in ((table, "p_value"), (joint, "p_adjusted")):
            assert ((some[column] <= 0.05) == ~(some["ci_low"] * some["ci_high"] < 0)).all()
        false += (table["p_adjusted"][beta == 0] <= 0.05).any()
        covered.append(covers(fit, beta)[beta != 0])
        found.append(table["p_adjusted"][beta != 0] <= 0.05)
    assert false / runs <= at_most(0.05, runs)
    assert np.mean(covered) >= at_least(0.95, 3 * runs)
    assert np.mean(found) >= 0.9
