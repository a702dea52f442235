"""Columns that name or count the samples, and so must not become variables."""

import re
from dataclasses import dataclass

import numpy as np

from hdexplore.arrays import Flags, Floats
from hdexplore.data.preparing.cells import Labels, is_dressed_number
from hdexplore.data.preparing.columns import Columns

_UNITS = "sample|subject|patient|participant|individual|person|animal|mouse|donor|specimen"
SAMPLE_NAME = re.compile(
    rf"#?(i?id|({_UNITS})s?[\W_]*(id|name|no|nr|number|code|#)?)\.?", re.IGNORECASE
)
VARIABLE_KIND = re.compile(
    r"(gene|probe(set)?|feature|transcript|protein|metabolite|snp|marker|variable|ensembl|otu)s?"
    r"([\W_]*(gene|id|name|symbol)s?)*|id_ref|symbol",
    re.IGNORECASE,
)
RESPONSE_NAME = re.compile(r"(?i)y|response|outcome|target|phenotype|pheno|trait")
_ROW_NAME = re.compile(r"(?i)column \d+|#|n[or]\.?|index|obs|row.*|unnamed: \d+|\.\.\.\d+|x")
_ID_NAME = re.compile(
    r"(?i:|#|no\.?|nr\.?|fid|index|obs|barcode|row[\W_]*(names?|no|number)?|unnamed: \d+|\.\.\.\d+"
    r"|.*[_. ]id|id[_ ].*)|.*[a-z]I[Dd]"
)
_FEW_LEVELS = 4
_LARGEST_ID = 1e30


@dataclass(frozen=True, eq=False)
class Identifier:
    """A column of IDs or row numbers, as it was written."""

    name: str
    labels: Labels
    names_subjects: bool = False
    """Whether rows that share a label come from one subject, not just from one plate."""

    @classmethod
    def of(cls, name: str, labels: Labels) -> "Identifier":
        """Judge by its heading whether a column names subjects."""
        return cls(name, labels, bool(SAMPLE_NAME.fullmatch(name)) or name == "column 1")


def find_identifiers(columns: Columns) -> list[int]:
    """The positions of the ID and row-number columns, the best source of sample IDs first."""
    numbers, names = columns.numbers, columns.names
    n = len(numbers)
    if n < 3:
        return []
    top = numbers[:3].clip(-_LARGEST_ID, _LARGEST_ID)
    whole = np.flatnonzero(~(np.abs(top - np.rint(top)) > 0).any(axis=0))
    counting = whole[(np.diff(top[:, whole], axis=0) == 1).all(axis=0)]
    found = set(counting[_counts_up(numbers[:, counting])].tolist())
    # Row numbers of a sorted table are shuffled. So are ranks, but then not only the first column.
    if _counts_up(np.sort(numbers[:, :2], axis=0)).tolist() == [True, False]:
        found.add(0)

    for j in {*whole.tolist(), *columns.text}:
        by_name = bool(SAMPLE_NAME.fullmatch(names[j]) or _ID_NAME.fullmatch(names[j]))
        if j in columns.text:
            labels = [label for label in columns.text[j] if label]
            levels = len(set(labels))
            bare = np.isnan(numbers[:, j]).all() and not all(map(is_dressed_number, labels))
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


def is_row_number(name: str, numbers: Floats) -> bool:
    """Whether a column only numbers the rows, and so may mean other samples in another file."""
    return bool(_ROW_NAME.fullmatch(name)) and bool(_counts_up(np.sort(numbers)[:, None])[0])


def _counts_up(numbers: Floats) -> Flags:
    """Which columns go up from a whole number in steps of one."""
    steps = numbers == np.rint(numbers[0]) + np.arange(len(numbers))[:, None]
    return np.asarray(steps.all(axis=0) & (numbers[-1] > numbers[0]))
