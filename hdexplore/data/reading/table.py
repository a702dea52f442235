"""A table whose rows are samples, and whose columns are waiting for their roles."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from inspect import signature
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from hdexplore.data.dataset import Dataset
from hdexplore.data.preparing import counts
from hdexplore.data.preparing.assembly import assemble
from hdexplore.data.preparing.cells import Labels
from hdexplore.data.preparing.coding import Coding
from hdexplore.data.preparing.columns import Columns, position_of
from hdexplore.data.preparing.identifiers import Identifier
from hdexplore.data.preparing.response import (
    Family,
    Label,
    Ties,
    classes_of,
    looks_like_classes,
    usual_event,
)
from hdexplore.data.preparing.survival import known_event
from hdexplore.data.reading import suggestions
from hdexplore.data.reading.roles import Choices, Roles, as_names, assign_roles
from hdexplore.data.reading.sheet import Orientation
from hdexplore.data.responses import Responses
from hdexplore.data.wording import listing, short
from hdexplore.errors import DataError


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Parsed and joined files whose columns have no roles yet. `dataset` gives them theirs.

    Attributes:
        sheet: The sheet that was read, if the file has several.
        orientation: How it was read.
        id_column: The column of the file that names its rows.
        file_covariates: The columns of the covariate file.
        main: The cells of the table itself, and `joined` those from other files or sheets.
        identifiers: The columns of IDs and row numbers, by their positions.
    """

    name: str
    notes: tuple[str, ...]
    sheet: str | None
    orientation: Orientation
    id_column: str | None
    file_covariates: tuple[str, ...]
    main: Columns
    joined: Columns
    identifiers: Mapping[int, Identifier]
    genotyped: ClassVar[bool] = False

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of all columns, each different. Those that were joined come last."""
        return self.main.names + self.joined.names

    @property
    def joined_columns(self) -> tuple[str, ...]:
        """The columns from other files or sheets, which never become variables."""
        return self.joined.names

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of samples and columns."""
        return len(self.main.numbers), len(self.columns)

    @property
    def id_columns(self) -> tuple[str, ...]:
        """The columns of sample IDs and row numbers, which never become variables."""
        return tuple(found.name for found in self.identifiers.values())

    @property
    def grouping_columns(self) -> tuple[str, ...]:
        """The likely choices for `groups=`: labels that repeat, and are many enough."""
        return suggestions.groupings(self)

    @property
    def digest(self) -> str:
        """A hash of every cell and label."""
        labels = [(j, self.labels(j).tolist()) for j in self.identifiers]
        whole = hashlib.sha256(repr((self.columns, self.file_covariates, labels)).encode())
        for part in (self.main, self.joined):
            whole.update(np.ascontiguousarray(part.numbers).reshape(-1).data)
            whole.update(repr([(j, text.tolist()) for j, text in part.text.items()]).encode())
        return whole.hexdigest()

    @property
    def response_choices(self) -> tuple[str, ...]:
        """The columns that can be the response, the joined ones first."""
        return self.joined.names + self.main.names

    @property
    def suggested_response(self) -> str:
        """The column whose name suggests a response, or else the odd one out, or the last one."""
        return suggestions.likely_response(self)

    @property
    def looks_like_counts(self) -> bool:
        """Whether the variables seem to be raw counts, for which there is `log_cpm=True`."""
        return counts.look_raw(self.main)

    def preview(self, rows: int = 10, columns: int = 50) -> pd.DataFrame:
        """The top left corner of the table, with the IDs and the joined columns first."""
        names, first = self.columns, list(self.identifiers)[:1]
        joined = range(len(self.main.names), len(names))[: columns // 2]
        shown = list(dict.fromkeys([*first, *joined, *range(len(names))[:columns]]))[:columns]
        cells = self.take(shown)
        worded = {k: self.labels(j) for k, j in enumerate(shown) if j in self.identifiers}
        text = {**cells.text, **worded}
        return pd.DataFrame(
            {name: text.get(k, cells.numbers[:, k])[:rows] for k, name in enumerate(cells.names)}
        )

    def levels(self, column: str) -> tuple[str, ...]:
        """The classes that a column has as a response, or () if it is plainly a quantity."""
        cells = self._response(*self.positions(column))
        quantity = not cells.text and not looks_like_classes(cells.numbers[:, 0])
        return () if quantity else classes_of(cells)

    def is_numeric(self, column: str) -> bool:
        """Whether a column holds only numbers, so that `family="gaussian"` can apply to it."""
        return not self.take(self.positions(column)).text

    def suggested_event(self, column: str) -> str | None:
        """The class that is the event by default. Only a column with two classes has one."""
        levels = self.levels(column)
        return usual_event(levels) if len(levels) == 2 else None

    def suggested_status(self, column: str) -> str | None:
        """If a column is named like a survival time, the one that seems to be its status."""
        return suggestions.status_of(self, column)

    def suggested_categorical(self, covariates: Iterable[str]) -> tuple[str, ...]:
        """Those of the covariates whose numbers seem to be codes, as of batches."""
        return suggestions.codes(self, covariates)

    def evident_event(self, status: str) -> str | None:
        """The value of a status that means the event, unless that is in doubt."""
        return known_event(status, self.levels(status))

    def dataset(
        self,
        response: str | None = None,
        *,
        covariates: Iterable[str] = (),
        categorical: Iterable[str] | None = None,
        family: Family | None = None,
        event: Label | None = None,
        reference: Label | None = None,
        exclude: Iterable[str] = (),
        groups: str | Literal[False] | None = None,
        log_cpm: bool = False,
        components: int | None = None,
        status: str | None = None,
        ties: Ties | None = None,
    ) -> Dataset:
        """Give the columns their roles and check them. The keywords are those of `read_data`."""
        coding = Coding(family, event, reference, ties)
        coded = None if categorical is None else as_names(categorical)
        lists = as_names(covariates), coded, as_names(exclude)
        return self._dataset(Choices(response, status, coding, *lists, groups, log_cpm, components))

    def responses(self, responses: Iterable[str], **roles: Any) -> Responses:
        """A data set for each of several responses. `roles` are the keywords of `dataset`.

        One of several that is named like a survival time takes the status that goes with it.
        """
        signature(self.dataset).bind(**roles)
        names = [self.columns[j] for j in self.positions(responses)]
        if not names:
            raise DataError("Name at least one response.")
        if roles.get("status") is not None and len(names) > 1:
            raise DataError("A status belongs to one survival time. Analyse each time by itself.")
        roles |= {key: as_names(roles.get(key, ())) for key in ("covariates", "exclude")}
        if roles.get("categorical") is not None:
            roles["categorical"] = as_names(roles["categorical"])
        idle = set(self.joined_columns).difference(self.file_covariates)
        guess = len(names) > 1 and not roles.get("family")
        ends = {
            name: self.suggested_status(name) if guess else roles.get("status") for name in names
        }
        outcomes = [k for k in dict.fromkeys([*names, *ends.values()]) if k and k not in idle]

        def own(name: str) -> dict[str, Any]:
            unused = dict.fromkeys([*roles["exclude"], *outcomes])
            exclude = [k for k in unused if k not in (name, ends[name])]
            return roles | {"exclude": exclude, "status": ends[name]}

        return Responses(self, {name: own(name) for name in names})

    def positions(self, wanted: Iterable[str]) -> list[int]:
        """Where some columns stand among `columns`."""
        wanted, names = as_names(wanted), self.columns
        known = dict(zip(names, range(len(names)), strict=True)) if len(wanted) > 1 else {}
        return list(dict.fromkeys(known[k] if k in known else self._position(k) for k in wanted))

    def take(self, positions: Sequence[int]) -> Columns:
        """The cells of the columns at these positions."""
        empty = Columns((), np.empty((self.shape[0], 0)))
        return Columns.side_by_side([empty, *map(self._column, positions)])

    def labels(self, j: int) -> Labels:
        """The column at a position, as text."""
        return self.identifiers[j].labels if j in self.identifiers else self.take([j]).levels(0)

    def _dataset(self, choices: Choices) -> Dataset:
        if choices.components:
            raise DataError(f"components= is for genotype files, and {self.name} is a table.")
        names, width = self.columns, len(self.main.names)
        roles = assign_roles(self, choices)
        used = {*roles.used, *roles.identifiers}
        notes = [*self.notes, *self._doubts(roles, choices.coding)]
        if spare := [names[j] for j in range(width, len(names)) if j not in used]:
            notes.append(f"Joined columns are not variables. Not used: {listing(spare)}.")
        if dropped := [names[j] for j in roles.excluded]:
            notes.append(f"Left out as asked: {listing(dropped)}.")
        variables = self.main.without([j for j in used if j < width])
        if choices.log_cpm:
            variables = counts.log_cpm(variables)
            notes.append(counts.TRANSFORMED)
        elif counts.look_raw(variables):
            notes.append(counts.UNTRANSFORMED)
        fields = assemble(
            variables,
            self._outcome(roles),
            self._covariates(roles),
            choices.coding,
            identifiers=list(roles.identifiers.values()),
            groups=roles.grouping,
            notes=notes,
        )
        return Dataset(**fields)

    def _outcome(self, roles: Roles) -> Columns:
        """The response, and beside it any status."""
        if roles.status is None:
            return self._response(roles.target)
        return Columns.side_by_side([self._column(roles.target), self._response(roles.status)])

    def _covariates(self, roles: Roles) -> Columns:
        return self.take(roles.adjusters).as_text(map(roles.adjusters.index, roles.categorical))

    def _doubts(self, roles: Roles, coding: Coding) -> Iterator[str]:
        """Notes on columns that are taken for quantities, but are named like something else."""
        names = self.columns
        response = names[roles.target]
        if roles.status is None and not coding.family and (end := self.suggested_status(response)):
            yield (
                f"{short(response)} is fitted as a plain number. If it is a survival time, name "
                f"its status (status=), which may be {short(end)}."
            )
        if coded := self.suggested_categorical(names[j] for j in roles.categorical):
            yield (
                f"The numbers in {listing(coded)} are taken as codes of classes. For a trend, give "
                "an empty list of categorical covariates (categorical=)."
            )

    def _column(self, j: int) -> Columns:
        width = len(self.main.names)
        return self.main.take([j]) if j < width else self.joined.take([j - width])

    def _response(self, j: int) -> Columns:
        return self._column(j)

    def _position(self, column: str) -> int:
        try:
            return position_of(column, self.columns, self.name, self.joined_columns)
        except DataError as error:
            if any(column in found.labels.tolist() for found in self.identifiers.values()):
                advice = "A sample has that name: change the orientation."
            elif self.orientation == "variables_in_rows" and not self.joined_columns:
                advice = "If the response is in another file, give that as the phenotype file."
            else:
                raise
            raise DataError(f"{error} {advice}") from None

    def __repr__(self) -> str:
        return f"Table {self.name}: {self.shape[0]:,} samples, {self.shape[1]:,} columns"
