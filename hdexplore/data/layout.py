"""Where the table lies among the rows: its header, its body, and what stands around them."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from hdexplore import limits
from hdexplore.arrays import Floats
from hdexplore.data.cells import parse_numbers
from hdexplore.data.grid import BREAK, Row
from hdexplore.data.wording import counted, left_out, short
from hdexplore.errors import DataError

_SUMMARY = re.compile(r"(?i)((grand |sub)?totals?|sums?|means?|averages?|median|sd|stdev):?")
_LONE_CELL = re.compile(r"[\w.+-]*\d[\w.+-]*")
_MOST_TITLE_ROWS = 100
_SAMPLED_COLUMNS = 50


@dataclass(frozen=True)
class Layout:
    """A name for each column ("" if it has none), and rows of that many cells."""

    names: tuple[str, ...]
    body: list[Row]
    notes: list[str]


def find_table(rows: list[Row], name: str) -> Layout:
    """Find the header and the body, or say why the rows are not a table of samples."""
    if not rows:
        raise DataError(f"{name} is empty.")
    widths = Counter(row.width for row in rows if not row.text.startswith("#"))
    width = max(widths, key=lambda w: (w > 1, widths[w], w), default=1)

    start = next((i for i, row in enumerate(rows[:_MOST_TITLE_ROWS]) if _heads(row, width)), 0)
    stop = len(rows)
    while stop > start + 1 and _is_footer(rows[stop - 1], width):
        stop -= 1
    header, around = rows[start], rows[:start] + rows[stop:]
    names = header.cells()
    names[0] = names[0].removeprefix("# ")
    body: list[Row] = []
    for row in rows[start + 1 : stop]:
        remark = row.text.startswith("#") and row.width != width
        (around if remark or row.text == header.text else body).append(row)
    if not body:
        raise DataError(f"{name} has a header but no rows of data.")
    if width == 1:
        raise DataError(
            f"{name} has only one column. Separate the columns by commas, semicolons or tabs."
        )

    while len(names) > width and not names[-1]:
        names.pop()
    if len(names) == width - 1:
        # Either every row ends in a separator, or R has left the row names without a heading.
        names.insert(width if all(row.text.endswith(BREAK) for row in body) else 0, "")
    _check_header(names, header.line, name)
    skipped = (f"line {row.line} ({short(row.first())})" for row in around)
    notes = left_out(skipped, "line", "of titles, notes or totals")
    return Layout(tuple(names), [_fit(row, len(names), name) for row in body], notes)


def ends_in_summary(numbers: Floats) -> bool:
    """Whether the last row holds the sums or the means of the others, under whatever name."""
    sample = numbers[:, :_SAMPLED_COLUMNS]
    sample = sample[:, (np.abs(sample) < 1e100).all(axis=0)]
    above, last = sample[:-1], sample[-1]
    if len(above) < limits.MIN_SAMPLES:
        return False
    spread = above.std(axis=0)
    gaps = np.abs([last - above.sum(axis=0), last - above.mean(axis=0)])[:, spread > 0]
    matches = (gaps < 0.01 * spread[spread > 0]).sum(axis=1)
    return bool(matches.max() >= max(3, 0.7 * gaps.shape[1]))


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells()))


def _heads(row: Row, width: int) -> bool:
    """Whether a row can be the header, and is not a title or a comment above it."""
    if row.text.startswith("#") and row.width != width:
        return False
    return _filled(row) >= min(width - 1, max(2, width // 2 + 1))


def _is_footer(row: Row, width: int) -> bool:
    if _SUMMARY.fullmatch(row.first()):
        return True
    # A lone ID or number is rather what is left of a row in a file that was cut short.
    return width > 1 and _filled(row) == 1 and not _LONE_CELL.fullmatch(row.first())


def _fit(row: Row, width: int, name: str) -> Row:
    """The row with exactly `width` cells. Only empty cells at its end may be cut."""
    if row.width == width:
        return row
    if row.width > width and not any(row.cells()[width:]):
        return Row(row.line, BREAK.join(row.cells()[:width]), width)
    cause = "A cell may hold the separator" if row.width > width else "A cell may have been lost"
    raise DataError(
        f"Line {row.line} of {name} (it starts with {short(row.first()) or 'an empty cell'}) has "
        f"{counted(row.width, 'cell')}, and the header has {width:,}. {cause}: correct the line."
    )


def _check_header(names: list[str], line: int, name: str) -> None:
    # Numbers can be names, as of probes or wavelengths, but then they are whole or in order.
    cells = pa.array([cell.replace(",", ".") for cell in names], pa.large_string())
    values, words = parse_numbers(cells)
    values = values[np.isfinite(values)]
    steps = np.diff(values)
    in_order = len(values) > 2 and ((steps > 0).all() or (steps < 0).all())
    measured = (values != np.rint(values)).any() or (steps == 0).any()
    if len(values) > words.sum() and not in_order and (measured or not words.any()):
        raise DataError(
            f"Line {line} of {name} holds numbers where the header should be. "
            "Add a first line that names the columns."
        )
