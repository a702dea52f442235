"""The decomposition of a design, against NumPy's of the whole matrix."""

import numpy as np
import pytest

from hdexplore.data.design import DenseDesign
from hdexplore.solvers.spectrum import left_singular


@pytest.mark.parametrize("shape", [(40, 7), (40, 39), (40, 40), (20, 5000)])
@pytest.mark.parametrize("apart", [1, 1e-6, 0])
def test_rank_and_values_hold_however_close_two_rows_and_two_columns_are(shape, apart):
    rng = np.random.default_rng(0)
    x = rng.normal(size=shape)
    x[1] = x[0] + apart * x[1]
    x[:, 1] = x[:, 0] + apart * x[:, 1]
    design, removed = DenseDesign(x), np.vstack([np.ones(len(x)), x[:, 2] ** 2])
    left = design.columns(slice(None))
    left = left - left @ np.linalg.pinv(removed) @ removed
    values = np.linalg.svd(left, compute_uv=False)
    u, d = left_singular(design, removed)
    np.testing.assert_allclose(d, values[values > 1e-9], rtol=1e-7)
    np.testing.assert_allclose(u.T @ u, np.eye(len(d)), atol=1e-9)
    np.testing.assert_allclose(u * d**2 @ u.T, left.T @ left, atol=1e-8)
