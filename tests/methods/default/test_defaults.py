"""The default intervals and hierarchical test: identities, awkward data, error rates and power."""

import copy

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import hdexplore as hd
from tests.methods.scenarios import at_least, at_most, covers, responses

pytestmark = pytest.mark.filterwarnings("error")

NUMBERS = ["estimate", "std_error", "ci_low", "ci_high", "p_value", "p_adjusted"]
from_arrays = hd.Dataset.from_arrays


def draw(n=60, p=100, seed=0):
    """Independent variables, and noise."""
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, p)), rng.normal(size=n)


def significant(fit):
    return set(fit.table.index[fit.table["p_adjusted"] <= 0.05])


def findings(data, **settings):
    return set(hd.hierarchical_test(data, **settings).findings["variables"])


def assert_both_find(data, names, **settings):
    assert significant(hd.desparsified_lasso(data, **settings)) == set(names)
    assert findings(data, **settings) == {(name,) for name in names}


def assert_valid(cases, power=0.0):
    """Both methods keep their error rate, and find at least a share of the active variables."""
    false, found = [], []
    for data, active in cases:
        named, groups = significant(hd.desparsified_lasso(data)), findings(data)
        false.append([bool(named - active), any(active.isdisjoint(group) for group in groups)])
        located = {name for group in groups if len(group) <= 5 for name in group}
        found.append([len(active & some) / max(len(active), 1) for some in (named, located)])
    assert np.mean(false, axis=0).max() <= at_most(0.05, len(false))
    assert np.mean(found, axis=0).min() >= power


def test_plentiful_samples_give_least_squares():
    x, noise = draw(p=29)
    y = x[:, 0] + x[:, 28] + noise
    data = from_arrays(x[:, :28], y, x[:, 28:])
    fit = hd.desparsified_lasso(data, noise="constant")
    whole = np.column_stack([x, np.ones(60)])
    coef, (rss,), *_ = np.linalg.lstsq(whole, y)
    error = np.sqrt(rss / 30 * np.diag(np.linalg.inv(whole.T @ whole)))
    expected = np.column_stack([coef, error, 2 * stats.t.sf(abs(coef) / error, 30)])[:28]
    assert fit.least_squares
    np.testing.assert_allclose(fit.table[["estimate", "std_error", "p_value"]], expected)
    assert (hd.desparsified_lasso(data).table["std_error"] >= fit.table["std_error"]).all()
    assert not hd.desparsified_lasso(from_arrays(x[1:], y[1:])).least_squares


@pytest.mark.parametrize("p", [10, 100])
@pytest.mark.parametrize(("unit", "binary"), [(1e-20, False), (-1e20, False), (-1, True)])
def test_units_signs_and_column_order_do_not_matter(p, unit, binary):
    x, noise = draw(p=p)
    y = 2 * x[:, 0] - x[:, 5] + noise
    y = (y > 0).astype(float) if binary else y
    units, names = np.geomspace(1e-9, 1e9, p) * np.resize([1, -1], p), from_arrays(x, y).names
    one = from_arrays(x, y)
    other = from_arrays(((x + 2) * units)[:, ::-1], (y - 1) * unit, names=names[::-1])
    lam = 0.1 if binary else None  # Stratified folds depend on which class is the event.
    table, moved = (hd.desparsified_lasso(data, lam=lam).table for data in (one, other))
    moved = moved.iloc[::-1]
    np.testing.assert_allclose(moved["estimate"] * units / unit, table["estimate"], atol=1e-4)
    np.testing.assert_allclose(moved["p_value"], table["p_value"], rtol=1e-2)
    assert findings(other, lam=lam) == findings(one, lam=lam) != set()


