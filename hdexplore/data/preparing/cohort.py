"""The samples that can be fitted, with their response, whatever holds the variables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from hdexplore import limits
from hdexplore.arrays import Flags
from hdexplore.data.preparing.columns import Columns
from hdexplore.data.preparing.response import Response
from hdexplore.data.wording import left_out, short
from hdexplore.errors import DataError


@dataclass(frozen=True, eq=False)
class Cohort:
    """The `kept` rows, their IDs, and notes on the others and on the coding."""

    kept: Flags
    samples: tuple[str, ...]
    dropped: list[str]
    coding: list[str]


def find_cohort(
    response: Response, covariates: Columns, samples: Sequence[str], unusable: Mapping[str, Flags]
) -> Cohort:
    """Leave out the rows with no response or covariate, and those `unusable` for other reasons."""
    reasons = response.missing()
    for covariate, missing in zip(covariates.names, covariates.missing().T, strict=True):
        reasons[f"with no value of {short(covariate)}"] = missing
    kept, dropped = np.ones(len(samples), bool), []
    for reason, rows in {**reasons, **unusable}.items():
        if rows.any():
            dropped += left_out(compress(samples, rows & kept), "sample", reason)
            kept &= ~rows
    check_size(int(kept.sum()), len(kept), dropped)
    ids = tuple(compress(samples, kept) if dropped else samples)
    return Cohort(kept, ids, dropped, response.check(kept, ids))


def check_size(usable: int, rows: int, reasons: Sequence[str] = ()) -> None:
    """Refuse too few samples."""
    if usable < limits.MIN_SAMPLES:
        count = (
            f"only {usable} of {rows:,} can be used" if usable < rows else f"the data have {rows}"
        )
        need = f"Too few rows: at least {limits.MIN_SAMPLES} samples are needed, and {count}."
        raise DataError(" ".join([need, *reasons]))
