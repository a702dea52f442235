"""Tables of results: their headings, and their form as a file."""

import csv
import re
from itertools import zip_longest

import numpy as np
import pandas as pd

from hdexplore.data.wording import listing

_FORMULA = r"^(\s*[=+\-@])"
_CELL = re.compile(r".{1,32000}(?:, |\Z)|.{32000}", re.DOTALL)

HEADINGS = {
    "variable": "Variable",
    "variables": "Variables",
    "size": "Size",
    "verdict": "Verdict",
    "estimate": "Estimate",
    "std_error": "Standard error",
    "ci_low": "Low",
    "ci_high": "High",
    "p_value": "p-value",
    "p_adjusted": "Adjusted p-value",
    "r_squared": "R²",
    "lasso": "Lasso estimate",
    "relaxed": "Relaxed estimate",
    "ridge": "Ridge estimate",
    "label": "Your group",
    "standardised": "Per standard deviation",
    "true_members": "True effects in it",
    "truth": "True effect",
    "identical_to": "Identical to",
    "aliased_with": "Aliased with",
    "chromosome": "Chr",
    "position": "Position",
    "start": "From",
    "end": "To",
    "lead": "Lead variant",
    "counted": "Counted allele",
    "hits": "Marginal hits",
    "p_marginal": "Marginal p-value",
    "response": "Response",
    "region": "Region",
    "p_overall": "Over all responses",
    "samples": "Samples",
    "family": "Kind",
    "findings": "Findings",
    "problem": "Problem",
    "frequency": "Frequency",
    "rival": "Closest rival",
    "p_rival": "p-value beside it",
    "naive_low": "Naive low",
    "naive_high": "Naive high",
    "naive_p_value": "Naive p-value",
    "target": "True value",
    "explained": "Share explained",
    "share": "Share of models",
    "term": "Term",
    "test": "Test",
    "suspect": "Likeliest cause",
    "lowest": "Lowest",
    "highest": "Highest",
    "significant": "Significant under fills",
    "column": "Column",
    "gaps": "Gaps",
    "low_fill": "Low fill",
    "high_fill": "High fill",
    "irrepresentable": "Irrepresentable value",
    "any_sign": "Under the worst signs",
    "closest": "Mostly mimics",
    "linked_to": "Linked to",
    "partial_correlation": "Partial correlation",
    "coupling": "Coupling",
    "correlation": "Correlation",
}


def headings(noun: str) -> dict[str, str]:
    """`HEADINGS` with the data's own word for a variable."""
    return HEADINGS | {"variable": noun.capitalize(), "variables": f"{noun.capitalize()}s"}


def flat(table: pd.DataFrame, most: int | None = None) -> pd.DataFrame:
    """With tuples of names joined, up to `most`, and the index as a column if it has a name."""

    def joined(names: tuple[str, ...]) -> str:
        return ", ".join(names) if most is None or len(names) <= most else listing(names, most)

    table = table.reset_index(drop=table.index.name is None)
    for column, kind in table.dtypes.items():
        if kind == np.dtype(object):
            table[column] = [joined(c) if isinstance(c, tuple) else c for c in table[column]]
        elif isinstance(kind, pd.CategoricalDtype):
            table[column] = table[column].astype(kind.categories.dtype)
    return table


def to_csv(table: pd.DataFrame) -> bytes:
    """CSV in which a spreadsheet finds no formula.

    Text that begins like one gets a leading apostrophe, the spreadsheets' own mark for text. The
    byte-order mark tells Excel that the file is UTF-8.
    """
    inert = _continued(flat(table)).replace(_FORMULA, r"'\1", regex=True)
    inert = inert.rename(columns=lambda name: re.sub(_FORMULA, r"'\1", str(name)))
    return inert.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC).encode("utf-8-sig")


def _continued(table: pd.DataFrame) -> pd.DataFrame:
    """Excel garbles a cell past 32,767 characters, so a longer list goes on in further columns."""
    if "variables" not in table or table.empty:
        return table
    first, *rest = zip_longest(*map(_CELL.findall, table["variables"]), fillvalue="")
    more = {f"variables_{k}": list(cells) for k, cells in enumerate(rest, 2)}
    return table.assign(variables=list(first), **more)
