"""Which columns of a table are likely to have a role, judged by their names and their cells."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from hdexplore import limits
from hdexplore.data.preparing.identifiers import RESPONSE_NAME
from hdexplore.data.preparing.survival import TIME_NAME, likely_status
from hdexplore.data.reading.oriented import shape_of
from hdexplore.data.wording import listing, short
from hdexplore.errors import DataError

if TYPE_CHECKING:
    from hdexplore.data.reading.table import Table

_EDGE, _MOST_CHOICES, _MOST_LISTED = 20, 200, 10
_LIKELY_RESPONSE = re.compile(
    r"(?i)class|label|status|case|diagnosis|disease([\W_]*stat(e|us))?|yield|condition"
)
_NUISANCE = re.compile(r"(?i)sex|gender|age(\W.*)?|notes?|comments?|remarks?|(.*[\W_])?date")
_CODE_NAME = re.compile(
    r"(?i)(.*[\W_])?(batch|plate|lane|run|chip|array|slide|cage|site|cent(er|re)|clinic|hospital"
    r"|cohort|study|lab|region|ethnicity|race|strain)([\W_]*(id|no|nr|number|code))?"
)


def response_candidates(table: "Table") -> list[str]:
    """The columns that may be the response: the joined ones, unless a main one is so called."""
    others, added = {*table.id_columns, *table.file_covariates}, set(table.joined_columns)
    names = [name for name in table.response_choices if name not in others]
    joined = [name for name in names if name in added]
    if not joined or table.genotyped:
        return joined or names
    main = (name for name in names if name not in added and not name.isupper())
    plain = (n for n in main if RESPONSE_NAME.fullmatch(n) or _LIKELY_RESPONSE.fullmatch(n))
    return [*joined, *plain]


def likely_response(table: "Table") -> str:
    """The column whose name suggests a response, or else the odd one out, or the last one."""
    names = response_candidates(table) or list(table.columns)
    joined = table.joined_columns
    beside = {name for name in joined if _NUISANCE.fullmatch(name) or _CODE_NAME.fullmatch(name)}
    names = [name for name in names if name not in beside] or names
    times = filter(table.suggested_status, names)
    likely = chain(times, filter(_LIKELY_RESPONSE.fullmatch, reversed(names)))
    ends = [name for name in (names[-1], names[0]) if not table.is_numeric(name)]
    shapes = {shape_of(name) for name in (*names[1:_EDGE], names[-1])}
    stands_out = len(names) > 3 and len(shapes) == 1 and shape_of(names[0]) not in shapes
    odd = names[0] if stands_out else next(iter(ends), names[-1])
    return next(filter(RESPONSE_NAME.fullmatch, names), None) or next(likely, odd)


def only_response(table: "Table") -> str:
    """The response, where it goes without saying."""
    candidates = response_candidates(table)
    named = list(filter(RESPONSE_NAME.fullmatch, candidates)) or candidates
    if len(named) == 1:
        return named[0]
    if candidates and (table.joined_columns or table.genotyped):
        choices = listing(candidates, _MOST_LISTED)
        raise DataError(f"Say which is the response (response=): {choices}.")
    raise DataError(
        f"Say which column of {table.name} is the response, such as "
        f'response="{short(likely_response(table))}".'
    )


def status_of(table: "Table", column: str) -> str | None:
    """If a column is named like a survival time, the one that seems to be its status."""
    found = likely_status(column, table.response_choices) if TIME_NAME.fullmatch(column) else []
    return next((name for name in found if len(table.levels(name)) in (2, 3)), None)


def groupings(table: "Table") -> tuple[str, ...]:
    """The columns of labels that repeat, and are many enough to be groups."""
    names, width = table.columns, len(table.main.names)
    ends = (*range(min(width, _EDGE)), *range(max(0, width - _EDGE), width))
    places = (*range(width, len(names)), *table.identifiers, *table.main.text)[:_MOST_CHOICES]
    choices = []
    for j in dict.fromkeys((*places, *(() if table.looks_like_counts else ends))):
        numbers = table.take([j]).numbers[:, 0]
        if not (numbers > np.floor(numbers)).any():
            labels = table.labels(j)
            given = labels[labels != ""]
            if limits.MIN_SAMPLES <= len(set(given)) + len(labels) - len(given) < len(labels):
                choices.append(names[j])
    return tuple(choices)


def codes(table: "Table", columns: Iterable[str]) -> tuple[str, ...]:
    """Those of the columns that seem to number three or more batches, sites or the like."""
    found = []
    for name in filter(_CODE_NAME.fullmatch, columns):
        cells = table.take(table.positions(name))
        numbers = cells.numbers[~np.isnan(cells.numbers)]
        whole = not cells.text and (numbers == np.rint(numbers)).all()
        if whole and 2 < len(np.unique(numbers)) <= len(numbers) / 2:
            found.append(name)
    return tuple(found)
