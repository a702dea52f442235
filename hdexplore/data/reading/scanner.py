"""Kernels that cut delimited text into cells and read their plain numbers.

General CSV readers pay for each column, which dominates at 20,000 of them, and want the layout to
be known in advance. Whatever is not a plain number is left to `preparing.cells`.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from hdexplore.arrays import Floats, Ints, kernel

Codes = NDArray[np.uint8]
Words = NDArray[np.uint64]

UNIT = 0x1F
"""ASCII's unit separator, which `cut` puts between the cells of a row."""

_SPACE, _QUOTE, _BACKSLASH, _PLUS, _MINUS, _ZERO, _E = b' "\\+-0e'
_LEAST_POWER, _MOST_POWER = -280, 280
_MOST_DIGITS = 19
_EXACT_TENS = 10.0 ** np.arange(23)
_TWOS = np.ldexp(1.0, np.arange(-1022, 1024))
_U = np.uint64


@kernel
def cut(text: Codes, ends: Ints, mark: int, out: Codes, rows: Ints) -> int:
    """Copy `text` to `out` with `UNIT` between the cells and spaces for their quotation marks.

    `ends` has the end of each line. `rows` gets the line, start, stop and width of each row that
    holds anything. Returns how many there are, or minus the line of a quotation that is not closed.
    """
    count = line = 0
    while line < len(ends):
        first, width = line, 1
        start = at = ends[line - 1] + 1 if line else 0
        quotes = _count(text[at : ends[line]], _QUOTE) if mark != UNIT else 0
        fresh = True
        while at < ends[line] and (quotes > 0 or mark == _SPACE):
            code = text[at]
            if code == _QUOTE and fresh:
                opened, before = at, line
                at, line = _unquote(text, ends, at, line, mark, out)
                if at < 0:
                    return -first - 1
                quotes -= _count(text[opened:at], _QUOTE)
                if line > before:
                    quotes = _count(text[at : ends[line]], _QUOTE)
                fresh = False
                continue
            parts = code == mark
            if mark == _SPACE:
                parts = code <= _SPACE and not fresh and _holds(text[at : ends[line]])
            out[at] = UNIT if parts else _SPACE if code == UNIT else code
            width += parts
            quotes -= code == _QUOTE
            fresh = parts or (fresh and code <= _SPACE)
            at += 1
        width += _copy(text[at : ends[line]], mark, out[at : ends[line]])
        if _holds(out[start : ends[line]]):
            rows[count, 0], rows[count, 1] = first + 1, start
            rows[count, 2], rows[count, 3] = ends[line], width
            count += 1
        line += 1
    return count


@kernel
def _count(text: Codes, code: int) -> int:
    total, wanted = 0, np.uint8(code)
    for i in range(len(text)):
        total += text[i] == wanted
    return total


@kernel
def _copy(text: Codes, mark: int, out: Codes) -> int:
    separator, unit, space = np.uint8(mark), np.uint8(UNIT), np.uint8(_SPACE)
    for i in range(len(text)):
        code = text[i]
        out[i] = unit if code == separator else space if code == unit else code
    return _count(out, UNIT)


@kernel
def _holds(text: Codes) -> bool:
    at = 0
    while at < len(text) and text[at] <= _SPACE:
        at += 1
    return at < len(text)


@kernel
def _unquote(text: Codes, ends: Ints, at: int, line: int, mark: int, out: Codes) -> tuple[int, int]:
    """Copy the quotation that opens `at`. Returns the place after it, or -1, and its last line."""
    first, to = line, at
    at += 1
    while at < len(text):
        code = text[at]
        line += at == ends[line]
        if code in (_QUOTE, _BACKSLASH) and at + 1 < len(text) and text[at + 1] == _QUOTE:
            # R's write.table escapes with a backslash, but a path may also end in one.
            if code == _QUOTE or not _ends_cell(text[at + 2 : ends[line]], mark):
                at += 1
                code = text[at]
        elif code == _QUOTE:
            if line > first and not _ends_cell(text[at + 1 : ends[line]], mark):
                break
            for pad in range(to, at + 1):
                out[pad] = _SPACE
            return at + 1, line
        out[to] = max(code, _SPACE)
        at += 1
        to += 1
    return -1, line


@kernel
def _ends_cell(rest: Codes, mark: int) -> bool:
    return not _holds(rest) or rest[0] == mark


