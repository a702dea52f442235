"""From rows of cells to a sheet of numbers and words."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from hdexplore import limits, work
from hdexplore.data.preparing.cells import parse_numbers
from hdexplore.data.reading import scanner
from hdexplore.data.reading.grid import BREAK, Grid
from hdexplore.data.reading.layout import ends_in_summary, find_table
from hdexplore.data.reading.sheet import Sheet
from hdexplore.errors import DataError

_BLOCK_CELLS = 1 << 19
_SAMPLED_ROWS, _SAMPLED_NUMBERS = 100, 8
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def parse_grid(grid: Grid, name: str) -> Sheet:
    """Find the table among the rows, and read every cell of it that is a number."""
    layout = find_table(grid, name)
    body, width, notes = layout.body, len(layout.names), layout.notes
    limits.check_shape(len(body), width)
    decimal = _decimal_mark(body, name)
    if decimal == ",":
        notes.append("The numbers were read with a decimal comma.")
    numbers, words = np.empty((len(body), width)), np.zeros((len(body), width), bool)
    powers = scanner.powers_of_ten()

    def parse(block: slice) -> None:
        part = numbers[block]
        others = np.empty((part.size, 3), np.int64)
        count = scanner.read_numbers(
            body.buffer, body.rows[block], ord(decimal), powers, part, others
        )
        places, starts, stops = others[:count].T
        values, worded = parse_numbers(body.between(starts, stops), decimal=decimal)
        part.ravel()[places], words[block].ravel()[places] = values, worded

    with work.running():
        work.parallel_map(parse, work.slices(len(body), _BLOCK_CELLS // width))
    if ends_in_summary(numbers):
        notes.append(f"Left out line {body.line(-1)}, which holds totals or means.")
        body, numbers, words = body[:-1], numbers[:-1], words[:-1]
    return Sheet(name, layout.names, numbers, words, body, tuple(notes))


def _decimal_mark(body: Grid, name: str) -> str:
    """The mark that most numbers have. One that could as well group thousands is refused."""
    sample = body[:: -(-len(body) // _SAMPLED_ROWS)]
    commas, points = list(_marked(sample, ",")), list(_marked(sample, "."))
    mark, marked = (",", commas) if len(commas) > len(points) else (".", points)

    # Semicolons go with decimal commas, and other separators with points. A workbook has none.
    unusual = (mark == ",") != (body.separator == ";")
    if unusual and marked and all(_GROUPED.fullmatch(cell.digits) for cell in marked):
        first = marked[0]
        ungrouped = any(cell.strip().isdecimal() for cell in body.columns([first.column])[0])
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


def _marked(rows: Grid, mark: str) -> Iterator[_Marked]:
    """The first cells of each row that are numbers with this mark among their digits."""
    number = re.compile(
        rf"{BREAK} *[-+\N{{MINUS SIGN}}]?(\d*[{mark}]\d+([eE][-+]?\d+)?)[ \r]*(?={BREAK}|$)"
    )
    for i in range(len(rows)):
        if mark in (text := BREAK + rows.text(i)):
            for match in islice(number.finditer(text), _SAMPLED_NUMBERS):
                yield _Marked(rows.line(i), text.count(BREAK, 0, match.start()), match[1])
