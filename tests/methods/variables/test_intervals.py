"""What all the methods of intervals have in common."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import false_discovery_control

import hdexplore as hd
from hdexplore.methods.catalogue import INTERVAL_METHODS
from hdexplore.methods.multiplicity import adjust
from hdexplore.methods.variables import desparsified

NUMBERS = ["estimate", "std_error", "ci_low", "ci_high"]
PUBLISHED = [method for method in INTERVAL_METHODS if method != "default"]


@pytest.fixture(scope="module")
def arrays():
    rng = np.random.default_rng(0)
    x, age = rng.normal(size=(60, 70)), rng.normal(size=(60, 1))
    x[:, 1] += age[:, 0]
    return x, 2 * x[:, 0] + 3 * age[:, 0] + rng.normal(size=60), age


@pytest.fixture(scope="module")
def data(arrays):
    return hd.Dataset.from_arrays(*arrays)


def fit(data, method, **settings):
    draws = {"draws": 40} if method == "multi-split" else {}
    return hd.desparsified_lasso(data, method=method, **draws | settings)


@pytest.mark.parametrize("method", INTERVAL_METHODS)
def test_an_effect_is_found_and_a_covariates_is_not_passed_on(data, method):
    found = fit(data, method)
    assert list(found.table.index[found.table["p_adjusted"] <= 0.05]) == ["x1"]
    assert found.table.at["x1", "estimate"] == pytest.approx(2, abs=0.4)
    assert 0.3 < found.detectable() < 3
    assert (INTERVAL_METHODS[method].assumes in found.notes) != INTERVAL_METHODS[method].vouched


@pytest.mark.parametrize("method", PUBLISHED)
def test_results_follow_the_units_and_ignore_the_covariates_effect(arrays, data, method):
    x, y, age = arrays
    moved = fit(hd.Dataset.from_arrays(10 * x + 5, 1000 * (y + 7 * age[:, 0]) + 9, age), method)
    table = fit(data, method).table
    assert_allclose(moved.table[NUMBERS], 100 * table[NUMBERS], rtol=1e-5, atol=1e-4)
    assert_allclose(moved.table["p_adjusted"], table["p_adjusted"], rtol=1e-4)


@pytest.mark.parametrize("method", PUBLISHED)
def test_a_twin_shares_its_row_and_costs_nothing(arrays, data, method):
    x, y, age = arrays
    twinned = fit(hd.Dataset.from_arrays(np.column_stack([x, -2 * x[:, 0]]), y, age), method)
    table, first, twin = twinned.table, twinned.table.iloc[0], twinned.table.iloc[-1]
    pd.testing.assert_frame_equal(table.iloc[:-1, :7], fit(data, method).table.iloc[:, :7])
    assert (twin["ci_low"], twin["p_adjusted"]) == pytest.approx(
        (-first["ci_high"] / 2, first["p_adjusted"])
    )
    assert (first["identical_to"], twin["identical_to"]) == (("x71",), ("x1",))
    assert_allclose(twinned.p_value_function("x71", [-1.0]), twinned.p_value_function("x1", [2.0]))


@pytest.mark.parametrize("method", PUBLISHED)
def test_a_variable_that_the_covariates_reproduce_gets_no_statement(arrays, method):
    x, y, age = arrays
    two = np.column_stack([age, x[:, 5]])
    found = fit(hd.Dataset.from_arrays(np.column_stack([x[:, :5], two.sum(1)]), y, two), method)
    for table in (found.table, found.restate(simultaneous=True).table):
        assert list(table.iloc[-1, 2:6]) == [-np.inf, np.inf, 1, 1]
    assert (found.p_value_function("x6") == 1).all()


@pytest.mark.parametrize("method", INTERVAL_METHODS)
def test_the_p_value_function_spans_the_interval(data, method):
    found = fit(data, method, level=0.9)
    curve = found.p_value_function("x1")
    accepted, step = curve.index[curve > 0.1], curve.index[1] - curve.index[0]
    assert_allclose(accepted[[0, -1]], list(found.table.iloc[0, 2:4]), atol=step)
    assert curve.index[0] < 0


@pytest.mark.parametrize("method", PUBLISHED)
def test_restating_equals_asking_and_simultaneous_intervals_are_wider(data, method):
    settings = {"level": 0.9, "simultaneous": True}
    settings["adjustment"] = INTERVAL_METHODS[method].adjustments[-1]
    single = fit(data, method, level=0.9)
    joint = single.restate(**settings).table
    pd.testing.assert_frame_equal(joint, fit(data, method, **settings).table)
    assert joint.at["x1", "ci_low"] < single.table.at["x1", "ci_low"]
    assert joint.at["x1", "ci_high"] > single.table.at["x1", "ci_high"]
    assert_allclose(single.p_value_function("x1", [0]), single.table.at["x1", "p_value"])


def test_adjustments():
    raw = np.array([0.01, 0.04, 0.03, 0.005])
    assert_allclose(adjust(raw, 4, "holm"), [0.03, 0.06, 0.06, 0.02])
    assert_allclose(adjust(raw, 30, "bonferroni"), [0.3, 1, 0.9, 0.15])
    known = false_discovery_control([*raw, 1, 1], method="by")[:4]
    assert_allclose(adjust(raw, 6, "benjamini-yekutieli"), known)


def test_a_wide_table_holds_the_support_and_small_findings(monkeypatch):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(80, 100))
    x[:, 1:6] = x[:, :1] + 0.02 * x[:, 1:6]
    data = hd.Dataset.from_arrays(x, 2 * x[:, 0] + rng.normal(size=80))
    whole, findings = hd.desparsified_lasso(data).table, hd.hierarchical_test(data).findings
    monkeypatch.setattr(desparsified, "WIDE", 99)
    short = hd.desparsified_lasso(data)
    support = set(whole.index[whole["lasso"] != 0])
    assert support < set(short.table.index) == support.union(*findings["variables"])
    assert_allclose(short.table[NUMBERS], whole.loc[short.table.index, NUMBERS], rtol=1e-5)
    assert "asked for by name" in short.notes[0]
    bonferroni = short.restate(level=1 - 0.05 / 100).table
    assert_allclose(short.restate(simultaneous=True).table[NUMBERS], bonferroni[NUMBERS])
    assert list(hd.desparsified_lasso(data, ["x50"]).table.index) == ["x50"]
    assert not hd.desparsified_lasso(data, lam=100.0).table.empty


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"method": "magic"}, "one of 'default'"),
        ({"adjustment": "sidak"}, "one of 'holm'"),
        ({"level": 95}, "between 0 and 1"),
        ({"variables": []}, "at least one variable"),
        ({"draws": 100}, "no use for draws"),
        ({"method": "classic", "noise": "loud"}, "noise must be one of"),
        ({"method": "classic", "lam_nodewise": 0.0}, "nodewise λ of 0"),
        ({"method": "wild-bootstrap", "adjustment": "holm"}, "no Holm adjustment"),
        ({"method": "wild-bootstrap", "multipliers": "dice"}, "one of"),
        ({"method": "wild-bootstrap", "draws": 99.5}, "whole number"),
        ({"method": "wild-bootstrap", "draws": 10**9}, "to 10,000"),
        ({"method": "wild-bootstrap", "lam": 0.002}, "degrees of freedom"),
        ({"method": "javanmard-montanari", "mu": 1.0}, "μ must be a number between"),
        ({"method": "javanmard-montanari", "mu": 0.5, "lam_nodewise": 0.1}, "only one"),
        ({"method": "ridge-projection", "lam_ridge": -1}, "at least 0"),
        ({"method": "multi-split", "lam": 0.1}, "no use for lam"),
        ({"method": "multi-split", "adjustment": "westfall-young"}, "no Westfall-Young"),
    ],
)
def test_refused_settings(data, settings, words):
    with pytest.raises(hd.DataError, match=words):
        hd.desparsified_lasso(data, **settings)


def test_refused_requests(data):
    with pytest.raises(hd.DataError, match="no effective number"):
        fit(data, "multi-split").effective_tests()
    with pytest.raises(hd.DataError, match="not a row"):
        fit(data, "classic", variables=["x1"]).p_value_function("x2")
    with pytest.raises(hd.DataError, match="finite numbers"):
        fit(data, "classic").p_value_function("x2", ["one"])
    with pytest.raises(hd.DataError, match="too few to split"):
        fit(hd.simulate(n=12, p=20), "multi-split")


def test_the_comparison_tabulates_each_methods_own_result(data):
    comparison = hd.compare_methods(data)
    assert list(comparison.p_adjusted.columns) == list(INTERVAL_METHODS)
    assert comparison.found.sum(axis=1).tolist() == [len(INTERVAL_METHODS), 0, 0, 0, 0]
    assert (comparison.agreement == 1).all(axis=None)
    alone = fit(data, "ridge-projection").table["p_adjusted"]
    assert comparison.p_adjusted.at["x1", "ridge-projection"] == alone["x1"]
    assert "x1" in repr(comparison)


def test_the_comparison_says_why_a_method_is_left_out(toy):
    data = toy(60, 6, binary=True)
    comparison = hd.compare_methods(data, ["classic", "wild-bootstrap"])
    assert list(comparison.fits) == ["classic"]
    assert "binary" in comparison.refused["wild-bootstrap"]
    with pytest.raises(hd.DataError, match="binary"):
        hd.compare_methods(data, ["wild-bootstrap"])
