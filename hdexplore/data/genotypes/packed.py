"""The design matrix of packed genotypes.

A product with X never unpacks it. For each byte of a variant's row, a table holds the sum over its
four samples for all 256 values, and for many vectors side by side.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdexplore import work
from hdexplore.arrays import Floats, Ints, Singles, kernel
from hdexplore.data.copying import in_blocks
from hdexplore.data.design import Design
from hdexplore.data.genotypes.bits import STRIP, add_looked_up
from hdexplore.data.genotypes.calls import COPIES, Bytes, Calls, unpack
from hdexplore.data.genotypes.fills import Fills, filled

_NARROW, _WIDE = 16, 64  # bytes in a table's row
_BLOCK = 4096  # variants that share the work of making the tables


class PackedDesign(Design):
    """Some variants over some samples, both as the file numbers them."""

    def __init__(
        self, calls: Calls, fills: Fills, rows: Ints, variants: Ints, center: Floats, scale: Floats
    ) -> None:
        super().__init__(len(rows), center, scale)
        self._calls, self._fills, self._rows, self._variants = calls, fills, rows, variants
        self._place = _places(calls, rows)

    @classmethod
    def of(
        cls, calls: Calls, fills: Fills, rows: Ints, variants: Ints, counts: Ints
    ) -> "PackedDesign":
        """`counts` are those of the variants over the rows."""
        totals, squares = (counts[:, 1] + counts[:, 2] * weight for weight in (2.0, 4.0))
        _add_moments(fills, variants, _places(calls, rows), totals, squares)
        center = totals / len(rows)
        return cls(calls, fills, rows, variants, center, np.sqrt(squares / len(rows) - center**2))

    def subset(self, kept: Ints) -> "PackedDesign":
        rest = self._variants[kept], self.center[kept], self.scale[kept]
        return PackedDesign(self._calls, self._fills, self._rows, *rest)

    def columns(self, index: Ints | slice) -> Floats:
        return self._unpacked(index, np.float64)

    def rough_columns(self, index: Ints | slice) -> Singles:
        return self._unpacked(index, np.float32)

    def _unpacked(self, index: Ints | slice, dtype: type) -> NDArray[Any]:
        chosen = np.arange(*index.indices(self.p)) if isinstance(index, slice) else index
        variants, center, scale = self._variants[chosen], self.center[chosen], self.scale[chosen]
        out: NDArray[Any] = np.empty((len(variants), self.n), dtype)
        levels = (COPIES - center[:, None]) / scale[:, None]
        packed, rows = self._calls.packed, self._rows
        in_blocks(lambda part: unpack(packed, variants[part], rows, levels[part], out[part]), out)
        _write_fills(self._fills, variants, self._place, center, scale, out)
        return out

    def products(self, vectors: NDArray[Any], *, squared: bool = False) -> NDArray[Any]:
        if squared:
            # (g - m)² = g² - 2m(g - m) - m², so only g² needs a pass of its own.
            exact, ratio = vectors.astype(np.float64), self.center / self.scale
            squares = self._sums(exact, 2, ratio**2, 1 / self.scale**2)
            return np.asarray(squares - 2 * ratio * self.products(exact), vectors.dtype)
        return self._sums(vectors, 1, self.center / self.scale, 1 / self.scale)

    def _sums(
        self, vectors: NDArray[Any], power: int, offset: Floats, factor: Floats
    ) -> NDArray[Any]:
        """Σ_i v_i (factor · g_i^power - offset) for every vector and variant."""
        packed, out = self._calls.packed, np.empty((len(vectors), self.p), vectors.dtype)
        levels = (np.nan_to_num(COPIES) ** power).astype(vectors.dtype)
        height, widest = -(-packed.shape[1] // STRIP) * STRIP * 4, _WIDE // vectors.itemsize
        batches = []
        for first in range(0, len(vectors), widest):
            some = vectors[first : first + widest]
            lanes = _NARROW // vectors.itemsize
            spread = np.zeros((height, lanes if len(some) <= lanes else widest), vectors.dtype)
            spread[self._rows, : len(some)] = some.T
            batches.append((spread, some.sum(axis=1, dtype=np.float64), first))

        def multiply(part: slice) -> None:
            variants = self._variants[part]
            for spread, totals, first in batches:
                sums = _look_up(packed, variants, spread, levels)
                _add_fills(self._fills, variants, spread, power, sums)
                _finish(sums, totals, offset[part], factor[part], out[first:], part.start)

        work.parallel_map(multiply, work.slices(self.p, _BLOCK), quiet=True)
        return out


def _places(calls: Calls, rows: Ints) -> Ints:
    place = np.full(calls.samples, -1)
    place[rows] = np.arange(len(rows))
    return place


@kernel
def _look_up(packed: Bytes, variants: Ints, vectors: NDArray[Any], levels: NDArray[Any]) -> Floats:
    """Σ_i level(code_i) · vectors[i] for each variant."""
    lanes, width = vectors.shape[1], packed.shape[1]
    sums, halves = np.zeros((len(variants), lanes)), np.empty((2, 16, lanes), vectors.dtype)
    # Rows of the tables start on cache lines.
    store = np.empty((STRIP * 256 + _WIDE) * lanes, vectors.dtype)
    skip = -np.int64(store.ctypes.data) % _WIDE // store.itemsize
    tables = store[skip : skip + STRIP * 256 * lanes].reshape(STRIP, 256, lanes)
    tail, wide = np.zeros(STRIP, np.uint8), lanes * vectors.itemsize == _WIDE
    for start in range(0, width, STRIP):
        for place in range(STRIP):
            _tabulate(vectors[4 * (start + place) :], levels, halves, tables[place])
        if start + STRIP > width:
            for k in range(len(variants)):
                for b in range(width - start):
                    tail[b] = packed[variants[k], start + b]
                if wide:
                    add_looked_up(sums[k], tables, tail, _WIDE)
                else:
                    add_looked_up(sums[k], tables, tail, _NARROW)
        elif wide:
            for k in range(len(variants)):
                add_looked_up(sums[k], tables, packed[variants[k], start:], _WIDE)
        else:
            for k in range(len(variants)):
                add_looked_up(sums[k], tables, packed[variants[k], start:], _NARROW)
    return sums


@kernel
def _tabulate(
    vectors: NDArray[Any], levels: NDArray[Any], halves: NDArray[Any], table: NDArray[Any]
) -> None:
    """The table of the first four samples, from those of its two halves."""
    for half in range(2):
        for code in range(16):
            low, high = levels[code & 3], levels[code >> 2]
            for lane in range(table.shape[1]):
                one, other = vectors[2 * half, lane], vectors[2 * half + 1, lane]
                halves[half, code, lane] = low * one + high * other
    lows, highs = halves[0].reshape(-1), np.empty(halves[0].size, table.dtype)
    rows = table.reshape(16, -1)
    for code in range(16):
        for lane in range(table.shape[1]):
            for copy in range(16):
                highs[copy * table.shape[1] + lane] = halves[1, code, lane]
        for cell in range(len(lows)):
            rows[code, cell] = lows[cell] + highs[cell]


@kernel
def _add_fills(
    fills: Fills, variants: Ints, vectors: NDArray[Any], power: int, sums: Floats
) -> None:
    for k in range(len(variants)):
        for cell in range(fills.starts[variants[k]], fills.starts[variants[k] + 1]):
            row, copies = filled(fills.cells[cell])
            weight = copies * copies if power == 2 else copies
            for lane in range(sums.shape[1]):
                sums[k, lane] += weight * vectors[row, lane]


@kernel
def _finish(
    sums: Floats, totals: Floats, offset: Floats, factor: Floats, out: NDArray[Any], start: int
) -> None:
    for lane in range(len(totals)):
        target = out[lane, start:]
        for k in range(len(sums)):
            target[k] = sums[k, lane] * factor[k] - offset[k] * totals[lane]


@kernel
def _add_moments(
    fills: Fills, variants: Ints, place: Ints, totals: Floats, squares: Floats
) -> None:
    for k in range(len(variants)):
        for cell in range(fills.starts[variants[k]], fills.starts[variants[k] + 1]):
            row, copies = filled(fills.cells[cell])
            if place[row] >= 0:
                totals[k] += copies
                squares[k] += copies**2


@kernel
def _write_fills(
    fills: Fills, variants: Ints, place: Ints, center: Floats, scale: Floats, out: NDArray[Any]
) -> None:
    for k in range(len(variants)):
        for cell in range(fills.starts[variants[k]], fills.starts[variants[k] + 1]):
            row, copies = filled(fills.cells[cell])
            if place[row] >= 0:
                out[k, place[row]] = (copies - center[k]) / scale[k]
