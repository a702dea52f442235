"""A table whose rows are samples, and whose columns are waiting for their roles."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from inspect import signature
from itertools import chain
from typing import Any, Literal

import numpy as np
import pandas as pd

from hdexplore import limits
from hdexplore.data.dataset import Dataset
from hdexplore.data.preparing import counts
from hdexplore.data.preparing.assembly import assemble
from hdexplore.data.preparing.cells import Labels
from hdexplore.data.preparing.coding import Coding
from hdexplore.data.preparing.columns import Columns, position_of
from hdexplore.data.preparing.groups import Grouping
from hdexplore.data.preparing.identifiers import RESPONSE_NAME, Identifier
from hdexplore.data.preparing.response import (
    Family,
    Label,
    Ties,
    classes_of,
    looks_like_classes,
    usual_event,
)
from hdexplore.data.preparing.survival import TIME_NAME, known_event, likely_status
from hdexplore.data.reading.oriented import shape_of
from hdexplore.data.reading.sheet import Orientation
from hdexplore.data.responses import Responses
from hdexplore.data.wording import listing, short
from hdexplore.errors import DataError

_EDGE, _MOST_CHOICES = 20, 200
_LIKELY_RESPONSE = re.compile(
    r"(?i)class|label|status|case|diagnosis|disease([\W_]*stat(e|us))?|yield|condition"
)


@dataclass(frozen=True, eq=False)
class Roles:
    """The positions of the columns that are no variables. `used` has all that have a role."""

    target: int
    status: int | None
    adjusters: list[int]
    excluded: list[int]
    grouping: Grouping
    identifiers: dict[int, Identifier]
    used: set[int]


def as_names(names: Iterable[str]) -> list[str]:
    """One name, or several."""
    return [names] if isinstance(names, str) else list(names)


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Parsed and joined files whose columns have no roles yet. `dataset` gives them theirs.

    Attributes:
        sheet: The sheet that was read, if the file has several.
        orientation: How it was read.
        id_column: The column of the file that names its rows.
        file_covariates: The columns of the covariate file.
    """

    name: str
    notes: tuple[str, ...]
    sheet: str | None
    orientation: Orientation
    id_column: str | None
    file_covariates: tuple[str, ...]
    _main: Columns
    _joined: Columns
    _identifiers: Mapping[int, Identifier]

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of all columns, each different. Those that were joined come last."""
        return self._main.names + self._joined.names

    @property
    def joined_columns(self) -> tuple[str, ...]:
        """The columns from other files or sheets, which never become variables."""
        return self._joined.names

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of samples and columns."""
        return len(self._main.numbers), len(self.columns)

    @property
    def id_columns(self) -> tuple[str, ...]:
        """The columns of sample IDs and row numbers, which never become variables."""
        return tuple(found.name for found in self._identifiers.values())

    @property
    def grouping_columns(self) -> tuple[str, ...]:
        """The likely choices for `groups=`: labels that repeat, and are many enough."""
        names, width = self.columns, len(self._main.names)
        ends = (*range(min(width, _EDGE)), *range(max(0, width - _EDGE), width))
        places = (*range(width, len(names)), *self._identifiers, *self._main.text)[:_MOST_CHOICES]
        choices = []
        for j in dict.fromkeys((*places, *(() if self.looks_like_counts else ends))):
            numbers = self._take([j]).numbers[:, 0]
            if not (numbers > np.floor(numbers)).any():
                labels = self._labels(j)
                given = labels[labels != ""]
                if limits.MIN_SAMPLES <= len(set(given)) + len(labels) - len(given) < len(labels):
                    choices.append(names[j])
        return tuple(choices)

    @property
    def digest(self) -> str:
        """A hash of every cell and label."""
        labels = [(j, self._labels(j).tolist()) for j in self._identifiers]
        whole = hashlib.sha256(repr((self.columns, self.file_covariates, labels)).encode())
        for part in (self._main, self._joined):
            whole.update(np.ascontiguousarray(part.numbers).reshape(-1).data)
            whole.update(repr([(j, text.tolist()) for j, text in part.text.items()]).encode())
        return whole.hexdigest()

    @property
    def response_choices(self) -> tuple[str, ...]:
        """The columns that can be the response, the joined ones first."""
        return self._joined.names + self._main.names

    @property
    def suggested_response(self) -> str:
        """The column whose name suggests a response, or else the odd one out, or the last one."""
        names = self._candidates() or list(self.columns)
        times = filter(self.suggested_status, names)
        likely = chain(times, filter(_LIKELY_RESPONSE.fullmatch, reversed(names)))
        ends = [name for name in (names[-1], names[0]) if not self.is_numeric(name)]
        shapes = {shape_of(name) for name in (*names[1:_EDGE], names[-1])}
        stands_out = len(names) > 3 and len(shapes) == 1 and shape_of(names[0]) not in shapes
        odd = names[0] if stands_out else next(iter(ends), names[-1])
        return next(filter(RESPONSE_NAME.fullmatch, names), None) or next(likely, odd)

    @property
    def looks_like_counts(self) -> bool:
        """Whether the variables seem to be raw counts, for which there is `log_cpm=True`."""
        return counts.look_raw(self._main)

    def preview(self, rows: int = 10, columns: int = 50) -> pd.DataFrame:
        """The top left corner of the table, with the IDs and the joined columns first."""
        names, first = self.columns, list(self._identifiers)[:1]
        joined = range(len(self._main.names), len(names))[: columns // 2]
        shown = list(dict.fromkeys([*first, *joined, *range(len(names))[:columns]]))[:columns]
        cells = self._take(shown)
        worded = {k: self._labels(j) for k, j in enumerate(shown) if j in self._identifiers}
        text = {**cells.text, **worded}
        return pd.DataFrame(
            {name: text.get(k, cells.numbers[:, k])[:rows] for k, name in enumerate(cells.names)}
        )

    def levels(self, column: str) -> tuple[str, ...]:
        """The classes that a column has as a response, or () if it is plainly a quantity."""
        cells = self._response(*self._positions(column))
        quantity = not cells.text and not looks_like_classes(cells.numbers[:, 0])
        return () if quantity else classes_of(cells)

    def is_numeric(self, column: str) -> bool:
        """Whether a column holds only numbers, so that `family="gaussian"` can apply to it."""
        return not self._take(self._positions(column)).text

    def suggested_event(self, column: str) -> str | None:
        """The class that is the event by default. Only a column with two classes has one."""
        levels = self.levels(column)
        return usual_event(levels) if len(levels) == 2 else None

    def suggested_status(self, column: str) -> str | None:
        """If a column is named like a survival time, the one that seems to be its status."""
        found = likely_status(column, self.response_choices) if TIME_NAME.fullmatch(column) else []
        return next((name for name in found if len(self.levels(name)) in (2, 3)), None)

    def evident_event(self, status: str) -> str | None:
        """The value of a status that means the event, unless that is in doubt."""
        return known_event(status, self.levels(status))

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
        log_cpm: bool = False,
        components: int | None = None,
        status: str | None = None,
        ties: Ties | None = None,
    ) -> Dataset:
        """Give the columns their roles and check them. The keywords are those of `read_data`."""
        if components:
            raise DataError(f"components= is for genotype files, and {self.name} is a table.")
        names, width = self.columns, len(self._main.names)
        roles = self._roles(response, covariates, exclude, groups, status)
        used = {*roles.used, *roles.identifiers}
        notes = [*self.notes, *self._unused_status(roles, family)]
        if spare := [names[j] for j in range(width, len(names)) if j not in used]:
            notes.append(f"Joined columns are not variables. Not used: {listing(spare)}.")
        if dropped := [names[j] for j in roles.excluded]:
            notes.append(f"Left out as asked: {listing(dropped)}.")
        variables = self._main.without([j for j in used if j < width])
        if log_cpm:
            variables = counts.log_cpm(variables)
            notes.append(counts.TRANSFORMED)
        elif counts.look_raw(variables):
            notes.append(counts.UNTRANSFORMED)
        fields = assemble(
            variables,
            self._outcome(roles),
            self._take(roles.adjusters),
            Coding(family, event, reference, ties),
            identifiers=list(roles.identifiers.values()),
            groups=roles.grouping,
            notes=notes,
        )
        return Dataset(**fields)

    def responses(self, responses: Iterable[str], **roles: Any) -> Responses:
        """A data set for each of several responses. `roles` are the keywords of `dataset`.

        One of several that is named like a survival time takes the status that goes with it.
        """
        signature(self.dataset).bind(**roles)
        names = [self.columns[j] for j in self._positions(responses)]
        if not names:
            raise DataError("Name at least one response.")
        if roles.get("status") is not None and len(names) > 1:
            raise DataError("A status belongs to one survival time. Analyse each time by itself.")
        roles |= {key: as_names(roles.get(key, ())) for key in ("covariates", "exclude")}
        idle = set(self.joined_columns).difference(self.file_covariates)
        guess = len(names) > 1 and not roles.get("family")
        ends = {
            name: self.suggested_status(name) if guess else roles.get("status") for name in names
        }
        outcomes = [k for k in dict.fromkeys([*names, *ends.values()]) if k and k not in idle]

        def own(name: str) -> dict[str, Any]:
            others = [k for k in outcomes if k not in (name, ends[name])]
            return roles | {"exclude": [*roles["exclude"], *others], "status": ends[name]}

        return Responses(self, {name: own(name) for name in names})

    def _roles(
        self,
        response: str | None,
        covariates: Iterable[str],
        exclude: Iterable[str],
        groups: str | Literal[False] | None,
        status: str | None,
    ) -> Roles:
        names = self.columns
        [target] = self._positions(self._only_response() if response is None else str(response))
        adjusters, excluded = self._positions(covariates), self._positions(exclude)
        ends = [] if status is None else self._positions(str(status))
        roles = Counter([target, *ends, *adjusters, *excluded])
        if twice := [names[j] for j, count in roles.items() if count > 1]:
            raise DataError(
                f"{listing(twice)} can be only one of the response, {'its status, ' * len(ends)}"
                "a covariate and an excluded column."
            )
        identifiers = {j: found for j, found in self._identifiers.items() if j not in roles}
        grouping: Grouping = None if groups is None else False
        if groups is not None and groups is not False:
            [j] = self._positions(str(groups))
            grouping = Identifier(names[j], self._labels(j))
            roles[j] += 1
        if not set(offered := self._positions(self.file_covariates)).intersection(adjusters):
            adjusters += [j for j in offered if j not in roles]
        end, used = next(iter(ends), None), {*roles, *adjusters}
        return Roles(target, end, adjusters, excluded, grouping, identifiers, used)

    def _outcome(self, roles: Roles) -> Columns:
        """The response, and beside it any status."""
        if roles.status is None:
            return self._response(roles.target)
        return Columns.side_by_side([self._column(roles.target), self._response(roles.status)])

    def _unused_status(self, roles: Roles, family: Family | None) -> list[str]:
        name = self.columns[roles.target]
        status = None if roles.status is not None or family else self.suggested_status(name)
        advice = "If it is a survival time, name its status (status=), which may be"
        return (
            [f"{short(name)} is fitted as a plain number. {advice} {short(status)}."]
            if status
            else []
        )

    def _column(self, j: int) -> Columns:
        width = len(self._main.names)
        return self._main.take([j]) if j < width else self._joined.take([j - width])

    def _response(self, j: int) -> Columns:
        return self._column(j)

    def _take(self, positions: Sequence[int]) -> Columns:
        empty = Columns((), np.empty((self.shape[0], 0)))
        return Columns.side_by_side([empty, *map(self._column, positions)])

    def _labels(self, j: int) -> Labels:
        return self._identifiers[j].labels if j in self._identifiers else self._take([j]).levels(0)

    def _candidates(self) -> list[str]:
        """The columns that may be the response: the joined ones, unless a main one is so called."""
        others = {*self.id_columns, *self.file_covariates}
        joined = [name for name in self._joined.names if name not in others]
        main = [name for name in self._main.names if name not in others]
        plain = (n for n in main if RESPONSE_NAME.fullmatch(n) or _LIKELY_RESPONSE.fullmatch(n))
        return [*joined, *(name for name in plain if not name.isupper())] if joined else main

    def _only_response(self) -> str:
        candidates = self._candidates()
        named = list(filter(RESPONSE_NAME.fullmatch, candidates)) or candidates
        if len(named) != 1:
            raise DataError(
                f"Say which column of {self.name} is the response, such as "
                f'response="{short(self.suggested_response)}".'
            )
        return named[0]

    def _positions(self, wanted: Iterable[str]) -> list[int]:
        wanted, names = as_names(wanted), self.columns
        known = dict(zip(names, range(len(names)), strict=True)) if len(wanted) > 1 else {}
        return list(dict.fromkeys(known[k] if k in known else self._position(k) for k in wanted))

    def _position(self, column: str) -> int:
        try:
            return position_of(column, self.columns, self.name)
        except DataError as error:
            if any(column in found.labels.tolist() for found in self._identifiers.values()):
                advice = "A sample has that name: change the orientation."
            elif self.joined_columns:
                advice = f"The joined columns are {listing(self.joined_columns, 10)}."
            elif self.orientation == "variables_in_rows":
                advice = "If the response is in another file, give that as the phenotype file."
            else:
                raise
            raise DataError(f"{error} {advice}") from None

    def __repr__(self) -> str:
        return f"Table {self.name}: {self.shape[0]:,} samples, {self.shape[1]:,} columns"
