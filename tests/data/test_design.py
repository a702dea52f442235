import numpy as np
import pytest

from hdexplore.data.design import DenseDesign, Design, Subdesign
from hdexplore.solvers.lasso import Problems, solve_lasso


class Counts(Design):
    """Small integers, standardised only when they are asked for."""

    def __init__(self, values):
        super().__init__(len(values), values.mean(axis=0), values.std(axis=0))
        self._values = values

    def columns(self, index):
        return ((self._values[:, index] - self.center[index]) / self.scale[index]).T


@pytest.fixture(scope="module")
def counts():
    """Enough cells for more than one block."""
    return np.random.default_rng(0).integers(3, size=(150, 15_000), dtype=np.int8)


@pytest.mark.parametrize("unit", [1e-100, 1, 1e100])
def test_columns_are_standardised_in_any_units(counts, unit):
    design = DenseDesign((counts + 1e3) * unit)
    np.testing.assert_allclose(design.scale, counts.std(axis=0) * unit)
    np.testing.assert_allclose(design.center, (counts.mean(axis=0) + 1e3) * unit)
    assert abs(design.columns(slice(None)) - Counts(counts).columns(slice(None))).max() < 1e-10


@pytest.mark.parametrize("kind", [DenseDesign, Counts])
@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_products_keep_the_precision_of_the_vectors(counts, kind, precision):
    design, x = kind(counts), Counts(counts).columns(slice(None))
    vectors = np.random.default_rng(1).normal(size=(3, 150)).astype(precision)
    tolerance = 1000 * np.finfo(precision).eps
    assert design.products(vectors).dtype == precision
    np.testing.assert_allclose(design.products(vectors), vectors @ x.T, atol=tolerance)
    squares = design.products(vectors, squared=True)
    np.testing.assert_allclose(squares, vectors @ x.T**2, atol=tolerance)


@pytest.mark.parametrize("logistic", [False, True])
def test_the_lasso_is_the_same_on_any_storage(counts, logistic):
    y = 1.0 * (counts[:, :5].sum(axis=1) > 5)
    problems = Problems(y[None], np.geomspace(0.2, 0.02, 9)[None], np.empty((0, 150)), logistic)
    dense = solve_lasso(DenseDesign(counts), problems)
    reversed_twice = Subdesign(DenseDesign(counts[:, ::-1]), np.arange(15_000)[::-1])
    for design in (Counts(counts), reversed_twice):
        other = solve_lasso(design, problems)
        assert set(other.nonzero(0)[0]) == set(dense.nonzero(0)[0])
        np.testing.assert_allclose(other.predictor, dense.predictor, atol=1e-5)
