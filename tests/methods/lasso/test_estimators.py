"""Ridge regression and the relaxed Lasso."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import hdexplore as hd

both_families = pytest.mark.parametrize("family", ["gaussian", "binomial"])


def arrays(family, p=60):
    rng = np.random.default_rng(0)
    age = rng.normal(50, 10, size=(50, 1))
    x = (rng.normal(size=(50, p)) + age / 20) * rng.uniform(0.5, 5, p)
    y = x[:, 0] / x[:, 0].std() - x[:, 1] / x[:, 1].std() + age[:, 0] / 20 + rng.normal(size=50)
    return x, (y > np.median(y)).astype(float) if family == "binomial" else y, age


def predictor(path, x, age):
    return path.intercept[:, None] + path.coef.to_numpy() @ np.column_stack([age, x]).T


@both_families
@pytest.mark.parametrize("p", [8, 60])
def test_ridge_meets_its_optimality_conditions(family, p):
    x, y, age = arrays(family, p)
    path = hd.estimator_path(hd.Dataset.from_arrays(x, y, age), "ridge")
    eta = predictor(path, x, age)
    fitted = expit(eta) if family == "binomial" else eta
    assert_allclose(path.fitted(), fitted, atol=1e-9)
    pull = (y - fitted) @ np.column_stack([np.ones(50), age / 50, x / x.std(axis=0)]) / 50
    assert_allclose(pull[:, :2], 0, atol=1e-6)
    penalty = path.lambdas[:, None] * path.coef.to_numpy()[:, 1:] * x.std(axis=0)
    assert_allclose(pull[:, 2:], penalty, atol=1e-6)
    assert (np.diff(path.explained) > 0).all()


def test_fully_relaxed_is_least_squares_on_the_lassos_support():
    x, y, age = arrays("gaussian")
    data = hd.Dataset.from_arrays(x, y, age)
    path, lasso = hd.estimator_path(data, "relaxed", relax=0), hd.lasso_path(data)
    for lam in (*path.lambdas[[0, 10, 40]], 0.123):
        assert list(path.at(lam).index) == list(lasso.at(lam).index)
        columns = np.column_stack([np.ones(50), age, data.to_frame()[lasso.at(lam).index[1:]]])
        assert_allclose(path.at(lam), np.linalg.lstsq(columns, y)[0][1:], rtol=1e-6)


@both_families
def test_relaxing_is_the_lasso_again_on_its_support(family):
    x, y, age = arrays(family)
    data = hd.Dataset.from_arrays(x, y, age)
    lasso = hd.lasso_path(data)
    assert_allclose(hd.estimator_path(data, "relaxed", relax=1).coef, lasso.coef, atol=1e-5)
    lam = lasso.lambdas[25]
    kept = hd.Dataset.from_arrays(data.to_frame()[lasso.at(lam).index[1:]], y, age)
    known = hd.lasso_path(kept, [0.1 * lam]).at(0.1 * lam)
    assert_allclose(hd.estimator_path(data, "relaxed").at(lam), known, atol=1e-5)


@both_families
@pytest.mark.parametrize("estimator", ["lasso", "relaxed", "ridge"])
def test_cross_validation_equals_fitting_each_fold_apart(family, estimator):
    (x, y, age), folds, lambdas = arrays(family), np.arange(50) % 4, [5, 0.15, 0.05]
    total = np.zeros(3)
    for held in folds == np.arange(4)[:, None]:
        training = hd.Dataset.from_arrays(x[~held], y[~held], age[~held])
        eta = predictor(hd.estimator_path(training, estimator, lambdas), x[held], age[held])
        deviance = 2 * (np.logaddexp(0, eta) - y[held] * eta)
        total += (deviance if family == "binomial" else (y[held] - eta) ** 2).sum(axis=1)
    cv = hd.cross_validate_estimator(hd.Dataset.from_arrays(x, y, age), estimator, folds, lambdas)
    assert_allclose(cv.mean, total / 50, rtol=1e-4)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"estimator": "net"}, "one of 'lasso'"),
        ({"estimator": "relaxed", "relax": 2}, "from 0 to 1"),
        ({"estimator": "relaxed", "relax": 0}, "separate the two classes"),
        ({"estimator": "ridge", "lambdas": [0]}, "separate the two classes"),
    ],
)
def test_refusals(settings, words):
    with pytest.raises(hd.DataError, match=words):
        hd.estimator_path(hd.Dataset.from_arrays(*arrays("binomial")), **settings)
