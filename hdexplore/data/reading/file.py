"""A file of any format as the sheets or the genotypes that it holds."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import compress
from typing import cast

import numpy as np
import pandas as pd

from hdexplore import work
from hdexplore.data.reading.genotypes.fileset import find_filesets
from hdexplore.data.reading.genotypes.plink import read_bed, read_pgen
from hdexplore.data.reading.genotypes.raw import read_raw
from hdexplore.data.reading.genotypes.stored import Stored
from hdexplore.data.reading.genotypes.vcf import read_vcf
from hdexplore.data.reading.geo import is_series_matrix, read_series_matrix
from hdexplore.data.reading.grid import Grid, split_rows
from hdexplore.data.reading.parquet import read_parquet
from hdexplore.data.reading.parsing import parse_grid
from hdexplore.data.reading.rfile import read_r
from hdexplore.data.reading.sheet import Sheet
from hdexplore.data.reading.source import Kind, Source, as_utf8, name_of, read_bytes
from hdexplore.data.reading.workbook import read_workbook
from hdexplore.data.wording import listing, short
from hdexplore.errors import DataError

_SAMPLED_ROWS = _MOST_CHOICES = 50
_READERS = {"bed": read_bed, "pgen": read_pgen, "raw": read_raw, "vcf": read_vcf}


@dataclass(frozen=True, eq=False, repr=False)
class File:
    """A decoded file. Its sheets are those of a workbook, or the tables in an R or GEO file."""

    name: str
    kind: Kind
    usual_sheet: str
    """The sheet that holds the most numbers."""
    _sheets: Mapping[str, Sheet | str]
    """Each sheet, or why it is no table."""
    grid: Grid | None = None
    """The rows of a text file, for a reader who knows that they have no header."""
    genotypes: Stored | None = None
    """What genotype files hold, in the place of any sheet."""

    @property
    def sheets(self) -> tuple[str, ...]:
        """The titles of the sheets."""
        return tuple(self._sheets)

    @property
    def tables(self) -> dict[str, Sheet]:
        """The sheets that hold a table."""
        return {title: sheet for title, sheet in self._sheets.items() if isinstance(sheet, Sheet)}

    def sheet(self, title: str) -> Sheet:
        """The table on one sheet."""
        if title not in self._sheets:
            known = f" Its sheets are {listing(self.sheets, 10)}." if any(self.sheets) else ""
            raise DataError(f"{self.name} has no sheet {short(str(title))}.{known}")
        found = self._sheets[title]
        if isinstance(found, str):
            raise DataError(found)
        return found

    def id_choices(self, title: str) -> tuple[str, ...]:
        """The columns of a sheet that could name its rows: those with no fractions in them."""
        if (sheet := self.tables.get(title)) is None:
            return ()
        top = sheet.numbers[:_SAMPLED_ROWS]
        whole = np.asarray(~(top > np.floor(top)).any(axis=0))
        whole[_MOST_CHOICES:] &= sheet.words[0, _MOST_CHOICES:]
        return tuple(compress(sheet.headings(), whole))[: 2 * _MOST_CHOICES]

    def __repr__(self) -> str:
        return f"File {self.name}"


def open_file(source: Source | Sequence[Source] | File, name: str | None = None) -> File:
    """Decode a path or a binary file called `name`. Its content, not its name, shows its format.

    A PLINK set is given by the path of any of its files, by their prefix, or as a list of them all.
    A list of several sets of genotypes is read as one.
    """
    if isinstance(source, File):
        return source
    sources = source if isinstance(source, list | tuple) else [cast(Source, source)]
    if not (sets := find_filesets(sources, name)):
        return open_table(sources[0], name)
    name = sets[0].calls.name
    if len(sets) > 1:
        name = f"{name} to {sets[-1].calls.name}"
    with _in_memory(name), work.running():
        stored = Stored.of(_READERS[files.format](files) for files in sets)
    return File(name, "genotypes", "", {}, genotypes=stored)


def open_table(source: Source | File, name: str | None = None) -> File:
    """Decode a file that is not to be taken for genotypes, as even a .fam can hold phenotypes."""
    if isinstance(source, File):
        return source
    name = name or name_of(source)
    with _in_memory(name):
        content, kind = read_bytes(source, name)
        parts = dict(_decode(content, kind, name))
        del content
        if not parts:
            raise DataError(f"{name} holds no table.")
        sheets = {
            title: _parse(part, f"{name} ({short(title)})" if len(parts) > 1 else name)
            for title, part in parts.items()
        }
    if kind == "text" and len(parts) > 1:
        return File(name, kind, "values", sheets | {"values": _geo_values(sheets["values"], name)})
    if len(sheets) == 1:
        [(title, part)] = parts.items()
        grid = part if kind == "text" and isinstance(part, Grid) else None
        return File(name, kind, title, sheets, grid)
    return File(name, kind, max(parts, key=lambda k: _weight(parts[k], sheets[k])), sheets)


@contextmanager
def _in_memory(name: str) -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        raise DataError(f"{name} is too large for this computer's memory.") from error


def _decode(content: bytes, kind: Kind, name: str) -> Iterator[tuple[str, Grid | pd.DataFrame]]:
    if kind == "workbook":
        yield from ((title, grid) for title, grid in read_workbook(content, name) if len(grid))
    elif kind == "parquet":
        yield "", read_parquet(content, name)
    elif kind == "r":
        yield from read_r(content, name).items()
    elif is_series_matrix(content := as_utf8(content, name)):
        yield from zip(("values", "samples"), read_series_matrix(content, name), strict=True)
    else:
        yield "", split_rows(content, name)


def _parse(part: Grid | pd.DataFrame, name: str) -> Sheet | str:
    try:
        return parse_grid(part, name) if isinstance(part, Grid) else Sheet.of(part, name)
    except DataError as error:
        return str(error)


def _weight(part: Grid | pd.DataFrame, sheet: Sheet | str) -> int:
    """A large sheet with a fault wins too: the fault is to be named, not another sheet read."""
    if isinstance(sheet, Sheet):
        return int(np.count_nonzero(~np.isnan(sheet.numbers)))
    return int(part.widths.sum() - len(part)) // 2 if isinstance(part, Grid) else 0


def _geo_values(sheet: Sheet | str, name: str) -> Sheet | str:
    if isinstance(sheet, Sheet):
        return replace(sheet, orientation="variables_in_rows")
    return (
        f"{sheet} For sequencing studies GEO keeps the counts in a supplementary file: give that "
        f"as the table, and {name} as the phenotype file."
    )
