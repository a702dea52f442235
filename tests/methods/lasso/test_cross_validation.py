import numpy as np
import pytest
from sklearn.linear_model import Lasso
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import hdexplore as hd
from hdexplore.methods.lasso.cross_validation import draw_folds
from hdexplore.methods.model import Model


def test_it_matches_a_pipeline_that_standardises_in_each_fold():
    rng = np.random.default_rng(0)
    x, folds = rng.exponential(size=(43, 60)), np.arange(43) % 4
    x[:, 5] = np.arange(43) == 0
    y = x[:, 0] - x[:, 1] + 5 * x[:, 5] + rng.normal(size=43)
    cv = hd.cross_validate(hd.Dataset.from_arrays(x, y), folds, [0.5, 0.2, 0.05])
    for lam, mean, se in zip(cv.lambdas, cv.mean, cv.se, strict=True):
        lasso = make_pipeline(StandardScaler(), Lasso(lam, tol=1e-13, max_iter=100_000))
        errors = (y - cross_val_predict(lasso, x, y, cv=PredefinedSplit(folds))) ** 2
        by_fold = np.bincount(folds, errors) / np.bincount(folds)
        assert mean == pytest.approx(errors.mean())
        assert se**2 == pytest.approx(np.mean((by_fold[folds] - errors.mean()) ** 2) / 3)


def test_leaving_one_out_with_no_penalty_follows_the_leverages():
    data = hd.simulate(n=40, p=6)
    x = np.column_stack([np.ones(40), data.values])
    hat = x @ np.linalg.pinv(x)
    errors = (data.y - hat @ data.y) / (1 - np.diag(hat))
    assert hd.cross_validate(data, 40, [0]).mean[0] == pytest.approx(np.mean(errors**2))


def test_the_deviance_is_that_of_paths_on_the_other_folds():
    data, folds, lambdas = (
        hd.simulate(n=60, p=40, family="binomial"),
        np.arange(60) % 3,
        [0.1, 0.02],
    )
    total = 0
    for held in folds == np.arange(3)[:, None]:
        path = hd.lasso_path(hd.Dataset.from_arrays(data.values[~held], data.y[~held]), lambdas)
        odds = path.intercept[:, None] + path.coef.to_numpy() @ data.values[held].T
        total += 2 * np.logaddexp(0, (1 - 2 * data.y[held]) * odds).sum(axis=1)
    np.testing.assert_allclose(hd.cross_validate(data, folds, lambdas).mean, total / 60, 1e-5)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_a_covariate_may_be_constant_in_a_fold(family):
    data = hd.simulate(n=50, p=30, family=family)
    folds, rare = np.arange(50) % 10, np.zeros((50, 1))
    pair = np.argsort(data.y)[[0, -1]]
    folds[pair], rare[pair] = 0, 1
    cv = hd.cross_validate(hd.Dataset.from_arrays(data.values, data.y, rare), folds)
    # The held-out pair must not be predicted from an arbitrary coefficient.
    assert cv.mean[0] == pytest.approx(hd.cross_validate(data, folds).mean[0], rel=0.25)


def test_the_two_choices_of_lambda():
    mean = np.array([9, 5.6, 5.4, 5, 6])
    cv = hd.CrossValidation(np.arange(5.0, 0, -1), mean, np.array([9, 9, 9, 0.5, 9]), "loss")
    assert (cv.lambda_min, cv.lambda_1se) == (2, 3)


def test_rare_cases_are_spread_over_the_folds():
    data = hd.Dataset.from_arrays(hd.simulate(n=100, p=5).values, 1.0 * (np.arange(100) < 5))
    labels = draw_folds(Model.of(data), 5, 0)
    assert sorted(labels[:5]) == [0, 1, 2, 3, 4]
    assert set(np.bincount(labels)) == {20}


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_the_seed_matters_and_the_threads_do_not(family):
    data = hd.simulate(n=150, p=400, family=family)
    with hd.threads(1):
        one = hd.cross_validate(data)
    with hd.threads(2):
        np.testing.assert_equal(vars(hd.cross_validate(data)), vars(one))
    assert not np.allclose(hd.cross_validate(data, rng=1).mean, one.mean)


@pytest.mark.parametrize("folds", [1, 21, -3, 2.5, "ten", [0, 1], [0] * 20, [0, np.nan] * 10])
def test_unusable_folds_are_refused(folds):
    with pytest.raises(hd.DataError, match="fold"):
        hd.cross_validate(hd.simulate(n=20, p=10), folds)


def test_a_fold_may_not_hold_a_whole_class():
    data = hd.simulate(n=40, p=10, family="binomial")
    with pytest.raises(hd.DataError, match="constant"):
        hd.cross_validate(data, data.y)
