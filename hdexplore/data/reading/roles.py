"""The user's choices of roles for the columns of a table, and the columns that they come to."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from hdexplore.data.preparing.coding import Coding
from hdexplore.data.preparing.groups import Grouping
from hdexplore.data.preparing.identifiers import Identifier
from hdexplore.data.reading import suggestions
from hdexplore.data.wording import listing
from hdexplore.errors import DataError

if TYPE_CHECKING:
    from hdexplore.data.reading.table import Table


@dataclass(frozen=True)
class Choices:
    """The keywords of `Table.dataset`."""

    response: str | None
    status: str | None
    coding: Coding
    covariates: list[str]
    categorical: list[str] | None
    exclude: list[str]
    groups: str | Literal[False] | None
    log_cpm: bool
    components: int | None


@dataclass(frozen=True, eq=False)
class Roles:
    """The positions of the columns that are no variables. `used` has all that have a role."""

    target: int
    status: int | None
    adjusters: list[int]
    categorical: list[int]
    excluded: list[int]
    grouping: Grouping
    identifiers: dict[int, Identifier]
    used: set[int]


def as_names(names: Iterable[str]) -> list[str]:
    """One name, or several."""
    return [names] if isinstance(names, str) else list(names)


def assign_roles(table: "Table", choices: Choices) -> Roles:
    """Find the columns that were named, and refuse one that has two roles."""
    names = table.columns
    response = suggestions.only_response(table) if choices.response is None else choices.response
    [target] = table.positions(str(response))
    ends = [] if choices.status is None else table.positions(str(choices.status))
    named, categorical, excluded = (
        table.positions(_with_ranges(given, names))
        for given in (choices.covariates, choices.categorical or [], choices.exclude)
    )
    adjusters = list(dict.fromkeys([*named, *categorical]))
    roles = Counter([target, *ends, *adjusters, *excluded])
    if twice := [names[j] for j, count in roles.items() if count > 1]:
        raise DataError(
            f"{listing(twice)} can be only one of the response, {'its status, ' * len(ends)}"
            "a covariate and an excluded column."
        )
    identifiers = {j: found for j, found in table.identifiers.items() if j not in roles}
    grouping: Grouping = None if choices.groups is None else False
    if choices.groups is not None and choices.groups is not False:
        [j] = table.positions(str(choices.groups))
        grouping = Identifier(names[j], table.labels(j))
        roles[j] += 1
    if not set(offered := table.positions(table.file_covariates)).intersection(named):
        adjusters += [j for j in offered if j not in roles]
    if choices.categorical is None:
        categorical = table.positions(suggestions.codes(table, (names[j] for j in adjusters)))
    end, used = next(iter(ends), None), {*roles, *adjusters}
    return Roles(target, end, adjusters, categorical, excluded, grouping, identifiers, used)


def _with_ranges(given: list[str], columns: tuple[str, ...]) -> Iterator[str]:
    """As in PLINK, PC1-PC10 stands for those two columns and all between them."""
    known = set(columns) if given else set()
    for name in given:
        first, _, last = str(name).partition("-")
        span = None
        if name not in known and known >= {first, last}:
            span = columns[columns.index(first) : columns.index(last) + 1]
        yield from span or [name]
