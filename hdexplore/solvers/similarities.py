"""The squared correlations between columns, or between clusters of them, that a linkage needs."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hdexplore import work
from hdexplore.arrays import Floats, Ints, Singles, kernel
from hdexplore.data.design import Design
from hdexplore.data.genotypes.bits import ones

_ROWS_AT_ONCE = 512
_STRIP = 256  # columns whose bits stay in the cache
_ONE = np.uint64(1)


def similarities(design: Design, cluster_of: Ints, sizes: Ints, least: bool) -> Singles:
    """The mean or least (x_j'x_k)² between every two clusters, in the upper triangle."""
    count = len(sizes)
    order = np.argsort(cluster_of, kind="stable")
    ends = np.concatenate([[0], np.cumsum(sizes)])
    out = np.zeros((count, count), np.float32)
    if count == design.p:
        _fill_pairs(design.subset(order), out)
        return out

    shares = (1 / sizes[cluster_of]).astype(np.float32)
    average = csr_array((shares, (cluster_of, np.arange(design.p))))

    def fill_clusters(rows: slice) -> None:
        members = order[ends[rows.start] : ends[rows.stop]]
        out[rows] = np.inf if least else 0
        for part in work.slices(len(members), max(64, (1 << 22) // design.p)):
            squares = design.products(design.rough_columns(members[part]))
            np.square(squares, out=squares)
            if least:
                _lower(out, squares, cluster_of[members[part]], cluster_of)
            else:
                out[rows] += (average @ (average[rows][:, members[part]] @ squares).T).T
            work.report(0)

    work.parallel_map(fill_clusters, work.slices(count, 64))
    return out


def _fill_pairs(design: Design, out: Singles) -> None:
    parts = work.slices(design.p, _ROWS_AT_ONCE)
    planes = np.zeros((2, -(-design.n // 64), design.p), np.uint64)
    sums, steps = np.empty(design.p), np.empty(design.p)

    def encode(part: slice) -> bool:
        return _encode(design.rough_columns(part), part.start, planes, sums, steps)

    # Markers and indicators take three values at most, and bits multiply ten times as fast.
    if all(map(encode, parts)):
        work.parallel_map(
            lambda rows: _count(planes, sums, steps, design.n, rows.start, rows.stop, out), parts
        )
        return
    columns = design.rough_columns(slice(None))

    def multiply(rows: slice) -> None:
        block = out[rows, rows.start :]
        np.square(np.matmul(columns[rows], columns[rows.start :].T, out=block), out=block)

    work.parallel_map(multiply, parts)


@kernel
def _encode(
    columns: Singles, first: int, planes: NDArray[np.uint64], sums: Floats, steps: Floats
) -> bool:
    """Write each column as a constant plus a step times -1, 0 or 1, unless one is not of that form.

    The planes say where the code is not 0 and where it is 1, and `sums` adds the codes up.
    """
    for k in range(len(columns)):
        column, j = columns[k], first + k
        low = high = column[0]
        for value in column:
            low, high = min(low, value), max(high, value)
        middle, step = (high + low) / 2, (high - low) / 2
        total, stray, near = 0.0, False, 1e-5 * step
        for word in range(planes.shape[1]):
            cells, ends, highs = column[64 * word : 64 * word + 64], np.uint64(0), np.uint64(0)
            for i in range(len(cells)):
                up, down = cells[i] == high, cells[i] == low
                stray |= not (up | down | (abs(cells[i] - middle) < near))
                ends |= np.uint64(up | down) << np.uint64(i)
                highs |= np.uint64(up) << np.uint64(i)
            planes[0, word, j], planes[1, word, j] = ends, highs
            total += 2.0 * ones(highs) - ones(ends)
        if stray:
            return False
        sums[j], steps[j] = total, step
    return True


@kernel
def _count(
    planes: NDArray[np.uint64],
    sums: Floats,
    steps: Floats,
    n: int,
    start: int,
    stop: int,
    out: Singles,
) -> None:
    """Fill some rows of `out`, from their first column on."""
    products = np.empty(_STRIP, np.uint64)
    for left in range(start, len(sums), _STRIP):
        width = min(_STRIP, len(sums) - left)
        strip = planes[:, :, left : left + width].copy()
        for j in range(start, stop):
            products[:] = 0
            for word in range(planes.shape[1]):
                end, high = planes[0, word, j], planes[1, word, j]
                ends, highs = strip[0, word], strip[1, word]
                for k in range(width):
                    both = end & ends[k]
                    products[k] += ones(both) - (ones(both & (high ^ highs[k])) << _ONE)
            row, their_sums, their_steps = out[j, left:], sums[left:], steps[left:]
            for k in range(width):
                centred = np.int32(products[k]) - sums[j] / n * their_sums[k]
                row[k] = (centred * steps[j] * their_steps[k]) ** 2


@kernel
def _lower(out: Singles, values: Singles, row_of: Ints, column_of: Ints) -> None:
    for i in range(len(row_of)):
        row = out[row_of[i]]
        for j in range(len(column_of)):
            row[column_of[j]] = min(row[column_of[j]], values[i, j])
