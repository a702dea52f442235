import numpy as np
import pytest

from hdexplore.data.design import DenseDesign
from hdexplore.solvers.similarities import similarities


@pytest.mark.parametrize("n", [10, 64, 65, 200])
@pytest.mark.parametrize("stray", [None, 0.5, 1.001, 3.0])
def test_counting_bits_agrees_with_multiplying(n, stray):
    rng = np.random.default_rng(n)
    values = rng.integers(0, rng.integers(2, 4, 600), (n, 600)).astype(float)
    values[:3] = [[0], [1], [1]]
    if stray:
        values[3:5, 550] = stray, 2
    values = values * rng.normal(size=600) + rng.normal(size=600)
    found = similarities(DenseDesign(values), np.arange(600), np.ones(600, int), False) / n**2
    expected = np.corrcoef(values.T) ** 2
    np.testing.assert_allclose(np.triu(found), np.triu(expected), atol=5e-6)
