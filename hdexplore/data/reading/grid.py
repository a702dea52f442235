"""Delimited text as rows of cells.

The cells stay in one buffer until they are typed, because a Python object for each would take most
of the time and memory of reading a large table.
"""

import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa

from hdexplore import limits
from hdexplore.arrays import Flags, Ints
from hdexplore.data.reading import scanner
from hdexplore.errors import DataError

BREAK = chr(scanner.UNIT)
"""What stands between the cells of a row."""

_SEPARATORS = "\t;,|"
_SAMPLED_LINES = 40
_SAMPLED_START = 500
_CHUNK = 1 << 19
_QUOTED = re.compile(r'"[^"]*"')
_SEPARATOR_HINT = re.compile(rb'"?sep=([\t -~])"? *(?=[\r\n])')


@dataclass(frozen=True, eq=False)
class Grid:
    """The rows that hold anything. `rows` has the line, start, stop and width of each."""

    buffer: scanner.Codes
    rows: Ints
    separator: str

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: slice | Flags | Ints) -> "Grid":
        return Grid(self.buffer, np.ascontiguousarray(self.rows[chosen]), self.separator)

    @property
    def widths(self) -> Ints:
        """How many cells each row has."""
        return self.rows[:, 3]

    def line(self, i: int) -> int:
        """The line of the file on which a row starts."""
        return int(self.rows[i, 0])

    def text(self, i: int) -> str:
        """A row with `BREAK` between its cells."""
        return self.buffer[self.rows[i, 1] : self.rows[i, 2]].tobytes().decode()

    def row(self, i: int) -> list[str]:
        """The cells of a row, without spaces around them."""
        return [cell.strip() for cell in self.text(i).split(BREAK)]

    def columns(self, chosen: Sequence[int]) -> list[list[str]]:
        """The cells of some columns as they were written, a list for each column."""
        wanted, places = np.unique(np.array(chosen, np.int64), return_inverse=True)
        bounds = np.empty((len(wanted), len(self), 2), np.int64)
        scanner.find_cells(self.buffer, self.rows, wanted, bounds)
        return [self.between(bounds[k, :, 0], bounds[k, :, 1]).to_pylist() for k in places]

    def between(self, starts: Ints, stops: Ints) -> pa.LargeStringArray:
        """The pieces of the buffer between these places."""
        return pieces(self.buffer, starts, stops)


def pieces(text: scanner.Codes, starts: Ints, stops: Ints) -> pa.LargeStringArray:
    """The pieces of UTF-8 text between these places."""
    offsets = np.concatenate([[0], np.cumsum(stops - starts)])
    content = np.empty(offsets[-1], np.uint8)
    scanner.gather(text, np.ascontiguousarray(starts), offsets, content)
    buffers = pa.py_buffer(offsets), pa.py_buffer(content)
    return pa.LargeStringArray.from_buffers(len(starts), *buffers)


def split_rows(content: bytes, name: str, separator: str | None = None) -> Grid:
    """Cut UTF-8 text into cells, at the separator given or else at the one found."""
    content = content.removesuffix(b"\x1a")
    if separator is None and (hint := _SEPARATOR_HINT.match(content)):
        separator, content = hint[1].decode(), content[hint.end() :]
    separator = separator or _find_separator(content)
    text = np.frombuffer(content, np.uint8)
    ends = line_ends(content)
    buffer, rows = np.zeros(len(text) + 2, np.uint8), np.empty((len(ends), 4), np.int64)
    count = scanner.cut(text, ends, ord(separator), buffer, rows)
    if count < 0:
        raise DataError(
            f"Line {-count} of {name} has a quotation mark that is not closed where its cell "
            "ends. Close it or remove it."
        )
    grid = Grid(buffer, rows[:count], separator)
    limits.CELLS.check(int(grid.widths.sum()), name)
    return grid


def line_ends(content: bytes) -> Ints:
    """Where each line stops: at a line feed, at a carriage return with none, or at the end."""
    text, ends = np.frombuffer(content, np.uint8), []
    returns = b"\r" in content
    for start in range(0, len(text), _CHUNK):
        part = text[start : start + _CHUNK]
        ends.append(start + np.flatnonzero(part == ord("\n")))
        if returns:
            found = start + np.flatnonzero(part == ord("\r"))
            ends.append(found[text.take(found + 1, mode="clip") != ord("\n")])
    return np.sort(np.concatenate([*ends, [len(text)]]))


def _find_separator(content: bytes) -> str:
    """The separator that most lines hold equally often.

    Decimal commas can be as regular as the semicolons between them, so a comma loses a tie.
    """
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8")
    filled = (line.rstrip("\n") for line in lines if line.strip() and not line.startswith("#"))
    sample = [_QUOTED.sub("x", line) for line in islice(filled, _SAMPLED_LINES)]
    regularity = {mark: _regularity(line.count(mark) for line in sample) for mark in _SEPARATORS}
    best = max(regularity, key=lambda mark: regularity[mark][0])
    agreeing, usual = regularity[best]
    if " " not in "".join(line[:_SAMPLED_START] for line in sample):
        return best
    # Spaces also occur within names, so they have to explain more lines, and as many cells.
    spaced, gaps = _regularity(len(line.split()) - 1 for line in sample)
    return " " if spaced > agreeing and gaps >= usual - 1 else best


def _regularity(counts: Iterable[int]) -> tuple[int, int]:
    """How many lines have the usual count of a separator, and that count."""
    lines = Counter(filter(None, counts))
    usual = max(lines, key=lambda count: (lines[count], count), default=0)
    return lines[usual] + lines[usual - 1], usual  # R's write.table leaves the header one short.
