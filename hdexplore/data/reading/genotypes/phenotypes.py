"""Phenotype and covariate files as PLINK has them: with FID and IID, and perhaps with no header."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hdexplore.arrays import Flags
from hdexplore.data.preparing.cells import Labels, parse_labels
from hdexplore.data.preparing.columns import Columns, numbered
from hdexplore.data.reading.genotypes.people import People, as_frame, sample_list
from hdexplore.data.reading.grid import Grid
from hdexplore.data.reading.oriented import Samples, from_rows
from hdexplore.data.reading.sheet import Sheet

_MISSING = -9
_MISSING_LABELS = ("-9", "NONE")
_SAMPLED_ROWS, _TITLE_ROWS = 200, 10


def without_header(grid: Grid, name: str, people: People, prefix: str) -> Sheet | None:
    """The sheet of a text file whose first line is already a sample's, or else None."""
    if name.lower().endswith((".fam", ".psam")):
        frame = sample_list(grid, name)
        return Sheet.of(frame.drop(columns=["PAT", "MAT", "SID"], errors="ignore"), name)
    if not len(grid) or len(first := grid.row(0)) < 2 or first[0].startswith("#"):
        return None
    top = (cell for i in range(min(len(grid), _TITLE_ROWS)) for cell in grid.row(i)[:2])
    if {"FID", "IID"}.intersection(cell.upper().removeprefix("#") for cell in top):
        return None
    known = set(people.individuals)
    worded = Columns.of(pd.DataFrame([first[2:] or first[1:]]), name).text
    if worded and not known.intersection(first[:2]):
        return None
    rows = [grid.row(i) for i in range(min(len(grid), _SAMPLED_ROWS)) if grid.widths[i] > 1]
    leading, second = (len(known.intersection(row[k] for row in rows)) for k in (0, 1))
    ids = ["FID", "IID"] if len(first) > 2 and second >= leading else ["IID"]
    headings = [*ids, *numbered(prefix, len(first) - len(ids))]
    note = f"{name} has no header, so its columns are called {', '.join(headings[:4])}"
    sheet = Sheet.of(as_frame(grid, headings, name), name)
    return replace(sheet, notes=(note + (" and so on." if len(headings) > 4 else "."),))


def has_plink_ids(sheet: Sheet) -> bool:
    """Whether a sheet names its samples as PLINK does, and so follows its other conventions."""
    return _place(sheet, "IID") is not None


def samples_of(people: People, sheet: Sheet, id_column: str | None) -> Samples:
    """The rows of a sheet, with FID and IID turned into the IDs that `people` go by."""
    fid, iid = _place(sheet, "FID"), _place(sheet, "IID")
    if iid is None or id_column not in (None, sheet.names[iid]):
        return from_rows(sheet, id_column)
    other = from_rows(sheet, sheet.headings()[iid])
    if fid is None:
        return other
    key = next(iter(other.identifiers))
    families, individuals = sheet.labels([fid, iid])
    names = other.cells.names
    identifiers = {**other.identifiers, key: _known_as(people, families, individuals)}
    identifiers |= {j: families for j, name in enumerate(names) if name == sheet.names[fid]}
    spare = sheet.names[fid] if people.families is not None else None
    kept = [j for j, name in enumerate(names) if name != spare]
    identifiers = {kept.index(j): labels for j, labels in identifiers.items() if j in kept}
    return replace(other, cells=other.cells.take(kept), identifiers=identifiers)


def _known_as(people: People, families: Labels, individuals: Labels) -> Labels:
    """FID and IID together where they are found, even as FID_IID in a VCF, and else the IID."""
    ids, both = people.ids, families + "_" + individuals
    known = dict(zip(ids, ids, strict=True))
    if people.families is not None:
        known |= zip(people.families + "_" + people.individuals, ids, strict=True)
    found = [known.get(pair) for pair in both]
    taken = set(found)
    return parse_labels(
        label or (pair if iid in taken else iid)
        for label, pair, iid in zip(found, both, individuals, strict=True)
    )


def _place(sheet: Sheet, heading: str) -> int | None:
    names = [name.upper().removeprefix("#") for name in sheet.names]
    return names.index(heading) if heading in names else None


def without_codes(column: Columns, *, plink: bool) -> Columns:
    """One column with PLINK's codes for a missing value emptied.

    In a file that is not in `plink`'s form, -9 stays a number if -8 or -10 is there too.
    """
    numbers = column.numbers[:, 0]
    missing = numbers == _MISSING
    if not plink and np.isin(numbers, (_MISSING - 1, _MISSING + 1)).any():
        return column
    if column.names[0].lower() == "sex":
        missing |= unknown_status(column) | (bool(column.text) & (numbers == 0))
    if column.text and plink:
        missing |= np.isin(column.text[0], _MISSING_LABELS)
    return emptied(column, missing)


def unknown_status(column: Columns) -> Flags:
    """The zeros in a column of 1 for a control and 2 for a case."""
    numbers = column.numbers[:, 0]
    values = set(np.unique(numbers[~np.isnan(numbers)]).tolist()) - {_MISSING}
    return np.asarray((numbers == 0) & (2 in values and values <= {0, 1, 2} and not column.text))


def emptied(column: Columns, missing: Flags) -> Columns:
    """One column without some of its cells."""
    numbers = np.where(missing[:, None], np.nan, column.numbers)
    text = {j: np.where(missing, "", labels) for j, labels in column.text.items()}
    worded = {
        j: cells for j, cells in text.items() if (np.isnan(numbers[:, j]) & (cells != "")).any()
    }
    return Columns(column.names, numbers, worded)
