"""Joining a table about the samples, such as their phenotypes, to the table of variables."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import compress, product

import numpy as np

from hdexplore.arrays import Ints
from hdexplore.data.preparing.cells import Labels, folded
from hdexplore.data.preparing.columns import Columns
from hdexplore.data.preparing.identifiers import is_row_number
from hdexplore.data.reading.matching import Match, match_ids
from hdexplore.data.reading.oriented import Samples
from hdexplore.data.wording import counted, left_out, listing, short
from hdexplore.errors import DataError

_MOST_KEYS = 6


@dataclass(frozen=True, eq=False)
class Joined:
    """The other table's columns in the order of the main one's rows, without its ID column."""

    samples: Samples
    key: int | None
    """The main table's column that was matched, or None if the rows were paired by position."""
    matched: int
    asked: bool = True
    """Whether the user named the table, or it was found beside the main one."""


def join(main: Samples, other: Samples, *, aligned: bool = False) -> Joined:
    """Join by ID. Rows are paired by position only if neither has IDs, or they are `aligned`.

    Objects saved together in R are aligned, so that a vector needs no names of its own.
    """
    ours, theirs = _keys(main, other), _keys(other, main)
    matches = {
        (j, k): match
        for j, k in product(ours, theirs)
        if _is_credible(main, j, other, k, match := match_ids(ours[j], theirs[k]))
    }
    if not matches:
        return _by_position(main, other, aligned)

    def merit(pair: tuple[int, int]) -> tuple[int, int]:
        found = matches[pair].theirs
        return sum(label in found for label in ours[pair[0]]), len(found)

    j, k = max(matches, key=merit)
    match = matches[j, k]
    rows = _rows(other, theirs[k], [match.theirs.get(label) for label in ours[j]])
    for pair, rival in matches.items():
        if merit(pair) == merit((j, k)) and (pair[0] == j) != (pair[1] == k):
            wanted = [rival.theirs.get(label) for label in ours[pair[0]]]
            if (_rows(other, theirs[pair[1]], wanted) != rows).any():
                table, both = (other, (k, pair[1])) if pair[0] == j else (main, (j, pair[0]))
                raise DataError(
                    f"Both {listing(table.cells.names[c] for c in both)} of {table.name} hold the "
                    "sample IDs, in different orders. Choose the ID column."
                )
    if match.ambiguous:
        raise DataError(
            f"The IDs {listing(match.ambiguous)} differ only in spelling, so it is unclear which "
            f"sample of {other.name} is which of {main.name}. Spell them alike in both."
        )
    paired = set(match.theirs.values())
    absent = list(compress(ours[j], rows < 0))
    notes = [
        f"{other.name} was joined by the IDs under {short(other.cells.names[k])}. It has "
        f"{len(rows) - len(absent):,} of the {len(rows):,} samples"
        + (f", but not {listing(label or '(no ID)' for label in absent)}." if absent else "."),
        *match.describe(),
        *left_out(
            dict.fromkeys(label for label in theirs[k] if label and label not in paired),
            "sample",
            f"of {other.name} with no measurements",
        ),
    ]
    return Joined(_reordered(other, rows, k, notes), j, len(rows) - len(absent))


def _keys(table: Samples, other: Samples) -> dict[int, Labels]:
    """The columns that may hold the sample IDs, the likeliest first."""
    keys, cells = dict(table.identifiers), table.cells
    if table.chosen:
        return dict([next(iter(keys.items()))])
    shared = {folded(other.cells.names[k]) for k in (0, *other.identifiers)}
    alike = [j for j, name in enumerate(cells.names[:_MOST_KEYS]) if folded(name) in shared]
    for j in (*alike, 0, *sorted(cells.text)[: 10 * _MOST_KEYS]):
        numbers = cells.numbers[:, j]
        if j not in keys and (j in cells.text or not (numbers > np.floor(numbers)).any()):
            labels = cells.labels(j)
            if 2 * len(set(labels)) > len(labels):
                keys[j] = labels
    return dict(list(keys.items())[:_MOST_KEYS])


def _counts_rows(table: Samples, j: int) -> bool:
    return not table.chosen and is_row_number(table.cells.names[j], table.cells.numbers[:, j])


def _is_credible(main: Samples, j: int, other: Samples, k: int, match: Match) -> bool:
    """Row numbers and whole-numbered variables overlap with anything, and so must match fully."""
    sizes = len(main.cells.numbers), len(other.cells.numbers)
    if _counts_rows(main, j) or _counts_rows(other, k):
        # They can stand in for the IDs only of a table that has no others.
        best = all(_counts_rows(t, c) != _has_ids(t) for t, c in ((main, j), (other, k)))
        return best and len(match.theirs) == max(sizes)
    if all(c in t.identifiers or c in t.cells.text for t, c in ((main, j), (other, k))):
        return bool(match.theirs or match.ambiguous)
    return len(match.theirs) >= 0.9 * min(sizes)


def _has_ids(table: Samples) -> bool:
    return not all(_counts_rows(table, j) for j in table.identifiers)


def _by_position(main: Samples, other: Samples, aligned: bool) -> Joined:
    n, theirs = len(main.cells.numbers), len(other.cells.numbers)
    if _has_ids(main) + _has_ids(other) > aligned:
        raise DataError(
            f"No sample ID of {other.name} is in {main.name}. {_examples(main)}, and "
            f"{_examples(other)}. Use the same IDs in both, or choose the ID columns or the "
            "orientation."
        )
    if n != theirs:
        raise DataError(
            f"{main.name} has {counted(n, 'sample')} and {other.name} has {theirs:,}, with no IDs "
            "to pair them by. Add a column of sample IDs to both."
        )
    note = f"{other.name} was joined row by row, as there are no IDs to pair the samples by."
    return Joined(_reordered(other, np.arange(n), None, [note]), None, n)


def _examples(table: Samples) -> str:
    for j, labels in table.identifiers.items():
        if not _counts_rows(table, j):
            return f"{table.name} has {listing(labels, 3)} under {short(table.cells.names[j])}"
    return f"{table.name} has no column of IDs"


def _rows(other: Samples, ids: Labels, wanted: list[str | None]) -> Ints:
    """The row with each ID, or -1. An ID may repeat only in rows that say the same."""
    places = defaultdict(list)
    for i, label in enumerate(ids):
        places[label].append(i)
    cells = other.cells
    for label in filter(None, wanted):
        first, *repeats = places[label]
        for i in repeats:
            same = np.array_equal(cells.numbers[i], cells.numbers[first], equal_nan=True)
            if not same or any(text[i] != text[first] for text in cells.text.values()):
                raise DataError(
                    f"The ID {short(label)} appears {len(repeats) + 1} times in {other.name} with "
                    "different values. Keep one row for it, or give each sample its own ID."
                )
    return np.array([places[label][0] if label else -1 for label in wanted], np.int64)


def _reordered(other: Samples, rows: Ints, key: int | None, notes: list[str]) -> Samples:
    cells, found = other.cells, rows >= 0
    kept = [j for j in range(len(cells.names)) if j != key]
    moved = Columns(
        cells.names,
        np.where(found[:, None], cells.numbers[rows], np.nan),
        {j: np.where(found, labels[rows], "") for j, labels in cells.text.items()},
    )
    identifiers = {
        kept.index(j): np.where(found, labels[rows], "")
        for j, labels in other.identifiers.items()
        if j != key
    }
    return Samples(other.name, moved.take(kept), identifiers, (*other.notes, *notes))
