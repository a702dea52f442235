import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import hdexplore as hd
from hdexplore.methods.checks.prediction import evidence, prediction_p, unexplained
from hdexplore.solvers.square_root import solve_scaled
from tests.methods.scenarios import at_least, at_most, responses

METHODS = ["default", "classic"]


def p_values(data, *group, **settings):
    return hd.residual_tests(data, *group, **{"draws": 39} | settings).table["p_value"]


def test_the_evidence_of_known_shares():
    shares = np.array([(5, 9), (8, 8), (9, 10), (7, 11), (10, 7)], float)
    expected = [2.711088, 0.731925, -0.720577, 0.462910, 1.936492]
    assert evidence(shares) == pytest.approx(expected, abs=1e-6)
    assert prediction_p(shares) == 0.2


def test_constant_features_predict_nothing():
    shares = unexplained(np.ones((2, 30)), np.random.default_rng(0).normal(size=(20, 30)))
    assert (shares == 1).all()
    assert prediction_p(shares) == 1


def test_many_scaled_lassos_agree_with_the_single_one(toy):
    data = toy(20, 30)
    targets, penalty = np.array([data.y, 3 * data.y]), np.sqrt(2 * np.log(30) / 20)
    fits = solve_scaled(data.design, targets, np.ones((1, 20)), penalty, tolerance=1e-9)
    assert fits.residuals.std(axis=1) / [1, 3] == pytest.approx(0.858062, abs=1e-6)
    assert fits.supports[0].tolist() == [0]
    assert fits.coefs[0] == pytest.approx([0.380160], abs=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_the_unit_of_the_response_and_the_threads_do_not_matter(method):
    data, _ = next(responses(1))
    with hd.threads(1):
        scaled = p_values(data.with_response(1000 * data.y), ["x7", "x8"], method=method)
    pd.testing.assert_series_equal(p_values(data, ["x7", "x8"], method=method), scaled)


def test_with_least_squares_the_group_test_is_the_partial_f_test(toy):
    data = toy(40, 6)
    x = np.column_stack([np.ones(40), data.values])
    small, large = (np.linalg.lstsq(x[:, :k], data.y)[1][0] for k in (4, 7))
    exact = stats.f.sf((small - large) / 3 / (large / 33), 3, 33)
    nothing = lambda x: np.ones(len(x))  # noqa: E731
    found = p_values(data, ["x4", "x5", "x6"], method="classic", draws=999, features=nothing)
    assert found["group"] == pytest.approx(exact, abs=3 * np.sqrt(exact * (1 - exact) / 999))
    assert found["nonlinearity"] == 1


def test_a_right_model_seldom_raises_an_alarm():
    runs = [p_values(data, ["x2", "x3"], rng=k) for k, (data, _) in enumerate(responses(60))]
    assert ((pd.DataFrame(runs) <= 0.05).mean() <= at_most(0.05, 60)).all()


@pytest.mark.parametrize(("method", "runs"), [("default", 15), ("classic", 4)])
def test_each_departure_is_found(method, runs):
    bent = [data.with_response(data.y + data.values[:, 0] ** 2 / 2) for data, _ in responses(runs)]
    uneven = [data for data, _ in responses(runs, spread=lambda x: np.exp(x[:, 0] / 2))]
    for cases, test, power in ((bent, "nonlinearity", 0.99), (uneven, "unequal variance", 0.93)):
        found = [p_values(data, method=method)[test] <= 0.05 for data in cases]
        assert np.mean(found) >= at_least(power, runs)
    assert p_values(bent[0], ["x50", "x51"], method=method)["group"] <= 0.05


def test_a_bend_in_a_covariate_is_named():
    data, _ = next(responses(1))
    age = pd.DataFrame({"age": np.linspace(-2, 2, 100)})
    tests = hd.residual_tests(hd.Dataset.from_arrays(data.values, data.y + age["age"] ** 2, age))
    assert tests.table.loc["nonlinearity", "suspect"] == ("age", "age")
    assert (tests.fitted + tests.residuals).to_numpy() == pytest.approx(tests.data.y)
    assert pickle.loads(pickle.dumps(tests)).table.equals(tests.table)


def test_a_binary_response_is_tested_for_an_interaction_but_not_for_its_variance():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 30))
    y = rng.logistic(size=400) < 1.5 * (x[:, 0] + x[:, 1] + x[:, 0] * x[:, 1])
    data = hd.Dataset.from_arrays(x, y)
    tests = hd.residual_tests(data, draws=39)
    assert tests.table["p_value"].to_dict() == {"nonlinearity": 1 / 40}
    with pytest.raises(hd.DataError, match="needs a numeric response"):
        hd.residual_tests(data, method="classic")


def test_replicates_raise_alarms_only_if_they_are_taken_for_independent():
    alarms = []
    for seed in range(15):
        rng, labels = np.random.default_rng(seed), np.repeat(np.arange(30), 4)
        x = rng.normal(size=(30, 20))[labels] + 0.1 * rng.normal(size=(120, 20))
        y = 2 * x[:, :3].sum(axis=1) + rng.normal(size=30)[labels] + 0.3 * rng.normal(size=120)
        cases = (hd.Dataset.from_arrays(x, y, groups=groups) for groups in (labels, False))
        alarms.append([p_values(data)["nonlinearity"] <= 0.05 for data in cases])
    grouped, ignored = np.mean(alarms, axis=0)
    assert grouped <= at_most(0.05, 15) < ignored


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"group": [f"x{j}" for j in range(1, 202)]}, "limit of 200 variables"),
        ({"group": ["nobody"]}, "not a variable"),
        ({"draws": 5}, "from 19"),
        ({"errors": "t"}, "must be one of"),
        ({"features": lambda x: x[:5]}, "a row for each sample"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(hd.DataError, match=message):
        hd.residual_tests(hd.simulate(60, 250), **settings)
