import numpy as np
import pytest
import scipy.stats
from sklearn.linear_model import LogisticRegression

import hdexplore as hd
from hdexplore.data import DESIGNS


def signal(data):
    return data.values @ data.truth.to_numpy()


def errors(data):
    residual = data.y - signal(data)
    return residual - residual.mean()


def correlations(design, p=12, **settings):
    return np.corrcoef(hd.simulate(20_000, p, design=design, **settings).values.T)


@pytest.mark.parametrize("design", DESIGNS)
def test_the_signal_is_as_asked(design):
    data = hd.simulate(10, 300, 20, design=design, snr=8)
    assert (data.n, data.p, tuple(data.truth.index)) == (10, 300, data.names)
    assert signal(data).var() == pytest.approx(8)
    effects = (data.truth * data.values.std(axis=0))[data.truth != 0]
    assert len(effects) == 20
    assert effects.abs().max() <= 1.3 * effects.abs().min()
    assert set(np.sign(effects)) == {-1, 1}


def test_the_seed_decides_the_data():
    assert hd.simulate(rng=3).digest == hd.simulate(rng=np.random.default_rng(3)).digest
    assert hd.simulate(rng=3).digest != hd.simulate(rng=4).digest


def test_gaussian_designs_have_their_correlations():
    i, j = np.indices((12, 12))
    expected = {
        "independent": 0.0,
        "toeplitz": 0.6 ** abs(i - j),
        "equicorrelated": 0.6,
        "blocks": 0.6 * (i // 5 == j // 5),
    }
    for design, matrix in expected.items():
        found = correlations(design, correlation=0.6, block_size=5)
        np.testing.assert_allclose(found, np.where(i == j, 1, matrix), atol=0.03)


def test_five_factors_stand_above_unit_noise():
    x = hd.simulate(5000, 200, design="factors").values
    spectrum = np.linalg.eigvalsh(np.cov(x.T))
    assert spectrum[-5:].mean() == pytest.approx(1 + 200 * 0.6**2, rel=0.15)
    assert spectrum[-6] < 1.6


def test_genotypes_are_counts_linked_within_blocks():
    assert set(np.unique(hd.simulate(design="genotypes").values)) == {0, 1, 2}
    r = correlations("genotypes", 20)
    assert r[0, 1] > 0.6 > r[0, 9] > 0.1 > abs(r[9, 10])


@pytest.mark.parametrize(
    ("noise", "law"), [("gaussian", scipy.stats.norm()), ("t3", scipy.stats.t(3, scale=3**-0.5))]
)
def test_errors_follow_their_law(noise, law):
    assert scipy.stats.kstest(errors(hd.simulate(20_000, 5, noise=noise)), law.cdf).pvalue > 0.001


def test_unequal_errors_spread_with_a_variable():
    data = hd.simulate(20_000, 1, 1, noise="unequal")
    far, e = np.abs(data.values[:, 0]) > 1, errors(data)
    assert e.var() == pytest.approx(1, abs=0.05)
    assert e[far].std() > 1.7 * e[~far].std()


def test_a_binary_response_follows_the_logistic_model():
    data = hd.simulate(40_000, 4, 2, design="independent", family="binomial", cases=0.1, snr=2)
    assert (data.family, data.y.sum()) == ("binomial", 4000)
    fit = LogisticRegression(C=1e9).fit(data.values, data.y)
    np.testing.assert_allclose(fit.coef_[0], data.truth, atol=0.08)


def test_no_signal():
    assert not hd.simulate(active=0).truth.any()


def test_loaded_variables_are_shared_and_the_truth_is_in_their_units():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2000, 3)) * [1, 100, 0.01]
    x[0, 1] = np.nan
    loaded = hd.Dataset.from_arrays(x, rng.normal(size=2000), names="abc")
    data = hd.simulate(active=["c", "b"], design=loaded, snr=50)
    assert data.design is loaded.design
    assert data.truth["a"] == 0
    slopes = np.linalg.lstsq(np.c_[x, np.ones(2000)][1:], data.y[1:], rcond=None)[0]
    np.testing.assert_allclose(slopes[1:3], data.truth[["b", "c"]], rtol=0.02)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"n": 9}, "at least 10"),
        ({"n": 50.5}, "whole number"),
        ({"p": 0}, "variables p"),
        ({"n": 10**6, "p": 10**9}, "limit of 250,000,000 cells"),
        ({"active": 501}, "501 active"),
        ({"active": -1}, "at least 0"),
        ({"active": ["x1", "TP53"]}, "No variable is called TP53"),
        ({"design": "banded"}, "toeplitz"),
        ({"correlation": 1}, "below 1"),
        ({"snr": float("nan")}, "snr"),
        ({"noise": "cauchy"}, "t3"),
        ({"family": "binomial", "cases": 0.02}, "2 cases"),
        ({"family": "binomial", "noise": "t3"}, "no error term"),
        ({"rng": -1}, "seed"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(hd.DataError, match=cause):
        hd.simulate(**settings)
