"""Raw counts of sequencing reads, which are best analysed as log counts per million."""

from dataclasses import replace

import numpy as np

from hdexplore.data.preparing.columns import Columns
from hdexplore.data.wording import short
from hdexplore.errors import DataError

TRANSFORMED = (
    "The counts were turned into log2 counts per million of each sample's total, after adding 2 "
    "(in proportion to that total)."
)
UNTRANSFORMED = (
    "The variables look like raw counts, and are used as they are. Log counts per million "
    "(log_cpm=True) allow for the depth of sequencing and tame the largest counts."
)

_PRIOR = 2.0
_SAMPLED = 100
_FEWEST_COLUMNS, _LEAST_TOP = 5, 100


def look_raw(columns: Columns) -> bool:
    """Whether nearly all columns hold whole numbers from zero up, and some of them large ones."""
    n, p = columns.numbers.shape
    sample = columns.numbers[:: n // _SAMPLED + 1, :: p // _SAMPLED + 1]
    sample = sample[:, ~np.isnan(sample).all(axis=0)]
    whole = ~((sample < 0) | (sample > np.floor(sample))).any(axis=0)
    if whole.sum() < max(_FEWEST_COLUMNS, 0.85 * sample.shape[1]):
        return False
    return int((sample[:, whole] > _LEAST_TOP).any(axis=0).sum()) > 1


def log_cpm(columns: Columns) -> Columns:
    """Transform the numeric columns as edgeR's cpm(log = TRUE) does, with no scaling factors."""
    numeric = np.ones(len(columns.names), bool)
    numeric[list(columns.text)] = False
    counts = columns.numbers[:, numeric]
    for j in np.flatnonzero(numeric)[((counts < 0) | (counts > 1e60)).any(axis=0)][:1]:
        raise DataError(
            f"Log counts per million need counts, but {short(columns.names[j])} has a negative or "
            "infinite value. Leave that column out, or use the values as they are."
        )
    totals = np.nansum(counts, axis=1)
    totals[totals < 1e-60] = 0
    if not totals.any():
        raise DataError("Log counts per million need counts, but there are none above zero.")
    prior = _PRIOR / totals[totals > 0].mean()
    counts /= np.where(totals > 0, totals, np.nan)[:, None]
    numbers = columns.numbers.copy()
    numbers[:, numeric] = np.log2((counts + prior) * (1e6 / (1 + 2 * prior)))
    return replace(columns, numbers=numbers)
