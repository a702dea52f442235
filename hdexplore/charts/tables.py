"""Tables of results: their headings, and their form as a file."""

import csv
import re
from itertools import zip_longest

import numpy as np
import pandas as pd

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
}


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """With tuples of names joined, and the index as a column if it has a name."""
    table = table.reset_index(drop=table.index.name is None)
    for column, kind in table.dtypes.items():
        if kind == np.dtype(object):
            table[column] = [", ".join(c) if isinstance(c, tuple) else c for c in table[column]]
    return table


def to_csv(table: pd.DataFrame) -> bytes:
    """CSV in which a spreadsheet finds no formula.

    Text that begins like one gets a leading apostrophe, the spreadsheets' own mark for text. The
    byte-order mark tells Excel that the file is UTF-8.
    """
    inert = _continued(flat(table)).replace(r"^(\s*[=+\-@])", r"'\1", regex=True)
    return inert.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC).encode("utf-8-sig")


def _continued(table: pd.DataFrame) -> pd.DataFrame:
    """Excel garbles a cell past 32,767 characters, so a longer list goes on in further columns."""
    if "variables" not in table or table.empty:
        return table
    first, *rest = zip_longest(*map(_CELL.findall, table["variables"]), fillvalue="")
    more = {f"variables_{k}": list(cells) for k, cells in enumerate(rest, 2)}
    return table.assign(variables=list(first), **more)
