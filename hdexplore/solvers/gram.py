"""Least squares from the columns' products with each other, for more samples than columns.

With G = X'WX and c = X'Wy, the gradient is c - Gβ. So the kernels can take the rows of G for the
columns and c for the response, and an iteration no longer passes over the samples.
"""

from dataclasses import dataclass

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats
from hdexplore.solvers.lasso_state import aligned_zeros

_MOST_CELLS = 1 << 27
_CELLS_AT_ONCE = 1 << 18
_COLUMNS_AT_ONCE = 384
# Costs, in multiplications within a large matrix product.
_SETTING_UP = 2e7
_FRESH_CELL = 100
_SOLVED_CELL = 200  # of a working set at one λ, allowing for the set's growth


def pays(cells: float, n: int, size: int, weights: Floats) -> bool:
    """Whether a `Gram` of `size` columns can be made, for less than solving `cells` without it."""
    cost = size**2 * (n + _FRESH_CELL * len(weights)) + _SETTING_UP
    if size >= n or _SOLVED_CELL * cells < cost or size * (n + size * len(weights)) > _MOST_CELLS:
        return False
    held = weights == 0
    even = held | (weights == weights.max(axis=1, keepdims=True))
    return len(weights) == 1 or bool(even.all() and held.sum(axis=0).max() <= 1)


@dataclass(frozen=True, eq=False)
class Gram:
    """Products of the columns `x` and then `free`, under one row of weights or those of folds."""

    x: Floats
    free: Floats
    weights: Floats
    products: Floats
    """The matrices one below the other, with at least one column of zeros after them."""

    @classmethod
    def of(cls, x: Floats, free: Floats, weights: Floats) -> "Gram":
        size, count = len(x) + len(free), len(weights)
        if count == 1:
            products = aligned_zeros(size, size + 1)
            if (weights == weights[0, 0]).all():
                _multiply(x, free, products)
                products *= weights[0, 0]
            else:
                _multiply(x * np.sqrt(weights), free * np.sqrt(weights), products)
            return cls(x, free, weights, products)
        # Each fold sums the other folds' products. To subtract its own from all would lose digits.
        held = weights == 0
        samples = [*held, ~held.any(axis=0)]
        parts = aligned_zeros((count + 1) * size, size + 1).reshape(count + 1, size, -1)
        shares = weights.max(axis=1, keepdims=True) * (1 - np.eye(count, count + 1))
        cells = parts.reshape(count + 1, -1)

        def multiply(k: int) -> None:
            if samples[k].any():
                _multiply(x.compress(samples[k], 1), free.compress(samples[k], 1), parts[k])

        def add(block: slice) -> None:
            cells[:count, block] = shares @ cells[:, block]

        work.parallel_map(multiply, range(count + 1), quiet=True)
        work.parallel_map(add, work.slices(cells.shape[1], _CELLS_AT_ONCE // count), quiet=True)
        return cls(x, free, weights, parts[:count].reshape(count * size, -1))

    def targets(self, y: Floats) -> Floats:
        """c for each row of y, and then y's own size, by which the kernels judge rounding error."""
        p, size, weighted = len(self.x), len(self.x) + len(self.free), self.weights * y
        targets = np.zeros((len(y), self.products.shape[1]))
        targets[:, :p], targets[:, p:size] = weighted @ self.x.T, weighted @ self.free.T
        targets[:, size] = np.sqrt(np.vecdot(weighted, y))
        return targets

    def losses(self, y: Floats, c: Floats, coef: Floats) -> tuple[Floats, Floats, Floats]:
        """The training and held-out loss at each problem and λ, and the predictor at the last λ.

        The last loss comes from the samples, as the products would lose the digits of a close fit.
        """
        (count, levels, size), p, rows = coef.shape, len(self.x), len(self.weights)
        last, earlier = coef[:, -1], coef[:, :-1]
        predictor = last[:, :p] @ self.x + np.dot(last[:, p:], self.free)
        train = np.vecdot((y - predictor) ** 2, self.weights)[:, None].repeat(levels, axis=1)
        test, products = np.zeros((count, levels)), self.products.reshape(rows, size, -1)

        def fill(row: int) -> None:
            own, held = slice(row, None, rows), self.weights[row] == 0
            slope = (earlier[own] + last[own, None]) @ products[row] - 2 * c[own, None]
            train[own, :-1] += np.vecdot(earlier[own] - last[own, None], slope[..., :size])
            if held.any():
                columns = np.concatenate([self.x.compress(held, 1), self.free.compress(held, 1)])
                errors = coef[own] @ columns - y[own, None, held]
                test[own] = np.vecdot(errors, errors)

        work.parallel_map(fill, range(rows), quiet=True)
        return train, test, predictor


def _multiply(x: Floats, free: Floats, out: Floats) -> None:
    p, size = len(x), len(x) + len(free)

    def fill(block: slice) -> None:
        before = slice(block.start)
        np.matmul(x[block], x[block].T, out=out[block, block])
        np.matmul(x[block], x[before].T, out=out[block, before])
        out[before, block] = out[block, before].T

    work.parallel_map(fill, work.slices(p, _COLUMNS_AT_ONCE)[::-1], quiet=True)
    out[p:, :p], out[p:, p:size] = free @ x.T, free @ free.T
    out[:p, p:size] = out[p:, :p].T