def test_many_weak_effects_add_up_in_any_unit():
    x, noise = draw(100, 200)
    x[:, :50] += 0.6 * draw(100, 1, seed=1)[0]
    y = 0.02 * x[:, :50].sum(axis=1) + noise
    tests = [hd.hierarchical_test(from_arrays(x, y * unit)) for unit in (1, 1e-9)]
    assert significant(hd.desparsified_lasso(from_arrays(x, y))) == set()
    (group,) = tests[0].findings["variables"]
    assert len(set(group) & set(tests[0].data.names[:50])) >= 20
    np.testing.assert_allclose(tests[1].p_adjusted, tests[0].p_adjusted, rtol=1e-3)


@pytest.mark.parametrize("binary", [False, True])
def test_a_row_does_not_depend_on_which_others_are_asked_for(binary):
    ((data, _),) = responses(1, effect=1.5, binary=binary)
    table = hd.desparsified_lasso(data).table[NUMBERS[:5]]
    for names in (["x1"], ["x2", "x51", "x180"], ["x150"]):
        some = hd.desparsified_lasso(data, names).table
        np.testing.assert_allclose(some[NUMBERS[:5]], table.loc[names], rtol=1e-6)
        assert (some["p_adjusted"] >= np.minimum(190 * some["p_value"], 1)).all()


@pytest.mark.parametrize("p", [10, 100])
def test_twins_share_one_effect_and_change_nothing_else(p):
    x, noise = draw(p=p)
    y, twin = 2 * x[:, 0] + noise, f"x{p + 1}"
    data = from_arrays(np.column_stack([x, 1 - 2 * x[:, 0]]), y)
    table, alone = hd.desparsified_lasso(data).table, hd.desparsified_lasso(from_arrays(x, y)).table
    np.testing.assert_allclose(table[NUMBERS][:p], alone[NUMBERS], rtol=1e-6)
    assert table.loc[twin, "estimate"] == pytest.approx(-table.loc["x1", "estimate"] / 2)
    assert table.loc[twin, "identical_to"] == ("x1",)
    assert findings(data) == {("x1", twin)}


@pytest.mark.parametrize("gap", [1e-7, 1e-4, 1e-2])
def test_near_copies_are_found_together_and_neither_is_credited(gap):
    x, noise = draw()
    x[:, 1] = x[:, 0] + gap * x[:, 1]
    data = from_arrays(x, 2 * x[:, 0] + noise)
    fit = hd.desparsified_lasso(data)
    assert significant(fit) == set()
    assert covers(fit, 2.0 * (np.arange(100) == 0))[:2].all()
    assert fit.table["aliased_with"].iloc[:2].sum() in [("x1",), ("x2",), ("x2", "x1")]
    assert findings(data) == {("x1", "x2")}


@pytest.mark.parametrize("shape", [(10, 1), (10, 2), (30, 29), (30, 30), (3000, 20), (40, 3000)])
def test_an_obvious_effect_is_found_in_a_table_of_any_shape(shape):
    x, noise = draw(*shape)
    assert_both_find(from_arrays(x, 6 * x[:, 0] + noise), ["x1"])


def test_an_edit_to_a_response_or_a_covariate_is_not_answered_from_memory():
    x, noise = draw()
    data = from_arrays(x, 2 * x[:, 0] + noise, covariates=noise[::-1])
    assert findings(data) == {("x1",)}
    copied = copy.deepcopy(data)
    copied.y[:] = 2 * x[:, 1] + noise
    assert findings(copied) == {("x2",)}
    data.covariates.iloc[:, 0] = x[:, 0] + 0.01 * noise[::-1]
    assert findings(data) == set()


def test_a_noisy_total_of_twenty_effects_is_no_finding():
    false = 0
    for seed in range(4):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(400, 600))
        total = x[:, :20].sum(axis=1)
        x[:, 20] = 0.9 * total / np.sqrt(20) + 0.44 * x[:, 20]
        false += ("x21",) in findings(from_arrays(x, 0.25 * total + rng.normal(size=400)))
    assert false <= 1


