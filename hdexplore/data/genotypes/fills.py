"""Predict missing calls from neighbouring variants, never from the response.

A variant is regressed on the few neighbours that predict it best. Where one of those is missing
too, the regression on the others is used.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hdexplore import work
from hdexplore.arrays import Floats, Ints, kernel
from hdexplore.data.genotypes.calls import MISSING, Bytes, Calls, Words, code_of, missing_rows
from hdexplore.data.genotypes.linkage import WINDOW, Band, correlation

_STEPS = 127  # of a stored prediction, for each copy of the allele
_PREDICTORS = 8
_RIDGE = 0.01
_EARNED = 9.0  # a χ² that the best of a window of unrelated variants seldom reaches


class Fills(NamedTuple):
    """The predictions for variant j of the file are `cells[starts[j]:starts[j + 1]]`."""

    starts: Ints
    cells: NDArray[np.uint32]


@kernel
def filled(cell: np.uint32) -> tuple[int, float]:
    """A cell's sample, as the file numbers them, and its predicted copies."""
    return int(np.int64(cell) >> 8), float(np.int64(cell) & 255) / _STEPS


def predict_calls(calls: Calls, rows: Ints, variants: Ints, counts: Ints, band: Band) -> Fills:
    """Fill the gaps of `variants`, which stand in the order of `band` and of `counts`."""
    gaps = np.zeros(len(calls.packed) + 1, np.int64)
    gaps[variants + 1] = counts[:, 3]
    fills = Fills(gaps.cumsum(), np.empty(gaps.sum(), np.uint32))
    if len(fills.cells):
        called, mask = np.maximum(counts[:, :3].sum(axis=1), 1), calls.mask(rows)
        mean = (counts[:, 1] + 2 * counts[:, 2]) / called
        spread = np.sqrt(np.maximum((counts[:, 1] + 4 * counts[:, 2]) / called - mean**2, 1e-12))

        def predict(part: slice) -> None:
            known = calls.packed, variants, mask, band, mean, spread, len(rows)
            _predict(part.start, part.stop, *known, fills)

        work.parallel_map(predict, calls.parts(len(variants)))
    return fills


@kernel
def _predict(
    start: int,
    stop: int,
    packed: Bytes,
    variants: Ints,
    mask: Words,
    band: Band,
    mean: Floats,
    spread: Floats,
    samples: int,
    fills: Fills,
) -> None:
    words, rows = np.zeros_like(mask), np.empty(32 * len(mask), np.int64)
    near, factor = np.empty(_PREDICTORS, np.int64), np.empty((_PREDICTORS + 2, WINDOW + 1))
    gram, part = np.empty((_PREDICTORS, _PREDICTORS)), np.empty((_PREDICTORS, _PREDICTORS))
    slopes, fewer = np.empty(_PREDICTORS), np.empty(_PREDICTORS)
    levels, seen = np.zeros((_PREDICTORS, 4)), np.empty((len(rows), _PREDICTORS), np.uint8)
    for j in range(start, stop):
        first = fills.starts[variants[j]]
        if first == fills.starts[variants[j] + 1]:
            continue
        size = _choose(band, j, samples, near, factor)
        gaps = missing_rows(packed[variants[j]], mask, words, rows)
        for a in range(size):
            k, calls = near[a], packed[variants[near[a]]]
            for code, copies in ((0, 2), (2, 1), (3, 0)):
                levels[a, code] = (copies - mean[k]) * spread[j] / spread[k]
            for b in range(a):
                gram[a, b] = correlation(band, k, near[b])
            gram[a, a] = correlation(band, k, j)
            for gap in range(gaps):
                seen[gap, a] = code_of(calls, rows[gap])
        _regress(gram, size, 0, part, slopes)
        for gap in range(gaps):
            absent, guess = 0, mean[j]
            for a in range(size):
                absent |= (seen[gap, a] == MISSING) << a
                guess += slopes[a] * levels[a, seen[gap, a]]
            if absent:
                _regress(gram, size, absent, part, fewer)
                guess = mean[j]
                for a in range(size):
                    guess += fewer[a] * levels[a, seen[gap, a]]
            fills.cells[first + gap] = (rows[gap] << 8) | int(min(max(guess, 0), 2) * _STEPS + 0.5)


@kernel
def _choose(band: Band, j: int, samples: int, near: Ints, factor: Floats) -> int:
    """Forward selection among the variants around j, by a pivoted Cholesky factor."""
    low, high = max(j - WINDOW // 2, 0), min(j + WINDOW // 2 + 1, len(band))
    left, shared, own = factor[-1], factor[-2], j - low
    for c in range(high - low):
        left[c], shared[c] = 1 + _RIDGE, correlation(band, low + c, j)
    for size in range(_PREDICTORS):
        best, gain = -1, _EARNED * left[own] / samples
        for c in range(high - low):
            # Correlations over different samples need not be consistent, hence the last bound.
            square = shared[c] ** 2
            if gain * left[c] < square < left[own] * left[c] and left[c] > _RIDGE and c != own:
                best, gain = c, square / left[c]
        if best < 0:
            return size
        near[size], row, root = low + best, factor[size], np.sqrt(left[best])
        for c in range(high - low):
            row[c] = correlation(band, low + c, low + best)
        for a in range(size):
            weight, earlier = factor[a, best], factor[a]
            for c in range(high - low):
                row[c] -= weight * earlier[c]
        along = shared[best] / root
        for c in range(high - low):
            row[c] /= root
            left[c] -= row[c] ** 2
            shared[c] -= row[c] * along
        left[best] = 0
    return _PREDICTORS


@kernel
def _regress(gram: Floats, size: int, absent: int, factor: Floats, slopes: Floats) -> None:
    """Ridge slopes without the predictors whose bits are set in `absent`.

    `gram` holds their correlations below its diagonal, and those with the target on it.
    """
    for a in range(size):
        pivot, target = 1 + _RIDGE, gram[a, a]
        for b in range(a):
            entry = gram[a, b]
            for c in range(b):
                entry -= factor[a, c] * factor[b, c]
            factor[a, b] = entry * factor[b, b]
            pivot -= factor[a, b] ** 2
            target -= factor[a, b] * slopes[b]
        factor[a, a] = 0 if (absent >> a) & 1 else 1 / np.sqrt(max(pivot, _RIDGE))
        slopes[a] = target * factor[a, a]
    for a in range(size - 1, -1, -1):
        for b in range(a + 1, size):
            slopes[a] -= factor[b, a] * slopes[b]
        slopes[a] *= factor[a, a]
