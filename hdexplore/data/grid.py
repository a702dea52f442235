"""From delimited text to rows of cells.

A row stays one string until it is typed, because a Python object for each cell would take most
of the time and memory of reading a wide table.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from hdexplore import limits
from hdexplore.errors import DataError

BREAK = "\x1f"
"""What stands between the cells of a row: ASCII's unit separator."""

_SEPARATORS = "\t;,|"
_SAMPLED_LINES = 40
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
    lines = text.replace(BREAK, " ").rstrip("\x1a").split("\n")
    if hint := _SEPARATOR_HINT.fullmatch(lines[0].strip("\r ")):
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
    """The separator that most lines hold equally often, or a space if there is none.

    Decimal commas can be as regular as the semicolons between them, so a comma loses a tie.
    """
    filled = (line for line in lines if line.strip() and not line.startswith("#"))
    sample = [_QUOTED.sub("", line) for line in islice(filled, _SAMPLED_LINES)]

    def regularity(separator: str) -> int:
        counts = Counter(filter(None, (line.count(separator) for line in sample)))
        usual = max(counts, key=counts.__getitem__, default=0)
        return counts[usual] + counts[usual - 1]  # R's write.table leaves the header one short.

    best = max(_SEPARATORS, key=regularity)
    return (
        best if 2 * regularity(best) > len(sample) or regularity(" ") <= regularity(best) else " "
    )


def _join_cells(line: str, later: Iterator[str], separator: str) -> str:
    """One row with `BREAK` between its cells. A quoted cell may go on in the `later` lines."""
    if separator == " ":
        line = line.strip()
    if '"' not in line:
        return BREAK.join(line.split()) if separator == " " else line.replace(separator, BREAK)

    def unquote(pieces: Iterator[str]) -> str:
        reader = csv.reader(pieces, delimiter=separator, skipinitialspace=True, strict=True)
        return BREAK.join(next(reader))

    # Quotes mostly end with the row's name, and the numbers after it need no parser.
    cut = line.find(separator, line.rindex('"'))
    if cut > 0 and line.count('"') % 2 == 0:
        rest = line[cut + 1 :]
        tail = BREAK.join(rest.split()) if separator == " " else rest.replace(separator, BREAK)
        return unquote(iter([line[:cut]])) + BREAK + tail
    return unquote(f"{piece}\n" for piece in chain([line], later))
