"""Kernels that turn the text of genotype files into counts of an allele."""

import numpy as np
from numpy.typing import NDArray

from hdexplore.arrays import Ints, kernel

Codes = NDArray[np.uint8]
Dosages = NDArray[np.int8]

MISSING, HALF_CALL = -1, -2
"""Counts for a call that is unknown, and for one such as 0/. that is half known."""
READ, TOO_FEW, TOO_MANY, NO_CALL = range(4)
"""What became of a line."""

_TAB, _SPACE, _DOT, _SLASH, _BAR, _COLON, _ZERO, _N, _A = b"\t ./|:0NA"


@kernel
def trim(text: Codes, starts: Ints, stops: Ints) -> None:
    """Move the stop of each line to before any blanks at its end."""
    for i in range(len(stops)):
        while stops[i] > starts[i] and text[stops[i] - 1] <= _SPACE:
            stops[i] -= 1


@kernel
def find_fields(text: Codes, lines: Ints, spaces: bool, bounds: Ints) -> None:
    """Put the start and the stop of the first fields of each line into `bounds`, or else -1.

    Fields are parted by a tab, or with `spaces` by any run of tabs and spaces.
    """
    for i in range(len(lines)):
        at, stop = lines[i, 0], lines[i, 1]
        for k in range(len(bounds)):
            while spaces and at < stop and text[at] <= _SPACE:
                at += 1
            bounds[k, i, 0] = at if at < stop else -1
            while at < stop and text[at] != _TAB and not (spaces and text[at] == _SPACE):
                at += 1
            bounds[k, i, 1] = at
            at += 1


@kernel
def read_calls(text: Codes, rows: Ints, out: Dosages, faults: Ints) -> None:
    """Count an allele in the GT fields of VCF lines.

    `rows` has the start of the first sample, the stop, the allele to count and how many there are.
    `faults` gets what became of each row, and the sample and the place at which it went wrong.
    """
    n = out.shape[1]
    for i in range(len(rows)):
        line, allele, alleles = text[rows[i, 0] : rows[i, 1]], rows[i, 2], rows[i, 3]
        faults[i, 0] = READ
        if len(line) != 4 * n - 1 or alleles > 10 or not _plain(line, allele, alleles, out[i]):
            faults[i, 0], faults[i, 1], faults[i, 2] = _general(line, allele, alleles, out[i])


@kernel
def _plain(line: Codes, allele: int, alleles: int, out: Dosages) -> bool:
    """Read calls of three characters each, without a branch, and say if that is what they were."""
    wanted, zero, count = np.uint8(_ZERO + allele), np.uint8(_ZERO), np.uint8(alleles)
    faults = np.uint8(0)
    for j in range(len(out)):
        first, mark, second = line[4 * j], line[4 * j + 1], line[4 * j + 2]
        called = (np.uint8(first - zero) < count) & (np.uint8(second - zero) < count)
        blank = (first == np.uint8(_DOT)) & (second == np.uint8(_DOT))
        parted = (mark == np.uint8(_SLASH)) | (mark == np.uint8(_BAR))
        faults |= np.uint8(not ((called | blank) & parted))
        out[j] = np.int8(first == wanted) + np.int8(second == wanted) - np.int8(blank)
    for j in range(len(out) - 1):
        faults |= np.uint8(line[4 * j + 3] != np.uint8(_TAB))
    return not faults


@kernel
def _general(line: Codes, allele: int, alleles: int, out: Dosages) -> tuple[int, int, int]:
    at, stop = 0, len(line)
    for j in range(len(out)):
        if at >= stop:
            return TOO_FEW, j, at
        start, copies, blanks, ploidy = at, 0, 0, 0
        if line[at] == _SLASH or line[at] == _BAR:  # VCF 4.4 can give the first allele's phase.
            at += 1
        while True:
            first, number = at, 0
            while at < stop and _ZERO <= line[at] <= _ZERO + 9 and number < alleles:
                number = 10 * number + line[at] - _ZERO
                at += 1
            if at == first and at < stop and line[at] == _DOT:
                blanks += 1
                at += 1
            elif at == first or number >= alleles:
                return NO_CALL, j, start
            else:
                copies += number == allele
            ploidy += 1
            if at == stop or (line[at] != _SLASH and line[at] != _BAR):
                break
            at += 1
        if (ploidy > 2 and blanks < ploidy) or (at < stop and line[at] not in (_TAB, _COLON)):
            return NO_CALL, j, start
        out[j] = MISSING if blanks == ploidy else HALF_CALL if blanks else copies * (3 - ploidy)
        while at < stop and line[at] != _TAB:
            at += 1
        at += 1
    return (TOO_MANY if at < stop else READ), len(out), at


@kernel
def read_counts(text: Codes, rows: Ints, out: Dosages, faults: Ints) -> None:
    """Read the cells 0, 1, 2 and NA of .raw lines, whose start and stop are in `rows`."""
    for i in range(len(rows)):
        faults[i, 0], faults[i, 1], faults[i, 2] = _counts(text[rows[i, 0] : rows[i, 1]], out[i])


@kernel
def _counts(line: Codes, out: Dosages) -> tuple[int, int, int]:
    at, stop = 0, len(line)
    for j in range(len(out)):
        while at < stop and line[at] <= _SPACE:
            at += 1
        if at >= stop:
            return TOO_FEW, j, at
        start = at
        if _ZERO <= line[at] <= _ZERO + 2:
            out[j] = line[at] - _ZERO
            at += 1
            if at < stop and line[at] == _DOT:
                at += 1
                while at < stop and line[at] == _ZERO:
                    at += 1
        elif line[at] == _N and at + 1 < stop and line[at + 1] == _A:
            out[j] = MISSING
            at += 2
        if at < stop and line[at] > _SPACE:
            return NO_CALL, j, start
        at += 1
    return (TOO_MANY if at < stop else READ), len(out), at


@kernel
def transpose(packed: Codes, out: Codes) -> None:
    """Turn the rows of a matrix of 2-bit cells into the columns of `out`, which starts as zeros."""
    tile = 256
    for start in range(0, len(out), tile):
        for i in range(len(packed)):
            shift = 2 * (i & 3)
            for j in range(start, min(start + tile, len(out))):
                out[j, i >> 2] |= ((packed[i, j >> 2] >> (2 * (j & 3))) & 3) << shift
