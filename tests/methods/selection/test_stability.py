import pickle

import numpy as np
import pytest

import hdexplore as hd
from hdexplore.methods.model import Model
from hdexplore.methods.selection import half_samples
from hdexplore.methods.selection.stability_bounds import BOUNDS, largest_q, unimodal
from tests.methods.scenarios import responses


@pytest.mark.parametrize(
    ("threshold", "expected"),
    [(0.75, [1.25, 0.6377551, 0.1539258]), (0.9, [0.78125, 0.2696078, 0.0404508])],
)
def test_the_three_bounds_have_their_known_values(threshold, expected):
    found = [bound(1000, 25, threshold, 50) for bound in BOUNDS.values()]
    assert found == pytest.approx(expected, abs=5e-8)


def test_q_is_the_largest_that_meets_the_target():
    assert largest_q("meinshausen-buhlmann", 1, 1000, 0.75, 50) == 22
    for key, bound in BOUNDS.items():
        q = largest_q(key, 0.5, 300, 0.8, 50)
        assert bound(300, q, 0.8, 50) <= 0.5 < bound(300, q + 1, 0.8, 50)


@pytest.mark.parametrize(("q", "threshold"), [(25, 0.755), (25, 0.51), (600, 0.9), (400, 0.6)])
def test_the_unimodal_bound_does_not_apply_outside_its_conditions(q, threshold):
    assert unimodal(1000, q, threshold, 50) == np.inf


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_frequencies_are_those_of_separate_lasso_paths(family):
    whole = hd.simulate(61, 80, 2, snr=1, family=family, rng=3)
    age = np.random.default_rng(1).normal(size=(61, 1))
    data = hd.Dataset.from_arrays(whole.values, whole.y, age)
    result = hd.stability_selection(data, q=6, pairs=3, method="classic", rng=5)
    votes = dict.fromkeys(data.names, 0)
    for rows in half_samples.draw_halves(Model.of(data), 3, 5):
        half = hd.Dataset.from_arrays(data.values[rows], data.y[rows], age[rows])
        active = hd.lasso_path(half).entered.ne(0)
        last = active.iloc[np.argmax(active.sum(axis=1) > 6) - 1]
        for name in last.index[last]:
            votes[name] += 1
    frequency = result.table["frequency"]
    assert frequency[frequency > 0].to_dict() == {k: v / 6 for k, v in votes.items() if v}
    assert (result.paths.sum(axis=1) <= result.paths.index + 1e-9).all()
    assert result.paths.loc[6].tolist() == frequency.tolist()


def test_halves_are_disjoint_and_keep_groups_and_classes():
    x = np.random.default_rng(0).normal(size=(62, 5))
    groups = np.arange(62) // 2
    data = hd.Dataset.from_arrays(x, (groups < 10).astype(int), groups=groups)
    halves = half_samples.draw_halves(Model.of(data), 10, 0)
    for first, second in zip(halves[::2], halves[1::2], strict=True):
        assert len(first) == len(second) == 30
        assert not set(groups[first]) & set(groups[second])
        assert 8 <= data.y[first].sum() <= 12


def test_few_selections_are_false_and_most_effects_are_selected():
    results = [hd.stability_selection(data, q=10) for data, _ in responses(12)]
    true = {"x1", "x51", "x101"}
    assert np.mean([len(set(r.selected) - true) for r in results]) <= results[0].expected_false
    assert np.mean([len(set(r.selected) & true) for r in results]) >= 0.9 * 3


def test_the_default_turns_down_a_variable_that_stands_for_two_others():
    rng = np.random.default_rng(2)
    x = rng.normal(size=(200, 150))
    x[:, 2] = x[:, 0] + x[:, 1] + 0.5 * x[:, 2]
    data = hd.Dataset.from_arrays(x, x[:, 0] + x[:, 1] + 0.7 * rng.normal(size=200))
    assert "x3" in hd.stability_selection(data, method="classic").selected
    result = hd.stability_selection(data)
    assert "x3" not in result.selected
    assert result.table.loc["x3", "rival"] in ("x1", "x2")


def test_the_result_is_the_same_on_one_thread_and_after_pickling():
    data = hd.simulate(60, 300, 2)
    with hd.threads(1):
        alone = hd.stability_selection(data)
    assert pickle.loads(pickle.dumps(hd.stability_selection(data))).table.equals(alone.table)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"expected_false": 0.001}, "even one pick"),
        ({"expected_false": -1}, "above 0"),
        ({"expected_false": 1, "q": 3}, "not both"),
        ({"q": 30}, "from 1 to 29"),
        ({"threshold": 0.5}, "above 0.5"),
        ({"threshold": 0.755, "bound": "unimodal"}, "multiple of 1/100"),
        ({"pairs": 10**6}, "to 250"),
        ({"bound": "tight"}, "must be one of"),
    ],
)
def test_bad_settings_are_refused(toy, settings, message):
    with pytest.raises(hd.DataError, match=message):
        hd.stability_selection(toy(20, 30), **settings)
