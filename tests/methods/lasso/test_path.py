import numpy as np
import pytest
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression

import hdexplore as hd


def sample(n, p, *, covariates=0, binary=False):
    """Columns in their own units and off centre, covariates first, and the data set they make."""
    rng = np.random.default_rng(0)
    z = rng.normal(size=(n, covariates + p)) + rng.normal(size=(n, 1))
    y = z[:, 0] - z[:, -1] / 2 + 2 * rng.normal(size=n)
    y = 1.0 * (y > 0) if binary else y + 50
    x = (z + 3) * rng.uniform(0.5, 5, z.shape[1])
    fixed = x[:, :covariates] if covariates else None
    return x, y, hd.Dataset.from_arrays(x[:, covariates:], y, fixed)


@pytest.mark.parametrize("p", [1, 12])
def test_no_penalty_is_least_squares(p):
    x, y, data = sample(60, p, covariates=2)
    path, fit = hd.lasso_path(data, [0]), LinearRegression().fit(x, y)
    np.testing.assert_allclose(path.coef.iloc[0], fit.coef_, atol=1e-10)
    np.testing.assert_allclose(path.intercept, fit.intercept_)
    np.testing.assert_allclose(path.explained, fit.score(x, y))
    np.testing.assert_allclose(path.fitted()[0], fit.predict(x))


def test_no_penalty_is_maximum_likelihood():
    x, y, data = sample(200, 8, covariates=2, binary=True)
    path = hd.lasso_path(data, [0])
    fit = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(x, y)
    np.testing.assert_allclose(path.coef.iloc[0], fit.coef_[0], atol=1e-8)
    np.testing.assert_allclose(path.intercept, fit.intercept_, atol=1e-7)
    np.testing.assert_allclose(path.fitted()[0], fit.predict_proba(x)[:, 1], atol=1e-8)


def test_it_matches_scikit_learn_on_and_off_the_grid():
    x, y, data = sample(40, 90)
    path = hd.lasso_path(data)
    for lam in (path.lambdas[10], path.lambdas[60], 0.123):
        fit = Lasso(lam, tol=1e-13, max_iter=100_000).fit(x / x.std(axis=0), y)
        coef = path.at(lam).reindex(data.names, fill_value=0)
        np.testing.assert_allclose(coef, fit.coef_ / x.std(axis=0), atol=1e-7)


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("covariates", [0, 2])
def test_the_grid_starts_where_the_first_variable_enters(binary, covariates):
    data = sample(50, 80, covariates=covariates, binary=binary)[2]
    path = hd.lasso_path(data)
    assert len(path.at(path.lambdas[0])) == covariates
    assert list(path.at(path.lambdas[0] * 0.9999).index[covariates:]) == [path.entered.columns[0]]
    assert path.entered.equals(path.coef[path.entered.columns])
    assert (np.diff((path.entered != 0).to_numpy().argmax(axis=0)) >= 0).all()
    assert (np.diff(path.explained) > 0).all()


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_units_only_rescale_the_answer(unit):
    x, y, data = sample(30, 50, covariates=1)
    path, x = hd.lasso_path(data), x / unit
    other = hd.lasso_path(hd.Dataset.from_arrays(x[:, 1:], y * unit, x[:, :1]))
    np.testing.assert_allclose(other.lambdas / unit, path.lambdas)
    np.testing.assert_allclose(other.coef / unit**2, path.coef, atol=1e-8)


def test_penalties_are_sorted_and_may_repeat():
    path = hd.lasso_path(sample(30, 50)[2], [0.1, 1e300, 0.3, 0.1])
    assert list(path.lambdas) == [1e300, 0.3, 0.1, 0.1]
    assert not path.coef.iloc[0].any()
    np.testing.assert_allclose(path.coef.iloc[2], path.coef.iloc[3], atol=1e-9)


@pytest.mark.parametrize("lambdas", [[], [-1], [np.nan], [np.inf], "small", [[1, 2]], [1, 0]])
def test_unusable_penalties_are_refused(lambdas):
    with pytest.raises(hd.DataError, match="λ"):
        hd.lasso_path(sample(20, 30)[2], lambdas)


def test_at_takes_one_penalty():
    with pytest.raises(hd.DataError, match="one number"):
        hd.lasso_path(sample(20, 30)[2]).at([0.1, 0.2])


def test_separated_classes_need_a_penalty():
    x = sample(40, 3)[0]
    data = hd.Dataset.from_arrays(x, 1.0 * (x[:, 0] > np.median(x[:, 0])))
    assert np.isfinite(hd.lasso_path(data).coef).all(axis=None)
    with pytest.raises(hd.DataError, match="separate"):
        hd.lasso_path(data, [0])


@pytest.mark.parametrize("method", [hd.lasso_path, hd.cross_validate])
def test_progress_is_reported_and_can_cancel(method):
    data, shares = sample(40, 90)[2], []
    method(data, progress=lambda share, _: shares.append(share))
    assert min(shares) == 0
    assert 0.8 < max(shares) <= 1

    def cancel(share, label):
        if share > 0.3:
            raise hd.Cancelled

    with pytest.raises(hd.Cancelled):
        method(data, progress=cancel)
