"""Some rows of a design, standardised afresh."""

import numpy as np
import pytest

from hdexplore.data.design import DenseDesign
from hdexplore.methods import subsample


@pytest.mark.parametrize("held", [0, subsample.HELD_CELLS])
@pytest.mark.parametrize("squared", [False, True])
@pytest.mark.parametrize(("dtype", "error"), [(np.float64, 1e-10), (np.float32, 1e-4)])
def test_products_equal_those_of_the_rows_alone(monkeypatch, held, squared, dtype, error):
    monkeypatch.setattr(subsample, "HELD_CELLS", held)
    rng, rows = np.random.default_rng(0), np.arange(0, 40, 2)
    x, vectors = rng.exponential(size=(40, 9)), rng.normal(size=(3, 20)).astype(dtype)
    x[rows, 0] = 1
    alone = (x[rows] - x[rows].mean(axis=0)) / np.maximum(x[rows].std(axis=0), 1e-9)
    found = subsample.Subsample(DenseDesign(x), rows).products(vectors, squared=squared)
    assert found.dtype == dtype
    np.testing.assert_allclose(found, vectors @ alone ** (1 + squared), atol=error)
