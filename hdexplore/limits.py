"""How much data is accepted. A hosted instance lowers a limit through its environment variable."""

import os
from dataclasses import dataclass

from hdexplore.errors import DataError

MIN_SAMPLES = 10
MIN_PER_CLASS = 5

_THIN = "Keep fewer variants, as with plink2 --maf, --indep-pairwise or --chr."


@dataclass(frozen=True)
class Limit:
    """An upper bound, which the environment variable `setting` can lower but not raise."""

    setting: str
    default: int
    unit: str
    advice: str = "Use fewer rows or columns."

    @property
    def value(self) -> int:
        text = os.environ.get(self.setting, "").strip()
        if not text:
            return self.default
        if not text.isdecimal() or int(text) == 0:
            raise DataError(f"{self.setting} must be a whole number of {self.unit}, not {text}.")
        return min(int(text), self.default)

    def check(self, amount: int, subject: str) -> None:
        """Refuse `subject` if its `amount` is past the limit."""
        if amount > self.value:
            raise DataError(f"{subject} is past the limit of {self}. {self.advice}")

    def __str__(self) -> str:
        if self.unit == "bytes":
            for name, size in (("GB", 1 << 30), ("MB", 1 << 20)):
                if self.value % size == 0:
                    return f"{self.value // size} {name}"
        return f"{self.value:,} {self.unit}"


FILE_BYTES = Limit("HDEXPLORE_MAX_FILE_BYTES", 1 << 30, "bytes")
EXPANDED_BYTES = Limit("HDEXPLORE_MAX_EXPANDED_BYTES", 4 << 30, "bytes")
R_BYTES = Limit("HDEXPLORE_MAX_R_BYTES", 1 << 30, "bytes")
CELLS = Limit("HDEXPLORE_MAX_CELLS", 250_000_000, "cells")
VARIANTS = Limit("HDEXPLORE_MAX_VARIANTS", 2_000_000, "variants", _THIN)
PACKED_BYTES = Limit("HDEXPLORE_MAX_PACKED_BYTES", 8 << 30, "bytes", _THIN)

JOBS = Limit("HDEXPLORE_MAX_JOBS", 1024, "jobs")
JOB_SECONDS = Limit("HDEXPLORE_MAX_JOB_SECONDS", 30 * 24 * 3600, "seconds")
CACHE_BYTES = Limit("HDEXPLORE_CACHE_BYTES", 2 << 30, "bytes")


def check_shape(rows: int, columns: int) -> None:
    """Refuse a dense table that would be too large to hold."""
    CELLS.check(rows * columns, f"A table of {rows:,} rows and {columns:,} columns")
