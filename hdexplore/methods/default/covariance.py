"""The linear algebra of V = I + τXX', through an n x n or a p x p matrix, whichever is smaller."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_solve, cholesky, inv

from hdexplore import work
from hdexplore.arrays import Flags, Floats, Ints
from hdexplore.data.design import Design

_BLOCK_CELLS = 1 << 21
_FEWEST_ROWS = 1024
_STRIP_CELLS, _NARROWEST = 1 << 18, 200
_LARGE = 512  # rows of a matrix that is kept and factored in single precision


@dataclass(frozen=True, eq=False)
class Gram:
    """I + τXX' of the `kept` columns, or I + τX'X of them if the design has more rows."""

    design: Design
    tau: float
    kept: Flags
    matrix: NDArray[Any]

    @property
    def large(self) -> bool:
        return len(self.matrix) > _LARGE

    def cost(self, kept: Flags) -> float:
        """How many columns `on` has to multiply to get from these to those."""
        if self.design.n <= self.design.p:
            return int(np.count_nonzero(kept != self.kept))
        return np.inf if (kept & ~self.kept).any() else 0

    def on(self, kept: Flags) -> "Gram":
        """The same for other columns."""
        design, tau = self.design, self.tau
        if design.n > design.p:
            places = np.flatnonzero(kept[self.kept])
            return Gram(design, tau, kept, self.matrix[places].take(places, axis=1))
        if np.count_nonzero(kept) < self.cost(kept):
            matrix, before = np.eye(design.n, dtype=self.matrix.dtype), np.zeros_like(kept)
        else:
            matrix, before = self.matrix.copy(), self.kept
        _add_products(matrix, design, np.flatnonzero(kept & ~before), tau)
        _add_products(matrix, design, np.flatnonzero(before & ~kept), -tau)
        return Gram(design, tau, kept, matrix)

    def solve(self, rows: Floats) -> Floats:
        """V⁻¹ times each row, to about five digits if the matrix is `large`."""
        design, precision = self.design, self.matrix.dtype
        if not self.kept.any():
            return rows
        factor = cholesky(self.matrix, lower=True, check_finite=False).T, False
        sizes = abs(rows).max(axis=1, keepdims=True) + 1e-300
        scaled = (rows / sizes).astype(precision)
        if design.n <= design.p:
            return np.asarray(cho_solve(factor, scaled.T, check_finite=False).T * sizes)
        x = (design.rough_columns if self.large else design.columns)(np.flatnonzero(self.kept))
        inner = cho_solve(factor, (scaled @ x.T).T, check_finite=False).T
        return np.asarray(rows - (inner @ x) * (self.tau * sizes))


@dataclass(frozen=True, eq=False)
class Covariance:
    """V on all the columns of a design, inverted."""

    gram: Gram
    diagonal: Floats
    """That of V⁻¹."""
    inverse: Floats | None = None
    """V⁻¹, in the n x n form."""
    table: Floats | None = None
    """V⁻¹x for every column, in the p x p form."""

    @classmethod
    def of(cls, design: Design, tau: float) -> "Covariance":
        n, p = design.n, design.p
        matrix = np.eye(min(n, p))
        with work.stage(None, 0, 0.6):
            if n <= p:
                _add_products(matrix, design, np.arange(p), tau)
            elif p:
                # In double precision, or the table would disagree with `solve` on an exact fit.
                x = design.columns(slice(None))
                _add_squares(matrix, lambda part: x[:, part].T, n, tau)
        precision = np.float32 if len(matrix) > _LARGE else np.float64
        gram = Gram(design, tau, np.ones(p, np.bool_), matrix.astype(precision))
        if p == 0:
            return cls(gram, np.ones(n), table=np.empty((0, n)))
        inverse = inv(matrix, overwrite_a=True, check_finite=False, assume_a="pos")
        if n <= p:
            return cls(gram, np.diag(inverse).copy(), inverse)
        table = _product(inverse, x)
        return cls(gram, 1 - tau * np.einsum("jn,jn->n", table, x), table=table)

    def solve(self, rows: Floats) -> Floats:
        """V⁻¹ times each row."""
        if self.inverse is not None:
            return _product(rows, self.inverse)
        assert self.table is not None
        return rows - _product(self.gram.tau * self.gram.design.products(rows), self.table)


def _product(rows: Floats, matrix: Floats) -> Floats:
    """`rows @ matrix`, in strips that the threads share if it is large."""
    out = np.empty((len(rows), matrix.shape[1]))
    strips = work.slices(matrix.shape[1], max(_STRIP_CELLS // (len(matrix) + 1), _NARROWEST))
    work.parallel_map(lambda s: np.matmul(rows, matrix[:, s], out=out[:, s]), strips, quiet=True)
    return out


def _add_products(matrix: NDArray[Any], design: Design, columns: Ints, factor: float) -> None:
    _add_squares(matrix, lambda part: design.rough_columns(columns[part]), len(columns), factor)


def _add_squares(
    matrix: NDArray[Any], fetch: Callable[[slice], NDArray[Any]], count: int, factor: float
) -> None:
    """Add `factor` times A'A, where `fetch` gives stretches of the `count` rows of A."""

    def square(part: slice) -> NDArray[Any]:
        rows = fetch(part)
        return np.asarray(rows.T @ rows)

    # Each product is as large as the matrix, so it has to cover many rows to be worth adding.
    parts = work.slices(count, max(_BLOCK_CELLS // len(matrix), _FEWEST_ROWS))
    for product in work.parallel_results(square, parts):
        matrix += np.multiply(product, factor, dtype=matrix.dtype)