@kernel
def read_numbers(
    text: Codes, rows: Ints, point: int, powers: Words, numbers: Floats, others: Ints
) -> int:
    """Fill `numbers` with the cells of `rows`, correctly rounded, or NaN if they are not plain.

    `others` gets the flat position, start and stop of the cells that are neither plain nor empty.
    Returns how many there are. Every row of `text` has to be followed by a control character.
    """
    count, width, ten = 0, numbers.shape[1], _U(10)
    one = _U(1)  # Unsigned positions spare each look-up a test for a negative index.
    for i in range(len(rows)):
        at, stop = _U(rows[i, 1]), _U(rows[i, 2])
        for j in range(width):
            while text[at] == _SPACE:
                at += one
            start, negative = at, text[at] == _MINUS
            first = at + _U(negative)
            whole, at = _U(0), first
            while _U(text[at] - _ZERO) < ten:
                whole = whole * ten + _U(text[at] - _ZERO)
                at += one
            digits, power = int(np.int64(at - first)), 0
            if text[at] == point:
                dot = at = at + one
                while _U(text[at] - _ZERO) < ten:
                    whole = whole * ten + _U(text[at] - _ZERO)
                    at += one
                power = -int(np.int64(at - dot))
                digits -= power
            if digits > _MOST_DIGITS:
                while text[first] == _ZERO or text[first] == point:
                    digits -= text[first] == _ZERO and digits > 1
                    first += one
            if text[at] | _SPACE == _E:
                sign = text[at + one]
                first = at = at + (_U(2) if sign in (_PLUS, _MINUS) else one)
                exponent = 0
                while _U(text[at] - _ZERO) < ten and exponent < 1000:
                    exponent = exponent * 10 + text[at] - _ZERO
                    at += one
                power += -exponent if sign == _MINUS else exponent
                digits = digits if at > first else 0
            while text[at] != UNIT and text[at] <= _SPACE and at < stop:
                at += one

            value = np.nan
            if (text[at] == UNIT or at == stop) and 0 < digits <= _MOST_DIGITS:
                if whole < _U(1 << 53) and -22 <= power <= 0:
                    value = float(np.int64(whole)) / _EXACT_TENS[-power]
                elif whole > 0 and _LEAST_POWER <= power <= _MOST_POWER:
                    entry = power - _LEAST_POWER
                    value = _round(whole, powers[entry, 0], powers[entry, 1])
            if np.isnan(value):
                while text[at] != UNIT and at < stop:
                    at += one
                if at > start:
                    others[count, 0], others[count, 1], others[count, 2] = i * width + j, start, at
                    count += 1
            numbers[i, j] = -value if negative and value >= 0 else value
            at = min(at + one, stop)
    return count


@cache
def powers_of_ten() -> Words:
    """The top 64 bits of each power of ten, and the power of two of their last, plus 2048."""
    table = []
    for power in range(_LEAST_POWER, _MOST_POWER + 1):
        scaled = (10**power << 2048) if power >= 0 else (1 << 2048) // 10**-power
        shift = scaled.bit_length() - 64
        table.append((scaled >> shift, shift))
    return np.array(table, np.uint64)


@kernel
def _round(whole: np.uint64, factor: np.uint64, scale: np.uint64) -> float:
    """The double nearest to `whole` times a power of ten, or NaN if its top 64 bits leave a doubt.

    This is the first step of Lemire (2021), "Number parsing at a gigabyte per second".
    """
    twos = int(np.int64(scale)) - 2048
    for step in (32, 16, 8, 4, 2, 1):
        shift = step * (whole >> _U(64 - step) == 0)
        whole <<= _U(shift)
        twos -= shift
    half, mask = _U(32), _U(0xFFFFFFFF)
    a, b, c, d = whole >> half, whole & mask, factor >> half, factor & mask
    middle = a * d + (b * d >> half)
    high = a * c + (middle >> half) + ((b * c + (middle & mask)) >> half)

    # The exact product is below high + 2, so only a remainder next to one half is in doubt.
    spare = _U(10) + (high >> _U(63))
    rest, tie = high & ((_U(1) << spare) - _U(1)), _U(1) << (spare - _U(1))
    if rest == tie or rest + _U(1) == tie:
        return np.nan
    mantissa = np.int64((high >> spare) + _U(rest > tie))
    return float(mantissa * _TWOS[twos + 64 + np.int64(spare) + 1022])


@kernel
def find_cells(text: Codes, rows: Ints, columns: Ints, bounds: Ints) -> None:
    """Fill `bounds[k, i]` with the start and stop of the cell in row i and the k-th of `columns`.

    The columns are in increasing order.
    """
    for i in range(len(rows)):
        at, stop, column = rows[i, 1], rows[i, 2], 0
        for k in range(len(columns)):
            while column < columns[k] and at < stop:
                column += text[at] == UNIT
                at += 1
            bounds[k, i, 0] = at
            while at < stop and text[at] != UNIT:
                at += 1
            bounds[k, i, 1] = at


@kernel
def gather(text: Codes, starts: Ints, offsets: Ints, out: Codes) -> None:
    """Copy the cells that begin at `starts` to their `offsets` in `out`."""
    for k in range(len(starts)):
        for i in range(offsets[k + 1] - offsets[k]):
            out[offsets[k] + i] = text[starts[k] + i]
