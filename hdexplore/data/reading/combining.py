"""Joining the sheets about the samples to the main one, and making one table of them all."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from hdexplore.data.preparing.columns import Columns, distinct
from hdexplore.data.preparing.identifiers import Identifier
from hdexplore.data.reading.file import File
from hdexplore.data.reading.joining import Joined, join
from hdexplore.data.reading.oriented import Samples, from_columns, from_rows
from hdexplore.data.reading.sheet import Orientation, Sheet
from hdexplore.data.reading.table import Table
from hdexplore.data.wording import short
from hdexplore.errors import DataError


def sheets_of(file: File) -> list[Sheet]:
    """The sheets that may describe the samples."""
    tables = [sheet for sheet in file.tables.values() if sheet.orientation is None]
    return tables or [file.sheet(file.usual_sheet)]


def best_join(
    main: Samples,
    sheets: Sequence[Sheet],
    id_column: str | None,
    aligned: bool,
    by_rows: Callable[[Sheet, str | None], Samples] = from_rows,
) -> Joined:
    """Join the sheet that has the most of the samples. If none has any, the largest says why."""
    joins, errors = [], []
    for sheet in sheets:
        try:
            joins.append(join(main, by_rows(sheet, id_column), aligned=aligned))
        except DataError as error:
            errors.append((sheet.numbers.size, error))
    for sheet in () if joins or id_column else sheets:
        with suppress(DataError):
            if len(sheet.names) > 2 and (turned := join(main, from_columns(sheet))).key is not None:
                joins.append(turned)
    if not joins:
        raise max(errors, key=lambda item: item[0])[1]
    return max(joins, key=lambda joined: joined.matched)


def combine(
    name: str,
    sheet: str | None,
    orientation: Orientation,
    main: Samples,
    joins: list[Joined],
    covariates: Joined | None,
) -> Table:
    """Put the joined columns after the main ones. One that says the same again is left out."""
    cells, notes = main.cells, list(main.notes)
    joins = [*joins, covariates] if covariates else joins
    keys = [joined.key for joined in joins if joined.key is not None]
    subjects = [*keys, *list(main.identifiers)[: main.chosen]]
    identifiers = {}
    for j in [*(j for j in keys if j not in main.identifiers), *main.identifiers]:
        labels = main.identifiers[j] if j in main.identifiers else cells.labels(j)
        found = Identifier.of(cells.names[j], labels)
        identifiers[j] = replace(found, names_subjects=True) if j in subjects else found

    added, file_covariates = cells.take([]), list[str]()
    for joined in joins:
        other = joined.samples
        notes += other.notes
        for k, heading in enumerate(other.cells.names):
            column, ids = other.cells.take([k]), other.identifiers.get(k)
            if joined is covariates and ids is None:
                file_covariates.append(heading)
            twin = _find(heading, cells, added)
            if twin is not None and _agree(twin, column):
                continue
            if twin is not None and joined.asked and ids is None:
                raise DataError(
                    f"{other.name} has a column {short(heading)}, and another file or sheet has "
                    "one of that name with other values. Rename or remove one of them."
                )
            taken = cells.names + added.names
            unique = heading if twin is None else distinct((*taken, heading))[0][-1]
            if ids is not None:
                identifiers[len(taken)] = replace(Identifier.of(heading, ids), name=unique)
            added = Columns.side_by_side([added, replace(column, names=(unique,))])
    choices = sheet, orientation, main.id_column
    return Table(name, tuple(notes), *choices, tuple(file_covariates), cells, added, identifiers)


def _find(heading: str, *tables: Columns) -> Columns | None:
    found = (table.take([table.names.index(heading)]) for table in tables if heading in table.names)
    return next(found, None)


def _agree(first: Columns, second: Columns) -> bool:
    """Whether the second column has nothing that the first does not have too."""
    return bool(np.all((first.labels(0) == second.labels(0)) | second.missing()[:, 0]))
