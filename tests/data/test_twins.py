"""Sets of identical columns."""

import numpy as np
import pytest

from hdexplore.data.design import DenseDesign
from hdexplore.data.twins import find_twins


def test_copies_are_found_whatever_their_sign_unit_and_origin():
    a, b, c = np.random.default_rng(0).normal(size=(3, 30))
    design = DenseDesign(np.column_stack([a, b, 5 - 1e6 * a, c, 1e-6 * b, a + 100]))
    twins = find_twins(design)
    assert twins.first.tolist() == [0, 1, 3]
    assert twins.set_of.tolist() == [0, 1, 0, 2, 1, 0]
    assert twins.sign.tolist() == [1, 1, -1, 1, 1, 1]
    assert twins.copies() == {0: [0, 2, 5], 1: [1, 4]}
    rebuilt = twins.sign[:, None] * twins.design.columns(twins.set_of)
    np.testing.assert_allclose(rebuilt, design.columns(slice(None)), atol=1e-12)
    assert find_twins(design).design is twins.design


def test_close_columns_stay_apart():
    a, b = np.random.default_rng(1).normal(size=(2, 1000))
    design = DenseDesign(np.column_stack([a, a + 1e-5 * b, a + 0.01 * (np.arange(1000) == 3)]))
    twins = find_twins(design)
    assert twins.design is design
    assert twins.copies() == {}


@pytest.mark.parametrize("n", [4, 7, 12])
def test_the_sets_are_those_of_the_correlation_matrix(n):
    x = np.random.default_rng(n).binomial(2, 0.2, (n, 600)).astype(float)
    x = x[:, x.std(axis=0) > 0]
    twins, correlation = find_twins(DenseDesign(x)), np.corrcoef(x.T)
    leaders = (abs(correlation) > 1 - 1e-12).argmax(axis=1)
    assert len(twins.first) < x.shape[1]
    np.testing.assert_array_equal(twins.first[twins.set_of], leaders)
    np.testing.assert_allclose(twins.sign, correlation[np.arange(len(leaders)), leaders])
