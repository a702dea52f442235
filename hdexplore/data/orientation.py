"""Whether the rows of a table are samples, as they must be, or variables."""

import re
from collections.abc import Iterable

import numpy as np

from hdexplore.data.columns import Columns
from hdexplore.data.identifiers import SAMPLE_NAME
from hdexplore.data.wording import listing, short
from hdexplore.errors import DataError

_VARIABLE_KIND = re.compile(
    r"(gene|probe(set)?|feature|transcript|protein|metabolite|snp|marker|variable|ensembl|otu)s?"
    r"([\W_]*(gene|id|name|symbol)s?)*|id_ref|symbol",
    re.IGNORECASE,
)
_ACCESSION = re.compile(r"ENS[A-Z]*[GT]\d+(\.\d+)?|\w+_at|ILMN_\d+|cg\d{8}|rs\d+|N[MR]_\d+")
_SAMPLED_NAMES = 200


def check_orientation(cells: Columns, name: str) -> None:
    """Refuse a table whose first column names variables.

    The signs are its heading, accession numbers, or names as irregular as gene symbols beside
    column names that all count in one way, as S01 and S02 do.
    """
    heading, columns = cells.names[0], cells.names[1:]
    rows, first = cells.labels(0)[:_SAMPLED_NAMES], cells.numbers[:, 0]
    # A column called gene that holds measurements or a few levels is a variable itself.
    naming = 2 * len(set(rows)) > len(rows) and not (first > np.floor(first)).any()
    if not naming or (SAMPLE_NAME.fullmatch(heading) and heading.lower() != "id"):
        return
    accessions = np.mean([bool(_ACCESSION.fullmatch(label)) for label in rows]) > 0.5
    irregular = 0 in cells.text and len(_shapes(rows)) > 2
    counting = irregular and len(shapes := _shapes(columns)) == 1 and "0" in shapes.pop()
    if _VARIABLE_KIND.fullmatch(heading) or accessions or counting:
        raise DataError(
            f"{name} seems to have variables in its rows ({listing(rows, 3)}). Transpose it so "
            "that each row is a sample, and add the response as a column. If the rows are "
            f'samples, change the first column\'s heading from "{short(heading)}" to "sample".'
        )


def _shapes(names: Iterable[str]) -> set[str]:
    """The names with each run of letters as a, and each run of digits as 0."""
    return {re.sub(r"\d+", "0", re.sub(r"[^\W\d_]+", "a", name)) for name in names}
