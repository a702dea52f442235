"""Calls as a PLINK .bed holds them: a row for each variant, four samples to a byte.

From the lowest bits up, 00 is two copies of the counted allele, 01 is missing, 10 one and 11 none.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hdexplore import work
from hdexplore.arrays import Floats, Ints, kernel
from hdexplore.data.genotypes.bits import ones

Bytes = NDArray[np.uint8]
Words = NDArray[np.uint64]

MISSING = 1
COPIES = np.array([2.0, np.nan, 1.0, 0.0])
"""The meaning of each code."""

_BYTES_AT_ONCE = 1 << 23
_ONE = np.uint64(1)


def pack(dosages: NDArray[np.int8]) -> Bytes:
    """Pack a row of 0, 1 or 2 copies for each variant. A negative number is a missing call."""
    variants, samples = dosages.shape
    packed = np.zeros((variants, -(-samples // 4)), np.uint8)
    _pack(np.ascontiguousarray(dosages, np.int8), packed)
    return packed


@dataclass(frozen=True, eq=False, repr=False)
class Calls:
    """Packed calls, which may be mapped from a file and are never copied."""

    packed: Bytes
    samples: int

    def __post_init__(self) -> None:
        plain = np.ascontiguousarray(self.packed).view()
        plain.flags.writeable = False
        object.__setattr__(self, "packed", plain)

    def __reduce__(self) -> tuple[type["Calls"], tuple[Bytes, int]]:
        return Calls, (self.packed, self.samples)

    def parts(self, count: int) -> list[slice]:
        """Runs of `count` variants, each worth a thread's turn."""
        return work.slices(count, _BYTES_AT_ONCE // self.packed.shape[1])

    def mask(self, rows: Ints | None) -> Words:
        """The lower bit of each of these samples, in an even number of words."""
        bits = np.zeros(-(-self.samples // 64) * 128, np.bool_)
        bits[2 * (np.arange(self.samples) if rows is None else rows)] = True
        return np.packbits(bits, bitorder="little").view(np.uint64)

    def counts(self, rows: Ints | None = None) -> Ints:
        """For each variant, how many of the samples have 0, 1 and 2 copies, and no call."""
        mask, counts = self.mask(rows), np.empty((len(self.packed), 4), np.int64)
        work.parallel_map(
            lambda part: _count(self.packed[part], mask, counts[part]),
            self.parts(len(counts)),
            quiet=True,
        )
        return counts

    def sample_missing(self, variants: Ints | None = None) -> Ints:
        """For each sample, the number of these variants at which it has no call."""
        chosen, mask = (
            np.arange(len(self.packed)) if variants is None else variants,
            self.mask(None),
        )
        tallies = work.parallel_map(
            lambda part: _tally(self.packed, chosen[part], mask),
            self.parts(len(chosen)),
            quiet=True,
        )
        return np.asarray(sum(tallies, np.zeros(32 * len(mask), np.int64))[: self.samples])

    def values(self, variants: Ints, rows: Ints) -> Floats:
        """Copies of the counted allele, a row for each variant, and NaN for a missing call."""
        out = np.empty((len(variants), len(rows)))
        unpack(self.packed, variants, rows, np.tile(COPIES, (len(variants), 1)), out)
        return out


@kernel
def unpack(packed: Bytes, variants: Ints, rows: Ints, levels: Floats, out: Floats) -> None:
    """Write each variant's level for the code of each of the samples."""
    for k in range(len(variants)):
        calls, level, target = packed[variants[k]], levels[k], out[k]
        for i in range(len(rows)):
            target[i] = level[code_of(calls, rows[i])]


@kernel
def code_of(calls: Bytes, row: int) -> np.uint8:
    return np.uint8((calls[np.uint64(row >> 2)] >> (2 * (row & 3))) & 3)


@kernel
def as_words(calls: Bytes, words: Words) -> None:
    """Copy a variant's bytes, which may start anywhere, to whole words."""
    target = words.view(np.uint8)
    for b in range(len(calls)):
        target[b] = calls[b]


@kernel
def missing_rows(calls: Bytes, mask: Words, words: Words, rows: Ints) -> int:
    """List the masked samples that have no call in `rows`, and count them. `words` is scratch."""
    as_words(calls, words)
    count = 0
    for w in range(len(mask)):
        gaps = words[w] & ~(words[w] >> _ONE) & mask[w]
        while gaps:
            rows[count] = 32 * w + np.int64(ones(~gaps & (gaps - _ONE)) >> _ONE)
            count += 1
            gaps &= gaps - _ONE
    return count


@kernel
def _pack(dosages: NDArray[np.int8], packed: Bytes) -> None:
    for j in range(len(dosages)):
        for i in range(dosages.shape[1]):
            copies = dosages[j, i]
            code = MISSING if copies < 0 else 3 - copies - (copies >> 1)
            packed[j, i >> 2] |= code << (2 * (i & 3))


@kernel
def _count(packed: Bytes, mask: Words, counts: Ints) -> None:
    words, samples = np.zeros_like(mask), np.uint64(0)
    for w in range(len(mask)):
        samples += ones(mask[w])
    for j in range(len(packed)):
        as_words(packed[j], words)
        lows = highs = both = np.uint64(0)
        for w in range(len(mask)):
            low, high = words[w] & mask[w], (words[w] >> _ONE) & mask[w]
            lows += ones(low)
            highs += ones(high)
            both += ones(low & high)
        counts[j, 0], counts[j, 1], counts[j, 3] = both, highs - both, lows - both
        counts[j, 2] = samples + both - lows - highs


@kernel
def _tally(packed: Bytes, variants: Ints, mask: Words) -> Ints:
    words, rows = np.zeros_like(mask), np.empty(32 * len(mask), np.int64)
    tally = np.zeros_like(rows)
    for j in variants:
        for k in range(missing_rows(packed[j], mask, words, rows)):
            tally[rows[k]] += 1
    return tally
