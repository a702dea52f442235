"""Columns that name or count the samples, and so must not become variables."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from hdexplore.data.cells import Labels
from hdexplore.data.columns import Columns
from hdexplore.data.wording import short
from hdexplore.errors import DataError

_UNITS = "sample|subject|patient|participant|individual|person|animal|mouse|donor|specimen"
SAMPLE_NAME = re.compile(
    rf"#?(i?id|({_UNITS})s?[\W_]*(id|name|no|nr|number|code|#)?)\.?", re.IGNORECASE
)
_ID_NAME = re.compile(
    r"(?i:|#|no\.?|nr\.?|fid|index|obs|barcode|row[\W_]*(names?|no|number)?|unnamed: \d+|\.\.\.\d+"
    r"|.*[_. ]id|id[_ ].*)|.*[a-z]I[Dd]"
)
_FEW_LEVELS = 4


@dataclass(frozen=True, eq=False)
class Identifier:
    """A column of IDs or row numbers, as it was written."""

    name: str
    labels: Labels

    def check_independent(self) -> None:
        """Refuse sample IDs of which one repeats.

        Rows from one subject are not independent, and treating them so gives false findings.
        """
        for label, count in Counter(filter(None, self.labels)).most_common(1):
            if count > 1 and SAMPLE_NAME.fullmatch(self.name):
                raise DataError(
                    f"The ID {short(label)} appears {count} times in column {self.name}, and the "
                    "methods need independent samples. Keep one row for each ID, or their average. "
                    "If the rows are independent, exclude the column."
                )


def find_identifiers(columns: Columns) -> list[int]:
    """The positions of the ID and row-number columns, the best source of sample IDs first."""
    numbers, names = columns.numbers, columns.names
    n = len(numbers)
    if n < 3:
        return []
    top = numbers[:3]
    whole = np.flatnonzero(~(np.abs(top - np.rint(top)) > 0).any(axis=0))
    counting = whole[(np.diff(top[:, whole], axis=0) == 1).all(axis=0)]
    counting = counting[(np.diff(numbers[:, counting], axis=0) == 1).all(axis=0)]
    found = set(counting.tolist())

    for j in {*whole.tolist(), *columns.text}:
        by_name = bool(SAMPLE_NAME.fullmatch(names[j]) or _ID_NAME.fullmatch(names[j]))
        if j in columns.text:
            labels = [label for label in columns.text[j] if label]
            levels = len(set(labels))
            bare = np.isnan(numbers[:, j]).all()
            if (by_name and levels > _FEW_LEVELS) or (j == 0 and bare and levels == n):
                found.add(j)
        elif by_name and (names[j] or j == 0):
            seen = numbers[~np.isnan(numbers[:, j]), j]
            if len(seen) and (seen == np.rint(seen)).all():
                found.add(j)

    def rank(j: int) -> tuple[bool, bool, bool, int]:
        repeats = len(set(columns.labels(j))) < n
        return repeats, not SAMPLE_NAME.fullmatch(names[j]), j not in columns.text, j

    return sorted(found, key=rank)
