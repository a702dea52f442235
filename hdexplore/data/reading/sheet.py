"""One table as it is stored, whatever the format: a header over numbers and words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
import pandas as pd

from hdexplore.arrays import Flags, Floats
from hdexplore.data.preparing.cells import Labels, parse_labels
from hdexplore.data.preparing.columns import Columns, distinct
from hdexplore.errors import DataError

Orientation = Literal["samples_in_rows", "variables_in_rows"]


class Written(Protocol):
    """The cells as they were written, which matters for words and for IDs such as 007."""

    def row(self, i: int) -> list[str]: ...

    def columns(self, chosen: Sequence[int]) -> list[list[str]]: ...


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table before it is known whether its rows or its columns are the samples.

    Attributes:
        name: What messages call it.
        names: The headings, "" where there is none.
        numbers: Each cell that is a number, and NaN elsewhere.
        words: Which cells are neither numbers nor missing.
        orientation: The orientation, if the format fixes it.
    """

    name: str
    names: tuple[str, ...]
    numbers: Floats
    words: Flags
    written: Written
    notes: tuple[str, ...] = ()
    orientation: Orientation | None = None

    @classmethod
    def of(cls, frame: pd.DataFrame, name: str) -> "Sheet":
        """Take a table that was stored with its types. Its index is not used."""
        if frame.empty:
            raise DataError(f"{name} is empty.")
        cells = Columns.of(frame, name)
        words = np.zeros(frame.shape, bool)
        for j, labels in cells.text.items():
            words[:, j] = np.isnan(cells.numbers[:, j]) & (labels != "")
        # R's NA is a signalling NaN, which NumPy warns of and does not always skip.
        numbers = np.where(np.isnan(cells.numbers), np.nan, cells.numbers)
        return cls(name, tuple(map(str.strip, cells.names)), numbers, words, _Frame(frame))

    def headings(self) -> tuple[str, ...]:
        """The headings, each different and none empty."""
        return distinct(tuple(name or f"column {j}" for j, name in enumerate(self.names, 1)))[0]

    def labels(self, chosen: Sequence[int]) -> list[Labels]:
        """Some columns as text."""
        return [parse_labels(cells) for cells in self.written.columns(chosen)]


@dataclass(frozen=True, eq=False)
class _Frame:
    frame: pd.DataFrame

    def row(self, i: int) -> list[str]:
        return _spelled(self.frame.iloc[i])

    def columns(self, chosen: Sequence[int]) -> list[list[str]]:
        return [_spelled(self.frame.iloc[:, j]) for j in chosen]


def _spelled(cells: pd.Series) -> list[str]:
    return [
        "" if missing else str(cell).removesuffix(".0" if isinstance(cell, float) else "")
        for cell, missing in zip(cells.tolist(), cells.isna(), strict=True)
    ]
