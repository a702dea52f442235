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
_CELLS_AT_ONCE = 1 << 20


def fill_missing(values: Floats) -> Floats:
    """Return (n, p) `values` with every NaN predicted. Complete values come back as they are.

    Each column with gaps is ridge-regressed on its most correlated columns, in a few rounds, so
    that the gaps of those improve too.
    """
    missing = np.isnan(values)
    gappy = np.flatnonzero(missing.any(axis=0))
    if len(gappy) == 0:
        return values
    n, p = values.shape
    centre = np.nanmean(values, axis=0)
    filled = np.where(missing, centre, values)

    def predict(part: slice) -> None:
        columns, near = gappy[part], neighbours[part]
        seen = ~missing.T[columns, None, :]
        x = design.columns(near.ravel()).reshape(*near.shape, n) * useful[part, :, None]
        x -= x.mean(axis=2, where=seen, keepdims=True)
        known, target = x * seen, (filled[:, columns] - centre[columns]).T[..., None]
        slopes = np.linalg.solve(known @ known.mT + np.eye(near.shape[1]), known @ target)
        guess = centre[columns] + (slopes.mT @ x)[:, 0].T
        filled[:, columns] = np.where(missing[:, columns], guess, values[:, columns])

    with work.running(), work.stage("Filling missing cells", 0, 0):
        neighbours, strength = nearest_columns(DenseDesign(filled), gappy, _NEIGHBOURS)
        # The best of p unrelated columns reaches this correlation, and would only add noise.
        useful = strength > min(np.sqrt(2 * np.log(p) / n), 0.7)
        for _round in range(_ROUNDS):
            design = DenseDesign(filled)
            work.parallel_map(predict, work.slices(len(gappy), _CELLS_AT_ONCE // (n * _NEIGHBOURS)))
    return filled
