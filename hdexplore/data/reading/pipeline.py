"""Reading: decode the files, choose and orient the main sheet, and join the others to it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from inspect import signature
from typing import Any, Literal, get_args

from hdexplore import work
from hdexplore.data.dataset import Dataset
from hdexplore.data.preparing.response import Family, Label, Ties
from hdexplore.data.reading.combining import best_join, combine, sheets_of
from hdexplore.data.reading.file import File, open_file, open_table
from hdexplore.data.reading.genotypes.filters import Filters
from hdexplore.data.reading.genotypes.joining import genotype_table
from hdexplore.data.reading.joining import join
from hdexplore.data.reading.orientation import find_orientation
from hdexplore.data.reading.oriented import from_columns, from_rows
from hdexplore.data.reading.roles import as_names
from hdexplore.data.reading.sheet import Orientation, Sheet
from hdexplore.data.reading.source import Source
from hdexplore.data.reading.table import Table
from hdexplore.data.responses import Responses
from hdexplore.data.wording import listing, short
from hdexplore.errors import DataError

_WIDEST_SAMPLE_SHEET = 200


def read_data(
    source: Source | Sequence[Source] | File,
    response: str | None = None,
    *,
    phenotypes: Source | File | None = None,
    covariate_file: Source | File | None = None,
    covariates: Iterable[str] = (),
    categorical: Iterable[str] | None = None,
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
    min_maf: float | None = None,
    min_call_rate: float | None = None,
    min_sample_call_rate: float | None = None,
    components: int | None = None,
    status: str | None = None,
    ties: Ties | None = None,
) -> Dataset:
    """Read a table of variables or genotypes, with the response. `notes` says what was done.

    Args:
        source: A text table, workbook, Parquet file, RDS or RData file or GEO series matrix,
            compressed or not: its path, or the file opened as binary. Or genotypes: a VCF, a
            .raw, or a PLINK set by its prefix, by any of its files or as a list of all three.
            Or a list of such genotypes for the same samples, as of each chromosome.
        response: The response's column. It may be left out if just one is called y, response,
            outcome, target, phenotype or trait, or if the phenotype file has only one.
        phenotypes: A file with a row for each sample, joined by ID. Its columns can be the
            response, covariates or groups, and never become variables.
        covariate_file: Another such file. Its columns are all covariates, unless `covariates`
            names some of them.
        covariates: Columns that every method adjusts for and never penalises. PC1-PC10 is a range.
        categorical: Further covariates, whose numbers are the codes of classes such as batches.
            By default these are the covariates that are named like a batch, a plate or a site.
        family: "gaussian" or "binomial", where the response's values leave a doubt.
        event: The class of the response, or of `status`, that is coded 1.
        reference: The class coded 0, leaving other classes out. By default all the rest.
        exclude: Columns to leave out. All others of `source`, except IDs, are the variables.
        groups: The column that says which samples belong together. By default those are rows with
            the same ID, or near copies of one another, or relatives by their genotypes. False
            for none.
        log_cpm: Turn raw counts into log2 counts per million.
        sheet: The sheet of a workbook, or the table of an R file, that has the variables. By
            default the one with the most numbers.
        orientation: "samples_in_rows" or "variables_in_rows". By default it is recognised.
        id_column: The column that names the rows, be they samples or variables.
        phenotype_sheet: The sheet with the phenotypes, in `phenotypes` or else in `source`.
        phenotype_id_column: The column of sample IDs among the phenotypes.
        min_maf: For genotypes, the least minor allele frequency of a variant. By default 0.01.
        min_call_rate: The least share of the samples in which a variant is called. By default 0.9.
        min_sample_call_rate: The least share of the variants that are called in a sample. By
            default 0.9, if there are 100 variants or more.
        components: How many principal components of the genotypes are covariates, from 0 to 32.
            By default as many as describe the population structure.
        status: The column that says who had the event, which makes the response a survival time.
        ties: "efron" (the default) or "breslow", for events at the same time.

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
        min_maf=min_maf,
        min_call_rate=min_call_rate,
        min_sample_call_rate=min_sample_call_rate,
    )
    return table.dataset(
        response,
        covariates=covariates,
        categorical=categorical,
        family=family,
        event=event,
        reference=reference,
        exclude=exclude,
        groups=groups,
        log_cpm=log_cpm,
        components=components,
        status=status,
        ties=ties,
    )


def read_responses(
    source: Source | Sequence[Source] | File, responses: Iterable[str], **keywords: Any
) -> Responses:
    """Read files once for several responses, as a mapping from each one's name to its data set.

    The `keywords` are those of `read_data`. No response is a variable or a covariate of another.
    """
    names = as_names(responses)
    reading = {
        key: keywords.pop(key) for key in signature(read_table).parameters if key in keywords
    }
    table = read_table(source, response=next(iter(names), None), **reading)
    return table.responses(names, **keywords)


def read_table(
    source: Source | Sequence[Source] | File,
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
    min_maf: float | None = None,
    min_call_rate: float | None = None,
    min_sample_call_rate: float | None = None,
) -> Table:
    """Read files up to the choice of roles. The keywords are those of `read_data`.

    `name` is what messages call `source`, and `response` only helps to find the orientation.
    """
    if orientation not in (None, *get_args(Orientation)):
        raise DataError(
            f"The orientation must be samples_in_rows or variables_in_rows, not {orientation}."
        )
    filters = Filters(min_maf, min_call_rate, min_sample_call_rate)
    file = open_file(source, name)
    if file.genotypes:
        if sheet or id_column or orientation == "variables_in_rows":
            raise DataError(f"{file.name} has no sheet, orientation or ID column to choose.")
        first, second = (None if f is None else open_table(f) for f in (phenotypes, covariate_file))
        with work.running():
            return genotype_table(
                file.name,
                file.genotypes,
                filters,
                first,
                second,
                phenotype_sheet,
                phenotype_id_column,
            )
    if filters != Filters():
        raise DataError(f"The filters are for genotype files, and {file.name} is a table.")
    title = file.usual_sheet if sheet is None else sheet
    stored = file.sheet(title)
    if len(stored.names) == 1:
        raise DataError(
            f"{stored.name} has only one column. Put commas, semicolons or tabs between columns."
        )
    traits = file if phenotypes is None else open_table(phenotypes)
    given = [] if phenotypes is None else sheets_of(traits)
    if phenotype_sheet is not None:
        given = [traits.sheet(phenotype_sheet)]
    adjusters = [] if covariate_file is None else sheets_of(open_table(covariate_file))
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
        joins.append(best_join(main, given, phenotype_id_column, aligned and traits is file))
    # A phenotype file takes the place of any sample sheet.
    for other in () if given else siblings:
        with suppress(DataError):
            joined = join(main, from_rows(other, phenotype_id_column), aligned=aligned)
            if 2 * joined.matched > len(main.cells.numbers):
                joins.append(replace(joined, asked=False))
    covariates = best_join(main, adjusters, None, False) if adjusters else None
    shown = title if len(file.sheets) > 1 else None
    return combine(file.name, shown, orientation, main, joins, covariates)


def _may_describe(other: Sheet, main: Sheet) -> bool:
    """Whether a sheet may be about the samples, and is not the same variables in another form."""
    same = len(set(other.names).intersection(main.names))
    return len(other.names) <= _WIDEST_SAMPLE_SHEET and (same <= 2 or 2 * same < len(main.names))
