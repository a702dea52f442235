"""The design matrix as methods see it: a few columns at a time, or products with all of them.

Columns are centred and have 1/n variance 1. Vectors over the samples are the *rows* of every
array that goes in or out, so that each is contiguous.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from hdexplore import work
from hdexplore.arrays import Floats, Ints, Singles, kernel

_BLOCK_CELLS = 1 << 21
_CACHED_CELLS = 1 << 17

_Value = TypeVar("_Value")


class Memory:
    """Something that keeps what has been computed from it."""

    def __init__(self) -> None:
        self._memory: dict[Hashable, Any] = {}

    def remember(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        """Compute once something that depends on this alone, and keep it as long as this is kept.

        Threads that race agree on the winner, with no lock to block a cancellation.
        """
        if key not in self._memory:
            self.keep(key, compute())
        return cast(_Value, self._memory[key])

    def keep(self, key: Hashable, value: object) -> None:
        self._memory.setdefault(key, value)

    def remembered(self, key: Hashable) -> Any:
        """What `remember` holds for `key`, or None."""
        return self._memory.get(key)


class Design(Memory, ABC):
    """A standardised n x p matrix. A kind of storage has to supply only `columns`."""

    def __init__(self, n: int, center: Floats, scale: Floats) -> None:
        super().__init__()
        self.n = n
        self.p = len(center)
        self.center = center
        self.scale = scale

    @abstractmethod
    def columns(self, index: Ints | slice) -> Floats:
        """The chosen columns, as a (k, n) array that must not be written to."""

    def rough_columns(self, index: Ints | slice) -> Singles:
        """The chosen columns in single precision."""
        return self.columns(index).astype(np.float32)

    def blocks(self) -> list[slice]:
        """Runs of columns that are small enough to hold at once."""
        return work.slices(self.p, _BLOCK_CELLS // self.n)

    def products(self, vectors: NDArray[Any], *, squared: bool = False) -> NDArray[Any]:
        """X'v for each row v of `vectors`, in their precision, in one pass over the columns.

        With `squared`, the cells of X are squared first.
        """
        fetch = self.rough_columns if vectors.dtype == np.float32 else self.columns
        out = np.empty((len(vectors), self.p), vectors.dtype)
        # For two or more vectors BLAS first copies the columns, which takes as long as two passes.
        batches = [slice(1), slice(1, 2)] if len(vectors) == 2 else [slice(None)]

        def multiply(block: slice) -> None:
            columns = np.square(fetch(block)) if squared else fetch(block)
            for rows in batches:
                np.matmul(vectors[rows], columns.T, out=out[rows, block])

        work.parallel_map(multiply, self.blocks(), quiet=True)
        return out

    def subset(self, kept: Ints) -> "Design":
        """Some of the columns, with no copy of them."""
        return Subdesign(self, kept)


class DenseDesign(Design):
    """A table held in memory, made from complete (n, p) values with no constant column."""

    def __init__(self, values: Floats) -> None:
        n, p = values.shape
        super().__init__(n, np.empty(p), np.empty(p))
        self._columns, self._rough = np.empty((p, n)), np.empty((p, n), np.float32)

        def fill(block: slice) -> None:
            columns = self._columns[block]
            columns[:] = values[:, block].T
            _standardise(columns, self._rough[block], self.center[block], self.scale[block])

        work.parallel_map(fill, work.slices(p, max(_CACHED_CELLS // n, 16)), quiet=True)
        self._columns.flags.writeable = self._rough.flags.writeable = False

    def columns(self, index: Ints | slice) -> Floats:
        return self._columns[index]

    def rough_columns(self, index: Ints | slice) -> Singles:
        return self._rough[index]


class Subdesign(Design):
    """Some columns of another design, with no copy of them."""

    def __init__(self, whole: Design, kept: Ints) -> None:
        super().__init__(whole.n, whole.center[kept], whole.scale[kept])
        self._whole = whole
        self._kept = kept

    def columns(self, index: Ints | slice) -> Floats:
        return self._whole.columns(self._kept[index])

    def rough_columns(self, index: Ints | slice) -> Singles:
        return self._whole.rough_columns(self._kept[index])

    def products(self, vectors: NDArray[Any], *, squared: bool = False) -> NDArray[Any]:
        if 2 * self.p < self._whole.p:
            return super().products(vectors, squared=squared)
        # Gathering most of the columns costs more than multiplying all of them.
        return self._whole.products(vectors, squared=squared).take(self._kept, axis=1)


@kernel
def _standardise(columns: Floats, rough: Singles, center: Floats, scale: Floats) -> None:
    """Centre and scale each row in place and into `rough`, and note what was taken off."""
    p, n = columns.shape
    for j in range(p):
        column, total, squares = columns[j], 0.0, 0.0
        for i in range(n):
            total += column[i]
        center[j] = mean = total / n
        for i in range(n):
            column[i] -= mean
            squares += column[i] ** 2
        scale[j] = np.sqrt(squares / n)
        inverse = 1 / scale[j]
        for i in range(n):
            rough[j, i] = column[i] = column[i] * inverse
