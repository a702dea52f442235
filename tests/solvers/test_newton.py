"""The small logistic fit, against scikit-learn's."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from hdexplore.solvers.newton import fit_logistic, minimise, ridges


def problem(n, columns, size):
    rng = np.random.default_rng(n)
    rows = np.vstack([np.ones(n), rng.normal(size=(columns, n))])
    return rows, 1.0 * (rng.random(n) < expit(size * rows[-1] - 1))


@pytest.mark.parametrize(("n", "columns", "size"), [(30, 1, 1), (2500, 9, 2), (60, 6, 1000)])
@pytest.mark.parametrize("start", [None, np.array([40.0, -25.0])])
def test_it_finds_the_ridged_maximum_from_any_start(n, columns, size, start):
    rows, y = problem(n, columns, size)
    oracle = LogisticRegression(C=10, solver="newton-cholesky", tol=1e-12).fit(rows[1:].T, y)
    coef, mean = fit_logistic(rows, y, 0.1, start)
    np.testing.assert_allclose(coef, [*oracle.intercept_, *oracle.coef_[0]], atol=1e-5)
    np.testing.assert_allclose(mean, expit(coef @ rows), atol=2e-10)


def test_the_loss_is_the_deviance_of_the_members_alone():
    rows, y = problem(2500, 5, 2)
    members, coef, ridge = np.array([0, 2, 5]), np.zeros(6), ridges(6, 0.1)
    loss = minimise(rows, y, ridge, members, coef, np.empty((3, 2500)), 1e-12)
    deviance = 2 * np.sum(np.logaddexp(0, coef @ rows) - y * (coef @ rows))
    assert loss == pytest.approx(deviance + ridge @ coef**2, rel=1e-12)
    assert np.flatnonzero(coef).tolist() == members.tolist()


def test_one_class_alone_gives_a_finite_fit():
    coef, mean = fit_logistic(problem(30, 2, 1)[0], np.zeros(30), 0.1)
    assert np.isfinite(coef).all()
    assert mean.max() < 1e-6
