"""From delimited text to rows of cells.

A row stays one string until it is typed, because a Python object for each cell would take most
of the time and memory of reading a wide table.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from hdexplore import limits
from hdexplore.errors import DataError

BREAK = "\x1f"
"""What stands between the cells of a row: ASCII's unit separator."""

_SEPARATORS = "\t;,|"
_SAMPLED_LINES = 40
_SAMPLED_START = 500
_QUOTED = re.compile(r'"[^"]*"')
_FILLED = re.compile(r"\S")  # Python counts the unit separator as white space.
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?')


@dataclass(frozen=True, slots=True)
class Row:
    """The cells that start on one line of the file, joined by `BREAK`."""

    line: int
    text: str
    width: int

    def cells(self) -> list[str]:
        """The cells, without spaces around them."""
        return [cell.strip() for cell in self.text.split(BREAK)]

    def first(self) -> str:
        """The first cell."""
        return self.text.partition(BREAK)[0].strip()


def split_rows(text: str, name: str) -> tuple[list[Row], str]:
    """The rows that hold anything, and the separator that was found between their cells."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = text.replace(BREAK, " ").removesuffix("\x1a").split("\n")
    if hint := _SEPARATOR_HINT.fullmatch(lines[0].strip(" ")):
        separator, lines[0] = hint[1], ""
    else:
        separator = _find_separator(lines)

    rows, cells, most = [], 0, limits.CELLS.value
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        try:
            joined = _join_cells(line, (later for _, later in numbered), separator)
        except csv.Error as error:
            raise DataError(
                f"Line {number} of {name} has a quotation mark that is not closed where its cell "
                "ends. Close it or remove it."
            ) from error
        if _FILLED.search(joined):
            rows.append(Row(number, joined, joined.count(BREAK) + 1))
            cells += rows[-1].width
            if cells > most:
                limits.CELLS.check(cells, name)
    return rows, separator


def _find_separator(lines: list[str]) -> str:
    """The separator that most lines hold equally often.

    Decimal commas can be as regular as the semicolons between them, so a comma loses a tie.
    """
    filled = (line for line in lines if line.strip() and not line.startswith("#"))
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


def _join_cells(line: str, later: Iterator[str], separator: str) -> str:
    """One row with `BREAK` between its cells. A quoted cell may go on in the `later` lines."""

    def plain(text: str) -> str:
        return BREAK.join(text.split()) if separator == " " else text.replace(separator, BREAK)

    def quoted(pieces: Iterable[str], *, strict: bool) -> str:
        reader = csv.reader(pieces, delimiter=separator, skipinitialspace=True, strict=strict)
        return BREAK.join(next(reader))

    if separator == " ":
        line = line.strip()
    if '"' not in line:
        return plain(line)
    # Quotes mostly end with the row's name, and the numbers after it need no parser.
    cut = line.find(separator, line.rindex('"'))
    head = line[:cut] if cut > 0 else line
    if head.count('"') % 2:
        return quoted((f"{piece}\n" for piece in chain([line], later)), strict=True)
    return quoted([head], strict=False) + (BREAK + plain(line[cut + 1 :]) if cut > 0 else "")