@pytest.mark.parametrize(("n", "p", "effect"), [(320, 2000, 0.6), (150, 500, 0.9)])
def test_a_proxy_of_the_difference_of_two_neighbours_is_no_finding(n, p, effect):
    false = 0
    for seed in range(16):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(n, p))
        x[:, 1] = 0.95 * x[:, 0] + np.sqrt(1 - 0.95**2) * x[:, 1]
        difference = (x[:, 0] - x[:, 1]) / np.sqrt(0.1)
        x[:, 2] = 0.8 * difference + 0.6 * x[:, 2]
        found = findings(from_arrays(x, effect * difference + rng.normal(size=n)))
        false += any("x3" in group and not {"x1", "x2"} & set(group) for group in found)
    assert false == 0


@pytest.mark.parametrize("p", [10, 100])
@pytest.mark.parametrize("size", [0, 1e-12, 1e-8, 1e-4])
def test_a_response_with_next_to_no_noise_keeps_its_findings(p, size):
    x, noise = draw(p=p)
    data = from_arrays(x, x[:, :3].sum(axis=1) + size * noise)
    assert_both_find(data, ["x1", "x2", "x3"])
    np.testing.assert_allclose(hd.desparsified_lasso(data).table[["ci_low", "ci_high"]][:3], 1, 0.1)


def test_a_huge_effect_does_not_hide_a_modest_one():
    x, noise = draw()
    assert_both_find(from_arrays(x, 50 * x[:, 0] + 2 * x[:, 1] + noise), ["x1", "x2"])


@pytest.mark.parametrize("p", [8, 100])
def test_a_variable_that_the_covariates_reproduce_has_no_estimate(p):
    x, noise = draw(p=p)
    covariates = draw(p=2, seed=1)[0]
    x[:, 1] = covariates.sum(axis=1)
    data = from_arrays(x, 2 * x[:, 0] + 3 * x[:, 1] + noise, covariates)
    row = hd.desparsified_lasso(data).table.loc["x2", NUMBERS]
    np.testing.assert_array_equal(row.astype(float), [np.nan, np.inf, -np.inf, np.inf, 1, 1])
    assert_both_find(data, ["x1"])


def test_a_category_is_found_whole():
    x, noise = draw()
    frame = pd.DataFrame(x).add_prefix("v").assign(site=np.resize(list("abcd"), 60))
    data = from_arrays(frame, 4 * (frame["site"] == "c") + noise)
    assert findings(data) == {data.categories["site"]}


@pytest.mark.parametrize("cases", [5, 30])
def test_separable_classes_give_finite_numbers(cases):
    x, _ = draw(p=20)
    data = from_arrays(x, (stats.rankdata(-x[:, 0]) <= cases).astype(float))
    assert np.isfinite(hd.desparsified_lasso(data).table[NUMBERS]).all(axis=None)
    assert_both_find(data, ["x1"])


@pytest.mark.parametrize("lam", [0, 1e6])
def test_the_ends_of_the_range_of_lambda_work(lam):
    x, noise = draw(p=10)
    assert_both_find(from_arrays(x, 2 * x[:, 0] + noise), ["x1"], lam=lam)


def test_a_lambda_that_leaves_no_freedom_is_refused():
    with pytest.raises(hd.DataError, match="degrees of freedom"):
        hd.hierarchical_test(from_arrays(*draw()), lam=1e-6)


def test_intervals_cover_and_are_not_much_wider_than_an_oracles():
    fits = [(hd.desparsified_lasso(data), beta) for data, beta in responses(30)]
    covered, active = np.array([covers(*pair) for pair in fits]), fits[0][1] != 0
    assert covered[:, active].mean() >= at_least(0.95, 90)
    assert 0.94 <= covered[:, ~active].mean() <= 0.985
    widths = [(fit.table["ci_high"] - fit.table["ci_low"])[active] for fit, _ in fits]
    assert np.mean(widths) < 1.5 * 2 * 1.96 / np.sqrt(100)


