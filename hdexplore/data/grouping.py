"""Read a user's grouping of the variables, such as pathways or chromosomes."""

from hdexplore.data.dataset import Dataset
from hdexplore.data.reading.grid import split_rows
from hdexplore.data.reading.source import Source, as_utf8, name_of, read_bytes
from hdexplore.data.wording import counted
from hdexplore.errors import DataError


def read_grouping(source: Source, data: Dataset) -> dict[str, str] | dict[str, list[str]]:
    """The `tree=` that a table of variables and their groups describes. A header is optional.

    That is a label for each variable or, if some variable is in several groups, a list for each
    group.
    """
    name = name_of(source)
    content, kind = read_bytes(source, name)
    if kind != "text":
        raise DataError(f"{name} is not a text file. Save the grouping as CSV or TSV.")
    grid = split_rows(as_utf8(content, name), name)
    rows = [grid.row(i) for i in range(len(grid))]
    for i, row in enumerate(rows):
        if len(row) != 2:
            raise DataError(
                f"Line {grid.line(i)} of {name} has {counted(len(row), 'cell')}. A grouping has "
                "two columns: a variable, then its group."
            )
    known = {*data.names, *data.categories}
    if rows and rows[0][0] not in known:
        del rows[0]
    pairs = list(dict.fromkeys((variable, group) for variable, group in rows if variable and group))
    labels = dict(pairs)
    if known.isdisjoint(labels):
        raise DataError(
            f"{name} puts no variable of these data in a group. Its first column has to hold "
            f"their names, such as {data.names[0]}, and its second the groups."
        )
    if len(labels) == len(pairs):
        return labels
    sets: dict[str, list[str]] = {}
    for variable, group in pairs:
        sets.setdefault(group, []).append(variable)
    return sets
