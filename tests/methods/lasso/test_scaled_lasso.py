import numpy as np
import pytest

import hdexplore as hd
from hdexplore.methods.lasso.scaled_lasso import universal_penalty


def test_known_values(toy):
    data = toy(20, 30)
    fit = hd.scaled_lasso(data)
    assert (fit.sigma, fit.lam / fit.sigma) == pytest.approx((0.858062, 0.583198), abs=1e-6)
    assert fit.coef.to_dict() == pytest.approx({data.names[0]: 0.380160}, abs=1e-6)


@pytest.mark.parametrize("penalty", [None, 0.15, 5])
@pytest.mark.parametrize("seed", range(4))
def test_sigma_is_the_size_of_its_own_residuals(penalty, seed):
    data = hd.simulate(n=60, p=120, active=5, rng=seed)
    fit = hd.scaled_lasso(data, penalty)
    residuals = data.y - hd.lasso_path(data, [fit.lam]).fitted()[0]
    assert fit.sigma == pytest.approx(residuals.std(), rel=1e-7)


@pytest.mark.parametrize("factor", [-1e-12, 1e12])
def test_it_scales_with_the_response(factor):
    data = hd.simulate(n=60, p=120)
    fit, other = hd.scaled_lasso(data), hd.scaled_lasso(data.with_response(data.y * factor))
    assert other.sigma / abs(factor) == pytest.approx(fit.sigma)
    np.testing.assert_allclose(other.coef / factor, fit.coef)


def test_a_response_with_no_noise_is_refused():
    data = hd.simulate(n=60, p=120)
    with pytest.raises(hd.DataError, match="no noise"):
        hd.scaled_lasso(data.with_response(data.values[:, 0] - data.values[:, 50]))
    with pytest.raises(hd.DataError, match="no noise"):
        hd.scaled_lasso(data, 0.01)


def test_theory_lambda_has_its_known_values():
    data = hd.simulate(n=100, p=1000)
    sigma = hd.scaled_lasso(data).sigma
    assert hd.theory_lambda(data) / sigma == pytest.approx(0.371692, abs=1e-6)
    assert hd.theory_lambda(data, 0.05) / sigma == pytest.approx(0.920723, abs=1e-6)


def test_a_binary_response_has_a_theory_lambda_but_no_noise_level():
    data = hd.simulate(n=100, p=50, family="binomial")
    assert hd.theory_lambda(data) == pytest.approx(data.y.std() * universal_penalty(100, 50))
    with pytest.raises(hd.DataError, match="numeric response"):
        hd.scaled_lasso(data)


@pytest.mark.parametrize("setting", [-1, np.nan, "large", [0.1, 0.2]])
@pytest.mark.parametrize("method", [hd.scaled_lasso, hd.theory_lambda])
def test_unusable_settings_are_refused(method, setting):
    with pytest.raises(hd.DataError):
        method(hd.simulate(n=30, p=40), setting)
