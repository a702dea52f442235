"""Where the table lies among the rows: its header, its body, and what stands around them."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from hdexplore import limits
from hdexplore.arrays import Flags, Floats
from hdexplore.data.preparing.cells import parse_numbers
from hdexplore.data.preparing.identifiers import SAMPLE_NAME, VARIABLE_KIND
from hdexplore.data.reading.grid import Grid
from hdexplore.data.wording import counted, left_out, short
from hdexplore.errors import DataError

SUMMARY = re.compile(r"(?i)((grand |sub)?totals?|sums?|means?|averages?|median|sd|stdev):?")
_LONE_CELL = re.compile(r"[\w.+-]*\d[\w.+-]*")
_NUMBER = re.compile(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?")
_MOST_TITLE_ROWS = 100
_SAMPLED_COLUMNS = 50
_NARROW = 4


@dataclass(frozen=True)
class Layout:
    """A name for each column ("" if it has none), and rows of at least that many cells."""

    names: tuple[str, ...]
    body: Grid
    notes: list[str]


def find_table(grid: Grid, name: str) -> Layout:
    """Find the header and the body, or say why the rows are not a table."""
    if not len(grid):
        raise DataError(f"{name} is empty.")
    hashed = grid.buffer[grid.rows[:, 1]] == ord("#")
    widths, counts = np.unique(grid.widths[~hashed], return_counts=True)
    width = int(widths[np.lexsort((widths, counts, widths > 1))[-1]]) if len(widths) else 1
    remarks = hashed & (grid.widths != width)

    start, stop = _find_header(grid, remarks, width), len(grid)
    if start + 2 < stop and _groups_headings(grid.row(start), grid.row(start + 1)):
        start += 1
    names = grid.row(start)
    while stop > start + 1 and _is_footer(grid.row(stop - 1), sum(map(bool, names))):
        stop -= 1
    inside = ~remarks & ~_copies_of(grid, start)
    inside[:start] = inside[stop:] = False
    if start + 2 < stop and _gives_units(grid.row(start + 1), grid.row(start + 2)):
        inside[start + 1] = False
    body = grid[inside]
    if not len(body):
        raise DataError(f"{name} has a header but no rows of data.")

    names[0] = names[0].removeprefix("# ")
    while len(names) > width and not names[-1]:
        names.pop()
    if len(names) == width - 1:
        # Either every row ends in a separator, or R has left the row names without a heading.
        names.insert(0 if any(map(str.strip, _last_cells(body, width))) else width, "")
    _check_header(names, grid.line(start), name)
    _check_widths(body, len(names), name)
    around = (i for i in np.flatnonzero(~inside).tolist() if i != start)
    skipped = (
        f"line {grid.line(i)} ({short(next(filter(None, grid.row(i)), ''))})" for i in around
    )
    return Layout(tuple(names), body, left_out(skipped, "line", "of titles, notes or totals"))


def ends_in_summary(numbers: Floats) -> bool:
    """Whether the last row holds the sums or the means of the others, under whatever name."""
    sample = numbers[:, :_SAMPLED_COLUMNS]
    if len(sample) <= limits.MIN_SAMPLES:
        return False
    above, last = sample[:-1], sample[-1]
    with np.errstate(all="ignore"):
        sums = above.sum(axis=0)
        gaps = np.abs([last - sums, last - sums / len(above)])
        near = gaps < 0.01 * np.abs(last) + 0.006
        if near.sum(axis=1).max() < 3:
            return False
        spread = above.std(axis=0)
    matches = (near & (gaps < 0.01 * spread)).sum(axis=1)
    return bool(matches.max() >= max(3, 0.7 * (spread > 0).sum()))


def _find_header(grid: Grid, remarks: Flags, width: int) -> int:
    """The first row that is about as full as the table, unless a plainer header follows it."""
    top = np.flatnonzero(~remarks[:_MOST_TITLE_ROWS]).tolist()
    # Cells beside the table widen every row of a sheet, so the middle row sets the standard.
    middle = grid.row(len(grid) // 2)
    used = max((j for j, cell in enumerate(middle, 1) if cell), default=1)
    span = min(width, max(used, _NARROW))
    least = min(span - 1, max(2, span // 2 + 1))
    start = next((i for i in top if _filled(grid.row(i)) >= least), 0)
    cells = grid.row(start)
    if _names_ids(cells[0]) or (width > _NARROW and (not cells[0] or len(cells) == width - 1)):
        return start
    if width <= _NARROW and (named := [i for i in top if _names_ids(grid.row(i)[0])]):
        return named[0] if _filled(grid.row(named[0])) == width else start
    for i in top if _filled(cells) < span else ():
        later = grid.row(i)
        worded = i == start + 1 and cells[0] and not re.search(r"\d", "".join(later))
        plain = worded or _names_ids(later[0])
        if i > start and plain and _filled(later) > _filled(cells):
            return i
    return start


def _groups_headings(upper: list[str], lower: list[str]) -> bool:
    """Whether a row only sorts the headings under it into a few groups."""
    if len(upper) != len(lower) or 2 * len(set(upper)) > len(set(lower)):
        return False
    return len(set(lower)) == len(lower) and not _count_numbers(lower)


def _gives_units(cells: list[str], below: list[str]) -> bool:
    """Whether the row under the header has no name, and words where the next has numbers."""
    if cells[0].lower() not in ("", "unit", "units") or _count_numbers(cells):
        return False
    return 2 * _count_numbers(below) > len(below)


def _count_numbers(cells: list[str]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)


def _names_ids(heading: str) -> bool:
    return bool(SAMPLE_NAME.fullmatch(heading) or VARIABLE_KIND.fullmatch(heading))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _copies_of(grid: Grid, header: int) -> Flags:
    lengths = grid.rows[:, 2] - grid.rows[:, 1]
    starts = grid.buffer[grid.rows[:, 1]]
    alike: Flags = (lengths == lengths[header]) & (starts == starts[header])
    text = grid.text(header)
    alike[alike] = [grid.text(i) == text for i in np.flatnonzero(alike).tolist()]
    return alike


def _last_cells(body: Grid, width: int) -> list[str]:
    top = body[:_MOST_TITLE_ROWS].columns([width - 1])[0]
    return top if any(map(str.strip, top)) else body.columns([width - 1])[0]


def _is_footer(cells: list[str], width: int) -> bool:
    filled = [cell for cell in cells if cell]
    if SUMMARY.fullmatch(cells[0]):
        return True
    # A lone ID or number is rather what is left of a row in a file that was cut short.
    few = len(filled) < min(width, 3 if width > _NARROW else 2)
    return few and not any(map(_LONE_CELL.fullmatch, filled[:1]))


def _check_widths(body: Grid, width: int, name: str) -> None:
    """Only empty cells at the end of a row may be beyond the header."""
    for i in np.flatnonzero(body.widths != width).tolist():
        cells = body.row(i)
        if len(cells) < width or any(cells[width:]):
            lost = len(cells) < width
            raise DataError(
                f"Line {body.line(i)} of {name} (it starts with "
                f"{short(cells[0]) or 'an empty cell'}) has {counted(len(cells), 'cell')}, and the "
                f"header has {width:,}. A cell may "
                f"{'have been lost' if lost else 'hold the separator'}: correct the line."
            )


def _check_header(names: list[str], line: int, name: str) -> None:
    # Numbers can be names, as of probes or wavelengths, but then they are whole or in order.
    cells = pa.array([cell.replace(",", ".") for cell in names], pa.large_string())
    values, words = parse_numbers(cells)
    values = values[np.isfinite(values)]
    later, earlier = values[1:], values[:-1]
    in_order = len(values) > 2 and ((later > earlier).all() or (later < earlier).all())
    measured = (values != np.rint(values)).any() or (later == earlier).any()
    many = len(values) > words.sum() - measured
    if many and not in_order and (measured or (names[0] and not words.any())):
        raise DataError(
            f"Line {line} of {name} holds numbers where the header should be. "
            "Add a first line that names the columns."
        )
