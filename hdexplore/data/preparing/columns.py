"""Named columns of numbers or text: the form that all input takes before it is checked."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy.sparse

from hdexplore import limits
from hdexplore.arrays import Flags, Floats, Ints
from hdexplore.data.preparing.cells import (
    Labels,
    folded,
    is_dressed_number,
    merge_spellings,
    parse_labels,
    parse_numbers,
    spell,
)
from hdexplore.data.wording import counted, listing, short
from hdexplore.errors import DataError

_FEW_LEVELS = 6


@dataclass(frozen=True, eq=False)
class Columns:
    """Columns over the same samples.

    `numbers` holds every cell that is a number, and NaN elsewhere. A column with any word in it is
    also in `text`, under its position.
    """

    names: tuple[str, ...]
    numbers: Floats
    text: Mapping[int, Labels] = field(default_factory=dict)

    @classmethod
    def of(cls, values: Any, role: str) -> "Columns":
        """Take a DataFrame, a Series or anything like an array. Columns with no name get ""."""
        if isinstance(values, pd.Series):
            values = values.to_frame("" if values.name is None else values.name)
        elif isinstance(values, Mapping) or hasattr(values, "columns"):
            values = _as_frame(values, role)
        if not isinstance(values, pd.DataFrame):
            array = _as_matrix(values, role)
            if array.dtype.kind in "biuf":
                return cls(("",) * array.shape[1], array.astype(np.float64, copy=False))
            values = pd.DataFrame(array, columns=[""] * array.shape[1])
        limits.check_shape(*values.shape)
        return _from_frame(values, role)

    @classmethod
    def side_by_side(cls, parts: Sequence["Columns"]) -> "Columns":
        """The columns of all parts."""
        names: tuple[str, ...] = ()
        text: dict[int, Labels] = {}
        for part in parts:
            text |= {len(names) + j: labels for j, labels in part.text.items()}
            names += part.names
        return cls(names, np.hstack([part.numbers for part in parts]), text)

    def take(self, index: Sequence[int] | Ints) -> "Columns":
        """The columns at these positions."""
        chosen: list[int] = np.asarray(index, np.int64).tolist()
        text = {new: self.text[old] for new, old in enumerate(chosen) if old in self.text}
        # On a slice of columns, `take` would first copy them all.
        whole = self.numbers.flags.c_contiguous
        numbers = self.numbers.take(chosen, 1) if whole else self.numbers[:, chosen]
        return Columns(tuple(self.names[j] for j in chosen), numbers, text)

    def without(self, index: Sequence[int]) -> "Columns":
        """All but the columns at these positions."""
        if not index:
            return self
        kept = np.delete(np.arange(len(self.names)), list(index))
        if not len(kept) or kept[-1] - kept[0] >= len(kept):
            return self.take(kept)
        # IDs and the response mostly stand at the ends, and then nothing has to be copied.
        start, stop = int(kept[0]), int(kept[-1]) + 1
        text = {j - start: labels for j, labels in self.text.items() if start <= j < stop}
        return Columns(self.names[start:stop], self.numbers[:, start:stop], text)

    def rows(self, kept: Flags) -> "Columns":
        """The flagged rows."""
        if kept.all():
            return self
        text = {j: labels[kept] for j, labels in self.text.items()}
        return Columns(self.names, self.numbers[kept], text)

    def as_text(self, index: Iterable[int]) -> "Columns":
        """With the numbers in some columns taken for labels."""
        text = {j: self.labels(j) for j in index}
        numbers = self.numbers.copy()
        numbers[:, list(text)] = np.nan
        return Columns(self.names, numbers, {**self.text, **text})

    def labels(self, j: int) -> Labels:
        """Any column as text."""
        if j in self.text:
            return self.text[j]
        values, places = np.unique(self.numbers[:, j], return_inverse=True)
        return np.array([spell(value) for value in values.tolist()], object)[places]

    def levels(self, j: int) -> Labels:
        """Any column as the levels of a category, each with one spelling."""
        return merge_spellings(self.labels(j))

    def missing(self) -> Flags:
        """Which cells hold nothing."""
        missing: Flags = np.isnan(self.numbers)
        for j, labels in self.text.items():
            missing[:, j] = labels == ""
        return missing

    def named(self, prefix: str) -> tuple["Columns", list[str]]:
        """Give every column a name of its own, and say which were renamed."""
        if not any(self.names):
            return replace(self, names=numbered(prefix, len(self.names))), []
        names = self.names
        if not all(names):
            names = tuple(name or f"{prefix}{j}" for j, name in enumerate(names, 1))
        names, notes = distinct(names)
        return replace(self, names=names), notes

    def category(self, j: int, samples: Sequence[str]) -> Labels:
        """The labels of a text column, refused if it is really a column of numbers."""
        labels, numbers = self.text[j], self.numbers[:, j]
        numeric = ~np.isnan(numbers)
        words = np.flatnonzero(~numeric & (labels != ""))
        stray = numeric.sum() >= len(words) or len(np.unique(numbers[numeric])) > _FEW_LEVELS
        dressed = [i for i in words if is_dressed_number(labels[i]) and not labels[i].isdecimal()]
        if 2 * len(dressed) > len(words) and len(set(labels[dressed])) > _FEW_LEVELS:
            stray, words = True, np.array(dressed)
        if stray and len(words):
            others = f" (and {counted(len(words) - 1, 'other cell')})" if len(words) > 1 else ""
            raise DataError(
                f'Column {short(self.names[j])} holds numbers, but "{short(labels[words[0]])}" '
                f"for sample {short(samples[words[0]])}{others} is not a plain number. "
                "Correct the cell, empty it if the value is missing, or leave the column out."
            )
        return self.levels(j)


def position_of(column: str, names: Sequence[str], table: str, joined: Sequence[str] = ()) -> int:
    """Find a column by its name, in any case if that leaves no doubt.

    A refusal lists the names, or those that are `joined` to the table if there are any.
    """
    name = str(column).strip()
    if name in names:
        return names.index(name)
    alike = [j for j, other in enumerate(names) if folded(other) == folded(name)]
    if len(alike) == 1:
        return alike[0]
    # A heading often has more than its name, as Age (weeks) has.
    word = re.compile(rf"(?i)(?<![^\W_]){re.escape(name)}(?![^\W_])")
    close = [*filter(word.search, (*joined, *names))] or difflib.get_close_matches(name, names, 1)
    hint = f" Did you mean {short(close[0])}?" if close else ""
    kind, known = ("The joined", listing(joined, 10)) if joined else ("Its", listing(names))
    raise DataError(f"{table} has no column {short(name)}. {kind} columns are {known}.{hint}")


@lru_cache(maxsize=8)
def numbered(prefix: str, count: int) -> tuple[str, ...]:
    """Names that count from 1."""
    return tuple(f"{prefix}{j}" for j in range(1, count + 1))


def distinct(names: tuple[str, ...]) -> tuple[tuple[str, ...], list[str]]:
    """Number the repeats of a name, as in TP53 and TP53 (2), with a note if there are any."""
    taken = set(names)
    if len(taken) == len(names):
        return names, []
    seen: Counter[str] = Counter()
    unique, renamed = [], []
    for name in names:
        seen[name] += 1
        if seen[name] == 1:
            unique.append(name)
            continue
        while f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        unique.append(f"{name} ({seen[name]})")
        renamed.append(unique[-1])
    note = f"Some columns share a name. All are kept, the later ones as {listing(renamed)}."
    return tuple(unique), [note]


def _as_frame(values: Any, role: str) -> pd.DataFrame:
    if isinstance(values, pd.DataFrame):
        return values
    try:
        return pd.DataFrame(values.to_pandas() if hasattr(values, "to_pandas") else values)
    except ValueError as error:
        raise DataError(f"{role} must be a table whose columns have the same length.") from error


def _as_matrix(values: Any, role: str) -> np.ndarray:
    if len(getattr(values, "shape", ())) == 2:
        limits.check_shape(*values.shape)
    if scipy.sparse.issparse(values):
        values = values.toarray()
    elif np.ma.isMaskedArray(values):
        values = np.where(np.ma.getmaskarray(values), np.nan, values.data)
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise DataError(f"The rows of {role} differ in length.") from error
    if array.ndim not in (1, 2):
        raise DataError(f"{role} must have a row for each sample, but its shape is {array.shape}.")
    return array[:, None] if array.ndim == 1 else array


def _from_frame(frame: pd.DataFrame, role: str) -> Columns:
    names = tuple(map(str, frame.columns.tolist()))
    dtypes = frame.dtypes.tolist()
    kinds = {dtype.kind for dtype in set(dtypes)}
    if "c" in kinds:
        raise DataError(f"{role} holds complex numbers. Give real ones.")
    if kinds <= set("biuf"):
        return Columns(names, frame.to_numpy(np.float64, na_value=np.nan))
    numeric = np.array([dtype.kind in "biuf" for dtype in dtypes])
    numbers = np.full(frame.shape, np.nan)
    numbers[:, numeric] = frame.iloc[:, numeric].to_numpy(np.float64, na_value=np.nan)

    others = np.flatnonzero(~numeric)
    objects = frame.iloc[:, others].to_numpy(object)
    cells = np.vectorize(str, [object])(np.where(pd.isna(objects), "", objects))
    values, words = parse_numbers(pa.array(cells.ravel(), pa.large_string()))
    numbers[:, others] = values.reshape(cells.shape)
    worded = np.asarray(words.reshape(cells.shape).any(axis=0))
    text = {}
    for k, j in enumerate(others.tolist()):
        declared = isinstance(dtypes[j], pd.CategoricalDtype)
        if declared:
            numbers[:, j] = np.nan
        if declared or worded[k]:
            text[j] = parse_labels(cells[:, k])
    return Columns(names, numbers, text)
