"""Hierarchical tests: their results, their trees, and their error rates."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.cluster.hierarchy import linkage

import hdexplore as hd
from hdexplore.methods.catalogue import HIERARCHY_METHODS, RULES, TREES
from hdexplore.methods.groups import search
from tests.methods.scenarios import ACTIVE, at_most, responses


@pytest.fixture(scope="module")
def data():
    """Effects in x1, which x12 repeats, and in x5. The category `site` has none."""
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(90, 12)), columns=[f"x{j}" for j in range(1, 13)])
    x["x12"] = 3 - 2 * x["x1"]
    x["site"] = np.resize(["north", "south", "west"], 90)
    return hd.Dataset.from_arrays(x, 1.5 * x["x1"] - x["x5"] + 0.6 * rng.normal(size=90))


@pytest.fixture(scope="module")
def result(data):
    return hd.hierarchical_test(data)


FOUND = {("x1", "x12"), ("x5",)}


def groups(test):
    return {test.members(node) for node in range(len(test.tree.parent))}


@pytest.mark.parametrize(
    "settings",
    [{"method": key} for key in HIERARCHY_METHODS]
    + [{"tree": key} for key in TREES]
    + [{"rule": key, "shaffer": False} for key in RULES],
    ids=str,
)
def test_every_choice_finds_the_effects_and_keeps_twins_and_categories_whole(data, settings):
    test = hd.hierarchical_test(data, **settings)
    assert set(test.findings["variables"]) == FOUND
    assert data.categories["site"] in groups(test)
    assert not {("x1",), ("x12",), data.categories["site"][:1]} & groups(test)
    vouched = HIERARCHY_METHODS[test.method].vouched
    assert (HIERARCHY_METHODS[test.method].assumes in test.notes) != vouched


def test_inheritance_and_shaffer_only_lower_adjusted_values(data, result):
    plain = hd.hierarchical_test(data, rule="size", shaffer=False).p_adjusted
    tested = ~np.isnan(plain)
    assert (result.p_adjusted[tested] <= plain[tested]).all()
    assert (result.p_adjusted[tested] < plain[tested]).any()


def test_a_lone_variable_beyond_doubt_does_not_cap_the_p_value_of_a_stronger_group():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 30))
    x[:, 1] = x[:, 0] + 0.01 * rng.normal(size=400)
    y = 3 * x[:, 0] + 0.6 * x[:, 9] + rng.normal(size=400)
    findings = hd.hierarchical_test(hd.Dataset.from_arrays(x, y)).findings
    assert findings["variables"].tolist() == [("x1", "x2"), ("x10",)]
    assert findings["p_adjusted"].iloc[0] < 1e-100 < findings["p_adjusted"].iloc[1] < 1e-10


def test_another_alpha_tests_no_group_twice_and_equals_a_fresh_run(data, monkeypatch):
    fresh, seen, make = hd.hierarchical_test(replace(data), 0.9), [], search.default_group_test

    class Spy:
        def __init__(self, start, by_size):
            self.test = make(start, by_size)

        def p_values(self, groups):
            seen.extend(frozenset(group.tolist()) for group in groups)
            return self.test.p_values(groups)

    monkeypatch.setattr(search, "default_group_test", Spy)
    strict = hd.hierarchical_test(replace(data), 1e-300)
    assert len(seen) == 1
    assert strict.findings.empty
    loose = strict.at(0.05).at(0.9)
    assert len(seen) == len(set(seen)) == np.count_nonzero(~np.isnan(fresh.p_adjusted))
    assert_allclose(loose.p_adjusted, fresh.p_adjusted, rtol=1e-6)
    pd.testing.assert_frame_equal(loose.findings, fresh.findings)


def test_r_squared_is_the_rise_in_held_out_error(data, result):
    def error(frame):
        return hd.cross_validate(hd.Dataset.from_arrays(frame, data.y), 10, [result.lam]).mean[0]

    frame = data.to_frame()
    for node, finding in result.findings.iterrows():
        rise = error(frame.drop(columns=list(finding["variables"]))) - error(frame)
        assert finding["r_squared"] == pytest.approx(rise / data.y.var(), rel=1e-5)
        assert result.r_squared(node) == finding["r_squared"]
    with pytest.raises(hd.DataError, match="numbered from 0"):
        result.r_squared(-1)


def test_an_empty_result_says_what_came_closest_and_what_it_could_have_found():
    ((data, _),) = responses(1, effect=0.0)
    test = hd.hierarchical_test(data)
    assert repr(test) == "HierarchicalTest (default, α = 0.05): 0 findings among 200 variables"
    assert test.closest(3).index[0] == hd.desparsified_lasso(data).table["p_value"].idxmin()
    assert len(test.closest(40)) == 40
    assert 0.35 < test.at(0.2).detectable() < test.detectable() < 0.8


def test_the_repr_lists_the_findings(result):
    assert "2 findings among 14 variables" in repr(result)
    assert "x1 and x12" in repr(result)


@pytest.mark.parametrize("method", HIERARCHY_METHODS)
def test_one_variable_is_a_tree_too(method):
    x = np.random.default_rng(0).normal(size=(2, 40))
    test = hd.hierarchical_test(hd.Dataset.from_arrays(x[:1].T, 2 * x[0] + x[1]), method=method)
    assert list(test.findings["variables"]) == [("x1",)]


def test_a_linkage_matrix_gives_the_same_result_as_the_clustering_behind_it():
    ((data, _),) = responses(1)
    distances = 1 - np.corrcoef(data.values.T)[np.triu_indices(data.p, 1)] ** 2
    own = hd.hierarchical_test(data, tree=linkage(distances, "complete"))
    ours = hd.hierarchical_test(data, tree="complete")
    assert groups(own) == groups(ours)
    assert_allclose(own.findings["p_adjusted"], ours.findings["p_adjusted"], rtol=1e-6)


def test_nested_names_lose_only_children_and_gain_the_variables_left_out(data):
    test = hd.hierarchical_test(data, tree=[[["x1", "x2", "x3"]], ("x12", ["site", "x4"], "ghost")])
    rest = tuple(f"x{j}" for j in range(5, 12))
    assert {("x1", "x2", "x3", "x12"), ("x4", *data.categories["site"]), rest} <= groups(test)
    assert len(groups(test)) == len(test.tree.parent)
    assert set(test.findings["variables"]) == FOUND
    for words in ("ghost", "moved 1 variable", "leaves out 7 variables"):
        assert words in " ".join(test.notes)
    assert (test.tree.height[test.tree.parent[:-1]] >= test.tree.height[:-1]).all()


def test_nested_names_may_be_thousands_deep():
    data = hd.simulate(n=20, p=3000, active=0, design="independent")
    nested = data.names[0]
    for name in data.names[1:]:
        nested = [nested, name]
    assert len(hd.hierarchical_test(data, tree=nested).tree.parent) == 5999


@pytest.mark.parametrize("kind", [dict, pd.Series])
def test_labels_make_the_first_level(data, kind):
    labels = {"x1": 1, "x2": 1, "x3": 1, "x4": None, "x5": "Y", "x6": 2, "x7": 2}
    test = hd.hierarchical_test(data, tree=kind(labels))
    first = {test.tree.labels[k]: test.members(k) for k in test.tree.children(test.tree.root)}
    assert first.pop("the other variables")[:2] == ("x4", "x8")
    assert first == {"1": ("x1", "x2", "x3", "x12"), "Y": ("x5",), "2": ("x6", "x7")}
    assert set(test.findings["label"]) == {"", "Y"}


def test_overlapping_sets_get_holm(data):
    sets = {"a": ["x12", "x2"], "b": ["x2", "x3", "site"], "c": ["x1", "x3"], "none": ["ghost"]}
    test = hd.hierarchical_test(data, tree=sets)
    raw = np.array([hd.group_test(data, test.members(node)).p_value for node in range(4)])
    holm = np.minimum(np.maximum.accumulate(np.sort(raw) * [4, 3, 2, 1]), 1)
    assert_allclose(np.sort(test.p_adjusted[:4]), holm, rtol=1e-6)
    assert set(test.findings["label"]) == {"a", "c", "the other variables"}
    assert test.members(0) == ("x1", "x2", "x12")
    assert test.members(test.tree.root) == data.names
    assert test.at(1e-300).findings.empty


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"alpha": 5}, "between 0 and 1"),
        ({"method": "best"}, "one of 'default', 'max'"),
        ({"rule": "holm"}, "one of 'inheritance'"),
        ({"tree": "single"}, "one of 'average'"),
        ({"draws": 100}, "no use for draws"),
        ({"method": "max", "draws": 10}, "from 100"),
        ({"method": "multi-split", "lam": 0.1}, "no use for lam"),
        ({"method": "multi-split", "rule": "size"}, "no use for rule"),
        ({"method": "multi-split", "tree": {"a": ["x1"]}}, "needs a tree"),
        ({"rule": "depth", "tree": {"a": ["x1"]}}, "tested flat"),
        ({"tree": [["x1", "x2"], ["x2", "x3"]]}, "'x2' is in the tree twice"),
        ({"tree": ["ghost"]}, "names no variable"),
        ({"tree": {}}, "names no variable"),
        ({"tree": {"a": ["x1"], "x2": "b"}}, "not a mix"),
        ({"tree": np.zeros((3, 4))}, r"shape \(13, 4\)"),
        ({"tree": np.zeros((13, 4))}, "no valid linkage"),
        ({"tree": 3}, "Give the tree as"),
    ],
)
def test_refusals(data, settings, words):
    with pytest.raises(hd.DataError, match=words):
        hd.hierarchical_test(data, **settings)


@pytest.mark.parametrize(("method", "runs"), [("default", 60), ("max", 60), ("multi-split", 30)])
def test_error_rate_and_power(method, runs):
    false = located = 0
    draws = {"max": 1000, "multi-split": 20}.get(method)
    for data, _ in responses(runs):
        active = {data.names[j] for j in ACTIVE}
        found = hd.hierarchical_test(data, method=method, draws=draws).findings["variables"]
        false += any(active.isdisjoint(names) for names in found)
        located += sum(len(names) == 1 and names[0] in active for names in found)
    assert false / runs <= at_most(0.05, runs)
    assert located / (3 * runs) >= 0.9
