"""Correlations between neighbouring variants, by counting bits (Chang et al. 2015)."""

import numpy as np
from numpy.typing import NDArray

from hdexplore import work
from hdexplore.arrays import Flags, Ints, kernel
from hdexplore.data.genotypes.bits import ones
from hdexplore.data.genotypes.calls import Bytes, Calls, Words, as_words

WINDOW = 64
UNIT = 32_767
"""A correlation of 1, as it is stored."""

Band = NDArray[np.int16]
"""Row j holds the correlations of variant j with the `WINDOW` variants after it."""

_MOST_WORDS = 128  # of 64 samples each. More would add time and no accuracy that matters.
_BLOCK = 520
_ONE, _FIELD, _LOW = np.uint64(1), np.uint64(16), np.uint64(0xFFFF)


def neighbour_correlations(calls: Calls, rows: Ints, variants: Ints) -> Band:
    """The band for variants in the given order, each pair over the samples that have both calls."""
    mask, band = calls.mask(rows), np.zeros((len(variants), WINDOW), np.int16)
    used = np.flatnonzero(mask[::2] | mask[1::2])
    used = used[:: -(-len(used) // _MOST_WORDS)].copy()

    def correlate(part: slice) -> None:
        _correlate(calls.packed, variants[part.start : part.stop + WINDOW], mask, used, band[part])

    work.parallel_map(correlate, calls.parts(len(variants)))
    return band


@kernel
def correlation(band: Band, j: int, k: int) -> float:
    """Of two variants that are at most `WINDOW` apart."""
    return 1.0 if j == k else float(band[min(j, k), abs(j - k) - 1]) / UNIT


@kernel
def unlinked(band: Band, eligible: Flags, most: float) -> Flags:
    """Keep eligible variants in turn, unless one has an r² above `most` with an earlier one."""
    kept, bound = eligible.copy(), np.sqrt(most) * UNIT
    for j in range(len(band)):
        if kept[j]:
            for d in range(min(WINDOW, len(band) - j - 1)):
                kept[j + 1 + d] &= abs(band[j, d]) <= bound
    return kept


@kernel
def _correlate(packed: Bytes, variants: Ints, mask: Words, used: Ints, band: Band) -> None:
    """With calls coded -1, 0 and 1, every sum over samples is a count of bits.

    The planes hold a column for each variant, so that the loop over a window vectorises. Several
    counts share a word, in fields of 16 bits.
    """
    planes = np.zeros((3, len(used), _BLOCK + WINDOW), np.uint64)
    own = np.zeros(_BLOCK + WINDOW, np.uint64)
    pair, other = np.zeros(WINDOW, np.uint64), np.zeros(WINDOW, np.uint64)
    for start in range(0, len(band), _BLOCK):
        block = variants[start : start + _BLOCK + WINDOW]
        complete = _to_planes(packed, block, mask, used, planes, own)
        for j in range(min(_BLOCK, len(band) - start)):
            pair[:] = 0
            other[:] = 0
            for w in range(len(used)):
                pure, two, seen = planes[0, w, j], planes[1, w, j], planes[2, w, j]
                pures, twos = planes[0, w, j + 1 :], planes[1, w, j + 1 :]
                if complete:
                    for d in range(WINDOW):
                        both = pure & pures[d]
                        pair[d] += _fields(ones(both), ones(both & (two ^ twos[d])))
                    continue
                seens = planes[2, w, j + 1 :]
                for d in range(WINDOW):
                    both = pure & pures[d]
                    mine = _fields(ones(pure & seens[d]), ones(two & seens[d]))
                    pair[d] += _fields(ones(both), _fields(ones(both & (two ^ twos[d])), mine))
                for d in range(WINDOW):
                    theirs = _fields(ones(twos[d] & seen), ones(seen & seens[d]))
                    other[d] += _fields(ones(pures[d] & seen), theirs)
            if complete:
                for d in range(WINDOW):
                    pair[d] += own[j] << (_FIELD + _FIELD)
                    other[d] = own[j + 1 + d]
            _finish(pair, other, band[start + j])


@kernel
def _to_planes(
    packed: Bytes, variants: Ints, mask: Words, used: Ints, planes: Words, own: Words
) -> bool:
    """Bits for homozygous, two copies and called, and their counts. Is every call there?"""
    words, gaps = np.zeros_like(mask), np.uint64(0)
    planes[:, :, len(variants) :] = 0
    own[:] = 0
    for j in range(len(variants)):
        as_words(packed[variants[j]], words)
        for w in range(len(used)):
            a, b = 2 * used[w], 2 * used[w] + 1
            kept = mask[a] | (mask[b] << _ONE)
            low = (words[a] & mask[a]) | ((words[b] & mask[b]) << _ONE)
            high = ((words[a] >> _ONE) & mask[a]) | (words[b] & (mask[b] << _ONE))
            pure, two, seen = kept & ~(low ^ high), kept & ~(low | high), kept & ~(low & ~high)
            planes[0, w, j], planes[1, w, j], planes[2, w, j] = pure, two, seen
            own[j] += _fields(ones(pure), _fields(ones(two), ones(seen)))
            gaps |= kept ^ seen
    return not gaps


@kernel
def _finish(pair: Words, other: Words, out: Band) -> None:
    for d in range(WINDOW):
        count, squares, their_squares = _field(other[d], 2), _field(pair[d], 2), _field(other[d], 0)
        total, their_total = (
            2 * _field(pair[d], 3) - squares,
            2 * _field(other[d], 1) - their_squares,
        )
        product = count * (_field(pair[d], 0) - 2 * _field(pair[d], 1)) - total * their_total
        spread = (count * squares - total**2) * (count * their_squares - their_total**2)
        out[d] = np.int16(UNIT * product / np.sqrt(max(spread, 1.0)))


@kernel
def _fields(low: np.uint64, rest: np.uint64) -> np.uint64:
    return low + (rest << _FIELD)


@kernel
def _field(word: np.uint64, place: int) -> float:
    return float(np.int32((word >> np.uint64(16 * place)) & _LOW))
