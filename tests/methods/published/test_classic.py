"""The published de-sparsified Lasso, the ridge projection, and Javanmard and Montanari's form."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit, ndtri

import hdexplore as hd
from hdexplore.methods.default.start import Start
from hdexplore.methods.published.classic import noise_level
from hdexplore.methods.published.javanmard_montanari import programme, programme_at
from hdexplore.methods.published.ridge_projection import ridge_estimates
from tests.methods.scenarios import at_least, at_most, covers, responses


def approx(value):
    return pytest.approx(value, abs=2e-6)


def maximum_likelihood(x, y):
    coef = np.zeros(x.shape[1])
    for _ in range(30):
        mean = expit(x @ coef)
        coef += np.linalg.solve((x.T * mean * (1 - mean)) @ x, x.T @ (y - mean))
    return coef


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "classic", "lam_nodewise": 0.0},
        {"method": "javanmard-montanari", "lam_nodewise": 0.0},
        {"method": "ridge-projection", "lam_ridge": 0.0},
    ],
    ids=lambda settings: settings["method"],
)
def test_without_penalties_they_are_least_squares(settings):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40, 7)) @ rng.normal(size=(7, 7)) * np.arange(1, 8) + 5
    y = x[:, 0] + x[:, 3] + rng.normal(size=40)
    data = hd.Dataset.from_arrays(x[:, 2:], y, x[:, :2])
    table = hd.desparsified_lasso(data, lam=0.0, **settings).table
    whole = np.column_stack([np.ones(40), x])
    coef, (rss,), *_ = np.linalg.lstsq(whole, y)
    error = np.sqrt(rss / 32 * np.diag(np.linalg.inv(whole.T @ whole)))[3:]
    assert_allclose(table["estimate"], coef[3:], rtol=1e-6)
    assert_allclose(table["ci_high"], coef[3:] + ndtri(0.975) * error, rtol=1e-6)
    shrunk = hd.desparsified_lasso(data, lam=0.3, **settings).table
    assert_allclose(shrunk["estimate"], coef[3:], rtol=1e-6)


@pytest.mark.parametrize(
    ("penalties", "known"),
    [
        ((0.05, 0.1), (1.911670, 2.572258, 0.554421, 4.733868)),
        ((0.0, 0.0), (3.745903, 3.745903, 1.267810, 4.947916)),
    ],
)
def test_logistic_known_values(toy, penalties, known):
    lam, lam_nodewise = penalties
    data = toy(40, 6, binary=True)
    fit = hd.desparsified_lasso(data, method="classic", lam=lam, lam_nodewise=lam_nodewise)
    row = fit.table.iloc[0]
    found = row["lasso"], row["estimate"], row["std_error"], -ndtri(row["p_value"] / 2)
    assert found == approx(known)


def test_logistic_without_penalties_gives_wald_errors_and_raos_test(toy):
    data = toy(60, 4, binary=True)
    table = hd.desparsified_lasso(data, method="classic", lam=0.0, lam_nodewise=0.0).table
    x = np.column_stack([np.ones(60), data.values])

    def covariance(mean):
        return np.linalg.inv((x.T * mean * (1 - mean)) @ x)

    coef = maximum_likelihood(x, data.y)
    assert_allclose(table["estimate"], coef[1:], rtol=1e-6)
    assert_allclose(table["std_error"] ** 2, np.diag(covariance(expit(x @ coef)))[1:], rtol=1e-5)
    for j in range(1, 5):
        others = np.delete(x, j, axis=1)
        mean = expit(others @ maximum_likelihood(others, data.y))
        score = abs(x[:, j] @ (data.y - mean)) * np.sqrt(covariance(mean)[j, j])
        assert -ndtri(table["p_value"].iloc[j - 1] / 2) == pytest.approx(score, rel=1e-5)


def test_a_logistic_fit_that_is_almost_certain_says_so(toy):
    x = toy(40, 6).values
    data = hd.Dataset.from_arrays(x, x[:, 0] > 0)
    notes = hd.desparsified_lasso(data, method="classic", lam=1e-3).notes
    assert any("separable" in note for note in notes)


def test_separation_by_a_covariate_is_refused(toy):
    x = toy(40, 6).values
    with pytest.raises(hd.DataError, match="separat"):
        hd.desparsified_lasso(
            hd.Dataset.from_arrays(x[:, 1:], x[:, 0] > 0, x[:, :1]), method="classic"
        )


def test_logistic_coverage_and_size():
    covered, rejected = [], []
    settings = {"lam": 0.35 * np.sqrt(2 * np.log(200) / 400), "lam_nodewise": 0.08}
    for data, beta in responses(30, n=400, effect=0.7, binary=True):
        fit = hd.desparsified_lasso(data, method="classic", **settings)
        covered.append(covers(fit, beta))
        rejected.append(fit.table["p_value"] <= 0.05)
    assert 0.93 <= np.mean(covered, axis=0)[beta == 0].mean() < 0.985
    assert np.mean(covered, axis=0)[beta != 0].mean() >= at_least(0.85, 90)
    assert np.mean(rejected, axis=0)[beta == 0].mean() <= 0.06


def test_ridge_projection_known_values(toy):
    start = Start.of(toy(20, 30), 0.2, 0)
    assert sorted(start.pilot.support + 1) == [1, 12, 27, 29]
    found, sigma = ridge_estimates(start, np.array([0])), noise_level(start.pilot)
    estimate, error, slack = found.estimate[0, 0], found.error[0, 0], found.slack[0]
    known = (0.642106, 0.954347, 0.269435, 0.123014)
    assert (found.lasso[0], estimate, error / sigma, slack / sigma) == approx(known)
    assert -ndtri(found.p_value[0] / 2) == approx((estimate - slack) / error)
    at_unit_noise = found.p_function(0, np.array([estimate * (1 - sigma)]))
    assert at_unit_noise[0] == approx(0.002032)


def test_ridge_projection_matches_hdi(real, reference):
    data, answer = real["eyedata"], reference("desparsified_eyedata")
    known, start = answer["ridge_projection"], Start.of(data, answer["lambda"], 0)
    found = ridge_estimates(start, np.arange(data.p), lam_ridge=1 / (data.n - 1))
    scale, error = data.design.scale, np.array(known["std_error"])
    assert abs((found.estimate[0] / scale - known["estimate"]) / error).max() < 1e-3
    assert_allclose(found.error[0] / scale, error, rtol=1e-3)
    # hdi gives δ in standard errors, without σ, and for columns of variance 1 with divisor n - 1.
    slack = found.slack / answer["sigma"] * np.sqrt(1 - 1 / data.n)
    assert_allclose(slack / found.error[0], known["delta"], rtol=1e-3)
    theirs = replace(found, slack=slack)
    p_values = [theirs.p_function(j, np.zeros(1))[0] for j in range(data.p)]
    assert_allclose(p_values, known["p_value"], atol=1e-3)


def test_javanmard_montanari_known_values(toy):
    data, settings = toy(20, 30), {"lam": 0.2, "lam_nodewise": 0.2}
    start = Start.of(data, 0.2, 0)
    (row,), (mu,) = programme(start.model, np.array([0]), 0.2)
    assert (mu, 0.2 / mu - 0.2, 20 * row @ row) == approx((0.233466, 0.656655, 0.744529))
    table = hd.desparsified_lasso(data, method="javanmard-montanari", **settings).table
    classic = hd.desparsified_lasso(data, method="classic", **settings).table
    error = table["std_error"].iloc[0] / noise_level(start.pilot)
    found = table["estimate"].iloc[0], classic["estimate"].iloc[0], error
    assert found == approx((0.887879, 0.962735, 0.192942))
    unselected = table["lasso"] == 0
    assert_allclose(table["p_value"][unselected], classic["p_value"][unselected])


@pytest.mark.parametrize("mu", [0.2, 0.6])
def test_javanmard_montanari_solves_their_quadratic_programme(toy, mu):
    data, columns = toy(20, 30), np.array([0, 7, 19])
    rows, attained = programme_at(Start.of(data, 0.2, 0).model, columns, mu)
    assert_allclose(attained, mu, atol=1e-6)
    both = np.vstack([data.values.T, -data.values.T])
    for row, j in zip(rows, columns, strict=True):
        bound = mu + np.append(np.eye(30)[j], -np.eye(30)[j])
        constraint = {"type": "ineq", "fun": lambda v, bound=bound: bound - both @ v}
        solved = minimize(lambda v: v @ v, np.zeros(20), constraints=constraint, tol=1e-14)
        assert_allclose(row, solved.x, atol=1e-6)


def test_a_mu_that_cannot_be_reached_is_reported(toy):
    fit = hd.desparsified_lasso(toy(20, 30), method="javanmard-montanari", mu=0.01, lam=0.2)
    assert "μ = 0.01 cannot be reached for 30 of 30" in fit.notes[-1]
    assert np.isfinite(fit.table["std_error"]).all()


@pytest.mark.parametrize(
    ("method", "null", "active"),
    [("classic", 0.93, 0.85), ("ridge-projection", 0.95, 0.95), ("javanmard-montanari", 0.93, 0.6)],
)
def test_coverage_and_familywise_error(method, null, active):
    runs, covered, false, found = 60, [], 0, 0
    for data, beta in responses(runs):
        fit = hd.desparsified_lasso(data, method=method)
        covered.append(covers(fit, beta))
        false += (fit.table["p_adjusted"][beta == 0] <= 0.05).any()
        found += (fit.table["p_adjusted"][beta != 0] <= 0.05).mean()
    assert np.mean(covered, axis=0)[beta == 0].mean() >= null
    assert np.mean(covered, axis=0)[beta != 0].mean() >= at_least(active, 3 * runs)
    assert false / runs <= at_most(0.05, runs)
    assert found / runs > 0.6


@pytest.mark.parametrize("shape", [(40, 600), (80, 10)])
def test_the_ridge_projection_of_a_few_variables_equals_their_rows_among_all(shape):
    data, shown = hd.simulate(*shape, rng=3), ["estimate", "ci_low", "ci_high", "p_value"]
    every = hd.desparsified_lasso(data, method="ridge-projection").table
    few = hd.desparsified_lasso(data, data.names[::3], method="ridge-projection").table
    np.testing.assert_allclose(few[shown], every.loc[few.index, shown], rtol=1e-6)
