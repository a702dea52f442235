"""The residual and wild bootstrap of the de-sparsified Lasso."""

from itertools import product

import numpy as np
import pytest

import hdexplore as hd
from hdexplore.methods.default.start import Start
from hdexplore.methods.published.bootstrap import MULTIPLIERS, Bootstrap, draw_errors
from tests.methods.scenarios import at_least, at_most, covers, responses


def test_all_sign_vectors_give_the_known_values(toy):
    start, columns = Start.of(toy(10, 2), 0.0, 0), np.arange(2)
    errors = np.array(list(product([-1, 1], repeat=10))) * start.pilot.residual * np.sqrt(10 / 7)
    bootstrap = Bootstrap(start, columns, 0.0, "sandwich")
    found = bootstrap.estimates(columns, errors, errors)
    low, high = found.bounds(0.95)
    assert bootstrap.replicate(errors)[0][0].std() == pytest.approx(found.error[0, 0])
    assert (found.estimate[0, 0], found.error[0, 0], low[0], high[0], found.critical(0.95, 0)) == (
        pytest.approx((1.163254, 0.139474, 0.900531, 1.425978, 3.594708), abs=1e-6)
    )


@pytest.mark.parametrize("multipliers", MULTIPLIERS)
def test_multipliers_have_the_moments_that_they_should(toy, multipliers):
    start = Start.of(toy(10, 2), 0.0, 0)
    w = draw_errors(start, 20_000, multipliers) / (start.pilot.residual * np.sqrt(10 / 7))
    moments = [np.mean(w**power) for power in (1, 2, 3)]
    assert moments == pytest.approx([0, 1, int(multipliers == "mammen")], abs=0.03)


def test_asking_for_some_variables_changes_none_of_their_numbers(toy):
    data, names = toy(30, 40), ["x1", "x9"]
    whole = hd.desparsified_lasso(data, method="wild-bootstrap").table
    assert hd.desparsified_lasso(data, names, method="wild-bootstrap").table.equals(
        whole.loc[names]
    )


def test_too_few_draws_for_the_level_are_refused(toy):
    fit = hd.desparsified_lasso(toy(30, 40), method="residual-bootstrap", draws=39)
    with pytest.raises(hd.DataError, match="at least 199"):
        fit.restate(level=0.99)
    with pytest.raises(hd.DataError, match="at least 39"):
        hd.desparsified_lasso(toy(30, 40), method="residual-bootstrap", draws=38)


@pytest.mark.parametrize("method", ["residual-bootstrap", "wild-bootstrap"])
def test_coverage_and_familywise_error(method):
    runs, covered, together, false = 60, [], 0, 0
    for data, beta in responses(runs):
        fit = hd.desparsified_lasso(data, method=method, draws=199)
        covered.append(covers(fit, beta))
        together += covers(fit.restate(simultaneous=True), beta).all()
        false += (fit.table["p_adjusted"][beta == 0] <= 0.05).any()
        assert (fit.table["p_adjusted"][beta != 0] <= 0.05).all()
    assert 0.93 <= np.mean(covered, axis=0)[beta == 0].mean() <= 0.975
    assert np.mean(covered, axis=0)[beta != 0].mean() >= at_least(0.9, 3 * runs)
    assert together / runs >= at_least(0.92, runs)
    assert false / runs <= at_most(0.05, runs)


def test_the_wild_bootstrap_covers_under_unequal_variances():
    runs, covered = 200, np.zeros(2)
    settings = {"variables": ["x26"], "lam": 0.23, "lam_nodewise": 0.16}
    for data, _ in responses(runs, spread=lambda x: np.sqrt(0.25 + 0.75 * x[:, 25] ** 2)):
        wild = hd.desparsified_lasso(data, method="wild-bootstrap", draws=99, **settings)
        plain = hd.desparsified_lasso(data, method="classic", **settings)
        covered += [covers(wild, 0)[0], covers(plain, 0)[0]]
    assert covered[0] / runs >= at_least(0.92, runs)
    assert covered[0] > covered[1] + 0.03 * runs
