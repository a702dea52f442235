"""Reading: decode the files, choose and orient the main sheet, and join the others to it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from hdexplore.data.columns import Columns, distinct
from hdexplore.data.dataset import Dataset
from hdexplore.data.identifiers import Identifier
from hdexplore.data.reading.file import File, open_file
from hdexplore.data.reading.joining import Joined, join
from hdexplore.data.reading.orientation import find_orientation
from hdexplore.data.reading.oriented import Samples, from_columns, from_rows
from hdexplore.data.reading.sheet import Orientation, Sheet
from hdexplore.data.reading.source import Source
from hdexplore.data.reading.table import Table
from hdexplore.data.response import Family, Label
from hdexplore.data.wording import listing, short
from hdexplore.errors import DataError

_WIDEST_SAMPLE_SHEET = 200


def read_data(
    source: Source | File,
    response: str | None = None,
    *,
    phenotypes: Source | File | None = None,
    covariate_file: Source | File | None = None,
    covariates: Iterable[str] = (),
    family: Family | None = None,
    event: Label | None = None,
    reference: Label | None = None,
    exclude: Iterable[str] = (),
    groups: str | Literal[False] | None = None,
    log_cpm: bool = False,
    sheet: str | None = None,
    orientation: Orientation | None = None,
    id_column: str | None = None,
    phenotype_sheet: str | None = None,
    phenotype_id_column: str | None = None,
) -> Dataset:
    """Read a table of variables, with its response. `notes` says what was done to it.

    Args:
        source: A text table, workbook, Parquet file, RDS or RData file or GEO series matrix,
            compressed or not: its path, or the file opened as binary.
        response: The response's column. It may be left out if just one is called y, response,
            outcome, target, phenotype or trait, or if the phenotype file has only one.
        phenotypes: A file with a row for each sample, joined by ID. Its columns can be the
            response, covariates or groups, and never become variables.
        covariate_file: Another such file. Its columns are all covariates, unless `covariates`
            names some of them.
        covariates: Columns that every method adjusts for and never penalises.
        family: "gaussian" or "binomial", where the response's values leave a doubt.
        event: The class of the response that is coded 1.
        reference: The class coded 0, leaving other classes out. By default all the rest.
        exclude: Columns to leave out. All others of `source`, except IDs, are the variables.
        groups: The column that says which samples belong together. By default those are rows with
            the same ID, or near copies of one another. False for none.
        log_cpm: Turn raw counts into log2 counts per million.
        sheet: The sheet of a workbook, or the table of an R file, that has the variables. By
            default the one with the most numbers.
        orientation: "samples_in_rows" or "variables_in_rows". By default it is recognised.
        id_column: The column that names the rows, be they samples or variables.
        phenotype_sheet: The sheet with the phenotypes, in `phenotypes` or else in `source`.
        phenotype_id_column: The column of sample IDs among the phenotypes.

    Raises:
        DataError: The files cannot be read or analysed. The message names the cause.
    """
    table = read_table(
        source,
        phenotypes=phenotypes,
        covariate_file=covariate_file,
        sheet=sheet,
        orientation=orientation,
        id_column=id_column,
        phenotype_sheet=phenotype_sheet,
        phenotype_id_column=phenotype_id_column,
        response=response,
    )
    return table.dataset(
        response,
        covariates=covariates,
        family=family,
        event=event,
        reference=reference,
        exclude=exclude,
        groups=groups,
        log_cpm=log_cpm,
    )


def read_table(
    source: Source | File,
    name: str | None = None,
    *,
    phenotypes: Source | File | None = None,
    covariate_file: Source | File | None = None,
    sheet: str | None = None,
    orientation: Orientation | None = None,
    id_column: str | None = None,
    phenotype_sheet: str | None = None,
    phenotype_id_column: str | None = None,
    response: str | None = None,
) -> Table:
    """Read files up to the choice of roles. The keywords are those of `read_data`.

    `name` is what messages call `source`, and `response` only helps to find the orientation.
    """
    if orientation not in (None, *get_args(Orientation)):
        raise DataError(
            f"The orientation must be samples_in_rows or variables_in_rows, not {orientation}."
        )
    file = open_file(source, name)
    title = file.usual_sheet if sheet is None else sheet
    stored = file.sheet(title)
    if len(stored.names) == 1:
        raise DataError(
            f"{stored.name} has only one column. Put commas, semicolons or tabs between columns."
        )
    traits = file if phenotypes is None else open_file(phenotypes)
    given = [] if phenotypes is None else _sheets_of(traits)
    if phenotype_sheet is not None:
        given = [traits.sheet(phenotype_sheet)]
    adjusters = [] if covariate_file is None else _sheets_of(open_file(covariate_file))
    siblings = [
        other
        for other in file.tables.values()
        if other is not stored and other not in given and _may_describe(other, stored)
    ]

    aligned = file.kind == "r"
    orientation = orientation or find_orientation(
        stored, response, [*given, *adjusters], siblings, aligned=aligned
    )
    main = (from_rows if orientation == "samples_in_rows" else from_columns)(stored, id_column)
    if len(file.sheets) > 1:
        rest = listing(other for other in file.sheets if other != title)
        note = f"The variables are those of sheet {short(title)}. {file.name} also has {rest}."
        main = replace(main, notes=(note, *main.notes))

    joins = []
    if given:
        joins.append(_best_join(main, given, phenotype_id_column, aligned and traits is file))
    # A phenotype file takes the place of any sample sheet.
    for other in () if given else siblings:
        with suppress(DataError):
            joined = join(main, from_rows(other, phenotype_id_column), aligned=aligned)
            if 2 * joined.matched > len(main.cells.numbers):
                joins.append(replace(joined, asked=False))
    covariates = _best_join(main, adjusters, None, False) if adjusters else None
    shown = title if len(file.sheets) > 1 else None
    return _combine(file.name, shown, orientation, main, joins, covariates)


def _sheets_of(file: File) -> list[Sheet]:
    """The sheets that may describe the samples."""
    tables = [sheet for sheet in file.tables.values() if sheet.orientation is None]
    return tables or [file.sheet(file.usual_sheet)]


def _may_describe(other: Sheet, main: Sheet) -> bool:
    """Whether a sheet may be about the samples, and is not the same variables in another form."""
    same = len(set(other.names).intersection(main.names))
    return len(other.names) <= _WIDEST_SAMPLE_SHEET and (same <= 2 or 2 * same < len(main.names))


def _best_join(
    main: Samples, sheets: Sequence[Sheet], id_column: str | None, aligned: bool
) -> Joined:
    """Join the sheet that has the most of the samples. If none has any, the largest says why."""
    joins, errors = [], []
    for sheet in sheets:
        try:
            joins.append(join(main, from_rows(sheet, id_column), aligned=aligned))
        except DataError as error:
            errors.append((sheet.numbers.size, error))
    for sheet in () if joins or id_column else sheets:
        with suppress(DataError):
            if len(sheet.names) > 2 and (turned := join(main, from_columns(sheet))).key is not None:
                joins.append(turned)
    if not joins:
        raise max(errors, key=lambda item: item[0])[1]
    return max(joins, key=lambda joined: joined.matched)


def _combine(
    name: str,
    sheet: str | None,
    orientation: Orientation,
    main: Samples,
    joins: list[Joined],
    covariates: Joined | None,
) -> Table:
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
