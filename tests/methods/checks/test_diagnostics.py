from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize

import hdexplore as hd


def with_gram(gram, n=40):
    rng = np.random.default_rng(0)
    basis = np.linalg.qr(np.column_stack([np.ones(n), rng.normal(size=(n, len(gram)))]))[0]
    return hd.Dataset.from_arrays(basis[:, 1:] @ np.linalg.cholesky(gram).T, rng.normal(size=n))


def three(rho):
    return with_gram(np.array([[1, 0, rho], [0, 1, rho], [rho, rho, 1]]))


@pytest.mark.parametrize(("rho", "phi", "bound"), [(2 / 3, 1 / 9, 0.057191), (0.1, 0.98, 0.858579)])
def test_known_values(rho, phi, bound):
    equal, opposite = (hd.design_diagnostics(three(rho), {"x1": 1, "x2": s}) for s in (2, -2))
    assert [equal.irrepresentable, opposite.irrepresentable] == pytest.approx([2 * rho, 0])
    assert opposite.irrepresentable_any_sign == pytest.approx(2 * rho)
    assert equal.compatibility == pytest.approx((phi, phi), abs=1e-6)
    assert equal.eigenvalue_bound == pytest.approx(bound, abs=1e-6)
    assert list(equal.table.index) == ["x3"]


def test_orthogonal_columns_are_ideal():
    result = hd.design_diagnostics(with_gram(np.eye(8)), ["x1", "x4", "x5"])
    assert result.irrepresentable_any_sign == pytest.approx(0, abs=1e-12)
    assert result.compatibility == pytest.approx((1, 1))


def exact_constant(x, s):
    """By a general solver, with the coefficients off the support split by sign."""
    off, values = len(x) - s, []
    sums = [
        {"type": "eq", "fun": lambda w: w[:s].sum() - 1},
        {"type": "ineq", "fun": lambda w: 3 - w[s:].sum()},
    ]
    for signs in product([1, -1], repeat=s):
        rows = np.vstack([x[:s] * np.c_[list(signs)], x[s:], -x[s:]])
        gram, start = s * rows @ rows.T / x.shape[1], np.repeat([1 / s, 0], [s, 2 * off])
        found = minimize(
            lambda w, g=gram: (w @ g @ w, 2 * g @ w), start, jac=True, method="SLSQP",
            bounds=[(0, None)] * len(start), constraints=sums, tol=1e-13, options={"maxiter": 500},
        )  # fmt: skip
        values.append(found.fun)
    return min(values)


@pytest.mark.parametrize(("n", "p", "design"), [(40, 12, "toeplitz"), (20, 24, "independent")])
def test_the_bounds_close_in_on_the_exact_constant(n, p, design):
    data = hd.simulate(n, p, design=design, rng=2)
    low, high = hd.design_diagnostics(data, data.names[:3]).compatibility
    exact = exact_constant(data.design.columns(slice(None)), 3)
    assert low - 1e-8 <= exact <= high + 1e-8
    assert high - low < 1e-5 < exact


def test_a_large_support_has_only_the_eigenvalue_bound_below():
    data = hd.simulate(100, 20, design="independent")
    result = hd.design_diagnostics(data, data.names[:12])
    least = np.linalg.eigvalsh(np.corrcoef(data.values.T))[0]
    assert result.compatibility[0] == pytest.approx(least)
    assert result.compatibility[1] > least


def test_a_dependent_support_is_infinitely_bad():
    x = np.random.default_rng(0).normal(size=(30, 5))
    data = hd.Dataset.from_arrays(np.c_[x[:, :4], x[:, 0] + x[:, 1]], x[:, 4])
    result = hd.design_diagnostics(data, ["x1", "x2", "x5"])
    assert (result.irrepresentable, result.compatibility) == (np.inf, (0, 0))


def test_a_covariate_is_projected_out_and_a_mirrored_copy_counts_once():
    x = three(2 / 3).values
    y = np.random.default_rng(1).normal(size=40)
    mirrored = hd.Dataset.from_arrays(np.c_[x, -x[:, 1]], y)
    result = hd.design_diagnostics(mirrored, {"x1": 1, "x4": -1})
    assert result.irrepresentable == pytest.approx(4 / 3)
    assert "Identical" in result.notes[0]
    # Given x3, x1 and x2 have variance 5/9 and covariance -4/9.
    adjusted = hd.design_diagnostics(hd.Dataset.from_arrays(x[:, :2], y, x[:, 2]), ["x1"])
    assert adjusted.irrepresentable == pytest.approx(4 / 5)


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_an_estimated_support_says_so(family):
    data = hd.simulate(200, 60, 2, design="independent", family=family)
    result = hd.design_diagnostics(data)
    assert result.support.to_dict() == np.sign(data.truth[data.truth != 0]).to_dict()
    assert "these variables only" in repr(result)
    assert not hd.design_diagnostics(data, data.truth).notes


@pytest.mark.parametrize(
    ("support", "message"),
    [([], "none to describe"), ({"x1": "a"}, "a number"), (range(1, 202), "limit of 200")],
)
def test_a_bad_support_is_refused(support, message):
    names = [f"x{j}" for j in support] if isinstance(support, range) else support
    with pytest.raises(hd.DataError, match=message):
        hd.design_diagnostics(hd.simulate(30, 250), names)
