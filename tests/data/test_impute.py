"""Filling missing cells from correlated columns."""

import numpy as np
import pytest

import hdexplore as hd
from hdexplore.data.impute import fill_missing


def with_gaps(correlation, n=200, p=30, share=0.1):
    """Complete values in blocks of five correlated columns, and the same with gaps."""
    rng = np.random.default_rng(0)
    common = np.repeat(rng.normal(size=(n, p // 5)), 5, axis=1)
    x = np.sqrt(correlation) * common + np.sqrt(1 - correlation) * rng.normal(size=(n, p))
    return x, np.where(rng.random((n, p)) < share, np.nan, x)


def test_complete_values_come_back_as_they_are():
    x, _ = with_gaps(0.5)
    assert fill_missing(x) is x


def test_gaps_are_predicted_about_as_well_as_is_possible_and_nothing_else_changes():
    x, gappy = with_gaps(0.9)
    gappy.flags.writeable = False
    filled, missing = fill_missing(gappy), np.isnan(gappy)
    np.testing.assert_array_equal(filled[~missing], x[~missing])
    # Four complete neighbours leave a variance of 0.124, and the mean leaves 1.
    assert np.mean((filled - x)[missing] ** 2) < 0.16


def test_unrelated_columns_are_mostly_filled_with_their_mean():
    _, gappy = with_gaps(0, p=200)
    at_mean = np.isclose(fill_missing(gappy), np.nanmean(gappy, axis=0))
    assert at_mean[np.isnan(gappy)].mean() > 0.7


def test_units_signs_and_order_do_not_matter():
    _, gappy = with_gaps(0.8)
    unit = np.geomspace(1e-8, 1e8, 30) * np.resize([1, -1], 30)
    moved = fill_missing(((gappy + 3) * unit)[:, ::-1])[:, ::-1] / unit - 3
    np.testing.assert_allclose(moved, fill_missing(gappy), atol=1e-8)


def test_the_response_plays_no_part():
    x, gappy = with_gaps(0.8)
    one, other = (hd.Dataset.from_arrays(gappy, x[:, j] + x[:, 9]).design for j in (0, 20))
    np.testing.assert_array_equal(one.columns(slice(None)), other.columns(slice(None)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("p", [1, 2, 30])
def test_few_columns_an_empty_row_and_a_nearly_empty_column_are_filled(p):
    gappy = with_gaps(0.8)[0][:, :p]
    gappy[2:, 0] = gappy[5] = np.nan
    assert abs(fill_missing(gappy)).max() < 10
