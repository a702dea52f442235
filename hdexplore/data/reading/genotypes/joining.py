"""From decoded genotypes and the files about their samples to a table."""

from dataclasses import replace
from functools import partial

import numpy as np

from hdexplore import limits
from hdexplore.data.preparing.cells import folded
from hdexplore.data.preparing.columns import Columns
from hdexplore.data.reading.combining import best_join, combine, sheets_of
from hdexplore.data.reading.file import File
from hdexplore.data.reading.genotypes.filters import Filters, apply_filters
from hdexplore.data.reading.genotypes.people import People
from hdexplore.data.reading.genotypes.phenotypes import (
    has_plink_ids,
    samples_of,
    without_codes,
    without_header,
)
from hdexplore.data.reading.genotypes.stored import Stored
from hdexplore.data.reading.genotypes.table import GenotypeTable
from hdexplore.data.reading.joining import Joined
from hdexplore.data.reading.oriented import Samples
from hdexplore.errors import DataError


def genotype_table(
    name: str,
    stored: Stored,
    filters: Filters,
    phenotypes: File | None,
    covariates: File | None,
    sheet: str | None,
    id_column: str | None,
) -> GenotypeTable:
    """`sheet` and `id_column` are those of the phenotypes."""
    people = stored.people
    main, plink = _own_columns(people), set[str]()

    def join(file: File, prefix: str, title: str | None, key: str | None) -> Joined:
        bare = file.grid and without_header(file.grid, file.name, people, prefix)
        sheets = [bare] if bare else sheets_of(file) if title is None else [file.sheet(title)]
        joined = best_join(main, sheets, key, False, partial(samples_of, people))
        if joined.matched < min(limits.MIN_SAMPLES, len(people)):
            raise DataError(" ".join(["Too few sample IDs match.", *joined.samples.notes]))
        plink.update(*(found.names for found in sheets if has_plink_ids(found)))
        return joined

    joins = [join(phenotypes, "PHENO", sheet, id_column)] if phenotypes else []
    adjusters = join(covariates, "COVAR", None, None) if covariates else None

    # A column of the user's own files takes the place of the one that came with the genotypes.
    theirs = {folded(n) for j in (*joins, adjusters) if j for n in j.samples.cells.names}
    names = main.cells.names
    replaced = [j for j in range(len(main.identifiers), len(names)) if folded(names[j]) in theirs]
    panel, filtered = apply_filters(stored, filters)
    main = replace(main, cells=main.cells.without(replaced), notes=(*stored.notes, *filtered))
    table = combine(name, None, "samples_in_rows", main, joins, adjusters)
    coded = frozenset(plink.union(main.cells.names))
    return GenotypeTable(**vars(table), panel=panel, _plink_columns=coded)


def _own_columns(people: People) -> Samples:
    """The IDs, and whatever sex and phenotypes the genotype files hold."""
    ids = [people.ids] if people.families is None else [people.ids, people.families]
    identifiers = dict(enumerate(ids))
    parts = [
        Columns(("IID", "FID")[: len(ids)], np.full((len(people), len(ids)), np.nan), identifiers)
    ]
    traits = (people.traits.take([j]) for j in range(len(people.traits.names)))
    columns = (Columns(("SEX",), people.sex[:, None]), *traits)
    parts += [c for c in columns if _says_anything(without_codes(c, plink=True))]
    return Samples(people.name, Columns.side_by_side(parts), identifiers, (), True, "IID")


def _says_anything(column: Columns) -> bool:
    return bool(column.text) or bool(np.nan_to_num(column.numbers).any())
