"""The working covariance V = I + τXX', against dense linear algebra."""

import numpy as np
import pytest

import hdexplore as hd
from hdexplore.methods.default.background import Background
from hdexplore.methods.model import Model

SHAPES = [(20, 50), (50, 20), (30, 30), (20, 200)]


def model_of(n, p, groups=False):
    rng = np.random.default_rng([n, p])
    x = rng.normal(size=(n, p)) + rng.normal(size=(n, 1))
    y, covariates = rng.normal(size=n), rng.normal(size=(n, 2))
    return Model.of(hd.Dataset.from_arrays(x, y, covariates, groups=groups))


def assert_inverts(background, left_out):
    model = background.model
    x = model.design.columns(slice(None))
    kept = np.delete(x, left_out, axis=0)
    inverse = np.linalg.inv(np.eye(model.n) + background.tau * kept.T @ kept)
    np.testing.assert_allclose(background.solve(np.eye(model.n)), inverse, atol=2e-5)
    assert background.diagonal == pytest.approx(np.diag(inverse), rel=1e-5)
    rows, solved = background.regression(np.array([7, 0, model.p - 1]))
    expected = np.vstack([model.unpenalised, x[[7, 0, -1]], model.y - model.y.mean()])
    np.testing.assert_array_equal(rows, expected)
    np.testing.assert_allclose(solved, expected @ inverse, atol=1e-4)


@pytest.mark.parametrize("shape", SHAPES)
def test_it_inverts_the_covariance(shape):
    background = Background.of(model_of(*shape))
    assert_inverts(background, [])
    assert background.own_tau == background.tau > 0


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("share", [0.05, 0.1, 0.6, 0.95, 1], ids="{:.0%} left out".format)
def test_columns_can_be_left_out_by_an_update(shape, share):
    whole = Background.of(model_of(*shape))
    whole.prepare([np.array([0, 7])])
    left_out = np.arange(round(share * shape[1]))
    background = whole.without(left_out)
    assert_inverts(background, left_out)
    assert background.own_tau == 0
    assert_inverts(whole, [])


@pytest.mark.parametrize("shape", [*SHAPES, (520, 700), (700, 520)])
def test_columns_can_be_left_out_afresh_one_set_after_another(shape):
    background = Background.of(model_of(*shape))
    model, gram = background.model, background.covariance.gram
    x = model.design.columns(slice(None))
    rows = np.random.default_rng(0).normal(size=(3, model.n)) * [[1], [1e-60], [1e60]]
    for first, last in [(0.1, 0.3), (0.1, 0.95), (0.2, 0.9), (0, 1), (0.5, 0.6)]:
        left_out = np.arange(round(first * model.p), round(last * model.p))
        kept, rest = background.outside(left_out), np.delete(x, left_out, axis=0)
        gram = min(gram, background.covariance.gram, key=lambda base: base.cost(kept)).on(kept)
        solved = gram.solve(rows) @ (np.eye(model.n) + background.tau * rest.T @ rest)
        assert abs((solved - rows) / rows.std(axis=1, keepdims=True)).max() < 1e-3


def test_the_small_effects_together_stay_bounded():
    assert Background.of(model_of(20, 50)).tau == pytest.approx(1 / 20)
    assert Background.of(model_of(20, 200)).tau * 200 == pytest.approx(4)


def test_pairs_halve_the_small_effects():
    assert Background.of(model_of(20, 50, np.arange(20) // 2)).tau == pytest.approx(1 / 40)
