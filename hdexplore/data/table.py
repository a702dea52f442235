"""Reading a file: decode it to a grid, find the table, type its columns, then check them."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from hdexplore import work
from hdexplore.data.cells import Labels, folded, parse_labels
from hdexplore.data.columns import Columns
from hdexplore.data.dataset import Dataset, assemble
from hdexplore.data.grid import split_rows
from hdexplore.data.groups import Grouping
from hdexplore.data.identifiers import Identifier, find_identifiers
from hdexplore.data.layout import ends_in_summary, find_table
from hdexplore.data.orientation import check_orientation
from hdexplore.data.parsing import cells_of, is_padded, parse_columns
from hdexplore.data.response import Family, Label, classes_of, looks_like_classes, usual_event
from hdexplore.data.source import Source, name_of, read_text
from hdexplore.data.wording import listing, short
from hdexplore.errors import DataError

_RESPONSE_NAME = re.compile(r"(?i)y|response|outcome|target|phenotype|pheno|trait")
_LIKELY_RESPONSE = re.compile(r"(?i)class|label|status|case|diagnosis|disease|yield")
_DATE_NAME = re.compile(r"(?i)\d{1,2}-(mar|sep|oct|dec|feb|apr|nov)(-\d+)?")


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A parsed file whose columns have no roles yet. `dataset` gives them theirs."""

    name: str
    notes: tuple[str, ...]
    _cells: Columns
    _identifiers: Mapping[int, Labels]

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of all columns, each different."""
        return self._cells.names

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return len(self._cells.numbers), len(self.columns)

    @property
    def id_columns(self) -> tuple[str, ...]:
        """The columns of sample IDs and row numbers, which never become variables."""
        return tuple(self.columns[j] for j in self._identifiers)

    @property
    def suggested_response(self) -> str:
        """The column whose name suggests a response, or else the last one."""
        names = self._candidates() or list(self.columns)
        likely = (name for name in reversed(names) if _LIKELY_RESPONSE.fullmatch(name))
        return next(filter(_RESPONSE_NAME.fullmatch, names), None) or next(likely, names[-1])

    def preview(self, rows: int = 10, columns: int = 50) -> pd.DataFrame:
        """The top left corner of the table."""
        cells = self._cells
        text, shown = {**cells.text, **self._identifiers}, enumerate(self.columns[:columns])
        return pd.DataFrame({name: text.get(j, cells.numbers[:, j])[:rows] for j, name in shown})

    def levels(self, column: str) -> tuple[str, ...]:
        """The classes that a column has as a response, or () if it is plainly a quantity."""
        cells = self._cells.take([self._position(column)])
        quantity = not cells.text and not looks_like_classes(cells.numbers[:, 0])
        return () if quantity else classes_of(cells)

    def is_numeric(self, column: str) -> bool:
        """Whether a column holds only numbers, so that `family="gaussian"` can apply to it."""
        return self._position(column) not in self._cells.text

    def suggested_event(self, column: str) -> str | None:
        """The class that is the event by default. Only a column with two classes has one."""
        levels = self.levels(column)
        return usual_event(levels) if len(levels) == 2 else None

    def dataset(
        self,
        response: str | None = None,
        *,
        covariates: Iterable[str] = (),
        family: Family | None = None,
        event: Label | None = None,
        reference: Label | None = None,
        exclude: Iterable[str] = (),
        groups: str | Literal[False] | None = None,
    ) -> Dataset:
        """Give the columns their roles and check them. The keywords are those of `read_data`."""
        target = self._position(self._only_response() if response is None else response)
        adjusters, excluded = self._positions(covariates), self._positions(exclude)
        roles = Counter([target, *adjusters, *excluded])
        if twice := [self.columns[j] for j, count in roles.items() if count > 1]:
            raise DataError(
                f"{listing(twice)} can be only one of the response, a covariate and an "
                "excluded column."
            )
        grouping: Grouping = None if groups is None else False
        if groups is not None and groups is not False:
            j = self._position(groups)
            grouping = Identifier(self.columns[j], self._identifiers.get(j, self._cells.labels(j)))
            if j not in self._identifiers:
                roles[j] += 1
        identifiers = {j: labels for j, labels in self._identifiers.items() if j not in roles}
        return assemble(
            self._cells.without([*roles, *identifiers]),
            self._cells.take([target]),
            self._cells.take(adjusters),
            identifiers=[Identifier.of(self.columns[j], ids) for j, ids in identifiers.items()],
            groups=grouping,
            family=family,
            event=event,
            reference=reference,
            notes=self.notes,
        )

    def _candidates(self) -> list[str]:
        return [name for j, name in enumerate(self.columns) if j not in self._identifiers]

    def _only_response(self) -> str:
        named = list(filter(_RESPONSE_NAME.fullmatch, self._candidates()))
        if len(named) != 1:
            raise DataError(
                f"Say which column of {self.name} is the response, such as "
                f'response="{short(self.suggested_response)}".'
            )
        return named[0]

    def _positions(self, names: Iterable[str]) -> list[int]:
        wanted = [names] if isinstance(names, str) else names
        known = {name: j for j, name in enumerate(self.columns)}
        return list(dict.fromkeys(known[k] if k in known else self._position(k) for k in wanted))

    def _position(self, column: str) -> int:
        name = str(column).strip()
        if name in self.columns:
            return self.columns.index(name)
        alike = [j for j, other in enumerate(self.columns) if folded(other) == folded(name)]
        if len(alike) == 1:
            return alike[0]
        problem = f"{self.name} has no column {short(name)}."
        if name in self._cells.text.get(0, ()):
            raise DataError(
                f"{problem} It has a row of that name: transpose the table, so that each row is "
                "a sample."
            )
        close = difflib.get_close_matches(name, self.columns, 1)
        hint = f"Did you mean {short(close[0])}?" if close else ""
        raise DataError(f"{problem} Its columns are {listing(self.columns)}. {hint}".strip())

    def __repr__(self) -> str:
        return f"Table {self.name}: {self.shape[0]:,} rows, {self.shape[1]:,} columns"


def read_table(source: Source, name: str | None = None) -> Table:
    """Parse a CSV or TSV file, gzipped or not, from a path or a binary file called `name`."""
    name = name or name_of(source)
    rows, separator = split_rows(read_text(source, name), name)
    layout = find_table(rows, name)
    with work.running():
        cells, notes = parse_columns(layout, separator, name)

    if ends_in_summary(cells.numbers):
        notes.append(f"Left out line {layout.body[-1].line}, which holds totals or means.")
        layout = replace(layout, body=layout.body[:-1])
        cells = cells.rows(np.arange(len(cells.numbers)) < len(layout.body))
    check_orientation(cells, name)

    # IDs keep their spelling: as numbers, 001 would lose its zeros and a long one its digits.
    identifiers = find_identifiers(cells)
    first = [cell.strip() for cell in cells_of(layout.body, [0])[0]]
    if 0 not in identifiers and is_padded(first) and len(set(first)) == len(first):
        identifiers.append(0)
    spelled = map(parse_labels, cells_of(layout.body, identifiers))

    names = tuple(name or f"column {j}" for j, name in enumerate(cells.names, 1))
    cells, renamed = replace(cells, names=names).named("")
    if dates := list(filter(_DATE_NAME.fullmatch, names)):
        notes.append(
            f"Some column names are dates ({listing(dates)}), probably gene names that a "
            "spreadsheet has changed. The columns are kept."
        )
    return Table(
        name, (*layout.notes, *notes, *renamed), cells, dict(zip(identifiers, spelled, strict=True))
    )


def read_data(
    source: Source,
    response: str | None = None,
    *,
    covariates: Iterable[str] = (),
    family: Family | None = None,
    event: Label | None = None,
    reference: Label | None = None,
    exclude: Iterable[str] = (),
    groups: str | Literal[False] | None = None,
) -> Dataset:
    """Read a table with a header and a row for each sample. `notes` says what was done to it.

    Args:
        source: A CSV or TSV file, gzipped or not: its path, or the file opened as binary.
        response: The response's column. It may be left out if just one is called y, response,
            outcome, target, phenotype or trait.
        covariates: Columns that every method adjusts for and never penalises.
        family: "gaussian" or "binomial", where the response's values leave a doubt.
        event: The class of the response that is coded 1.
        reference: The class coded 0, leaving other classes out. By default all the rest.
        exclude: Columns to leave out. All others, except sample IDs, are the variables.
        groups: The column that says which samples belong together, or False if none do.

    Raises:
        DataError: The file cannot be read or analysed. The message names the cause.
    """
    return read_table(source).dataset(
        response,
        covariates=covariates,
        family=family,
        event=event,
        reference=reference,
        exclude=exclude,
        groups=groups,
    )
