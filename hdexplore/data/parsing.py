"""From rows of cells to typed columns."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdexplore import limits, work
from hdexplore.arrays import Ints
from hdexplore.data.cells import parse_labels, parse_numbers
from hdexplore.data.columns import Columns
from hdexplore.data.grid import BREAK, Row
from hdexplore.data.layout import Layout
from hdexplore.errors import DataError

_BLOCK_CELLS = 1 << 18
_SAMPLED_NUMBERS = 2000
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_PADDED = re.compile(r"0\d+")


def parse_columns(layout: Layout, separator: str, name: str) -> tuple[Columns, list[str]]:
    """Type every column of the table, with a note if its numbers have decimal commas."""
    body, width = layout.body, len(layout.names)
    limits.check_shape(len(body), width)
    decimal = _decimal_mark(body, separator, name)
    numbers = np.empty((len(body), width))
    _, worded_at_top = parse_numbers(_cells(body[:1]), decimal=decimal)

    def parse(block: slice) -> Ints:
        doubtful = np.tile(worded_at_top, block.stop - block.start)
        values, words = parse_numbers(_cells(body[block]), decimal=decimal, doubtful=doubtful)
        numbers[block] = values.reshape(-1, width)
        return np.flatnonzero(words.reshape(-1, width).any(axis=0))

    blocks = work.slices(len(body), _BLOCK_CELLS // width)
    worded = np.unique(np.concatenate(work.parallel_map(parse, blocks))).tolist()
    text = dict(zip(worded, map(parse_labels, cells_of(body, worded)), strict=True))
    notes = ["The numbers were read with a decimal comma."] if decimal == "," else []
    return Columns(layout.names, numbers, text), notes


def cells_of(body: Sequence[Row], columns: Sequence[int]) -> list[list[str]]:
    """The cells of some columns as they were written, a list for each column."""
    last = max(columns, default=-1)
    rows = ([*map(row.text.split(BREAK, last + 1).__getitem__, columns)] for row in body)
    return [list(column) for column in zip(*rows, strict=True)]


def is_padded(cells: Sequence[str]) -> bool:
    """Whether whole numbers are written with leading zeros, as IDs are and quantities are not."""
    return all(map(str.isdecimal, cells)) and any(map(_PADDED.fullmatch, cells))


def _cells(rows: Sequence[Row]) -> pa.LargeStringArray:
    texts = pa.array([row.text for row in rows], pa.large_string())
    return pc.split_pattern(texts, BREAK).flatten()


def _decimal_mark(body: Sequence[Row], separator: str, name: str) -> str:
    """The mark that most numbers have. One that could as well group thousands is refused."""
    commas = list(islice(_marked(body, ","), _SAMPLED_NUMBERS))
    last = commas[-1].line if len(commas) == _SAMPLED_NUMBERS else body[-1].line
    points = list(islice(_marked([r for r in body if r.line <= last], "."), _SAMPLED_NUMBERS))
    mark, marked = (",", commas) if len(commas) > len(points) else (".", points)

    # Semicolons go with decimal commas, and other separators with points.
    unusual = (mark == ",") != (separator == ";")
    if unusual and marked and all(_GROUPED.fullmatch(cell.digits) for cell in marked):
        first = marked[0]
        ungrouped = any(cell.strip().isdecimal() for cell in cells_of(body, [first.column])[0])
        if mark == "," or ungrouped:
            raise DataError(
                f'Line {first.line} of {name} has the number {first.digits}, whose "{mark}" may '
                "mark decimals or thousands. Save the file with commas or tabs between the cells, "
                "decimal points, and no thousands separators."
            )
    return mark


class _Marked(NamedTuple):
    line: int
    column: int
    digits: str


def _marked(rows: Sequence[Row], mark: str) -> Iterator[_Marked]:
    """The cells that are numbers with this mark among their digits."""
    number = re.compile(rf"[-+\N{{MINUS SIGN}}]?(\d*[{mark}]\d+([eE][-+]?\d+)?)")
    for row in rows:
        if mark in row.text:
            for column, cell in enumerate(row.text.split(BREAK)):
                if mark in cell and (match := number.fullmatch(cell.strip())):
                    yield _Marked(row.line, column, match[1])
