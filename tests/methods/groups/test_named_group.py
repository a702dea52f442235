"""Tests of a group that the user names."""

import numpy as np
import pytest
from scipy.stats import f as f_law

import hdexplore as hd
from hdexplore.methods.catalogue import GROUP_STATISTICS
from hdexplore.methods.tails import chance_positive
from tests.methods.scenarios import at_most, responses


@pytest.mark.parametrize(("top", "bottom"), [(1, 20), (5, 40), (40, 30)])
@pytest.mark.parametrize("ratio", [0.3, 1, 3, 30])
def test_the_saddlepoint_tail_is_close_to_the_f_law(top, bottom, ratio):
    weights = np.repeat([1 / top, -ratio / bottom], [top, bottom])
    assert chance_positive(weights) == pytest.approx(f_law.sf(ratio, top, bottom), rel=0.12)


def test_the_sum_over_all_columns_follows_the_law_of_flipped_signs():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 30))
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    y = 0.03 * x.sum(axis=1) + rng.normal(size=200)
    y -= y.mean()
    flipped = np.square(rng.choice([-1, 1], (20_000, 200)) * y @ x).sum(axis=1)
    known = np.mean(flipped >= np.square(y @ x).sum())
    data = hd.Dataset.from_arrays(x, y)
    assert 0.005 < known < 0.3
    assert hd.group_test(data, data.names, statistic="sum").p_value == pytest.approx(known, rel=0.2)


def test_the_max_of_one_variable_is_its_raw_p_value(toy):
    raw = hd.desparsified_lasso(toy(30, 40), method="classic").table.at["x2", "p_value"]
    assert hd.group_test(toy(30, 40), ["x2"], statistic="max").p_value == pytest.approx(raw)


def test_a_group_takes_in_its_twins(toy):
    data = toy(30, 6)
    twinned = hd.Dataset.from_arrays(np.column_stack([data.values, data.values[:, 0]]), data.y)
    result = hd.group_test(twinned, ["x7", "x3"])
    assert result.variables == ("x1", "x3", "x7")
    assert result.notes[0].endswith("x1.")
    assert result.p_value == pytest.approx(hd.group_test(data, ["x1", "x3"]).p_value)
    assert repr(result).endswith("for x1, x3 and x7")


@pytest.mark.parametrize(
    ("variables", "statistic", "words"),
    [([], "max", "empty"), (["y1"], "max", "not a variable"), (["x1"], "mean", "one of")],
)
def test_refusals(toy, variables, statistic, words):
    with pytest.raises(hd.DataError, match=words):
        hd.group_test(toy(30, 6), variables, statistic=statistic)


@pytest.mark.parametrize("statistic", GROUP_STATISTICS)
def test_size_beside_an_effect_and_power(statistic):
    runs, rejected = 60, np.zeros(2)
    settings = {"statistic": statistic, "draws": 199 if "max" in statistic else None}
    for data, _ in responses(runs):
        for k, group in enumerate((data.names[1:31], data.names[45:55])):
            rejected[k] += hd.group_test(data, group, **settings).p_value <= 0.05
    assert rejected[0] / runs <= at_most(0.05, runs)
    assert rejected[1] / runs >= 0.95


def test_the_sum_finds_many_weak_effects_more_often_than_the_max():
    found = dict.fromkeys(("sum", "max"), 0)
    for data, _ in responses(40, effect=0.06, active=slice(0, 40)):
        for statistic in found:
            found[statistic] += (
                hd.group_test(data, data.names[:40], statistic=statistic).p_value <= 0.05
            )
    assert found["sum"] >= found["max"] + 4