@pytest.mark.parametrize(
    ("settings", "power"),
    [
        ({"effect": 0}, 0),
        ({"effect": 0.7}, 0.85),
        ({"spread": lambda x: abs(x[:, 20])}, 0.9),
        ({"effect": 2, "binary": True, "n": 150}, 0.8),
    ],
    ids=["no effect", "plain", "unequal variances", "binary"],
)
def test_error_rate_and_power(settings, power):
    cases = responses(20, **settings)
    assert_valid(((data, set(np.array(data.names)[beta != 0])) for data, beta in cases), power)


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("p", [10, 60])
def test_replicates_in_uneven_groups_do_not_count_as_samples(binary, p):
    groups = np.repeat(np.arange(30), np.resize([2, 3, 7], 30))

    def case(seed):
        (x, shared), (own, noise) = draw(30, p, seed), draw(120, p, 100 + seed)
        y = shared[groups] + 0.3 * noise
        return from_arrays(x[groups] + 0.3 * own, (y > 0) * 1.0 if binary else y, groups=groups)

    assert_valid((case(seed), set()) for seed in range(12))


def test_missing_cells_do_not_hand_an_effect_to_the_neighbours():
    def case(seed):
        x, noise = draw(300, 40, seed)
        x = 0.3 * x + np.repeat(draw(300, 8, 100 + seed)[0], 5, axis=1)
        gaps = np.random.default_rng(200 + seed).random(x.shape) < 0.1
        return from_arrays(np.where(gaps, np.nan, x), 2 * x[:, 0] + noise), {"x1"}

    assert_valid(map(case, range(15)), power=0.9)


@pytest.mark.parametrize("binary", [False, True])
def test_an_odd_sample_does_not_make_a_rare_variant_a_finding(binary):
    def case(seed):
        rng = np.random.default_rng(seed)
        x = rng.permuted(np.tile(np.arange(100)[:, None] < 2, 150), axis=0).astype(float)
        y = rng.permutation(100) < 8 if binary else rng.standard_t(2, 100)
        return from_arrays(x, y.astype(float), groups=False), set()

    assert_valid(map(case, range(20)))


def test_confounding_covariates_are_allowed_for():
    def case(seed):
        (x, noise), (covariates, _) = draw(seed=seed), draw(p=2, seed=100 + seed)
        x[:, 1:6] += covariates[:, :1]
        return from_arrays(x, 1.5 * x[:, 0] + 5 * covariates[:, 0] + noise, covariates), {"x1"}

    assert_valid(map(case, range(15)), power=0.9)


def test_many_covariates_do_not_make_the_whole_tree_a_finding():
    def case(seed):
        return from_arrays(*draw(seed=seed), draw(p=20, seed=100 + seed)[0]), set()

    assert_valid(map(case, range(30)))


def test_samples_of_different_scale_give_no_findings():
    def case(seed):
        x, noise = draw(p=150, seed=seed)
        scales = np.random.default_rng(100 + seed).lognormal(0, 0.7, 60)
        return from_arrays(x * scales[:, None], noise * scales, groups=False), set()

    assert_valid(map(case, range(60)))


def test_one_huge_effect_does_not_hide_the_others():
    x, noise = draw(100, 200)
    data = from_arrays(x, x[:, :7] @ [1000, 1, 1, 1, 1, 1, 1] + noise)
    assert_both_find(data, data.names[:7])


def test_separated_classes_are_pointed_out():
    notes = hd.desparsified_lasso(hd.load_sample("khan")).notes
    assert any("separates the two classes" in note for note in notes)


def test_a_proxy_of_several_effects_is_seldom_a_finding():
    def is_found(seed):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(100, 500))
        x[:, 5] = x[:, :5].sum(axis=1) / np.sqrt(5) + 0.4 * rng.normal(size=100)
        data = hd.Dataset.from_arrays(x, 0.6 * x[:, :5].sum(axis=1) + rng.normal(size=100))
        return hd.desparsified_lasso(data, ["x6"]).table["p_adjusted"].item() <= 0.05

    assert sum(map(is_found, range(40))) <= 1
