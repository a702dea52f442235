"""The best-subset search, against least squares on every neighbouring subset."""

import numpy as np
import pytest

from hdexplore.solvers.subsets import best_subset


def search(x, y, forced=0, start=(), gains=None):
    rows, chosen = np.column_stack([x, y]), np.isin(np.arange(x.shape[1]), start)
    gains = np.full(x.shape[1], 1.2) if gains is None else gains
    worth = best_subset(rows.T @ rows, forced, chosen, gains)
    return set(np.flatnonzero(chosen).tolist()), worth


def rss(x, y, subset):
    x = x[:, sorted(subset)]
    return np.sum((y - x @ np.linalg.lstsq(x, y)[0]) ** 2)


def problem(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(40, 10)) + rng.normal(size=(40, 1))
    return x, x[:, [3, 5, 8]] @ [2, -1, 1] + rng.normal(size=40)


@pytest.mark.parametrize("seed", range(12))
def test_no_single_move_improves_the_result(seed):
    x, y = problem(seed)
    forced, gains = seed % 3, np.linspace(1.05, 1.3, 10)
    found, worth = search(x, y, forced, range(seed % 10), gains)

    def cost(subset):
        return rss(x, y, subset) * gains[: len(subset) - forced].prod()

    assert found >= set(range(forced))
    free = set(range(forced, 10))
    moves = [found ^ {j} for j in free]
    moves += [found ^ {j, k} for j in free - found for k in free & found]
    assert cost(found) <= min(map(cost, moves))
    expected = [rss(x, y, found - {j}) / rss(x, y, found | {j}) for j in range(10)]
    np.testing.assert_allclose(worth, expected)


@pytest.mark.parametrize("start", [(), range(10)])
def test_no_model_is_larger_than_the_gains_allow(start):
    x, y = problem(0)
    assert search(x, y, 1, start, np.ones(1))[0] == {0, 3}
    assert search(x, y, 1, start, np.ones(0))[0] == {0}


def test_a_stand_in_is_swapped_for_the_real_variable():
    x, _ = problem(1)
    x[:, 1] = x[:, 0] + 0.2 * x[:, 1]
    assert search(x, x[:, 0] + 0.01 * x[:, 9], start=[1], gains=np.full(1, 1.2))[0] == {0}


def test_dependent_columns_do_not_enter_together():
    x, y = problem(2)
    x[:, 4], x[:, 0] = -2 * x[:, 3], 0
    found, worth = search(x, y, start=range(10))
    assert len(found & {0, 3, 4}) == 1
    assert np.isfinite(worth).all()


@pytest.mark.parametrize("start", [(), range(10)])
def test_an_exact_fit_takes_no_further_columns(start):
    x, _ = problem(3)
    found, worth = search(x, x[:, 2] - x[:, 6], start=start)
    assert found == {2, 6}
    assert np.isfinite(worth).all()
