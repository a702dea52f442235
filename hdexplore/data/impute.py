"""Predict missing cells from correlated columns, never from the response.

A fill that ignores a column's neighbours hands part of that column's effect to them, and they
become false findings.
"""

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats
from hdexplore.data.design import DenseDesign
from hdexplore.data.neighbours import nearest_columns

_NEIGHBOURS = 10
_ROUNDS = 3


def fill_missing(values: Floats) -> Floats:
    """Return (n, p) `values` with every NaN predicted. Complete values come back as they are."""
    missing = np.isnan(values)
    gappy = np.flatnonzero(missing.any(axis=0))
    if len(gappy) == 0:
        return values
    filled = np.where(missing, np.nanmean(values, axis=0), values)
    with work.running(), work.stage("Filling missing cells", 0, 0):
        neighbours, _ = nearest_columns(DenseDesign(filled), gappy, _NEIGHBOURS)
        for _round in range(_ROUNDS):
            design = DenseDesign(filled)
            for j, near in zip(gappy, neighbours, strict=True):
                seen = ~missing[:, j]
                x = design.columns(near).T
                x = x - x[seen].mean(axis=0)
                gram = x[seen].T @ x[seen] + np.eye(len(near))
                slope = np.linalg.solve(gram, x[seen].T @ values[seen, j])
                filled[~seen, j] = values[seen, j].mean() + x[~seen] @ slope
    return filled
