"""The products for screening a very large design, with most of them only bounded.

Along a stretch of λ a residual is nearly a mix of the first and the last: r = a·r₁ + b·r₂ + e.
Since a column has length √n, |x'r| ≤ |a·x'r₁ + b·x'r₂| + √n‖e‖, and only the columns for which
that bound would ask to enter need their own product.
"""

import numpy as np

from hdexplore import work
from hdexplore.arrays import Floats, Singles
from hdexplore.data.design import Design
from hdexplore.solvers.screening import SINGLE_ROUNDING

LEAST_CELLS = 1 << 26
_LOOSEST = 0.5  # of the limit: a bound with more slack would clear too few columns


def interpolated_products(
    design: Design, directions: Singles, stretches: list[slice], limits: Floats, factors: Singles
) -> Singles:
    """X'r for each direction, exact wherever its size, times a factor, may pass that row's limit.

    `factors` has a number for each column, in one row or in a row for each stretch.
    """
    mixes, slack = np.empty((len(directions), 2), np.float32), np.empty(len(directions), np.float32)
    exact = np.zeros(len(directions), np.bool_)
    for rows in stretches:
        own = directions[rows].astype(np.float64)
        mixes[rows] = np.linalg.lstsq(own[[0, -1]].T, own.T, rcond=1e-4)[0].T
        left = np.linalg.norm(own - mixes[rows] @ own[[0, -1]], axis=1)
        slack[rows] = np.sqrt(design.n) * (left + SINGLE_ROUNDING * (2 + abs(mixes[rows]).sum(1)))
        exact[[rows.start, rows.stop - 1]] = True
    exact |= slack > _LOOSEST * limits
    if exact.all():
        return np.asarray(design.products(directions))
    products = np.empty((len(directions), design.p), np.float32)
    products[exact] = design.products(directions[exact])
    doubtful = np.zeros(design.p, np.bool_)

    def mix(k: int) -> None:
        rows, factor = stretches[k], factors[k % len(factors)]
        ends = products[[rows.start, rows.stop - 1]]
        for row in rows.start + np.flatnonzero(~exact[rows]):
            products[row] = mixes[row] @ ends
            doubtful[(abs(products[row]) + slack[row]) * factor > np.float32(limits[row])] = True

    work.parallel_map(mix, range(len(stretches)), quiet=True)
    if len(columns := np.flatnonzero(doubtful)):
        products[np.ix_(~exact, columns)] = design.subset(columns).products(directions[~exact])
    return products
