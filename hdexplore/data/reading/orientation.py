"""Whether the rows of a sheet are samples or variables."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from hdexplore import limits
from hdexplore.data.preparing.cells import Labels, parse_labels
from hdexplore.data.preparing.identifiers import RESPONSE_NAME, SAMPLE_NAME, VARIABLE_KIND
from hdexplore.data.reading.matching import match_ids
from hdexplore.data.reading.oriented import naming_column, shape_of
from hdexplore.data.reading.sheet import Orientation, Sheet

_ACCESSION = re.compile(r"ENS[A-Z]*[GT]\d+(\.\d+)?|\w+_at|ILMN_\d+|cg\d{8}|rs\d+|N[MR]_\d+")
_SAMPLED_NAMES = 200
_SAMPLED_ROWS = 5000
_ID_COLUMNS, _FEWEST_MATCHES = 6, 5
_ROWS: Orientation = "samples_in_rows"
_COLUMNS: Orientation = "variables_in_rows"


def find_orientation(
    sheet: Sheet,
    response: str | None,
    phenotypes: Sequence[Sheet] = (),
    siblings: Sequence[Sheet] = (),
    *,
    aligned: bool = False,
) -> Orientation:
    """Judge by the format, by the IDs of `phenotypes`, by where the response is, or by names.

    The `siblings` of the same file may describe samples or variables, so one counts only if it has
    the response or is headed as samples are. If they are `aligned`, its length counts too.
    """
    if sheet.orientation:
        return sheet.orientation
    naming = naming_column(sheet)
    rows = [] if naming is None else sheet.written.columns([naming])[0]
    about_samples = [
        other
        for other in siblings
        if _has_response(other.names, response) or SAMPLE_NAME.fullmatch(other.names[0])
    ]
    across = down = 0
    for other in (*phenotypes, *about_samples):
        for ids in _id_columns(other):
            across = max(across, _overlap(sheet.names, ids))
            down = max(down, _overlap(parse_labels(rows[:_SAMPLED_ROWS]), ids))
    # Numbers match by chance, as the IDs 1 to 24 do the numbers of genes.
    if across >= _FEWEST_MATCHES > down or (across > down >= _FEWEST_MATCHES):
        return _COLUMNS
    if down >= _FEWEST_MATCHES > across and naming is not None and sheet.words[0, naming]:
        return _ROWS

    if _has_response(sheet.names, response):
        return _ROWS
    if _has_response(rows, response):
        return _COLUMNS
    if aligned:
        lengths = {len(other.numbers) for other in about_samples or siblings}
        by_rows = len(sheet.numbers) in lengths
        by_columns = len(sheet.names) - (not sheet.names[0]) in lengths
        if by_rows != by_columns and (about_samples or naming is None):
            return _ROWS if by_rows else _COLUMNS
    signs = naming is not None and _names_variables(sheet, naming, rows[:_SAMPLED_NAMES])
    return _COLUMNS if signs or (across >= _FEWEST_MATCHES and across == down) else _ROWS


def _id_columns(sheet: Sheet) -> list[Labels]:
    """Where a sheet may have sample IDs: in its header, if it has too few rows to be samples."""
    if len(sheet.numbers) < limits.MIN_SAMPLES < len(sheet.names):
        return [parse_labels(sheet.names)]
    named = [
        j for j, name in enumerate(sheet.names[:_SAMPLED_NAMES]) if SAMPLE_NAME.fullmatch(name)
    ]
    worded = np.flatnonzero(sheet.words[0]).tolist()
    return sheet.labels(list(dict.fromkeys([0, *named, *worded]))[:_ID_COLUMNS])


def _overlap(ours: Iterable[str], theirs: Iterable[str]) -> int:
    return len(match_ids(ours, theirs).theirs)


def _has_response(names: Sequence[str], response: str | None) -> bool:
    if response is None:
        # Y and TRAIT are also names of genes and of a chromosome.
        return any(RESPONSE_NAME.fullmatch(name.strip()) for name in names if not name.isupper())
    return str(response).strip() in map(str.strip, names)


def _names_variables(sheet: Sheet, naming: int, rows: list[str]) -> bool:
    """Whether the first column names variables.

    The signs are its heading, accession numbers, or names as irregular as gene symbols beside
    column names that all count in one way, as S01 and S02 do.
    """
    heading, rows = sheet.names[naming], [row.strip() for row in rows]
    # A column called gene that holds a few levels is a variable itself.
    if 2 * len(set(rows)) <= len(rows):
        return False
    if VARIABLE_KIND.fullmatch(heading):
        return True
    if np.mean([bool(_ACCESSION.fullmatch(label)) for label in rows]) > 0.5:
        return True
    others = sheet.names[naming + 1 :]
    columns = set(map(shape_of, others[:_SAMPLED_NAMES] + others[-_SAMPLED_NAMES:]))
    if len(columns) != 1 or "0" not in columns.pop() or _ACCESSION.fullmatch(others[-1]):
        return False
    return len(set(map(shape_of, rows))) > 2
